"""Figures of a sweep's table."""

import itertools
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import CenteredNorm, ListedColormap

from poise.plots import style

if TYPE_CHECKING:
    import pandas as pd

_MOST_IN_LEGEND = _MOST_TICKS = 10
_CHARACTERS_IN_A_ROW = 28
_WIDE = 100
"""Values that span this factor get logarithmic colours."""
_TWO_SIDES = "RdBu_r"
_BY_WORD = {"subcritical": style.BLUE, "critical": style.GREEN, "supercritical": style.RED}
_BY_WORD |= {"damped": style.BLUE, "reverberating": style.GREEN, "bursting": style.RED}
_BY_WORD |= {"ambiguous": style.ORANGE, "oscillating": style.ORANGE, "mixed": "#f4f0dc"}
_BY_WORD |= {"not-critical": style.PURPLE, "independent": style.SKY}
_OTHER_WORDS = (style.INK, style.GREY)
_GRID: Any = {"origin": "lower", "aspect": "auto", "interpolation": "nearest"}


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


def _cells(values: "pd.DataFrame", ax: Axes) -> None:
    """Label a grid whose cells are equal, however its values are spaced."""
    for axis, labels in ((ax.xaxis, values.columns), (ax.yaxis, values.index)):
        every = 1 + (len(labels) - 1) // _MOST_TICKS
        texts = [f"{one:.3g}" if isinstance(one, float) else style.literal(one) for one in labels]
        axis.set_ticks(range(0, len(labels), every), texts[::every])
        axis.set_label_text(style.literal(labels.name))
    if sum(len(label.get_text()) + 1 for label in ax.get_xticklabels()) > _CHARACTERS_IN_A_ROW:
        ax.tick_params("x", labelrotation=45, labelrotation_mode="xtick")


def heat_map(
    values: "pd.DataFrame", ax: Axes | None = None, *, title: str = "", centre: float | None = None
) -> Axes:
    """A pivoted table of numbers, or of words. With a `centre`, colours tell its two sides."""
    ax, cells = style.axis_or_new(ax), values.to_numpy()
    if cells.dtype.kind == "O":
        words = sorted({word for word in cells.ravel() if isinstance(word, str)})
        codes = [[words.index(word) if word in words else np.nan for word in row] for row in cells]
        own = zip(words, itertools.cycle(_OTHER_WORDS), strict=False)
        colours = ListedColormap([_BY_WORD.get(word, other) for word, other in own])
        image = ax.imshow(codes, colours, vmin=-0.5, vmax=len(words) - 0.5, **_GRID)
        ax.figure.colorbar(image).set_ticks(range(len(words)), labels=[*map(style.literal, words)])
    elif centre is not None:
        ax.figure.colorbar(ax.imshow(cells, _TWO_SIDES, CenteredNorm(centre), **_GRID))
    else:
        low, high = np.nanmin(cells), np.nanmax(cells)
        norm = "log" if 0 < _WIDE * low < high else None
        ax.figure.colorbar(ax.imshow(cells, "viridis", norm, **_GRID))
    ax.set(title=style.literal(title), facecolor="0.75")
    _cells(values, ax)
    return ax
