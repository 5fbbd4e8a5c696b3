"""Figures of what the regime rests on, beside the same for units that are shifted in time."""

import numpy as np
from matplotlib.axes import Axes

from poise.analysis.bimodality import Bimodality
from poise.analysis.collective import Collective
from poise.analysis.wording import lasting
from poise.plots import style

_SHOWN_TIMESCALES, _SHOWN_PERIODS, _LEAST_SHOWN_BINS = 6, 3, 50


def correlation(found: Collective, ax: Axes | None = None, *, in_seconds: bool = True) -> Axes:
    """The collective correlation against the lag."""
    ax = style.axis_or_new(ax)
    last = max(
        _SHOWN_TIMESCALES * (found.timescale or 0),
        _SHOWN_PERIODS * (found.period or 0),
        _LEAST_SHOWN_BINS * found.bin_width,
    )
    shown, scale = found.lags <= last, 1000 if in_seconds else 1
    lags = found.lags[shown] * scale
    if found.shifted:
        ax.plot(lags, found.summed[shown], color=style.SKY, linewidth=1, label="summed counts")
        ax.plot(lags, found.shifted.correlation[shown], color=style.GREY, label="units shifted")
    label = "between units" if found.has_units else "summed counts"
    ax.plot(lags, found.correlation[shown], color=style.BLUE, label=label)
    if found.timescale:
        at = (found.lags[0] + found.timescale) * scale
        label = f"timescale, {lasting(found.timescale, in_seconds)}"
        ax.axvspan(lags[0], at, color=style.RED, alpha=0.15, linewidth=0, label=label)
    ax.axhline(0, color=style.INK, linewidth=0.5)
    ax.set(xlabel=f"Lag ({'ms' if in_seconds else 'steps'})", ylabel="Correlation", xlim=(0, None))
    ax.legend(loc="upper right", frameon=True, edgecolor="none")
    return ax


def octaves(
    found: Bimodality, ax: Axes | None = None, *, shifted: Bimodality | None = None
) -> Axes:
    """Avalanches by octave of size."""
    ax = style.axis_or_new(ax)
    sizes = 2.0 ** np.arange(found.by_octave.size + 1)
    ax.stairs(found.by_octave, sizes, fill=True, color=style.BLUE, alpha=0.7, label="as recorded")
    if shifted and shifted.by_octave.any():
        sizes = 2.0 ** np.arange(shifted.by_octave.size + 1)
        ax.stairs(shifted.by_octave, sizes, color=style.INK, label="units shifted")
    ax.set_ylim(0.5, 20 * found.by_octave.max(initial=1))
    ax.set(xscale="log", yscale="log", xlabel="Size", ylabel="Avalanches in the octave")
    ax.legend(loc="upper right")
    return ax
