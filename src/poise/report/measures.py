"""The declared measures in tables and figures, under the same names everywhere."""

import functools
from collections.abc import Callable, Mapping, Sequence

from matplotlib.axes import Axes

from poise.analysis import Assessment
from poise.analysis.measures import Measure, declared
from poise.analysis.measures.declaring import Draw
from poise.plots import measures as figures
from poise.plots import style
from poise.report.page import Table, cell

Values = Mapping[str, float | None]
_OF_REGIME = ("timescale", "m_4ms", "collective_share", "bimodality", "burst_share", "d2")


def heading(measure: Measure, in_seconds: bool | None = None) -> str:
    unit = measure.unit if in_seconds is None else measure.unit_on(in_seconds)
    return f"{measure.label} ({unit})" if unit else measure.label


def columns() -> list[str]:
    """Those of a CSV file."""
    return [name for each in declared() for name in each.columns]


def brief(rows: Sequence[Values]) -> list[Measure]:
    """The measures for a narrow table: those of the brief ones that some row has."""
    present = (each for each in declared() if any(row.get(each.name) is not None for row in rows))
    return [each for each in present if each.brief]


def glossary(measures: Sequence[Measure]) -> str:
    return " ".join(f"{each.label}: {each.method}" for each in measures if each.method)


def table(found: Assessment) -> Table:
    """Every measure that these data allow, with its interval and its method."""
    rows, values = [], found.measures
    for each in declared():
        value, *ends = (values[name] for name in each.columns)
        if value is not None:
            rows.append(
                [
                    heading(each, found.data.in_seconds),
                    value,
                    between(ends),
                    each.name,
                    each.method,
                ]
            )
    return Table(("Measure", "Value", "95%", "Name in files", "Method"), rows)


def beside_shifted(found: Assessment) -> Table:
    """The measures of the regime, and their values once all coordination is taken away."""
    rows, values = [], found.measures
    for each in (each for each in declared() if each.name in _OF_REGIME):
        value, *ends = (values[name] for name in each.columns)
        shifted = values.get(f"{each.name}_shifted")
        rows.append(
            [heading(each, found.data.in_seconds), value, between(ends), shifted, each.method]
        )
    caption = (
        "Shifting each unit in time against the others keeps its rate and its own bursts, and "
        "removes all coordination. None of these depends on the bin of the avalanches."
    )
    return Table(("Measure", "Value", "95%", "Units shifted", "Meaning"), rows, caption)


def between(ends: Sequence[float | None]) -> str:
    """An interval without an upper end reaches beyond what the data can show."""
    if not ends or ends[0] is None:
        return ""
    return f"{cell(ends[0])} or more" if ends[1] is None else " to ".join(map(cell, ends))


def panels(found: Assessment) -> dict[str, Callable[[Axes], object]]:
    """The figures by their measures' labels."""
    drawn: dict[str, Callable[[Axes], object]] = {}
    for each in declared():
        has_own_section = found.signal and not each.is_own
        if each.figure and found.measures[each.name] is not None and not has_own_section:
            draw = getattr(figures, each.figure) if isinstance(each.figure, str) else each.figure
            drawn[each.label] = functools.partial(_titled, each, draw, found)
    return drawn


def _titled(measure: Measure, draw: Draw, found: Assessment, ax: Axes) -> None:
    if measure.is_own:
        style.axis_or_new(ax).set_title(style.literal(measure.label))
    draw(found, ax)
