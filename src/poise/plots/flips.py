"""Figures of the direct test."""

import numpy as np
from matplotlib.axes import Axes

from poise.analysis import Perturbation
from poise.plots import style


def _after_a_flip(ax: Axes, flips: Perturbation, ylabel: str) -> None:
    ax.set(xscale="log", yscale="log", xlim=(0.9, max(flips.horizon, 2)))
    ax.set(xlabel="Steps after a flip", ylabel=ylabel)


def distance(flips: Perturbation, ax: Axes | None = None) -> Axes:
    """The mean distance against time, with the growth that was fitted to it."""
    ax, mean = style.axis_or_new(ax), flips.mean_distance
    steps = np.arange(1, mean.size)
    shown = np.where(mean[1:] > 0, mean[1:], np.nan)
    ax.plot(steps, shown, ".-", color=style.BLUE, markersize=3, linewidth=1)
    ax.axhline(1, color=style.GREY, linewidth=0.8, linestyle="--")
    _after_a_flip(ax, flips, "Mean units that differ")
    low, high = np.nanmin([*shown, 1]), np.nanmax([*shown, 1])
    ax.set_ylim(low / 3, high * 3)
    first, last = flips.growth_span
    if flips.growth > 0:
        fitted = np.linspace(first, last)
        line = mean[first] * flips.growth ** (fitted - first)
        ax.plot(fitted, line, color=style.RED, label=f"growth {flips.growth:.3f}")
    if not mean[-1]:
        healed = int(np.flatnonzero(mean)[-1]) + 1
        ax.axvline(healed, color=style.GREEN, linewidth=1, label=f"all healed by step {healed}")
    if ax.get_legend_handles_labels()[0]:
        ax.legend(loc="best")
    return ax


def survival(flips: Perturbation, ax: Axes | None = None) -> Axes:
    """The share of flips that still differ, beside the 1/t of a critical branching process."""
    ax, share = style.axis_or_new(ax), flips.differing[1:] / flips.flips
    steps = np.arange(1, share.size + 1)
    ax.plot(steps, np.where(share > 0, share, np.nan), ".-", color=style.BLUE, markersize=3, lw=1)
    ax.plot(steps, 2 / (steps + 2), "--", color=style.GREY, lw=0.8, label="critical branching")
    _after_a_flip(ax, flips, "Share not healed")
    ax.set_ylim(0.5 / flips.flips, 1.5)
    ax.legend(loc="lower left")
    return ax
