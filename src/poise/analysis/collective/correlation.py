"""The collective correlation:

    C(k) = autocovariance of the summed counts − Σ over units of each unit's autocovariance, k ≥ 1

Lag 0 is left out, since sorting loses colliding spikes and neighbouring electrodes duplicate them.
"""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from poise.analysis import _bootstrap
from poise.analysis.collective import decay
from poise.analysis.collective.curves import BASELINE, Curves, curves_of
from poise.analysis.collective.windows import cut_at_jumps, variance_between, window_starts
from poise.analysis.steps import USUAL_STEP, in_steps
from poise.analysis.surrogates import shifted_raster
from poise.core.arrays import Floats, Integers, Range, number
from poise.core.errors import InputError
from poise.core.showing import Plottable, Tabled
from poise.data import Counts, Data, Raster
from poise.data.objects import as_data

USUAL_DRIFT = 60.0
_LEAST_DRIFT_BINS = 1000
_LEAST_BINS = 256
_LARGE_DRIFT, _SURE_DRIFT = 0.15, 3
SLOW = 1 / 100
"""Of `drift`. A longer correlation may be a remnant of the drift."""
_MOST_REMNANT = 0.3
"""Of the drift's variance."""
_SHARE_SECONDS = 0.1
_TESTED_SPANS = 4.0 ** np.arange(5)
_SURE_ERRORS = 4.5


@dataclass(frozen=True, eq=False)
class Collective(Tabled, Plottable):
    """Times are in seconds, or in steps where no unit is known. Intervals are 95%."""

    timescale: float | None
    """The time in which C falls to 1/e of its first value; None if C is chance, or may be drift."""
    timescale_interval: Range | None
    share: float
    """ΣC over the first 100 ms, over that sum for the summed counts with lag 0."""
    share_interval: Range
    significant: bool
    """Whether C exceeds what units give that are shifted against each other."""
    period: float | None
    """That of a rhythm in C."""
    has_units: bool
    """Without units, C is that of the summed counts, and includes what each unit does alone."""
    drift: float
    """Changes slower than this were removed."""
    drift_size: float
    """The standard deviation of the rate between windows of that length, over its mean.

    What the fast fluctuations explain is left out."""
    drifts: bool
    """Whether that is large, and surely more than those fluctuations."""
    may_be_drift: bool
    """Whether C is slow, and so small beside the drift that it may be a remnant of it."""
    bin_width: float
    counts: Counts = field(repr=False)
    """The summed counts in those bins."""
    lags: Floats = field(repr=False)
    correlation: Floats = field(repr=False)
    """C at `lags`, over the variance of the counts; as is `summed`, the counts' own."""
    summed: Floats = field(repr=False)
    shifted: "Collective | None" = field(default=None, repr=False)
    """The same for units that are shifted against each other."""
    windows: Integers = field(default_factory=lambda: np.zeros(1, np.int64), repr=False)
    """The first bin of each window."""

    _curve = ("lags", "correlation", "summed")


def is_significant(curves: Curves, null: Curves | None, size: int, event: float) -> bool:
    """Whether the area under C, over any of several spans, is beyond chance in `size` bins."""
    spans = _TESTED_SPANS[curves.edges[-1] >= _TESTED_SPANS]
    areas = curves.area(curves.collective, spans)
    if null is None:
        chance = curves.variance[0] * np.sqrt(spans / size)
    else:
        chance = null.area(null.collective, spans)[1:].std(axis=0)
    # In sparse counts, one coincidence can be many times the standard error.
    one_pair = event**2 / size
    return bool((areas[0] > _SURE_ERRORS * np.maximum(chance, one_pair)).any())


class _Gathered(NamedTuple):
    counts: Counts
    has_units: bool
    even: Integers
    starts: Integers
    """The first bin of each window, before and after they are cut at jumps."""
    curves: Curves


