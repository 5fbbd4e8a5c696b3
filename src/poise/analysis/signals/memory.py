"""A signal's own autocorrelation: the mean of its standardised channels', without slow drift."""

from dataclasses import dataclass, field

import numpy as np

from poise.analysis import _bootstrap
from poise.analysis.collective import decay
from poise.analysis.collective.correlation import chosen_drift, is_significant
from poise.analysis.collective.curves import Curves, curves_of
from poise.analysis.collective.windows import window_starts
from poise.analysis.smoothing import smoothing_in
from poise.core.arrays import Floats, Range
from poise.core.errors import InputError
from poise.data import Counts, Signal

_BELOW_THE_MAINS = (0.0, 38.0)
_MAINS, _HUM_WIDTH, _LEAST_HUM = (50, 60), 0.5, 0.03
_SECONDS_SAMPLED = 60
_PERIODS_TRANSFORMED, _LEAST_PEAK = 8, 1.5


@dataclass(frozen=True, eq=False)
class Memory:
    """Times are in seconds."""

    timescale: float | None
    """None without a significant correlation, and for one that is a filter's."""
    timescale_interval: Range | None
    significant: bool
    is_smoothing: bool
    period: float | None
    band: Range | None
    """That of any filter that was applied."""
    bin_width: float
    drift: float
    lags: Floats = field(repr=False)
    correlation: Floats = field(repr=False)


def without_hum(signal: Signal) -> Range | None:
    """The band to filter to, if a line at 50 or 60 Hz holds a share of the power that matters."""
    if signal.rate <= 2 * (min(_MAINS) + _HUM_WIDTH):
        return None
    samples = min(round(_SECONDS_SAMPLED * signal.rate), signal.values.shape[1])
    apart = np.abs(np.fft.rfftfreq(samples, signal.spacing) - np.array(_MAINS)[:, None])
    weights = (apart < _HUM_WIDTH) * 2.0 - (apart < 2 * _HUM_WIDTH)  # a line, less its sides

    def shares(row: Floats) -> Floats:
        power = np.abs(np.fft.rfft(row[:samples] - row[:samples].mean(dtype=float))) ** 2
        return np.asarray(weights @ power / (power.sum() or 1))

    hum = np.mean([shares(row) for row in signal.values], axis=0)
    return _BELOW_THE_MAINS if hum.max() > _LEAST_HUM else None


def _has_peak(correlation: Floats, period: float) -> bool:
    """Whether the spectrum rises towards that frequency. A low-pass filter only rings."""
    lags = np.arange(1, min(_PERIODS_TRANSFORMED * period, correlation.size))
    tapered = correlation[: lags.size] * np.cos(np.pi / 2 * lags / lags.size) ** 2
    shares = np.linspace(0.3, 1.2, 19)
    power = 1 + 2 * np.cos(2 * np.pi * np.outer(shares, lags) / period) @ tapered
    return bool((power > _LEAST_PEAK * np.minimum.accumulate(power.clip(1e-3))).any())


def memory_of(signal: Signal, width: float, drift: float | None, band: Range | None) -> Memory:
    """In bins of `width`. The timescale is found as that of the collective correlation is."""
    slowest = chosen_drift(drift, width, True)

    def of(channel: Signal) -> Curves | None:
        binned = (channel.filtered(*band) if band else channel).averaged(width)
        if not (spread := binned.values.std()):
            return None
        level = Counts.on_clock_of(binned, (binned.values[0] - binned.values.min()) / spread)
        curves = curves_of(level, window_starts(level, slowest / width), slowest / width)
        scale = curves.variance[0]
        scaled = {name: getattr(curves, name) / scale for name in Curves._fields if name != "edges"}
        return curves._replace(**scaled) if scale > 0 else None

    total, count = None, 0
    for count, own in enumerate(filter(None, signal.each_channel(of)), 1):  # noqa: B007
        total = own if total is None else Curves(*map(np.add, total, own))
    if total is None:
        raise InputError("All channels are flat.")
    curves, size = Curves(*(part / count for part in total)), round(signal.duration / width)
    at_each_lag = np.interp(np.arange(1, curves.lags[-1]), curves.lags, curves.summed[0])
    period = decay.period(curves.by_block, curves.lags)
    period = period if period and _has_peak(at_each_lag, period) else None
    significant = bool(period) or is_significant(curves, None, size, 0)
    smoothing = smoothing_in(at_each_lag, size)
    is_smoothing = bool(smoothing and smoothing.dominates)
    bins = None
    if significant and not is_smoothing:
        bins = decay.timescale(curves.summed, curves.edges, _bootstrap.BLOCKS)
    return Memory(
        timescale=bins[0] * width if bins else None,
        timescale_interval=(bins[1] * width, bins[2] * width) if bins else None,
        significant=significant,
        is_smoothing=is_smoothing,
        period=period and period * width,
        band=band,
        bin_width=width,
        drift=slowest,
        lags=curves.lags * width,
        correlation=curves.summed[0],
    )
