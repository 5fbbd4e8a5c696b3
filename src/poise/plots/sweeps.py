"""Figures of a sweep's table."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes

from poise.plots import style

if TYPE_CHECKING:
    import pandas as pd

_MOST_IN_LEGEND = 10


def means(
    summary: "pd.DataFrame",
    x: str,
    lines: Sequence[str] = (),
    ax: Axes | None = None,
    *,
    legend: bool = True,
    **axis: Any,
) -> Axes:
    """The result of `seedwise.over_seeds` against column `x`, one line for each value of `lines`.

    Bars are 95% intervals over seeds. Other keywords, such as `ylabel`, go to `Axes.set`.
    """
    ax, numeric = style.axis_or_new(ax), summary[x].dtype.kind in "iuf"
    groups: Any = (
        summary.groupby(list(lines), sort=False, dropna=False) if lines else [((), summary)]
    )
    for values, rows in groups:
        rows = rows.sort_values(x) if numeric else rows
        pairs = zip(lines, values, strict=True)
        label = ", ".join(
            str(one) if isinstance(one, str) else f"{name} {one}" for name, one in pairs
        )
        places = rows[x] if numeric else [style.literal(value) for value in rows[x]]
        look: Any = {
            "marker": "o",
            "markersize": 3.5,
            "linewidth": 1.2 * (numeric or bool(lines)),
            "elinewidth": 0.8,
        }
        ax.errorbar(places, rows["mean"], rows["margin"], label=style.literal(label), **look)
    if numeric and (places := np.unique(summary[x])).size > 2 and 0 < 20 * places[0] < places[-1]:
        ax.set_xscale("log")
    ax.set(**{"xlabel": style.literal(x), **axis})
    if legend and lines and len(groups) <= _MOST_IN_LEGEND:
        ax.legend()
    return ax
