"""Figures of avalanches' scaling."""

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes

from poise.analysis import FiniteSizeScaling, ShapeCollapse, SizeAgainstDuration, SweepPoint
from poise.plots import style

_MOST_SHAPES = 8


def size_against_duration(
    result: SizeAgainstDuration, ax: Axes | None = None, *, predicted: float | None = None
) -> Axes:
    """Mean size at each duration with its fit, and the slope that other exponents predict."""
    ax = style.axis_or_new(ax)
    ax.loglog(result.duration, result.mean_size, ".", color=style.BLUE, markersize=3)
    ends = np.array(result.duration_range, np.float64)
    fitted = result.prefactor * ends**result.exponent
    ax.plot(ends, fitted, color=style.RED, label=f"fit, γ = {result.exponent:.2f}")
    if predicted is not None:
        label = f"(α−1)/(τ−1) = {predicted:.2f}"
        line = fitted[0] * (ends / ends[0]) ** predicted
        ax.plot(ends, line, "--", color=style.INK, linewidth=1, label=label, scaley=False)
    ax.set(xlabel="Duration (bins)", ylabel="Mean size")
    ax.legend(loc="upper left")
    return ax


def shape_collapse(result: ShapeCollapse, ax: Axes | None = None) -> Axes:
    """The rescaled mean shapes of up to eight durations."""
    ax = style.axis_or_new(ax)
    wanted = np.geomspace(result.duration[0], result.duration[-1], _MOST_SHAPES)
    shown = np.unique(np.abs(result.duration - wanted[:, None]).argmin(1))
    colours = colormaps["viridis"](np.linspace(0, 0.9, shown.size))
    for index, colour in zip(shown, colours, strict=True):
        label = f"T = {result.duration[index]}" if index in shown[[0, -1]] else None
        ax.plot(result.time, result.shapes[index], color=colour, linewidth=1, label=label)
    ax.set(xlabel="Time / duration T", ylabel=f"Activity / $T^{{{result.exponent - 1:.2f}}}$")
    ax.set(xlim=(0, 1), ylim=(0, None))
    ax.legend(loc="lower center")
    return ax


def finite_size_collapse(result: FiniteSizeScaling, ax: Axes | None = None) -> Axes:
    """The size distributions of several networks, rescaled to fall on one curve."""
    ax = style.axis_or_new(ax)
    for units, curve in zip(result.units, result.curves, strict=True):
        ax.loglog(*curve, linewidth=1, label=f"N = {units:,.0f}")
    ax.set_xlabel(f"Size s / $N^{{{result.cutoff_exponent:.2f}}}$")
    ax.set_ylabel(f"$s^{{{result.size_exponent - 1:.2f}}}$ P(S ≥ s)")
    ax.legend(loc="lower left")
    return ax


def sweep(points: list[SweepPoint], ax: Axes | None = None) -> Axes:
    """γ against its prediction at each bin width and threshold. Critical points lie on the line."""
    ax = style.axis_or_new(ax)
    for width in sorted({point.bin_width for point in points}):
        pairs = [
            (point.scaling.crackling.predicted, point.scaling.growth.exponent)
            for point in points
            if point.bin_width == width and point.scaling.crackling and point.scaling.growth
        ]
        if pairs:
            ax.plot(*zip(*pairs, strict=True), "o", label=f"bin {width:.3g}")
    ax.axline((1.5, 1.5), slope=1, color=style.GREY, linewidth=1, label="crackling relation")
    ax.set(xlabel="(α−1)/(τ−1)", ylabel="γ")
    ax.legend()
    return ax
