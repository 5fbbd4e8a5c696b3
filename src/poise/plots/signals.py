"""Figures of a continuous signal."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes

from poise.analysis.signals import EnvelopeFluctuations
from poise.analysis.signals.memory import Memory
from poise.analysis.wording import lasting
from poise.data import Signal
from poise.plots import style

_MOST_TRACES, _TRACE_DEVIATIONS = 10, 7
_SHOWN_TIMESCALES, _SHOWN_PERIODS, _LEAST_SHOWN_BINS = 3, 5, 50


def traces(signal: Signal, ax: Axes | None = None) -> Axes:
    """Up to ten channels of a short stretch, each on its own scale."""
    ax, count = style.axis_or_new(ax), signal.unit_names.size
    places = np.unique(np.linspace(0, count - 1, _MOST_TRACES).astype(int))
    cuts = signal.offsets[1:]
    time = np.insert(signal.time_of(np.arange(signal.values.shape[1])), cuts, np.nan)
    for row, samples in enumerate(signal.values[places].astype(float)):
        scaled = (samples - samples.mean()) / (samples.std() or 1) / _TRACE_DEVIATIONS
        ax.plot(time, row + np.insert(scaled, cuts, np.nan), color=style.INK, linewidth=0.5)
    ax.set_yticks(
        range(places.size), [f"{style.literal(n):.12}" for n in signal.unit_names[places]]
    )
    ax.set(xlabel="Time (s)", xlim=(signal.start, signal.stop))
    ax.ticklabel_format(axis="x", useOffset=False)
    return ax


def memory(found: Memory, ax: Axes | None = None) -> Axes:
    """The channels' mean autocorrelation."""
    ax = style.axis_or_new(ax)
    last = max(
        _SHOWN_TIMESCALES * (found.timescale or 0),
        _SHOWN_PERIODS * (found.period or 0),
        _LEAST_SHOWN_BINS * found.bin_width,
    )
    shown = found.lags <= last
    ax.plot(1000 * found.lags[shown], found.correlation[shown], color=style.BLUE)
    if found.timescale:
        label = f"timescale, {lasting(found.timescale, True)}"
        ax.axvline(1000 * (found.lags[0] + found.timescale), color=style.RED, lw=1, label=label)
        ax.legend(loc="upper right", frameon=True, edgecolor="none")
    ax.axhline(0, color=style.INK, linewidth=0.5)
    ax.set(xlabel="Lag (ms)", ylabel="Autocorrelation", xlim=(0, None))
    return ax


def envelope_fluctuations(
    by_band: Mapping[str, EnvelopeFluctuations], ax: Axes | None = None
) -> Axes:
    """The median channel's, over that of white noise: a rise is long-range correlation."""
    ax = style.axis_or_new(ax)
    for (name, found), color in zip(by_band.items(), style.CYCLE, strict=False):
        scaled = np.nanmedian(found.fluctuation, axis=0) / np.sqrt(found.window)
        ax.loglog(found.window, scaled, "o-", color=color, ms=3, linewidth=0.8, label=name)
    ax.set(xlabel="Window (s)", ylabel="Fluctuation / √window")
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return ax


def envelope_exponents(by_band: Mapping[str, EnvelopeFluctuations], ax: Axes | None = None) -> Axes:
    """A dot for each channel, and a bar for their median."""
    ax = style.axis_or_new(ax)
    for place, (found, color) in enumerate(zip(by_band.values(), style.CYCLE, strict=False)):
        spread = np.linspace(-0.25, 0.25, found.exponents.size + 2)[1:-1]
        ax.plot(place + spread, found.exponents, "o", color=color, ms=3, mew=0, alpha=0.7)
        ax.hlines(found.exponent, place - 0.35, place + 0.35, style.INK)
    ax.axhline(0.5, color=style.GREY, linewidth=0.8, linestyle="--")
    ax.set_xticks(range(len(by_band)), list(by_band))
    ax.set(ylabel="DFA exponent")
    return ax
