"""Patterns, energies and capacity."""

import textwrap
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from poise.hopfield import RULES, Capacity
from poise.plots import style


def picture(brightness: ArrayLike, title: str = "", ax: Axes | None = None) -> Axes:
    """An image from 0 (black) to 1 (white). Hidden cells, given as NaN, show in colour."""
    ax = style.axis_or_new(ax)
    ax.imshow(np.asarray(brightness, float), "gray", vmin=0, vmax=1, interpolation="nearest")
    ax.set(xticks=[], yticks=[], facecolor=style.SKY)
    ax.set_title(style.literal(textwrap.fill(title, 40, max_lines=3)), fontsize=9)
    ax.spines[:].set_visible(True)
    return ax


def energies(values: ArrayLike, ax: Axes | None = None) -> Axes:
    """The energy along a recall."""
    ax = style.axis_or_new(ax)
    ax.plot(values, color=style.BLUE, marker="o", markersize=3, markevery=[0, -1])
    ax.set(xlabel="step", ylabel="energy")
    ax.xaxis.set_major_locator(MaxNLocator(4, integer=True, min_n_ticks=1))
    return ax


def before_and_after(
    name: str, cue: ArrayLike, outcome: str, result: ArrayLike, energy: ArrayLike
) -> Figure:
    """A sheet with the cue, what it became, and the energy on the way."""
    figure = Figure((9, 3.8), layout="constrained")
    before, after, curve = figure.subplots(1, 3)
    picture(cue, f"Before: {name}", before)
    picture(result, f"After: {outcome}", after)
    energies(energy, curve).set_box_aspect(1)
    return figure


def capacity(
    measured: Sequence[Capacity],
    theory: tuple[ArrayLike, ArrayLike] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Overlap against load, with the spread between networks; `theory` is (loads, overlaps)."""
    ax = style.axis_or_new(ax)
    for curve in measured:
        place = list(RULES).index(curve.rule)
        ax.errorbar(
            curve.loads,
            curve.overlaps.mean(axis=1),
            curve.overlaps.std(axis=1),
            color=style.CYCLE[place],
            marker="osD^vx"[place],
            markersize=8 - place,  # the curves often coincide
            markerfacecolor="none",
            linewidth=1,
            label=RULES[curve.rule],
        )
    if theory is not None:
        ax.plot(*theory, "--", color=style.INK, linewidth=1, label="Hebb, theory for n → ∞")
    ax.set(xscale="log", xlabel="load (patterns per unit)", ylabel="overlap", ylim=(-0.03, 1.05))
    ax.xaxis.set_major_formatter("{x:g}")
    ax.xaxis.set_minor_formatter(lambda load, _: f"{load:g}" if f"{load:e}"[0] in "25" else "")
    ax.tick_params(axis="x", which="both", length=3.5, pad=3.5)
    return ax


def capacity_sheet(measured: Sequence[Capacity], theory: tuple[ArrayLike, ArrayLike]) -> Figure:
    """A panel for each level of noise. The theory goes where recall starts from the pattern."""
    levels = sorted({curve.noise for curve in measured})
    figure = Figure((2.5 + 4.5 * len(levels), 4), layout="constrained")
    for ax, noise in zip(figure.subplots(1, len(levels), squeeze=False)[0], levels, strict=True):
        capacity(
            [curve for curve in measured if curve.noise == noise], None if noise else theory, ax
        )
        start = f"a cue with {100 * noise:g}% noise" if noise else "the pattern itself"
        ax.set_title(f"From {start}, n = {measured[0].n:,}", fontsize=10)
        if noise:
            ax.axhline(1 - 2 * noise, color=style.GREY, linestyle=":", label="The cue, unchanged")
    handles = {
        label: handle
        for ax in figure.axes
        for handle, label in zip(*ax.get_legend_handles_labels(), strict=True)
    }
    figure.legend(handles.values(), handles, loc="outside right center", frameon=False, fontsize=9)
    return figure
