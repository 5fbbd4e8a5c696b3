"""Figures that compare groups. `points` has the columns group, place, subject and value."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.ticker import LogLocator, NullFormatter

from poise.plots import style

if TYPE_CHECKING:
    import pandas as pd

MOST_BARS = 16
_MOST_LETTERS = 30
_MOST_PLACES, _MOST_IN_LEGEND, _LONGEST_LABEL = 12, 8, 16
_REGIMES = {
    "bursting": style.INK,
    "oscillating": style.PURPLE,
    "reverberating": style.ORANGE,
    "damped": style.SKY,
    "independent": style.GREEN,
    "undetermined": "#dddddd",
}


def _colors(count: int) -> Sequence[Any]:
    few = count <= len(style.CYCLE)
    return style.CYCLE if few else list(matplotlib.colormaps["turbo"](np.linspace(0, 1, count)))


def _short(text: str) -> str:
    # matplotlib leaves a label that starts with an underscore out of the legend.
    kept = text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 1] + "…"
    return style.literal(f"\N{ZERO WIDTH SPACE}{kept}" if kept.startswith("_") else kept)


def _legend_above(ax: Axes, **spacing: Any) -> None:
    ax.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3, borderaxespad=0, **spacing)


def _mark(ax: Axes, labels: Mapping[Any, str]) -> bool:
    """Ticks on the x axis; and whether they had to be slanted."""
    is_long = sum(map(len, labels.values())) > _MOST_LETTERS
    ax.set_xticks(
        list(labels),
        map(_short, labels.values()),
        rotation=40 if is_long else 0,
        ha="right" if is_long else "center",
    )
    return is_long


def _scale(ax: Axes, logarithms: bool) -> Any:
    """The function from a stored value to a shown one."""
    if logarithms:
        ax.set_yscale("log")
    return np.exp if logarithms else np.asarray


def _plain_log_ticks(ax: Axes) -> None:
    if ax.get_yscale() == "log":
        decades = np.log10(np.divide(*ax.get_ylim()[::-1]))
        marks = (1,) if decades > 2.5 else (1, 2, 5) if decades > 0.8 else range(1, 10)
        ax.yaxis.set_major_locator(LogLocator(subs=list(marks)))
        ax.yaxis.set_major_formatter("{x:g}")
        ax.yaxis.set_minor_formatter(NullFormatter())


def by_group(
    points: "pd.DataFrame",
    groups: Sequence[str],
    ax: Axes | None = None,
    *,
    label: str = "",
    logarithms: bool = False,
) -> Axes:
    """A dot for each subject, joined where it is in two groups, and a bar at their mean."""
    ax = style.axis_or_new(ax)
    shown = _scale(ax, logarithms)
    means = (
        points.groupby(["subject", "group"])["value"].mean().unstack().reindex(columns=list(groups))
    )
    spread = np.random.default_rng(0).uniform(-0.18, 0.18, len(means)) * (len(means) > 1)
    places = np.arange(len(groups)) + spread[:, None]
    lines = np.stack([places, shown(means.to_numpy())], axis=-1)
    ax.add_collection(
        LineCollection(list(lines), color=style.GREY, linewidth=0.5, alpha=0.6), False
    )
    for place, (group, color) in enumerate(zip(groups, _colors(len(groups)), strict=False)):
        rows, own = points["value"][points["group"] == group].dropna(), means[group]
        if len(rows) > own.count():
            around = np.random.default_rng(0).uniform(-0.3, 0.3, len(rows))
            ax.plot(place + around, shown(rows), "o", color=color, ms=2.5, mew=0, alpha=0.3)
        ax.plot(
            places[:, place],
            shown(own),
            "o",
            color=color,
            ms=5 if len(means) < 50 else 3,
            mew=0.4,
            mec="white",
        )
        ax.plot([place - 0.33, place + 0.33], shown([own.mean()] * 2), color=style.INK)
    _mark(ax, dict(enumerate(groups)))
    ax.set(xlabel=style.literal(label), xlim=(-0.6, len(groups) - 0.4))
    _plain_log_ticks(ax)
    return ax


def along(
    points: "pd.DataFrame",
    groups: Sequence[str],
    ax: Axes | None = None,
    *,
    label: str = "",
    ticks: Mapping[float, str] | None = None,
    logarithms: bool = False,
) -> Axes:
    """A thin line for each subject, and a thick one for the mean of several."""
    ax = style.axis_or_new(ax)
    shown, places = _scale(ax, logarithms), np.unique(points["place"])
    edges = (
        places
        if places.size <= _MOST_PLACES
        else np.linspace(places[0], places[-1], _MOST_PLACES, False)
    )
    for group, color in zip(groups, _colors(len(groups)), strict=False):
        cells = (
            points[points["group"] == group]
            .groupby(["subject", "place"])["value"]
            .mean()
            .reset_index()
        )
        subjects = [own for _, own in cells.groupby("subject")]
        alpha = (
            1 if len(subjects) == 1 else float(np.clip(3 / np.sqrt(len(subjects) + 40), 0.15, 1))
        )
        lines = [np.column_stack([own["place"], shown(own["value"])]) for own in subjects]
        ax.add_collection(LineCollection(lines, color=color, linewidth=0.7, alpha=alpha), False)
        name = _short(group) if len(groups) > 1 else ""
        ax.plot(
            cells["place"],
            shown(cells["value"]),
            "o",
            color=color,
            ms=2.5,
            mew=0,
            alpha=alpha,
            label=name if len(subjects) == 1 else "",
        )
        if len(subjects) > 1:
            mean = (
                cells[["place", "value"]]
                .groupby(edges.searchsorted(cells["place"], "right"))
                .mean()
            )
            ax.plot(mean["place"], shown(mean["value"]), color=color, linewidth=2.4, label=name)
    if ticks and len(ticks) <= _MOST_PLACES:
        _mark(ax, ticks)
    elif places.size <= _MOST_PLACES // 2:
        ax.set_xticks(places, [f"{place:g}" for place in places])
    ax.set_xlabel(style.literal(label))
    if 1 < len(groups) <= _MOST_IN_LEGEND:
        _legend_above(ax, handlelength=1.2, columnspacing=1)
    _plain_log_ticks(ax)
    return ax


def regimes(
    rows: "pd.DataFrame",
    groups: Sequence[str],
    names: Mapping[float, str],
    ax: Axes | None = None,
    *,
    label: str = "",
) -> Axes:
    """The share of each regime, in a bar for each group and place. `rows` has a column regime."""
    ax, start, ticks = style.axis_or_new(ax), 0.0, dict[float, str]()
    centres: dict[float, str] = {}
    present = {name: color for name, color in _REGIMES.items() if (rows["regime"] == name).any()}
    for group in groups or [""]:
        own = rows[rows["group"] == group] if groups else rows
        shares = own.groupby("place")["regime"].value_counts(normalize=True).unstack(fill_value=0)
        shares = shares.reindex(columns=list(present), fill_value=0)
        places = start + np.arange(len(shares))
        for name, color in present.items():
            bottom = shares.cumsum(axis=1)[name] - shares[name]
            ax.bar(places, shares[name], 0.85, bottom, color=color, label="" if start else name)
        ticks |= {x: names.get(place, "") for x, place in zip(places, shares.index, strict=True)}
        centres[start + (len(shares) - 1) / 2] = group
        start += len(shares) + 0.6
    has_places = any(ticks.values())
    ticks = dict(list(ticks.items())[:: 1 + (len(ticks) > _MOST_PLACES)])
    slant = _mark(ax, ticks if has_places else centres)
    if has_places and groups:
        below = ax.secondary_xaxis(-0.22 if slant else -0.1)
        below.set_xticks(list(centres), map(_short, centres.values()))
        below.tick_params(length=0)
        below.spines["bottom"].set_visible(False)
    else:
        ax.set_xlabel(style.literal(label))
    ax.set(ylabel="Share of each regime", ylim=(0, 1))
    _legend_above(ax, handlelength=0.8, columnspacing=0.7, handletextpad=0.3, fontsize=7.5)
    return ax
