"""Reading a correlation: the time in which it decays, and whether it comes back."""

import math

import numpy as np

from poise.core.arrays import Floats
from poise.core.intervals import t_margin

_SMOOTHING = 0.3
"""Of the timescale. Less lets units' own bursts lengthen it, and more unsettles long tails."""
_CANDIDATES_PER_E = 24
_SURELY = 2.5
_LEAST_KEPT, _SURELY_LOST = 0.75, 3
"""A mean over 0.3 t keeps 0.86 of an exponential's first value."""
_MOST_WEIGHT = 3
_NEAR_GREATEST = 0.7
_LEAST_REBOUND = 0.2
_REBOUND_ERRORS, _REBOUND_ERRORS_OF_ONE_BLOCK = 5, 20
_LEAST_HELD_OUT = 4

Estimate = tuple[float, float, float]


def integral(correlation: Floats, edges: Floats, up_to: Floats) -> Floats:
    """For each row, the area from the first edge to each of `up_to`. A lag holds between edges."""
    return correlation @ _overlaps(edges, up_to)


def _overlaps(edges: Floats, up_to: Floats) -> Floats:
    """[lag, end]: how much of each lag lies before each end."""
    return np.clip(up_to - edges[:-1, None], 0, np.diff(edges)[:, None])


def _keeping_the_peak(correlation: Floats, edges: Floats, widths: Floats) -> Floats:
    """The widths, up to the first whose mean would surely flatten a peak at the first lags."""
    means = integral(correlation, edges, edges[0] + widths) / widths
    narrower = slice(None, None, _CANDIDATES_PER_E // 2)
    kept, scatter = _LEAST_KEPT * means[0, narrower, None], means[1:] - means[1:].mean(axis=0)
    variance = np.mean(scatter**2, axis=0)
    covariance = scatter[:, narrower].T @ scatter / len(scatter)
    of_loss = _LEAST_KEPT**2 * variance[narrower, None] - 2 * _LEAST_KEPT * covariance + variance
    is_flattened = (kept - means[0] > _SURELY_LOST * np.sqrt(np.abs(of_loss))) & (kept > 0)
    too_wide = (is_flattened & (widths[narrower, None] < widths)).any(axis=0)
    return np.asarray(np.minimum(widths, widths[too_wide].min(initial=np.inf)))


def timescale(correlation: Floats, edges: Floats, blocks: int) -> Estimate | None:
    """The t at which C has fallen to 1/e of its first value, and its 95% interval; all in bins.

    Both values are means over 0.3 t, which leaves an exponential's t as it is. The rows of
    `correlation` are the data's and its resamples'. The interval holds each t that they allow.
    """
    longest = (edges[-1] - edges[0]) / (1 + _SMOOTHING)
    t = np.exp(np.arange(math.log(0.25), math.log(longest), 1 / _CANDIDATES_PER_E))
    width = _keeping_the_peak(correlation, edges, np.maximum(_SMOOTHING * t, 1))
    first = integral(correlation, edges, edges[0] + width)
    later = correlation @ (_overlaps(edges, edges[0] + t + width) - _overlaps(edges, edges[0] + t))
    excess, tiny = later - first / math.e, np.finfo(float).tiny
    error = np.maximum(excess[1:].std(axis=0, ddof=1) * math.sqrt(blocks / (blocks - 1)), tiny)
    with np.errstate(over="ignore"):
        sureness = np.where(first[0] > 0, excess[0] / error, 0)
    # Noise can cross early and late. The crossing is where above best turns into below, up to the
    # first t that is surely below.
    risen = np.cumsum(sureness > 0) > 0
    surely_below = np.flatnonzero((np.cumsum(sureness > _SURELY) > 0) & (sureness < -_SURELY))
    searched = sureness[: surely_below[0] + 1 if surely_below.size else None]
    best = int(
        np.cumsum(np.clip(searched, -_MOST_WEIGHT, _MOST_WEIGHT) * risen[: searched.size]).argmax()
    )
    if not risen[best] or best + 1 == t.size:
        return None

    def crossing(values: Floats, before: int) -> float:
        share = values[before] / (values[before] - values[before + 1])
        return float(t[before] + np.clip(share, 0, 1) * (t[before + 1] - t[before]))

    margin = t_margin(error, blocks)
    # A crossing before the best one, once C has been surely above, stays inside the interval.
    is_above = excess[0] > margin
    has_crossed = np.cumsum((np.cumsum(is_above) > 0) & (excess[0] < 0)) > 0
    too_short = np.flatnonzero((is_above & ~has_crossed)[: best + 1])
    too_long = best + np.flatnonzero((excess[0] < -margin)[best + 1 :])
    # Where few large events make up C, a recording has more likely missed a longer one than not.
    allowance = 1 + float(first[1:, best].std() / max(first[0, best], tiny))
    return (
        crossing(excess[0], best),
        crossing(excess[0] - margin, too_short[-1]) if too_short.size else 0.0,
        allowance * crossing(excess[0] + margin, too_long[0]) if too_long.size else math.inf,
    )


def period(by_block: Floats, lags: Floats) -> float | None:
    """The lag after which the correlation peaks again beyond a trough, if it does so reliably.

    Half of the blocks choose trough and peak, and the other half test them. A dip at the first
    lags is refractoriness, so a trough counts only after a fall from near the top.
    """
    chosen, held_out = by_block[::2].mean(0), by_block[1::2]
    if len(held_out) < _LEAST_HELD_OUT or chosen.max() <= 0:
        return None
    start = int(np.argmax(chosen >= _NEAR_GREATEST * chosen.max()))
    fall = np.maximum.accumulate(chosen[start:]) - chosen[start:]
    least = _LEAST_REBOUND * np.abs(chosen[start:]).max()
    if fall.max() < least:
        return None
    fallen = start + int(np.argmax(fall >= least))
    rebound = chosen[fallen:] - np.minimum.accumulate(chosen[fallen:])
    if rebound.max() <= 0:
        return None
    rising = fallen + int(np.argmax(rebound >= _NEAR_GREATEST * rebound.max()))
    peak = rising + int(chosen[rising : lags.searchsorted(1.5 * lags[rising], "right")].argmax())
    rises = held_out[:, peak] - held_out[:, fallen + chosen[fallen:peak].argmin()]
    errors = _REBOUND_ERRORS + _REBOUND_ERRORS_OF_ONE_BLOCK / rises.size
    if rises.mean() <= max(least, errors * rises.std(ddof=1) / math.sqrt(rises.size)):
        return None
    first_peak = start + int(chosen[start:fallen].argmax())
    is_second = start and round(lags[peak] / lags[first_peak]) == 2
    return float(lags[peak] / 2 if is_second else lags[peak])