def _gathered(data: Counts | Raster, drift: float) -> _Gathered:
    counts = data.counts()
    even = window_starts(counts, drift / data.spacing)
    starts = cut_at_jumps(counts.values, even)
    curves = curves_of(data, starts, drift / data.spacing)
    if not curves.variance[0] > 0:
        raise InputError("The activity does not vary.")
    return _Gathered(counts, isinstance(data, Raster), even, starts, curves)


def _measured(own: _Gathered, drift: float, of_shifted: _Gathered | None = None) -> Collective:
    counts, has_units, even, starts, curves = own
    shifted, width = of_shifted and _measured(of_shifted, drift), counts.spacing
    span = np.array([max(_SHARE_SECONDS / (width if counts.in_seconds else USUAL_STEP), 1)])
    whole = np.maximum(
        curves.variance + curves.area(curves.summed, span)[:, 0], curves.variance / 2
    )
    with np.errstate(invalid="ignore", divide="ignore"):
        share = curves.area(curves.collective, span)[:, 0] / whole
    null = (of_shifted or own).curves if has_units else None
    significant = is_significant(curves, null, counts.values.size, counts.least_event)
    rhythm = decay.period(curves.by_block, curves.lags)
    # A fast rhythm has no area, and units' own pacemakers would show when shifted too.
    significant |= bool(rhythm) and not (shifted and shifted.period)
    bins = (
        decay.timescale(curves.collective, curves.edges, _bootstrap.BLOCKS) if significant else None
    )
    # A window that was cut around one large burst would pass for drift.
    slow_variance = variance_between(counts.values, even)
    fast = curves.area(curves.summed, np.array([BASELINE[0] * drift / width]))[0, 0]
    expected = (
        max(curves.variance[0] + 2 * fast, curves.variance[0]) * even.size / counts.values.size
    )
    drift_size = math.sqrt(max(slow_variance - expected, 0)) / float(counts.values.mean())
    height = curves.area(curves.collective, span)[0, 0] / span[0]
    is_slow = significant and (not bins or bins[2] * width > SLOW * drift)
    may_be_drift = is_slow and height < _MOST_REMNANT * (slow_variance - expected)
    bins = None if may_be_drift else bins
    return Collective(
        timescale=bins[0] * width if bins else None,
        timescale_interval=(bins[1] * width, bins[2] * width) if bins else None,
        share=float(share[0]),
        share_interval=_bootstrap.interval(share),
        significant=significant,
        period=rhythm and rhythm * width,
        has_units=has_units,
        drift=drift,
        drift_size=drift_size,
        drifts=drift_size > _LARGE_DRIFT and slow_variance > _SURE_DRIFT * expected,
        may_be_drift=bool(may_be_drift),
        bin_width=width,
        counts=counts,
        lags=curves.lags * width,
        correlation=curves.collective[0] / curves.variance[0],
        summed=curves.summed[0] / curves.variance[0],
        shifted=shifted,
        windows=starts,
    )


def chosen_drift(drift: float | None, width: float, in_seconds: bool) -> float:
    usual = USUAL_DRIFT if in_seconds else USUAL_DRIFT / USUAL_STEP * width
    return max(usual, _LEAST_DRIFT_BINS * width) if drift is None else number("drift", drift)


def collective_correlation(
    data: Data, *, step: float | None = None, drift: float | None = None
) -> Collective:
    """C in bins of one `step` of propagation, or in the data's own if those are longer.

    `step` is 4 ms, or one bin where no unit of time is known. Changes slower than `drift`, by
    default a minute or 15,000 such bins, are removed.
    """
    binned = in_steps(as_data(data), step)
    if binned.lengths.sum() < _LEAST_BINS or not binned.counts().values.any():
        raise InputError(f"A correlation takes {_LEAST_BINS} bins, and some activity.")
    slowest = chosen_drift(drift, binned.spacing, binned.in_seconds)
    own = _gathered(binned, slowest)
    if isinstance(binned, Counts):
        return _measured(own, slowest)
    binned = shifted_raster(binned)  # in its place: a long recording leaves no room for both
    return _measured(own, slowest, _gathered(binned, slowest))
