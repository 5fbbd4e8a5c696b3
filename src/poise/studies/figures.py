"""A study's panels, by name."""

from collections.abc import Callable
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from poise.analysis.measures import declared
from poise.plots import groups
from poise.report.measures import heading
from poise.studies.design import BURSTING, Design, as_label
from poise.studies.findings import label_of

Draw = Callable[[Axes], object]


def _measure(design: Design, name: str, in_seconds: bool, ax: Axes) -> None:
    known = {each.name: heading(each, in_seconds) for each in declared() if each.unit}
    known |= {"rate": "Rate of a unit", "units": "Units"}
    is_log = name in design.logarithmic
    points = design.keys.assign(value=design.values[name])
    if design.along:
        are_numbers = all(isinstance(level, int | float) for level in design.places)
        labels = {place: as_label(level) for level, place in design.places.items()}
        ticks = None if are_numbers and not design.axis.in_steps else labels
        groups.along(points, design.groups, ax, label=design.along, ticks=ticks, logarithms=is_log)
    else:
        groups.by_group(points, design.groups, ax, label=design.by or "", logarithms=is_log)
    ax.set_ylabel(known.get(name, label_of(name)), parse_math=False)
    if name == BURSTING:
        ax.set_ylim(-0.05, 1.05)


def _regimes(design: Design, ax: Axes) -> None:
    keys = design.keys.assign(regime=design.table["regime"]).dropna()
    names = {
        place: f"{float(f'{level:.3g}'):g}" if isinstance(level, float) else as_label(level)
        for level, place in design.places.items()
    }
    if keys["place"].nunique() * len(design.groups) > groups.MOST_BARS:
        parts = max(groups.MOST_BARS // 2 // len(design.groups), 1)
        edges = np.unique(np.quantile(keys["place"], np.arange(parts) / parts, method="lower"))
        keys["place"] = edges[edges.searchsorted(keys["place"], "right") - 1]
        names = {edge: f"≥{names.get(edge, '')}" if parts > 1 else "" for edge in edges}
    groups.regimes(keys, design.groups if design.by else [], names, ax, label=design.along or "")


def panels(design: Design, in_seconds: bool) -> dict[str, Draw]:
    """The leading measure first, then bursting, the regimes, and the rest."""
    varying = design.values.columns[design.values.nunique() > 1]
    covariates = [name for name in ("rate", "units") if name in varying]
    names = list(dict.fromkeys([*design.leading, *design.measures, *covariates]))
    drawn: list[tuple[str, Draw]] = [(n, partial(_measure, design, n, in_seconds)) for n in names]
    if design.table["regime"][design.keys.index].notna().any():
        place = 2 if BURSTING in names[:2] or len(design.leading) > 1 else 1
        drawn.insert(place, ("regime", partial(_regimes, design)))
    return dict(drawn)
