"""Figures of activity in time: its correlations and its propagation."""

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from poise.analysis import BranchingRatio, Fluctuations, Propagation, Spectrum
from poise.plots import style

_STRAIGHT = 0.1  # decades of misfit, beyond which a line would mislead


def multistep(result: BranchingRatio, ax: Axes | None = None) -> Axes:
    """The regression slope at each lag, with the exponential fit if there is one."""
    ax = style.axis_or_new(ax)
    ax.plot(result.lags, result.slopes, ".", color=style.BLUE, markersize=3)
    if result.m is not None and result.amplitude is not None:
        lags = np.linspace(1, result.lags[-1], 200)
        label = f"multistep m = {result.m:.4g}"
        ax.plot(lags, result.amplitude * result.m**lags, color=style.RED, label=label)
        ax.legend(loc="upper right")
    ax.axhline(0, color=style.GREY, linewidth=0.5)
    ax.set(xlabel="Lag k (bins)", ylabel="Slope at lag k")
    return ax


def propagation(result: Propagation, ax: Axes | None = None) -> Axes:
    """Mean and variance of the next step against the present one."""
    ax = style.axis_or_new(ax)
    ax.plot(result.present, result.present, color=style.GREY, linewidth=1, label="unchanged")
    ax.plot(result.present, result.next_mean, "o", color=style.BLUE, markersize=4, label="mean")
    ax.plot(result.present, result.next_variance, "x", color=style.RED, label="variance")
    ax.set(xlabel="Present activity", ylabel="Next step's activity")
    if result.present.size and result.present[-1] > 30 * result.present[0]:
        ax.set(xscale="log", yscale="log")
    ax.legend(loc="upper left")
    return ax


def fluctuations(result: Fluctuations, ax: Axes | None = None) -> Axes:
    """The detrended fluctuation at each window length, with its fit."""
    ax = style.axis_or_new(ax)
    ax.loglog(result.window, result.fluctuation, ".", color=style.BLUE)
    fitted = result.prefactor * result.window**result.exponent
    _power_law(ax, result.window, fitted, result.exponent, result.misfit < _STRAIGHT)
    ax.set(xlabel="Window (bins)", ylabel="Detrended fluctuation")
    ax.legend(loc="lower right")
    return ax


def spectrum(result: Spectrum, ax: Axes | None = None, *, unit: str | None = None) -> Axes:
    """The power spectrum with its fit."""
    ax = style.axis_or_new(ax)
    ax.loglog(result.frequency, result.power, color=style.BLUE, linewidth=1)
    ends = np.array(result.frequency_range)
    fitted = result.prefactor * ends**-result.exponent
    # Power is an amplitude squared, which doubles distances on a log scale.
    _power_law(ax, ends, fitted, result.exponent, result.misfit < 2 * _STRAIGHT)
    ax.set(xlabel=f"Frequency ({unit or result.unit})", ylabel="Power")
    ax.legend(loc="lower left")
    return ax


def _power_law(ax: Axes, x: ArrayLike, y: ArrayLike, exponent: float, fits: bool) -> None:
    if fits:
        ax.plot(x, y, color=style.RED, label=f"exponent {exponent:.2f}")
    else:
        ax.plot([], [], " ", label="no single exponent")
