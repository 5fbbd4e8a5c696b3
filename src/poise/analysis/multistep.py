"""The branching ratio by multistep regression (Wilting and Priesemann 2018).

In a branching process the slope of A(t + k) against A(t) is r_k = b m^k. Seeing only some of the
units lowers b and leaves m as it is.
"""

import math
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike

from poise.analysis import _bootstrap
from poise.analysis.collective import decay
from poise.analysis.pieces import SHORTEST_PIECE, Pieces
from poise.analysis.smoothing import smoothing_of
from poise.core.arrays import Floats, Integers, Range, non_negative, number
from poise.core.parameters import whole_number
from poise.core.passes import Centred, narrowed
from poise.core.showing import Plottable, Tabled
from poise.data import Counts

_LEAST_STEPS = 256
_FEWEST_BLOCKS = 8
_TIMESCALES_FITTED = 3
_TIMESCALES_PER_BLOCK = 4
_SIGNIFICANT = 4.5  # standard errors: high, since the best of many timescales is tested
_MOST_MISFIT = 0.15
_CONSISTENT_ERRORS = 3
_CONSISTENT_SHARE = 0.85
_CHANCE_MISFIT = 3  # times the residuals' variance between resamples


@dataclass(frozen=True, eq=False)
class BranchingRatio(Tabled, Plottable):
    """The fit of r_k = b m^k. Without a significant exponential decay, `reason` replaces m."""

    m: float | None = None
    interval: Range | None = None
    """95%, by block bootstrap."""
    timescale: float | None = None
    """−bin_width / ln m."""
    timescale_interval: Range | None = None
    amplitude: float | None = None
    """b, the fit's value at lag 0: near 1 if every unit is seen."""
    correlated: bool = False
    """Whether there is a significant correlation of any shape."""
    period: float | None = None
    """The lag at which the correlation returns, if it does; in the unit of `bin_width`."""
    reason: str = ""
    bin_width: float = 1.0
    lags: Integers = field(default_factory=lambda: np.empty(0, np.int64), repr=False)
    slopes: Floats = field(default_factory=lambda: np.empty(0), repr=False)
    """r_k at each of `lags`."""

    _curve = ("lags", "slopes")


def branching_ratio(
    activity: Counts | ArrayLike,
    *,
    bin_width: float | None = None,
    max_lag: int | None = None,
    windows: Integers | None = None,
) -> BranchingRatio:
    """Estimate m from `Counts`, from one long series, or from trials of equal length, one a row.

    Segments and trials share one mean: a mean for each would absorb the slow fluctuations and lower
    m. Against drift, `windows` lists the steps, from 0, at which a new mean begins. Lags run to
    `max_lag`, by default three timescales. `bin_width` gives the timescale of an array its unit.
    """
    if isinstance(activity, Counts):
        values, lengths, width = activity.values, activity.lengths, activity.spacing
    else:
        trials = np.atleast_2d(non_negative("activity", activity, dimensions=2))
        values, lengths, width = (
            narrowed(trials.ravel()),
            np.full(len(trials), trials.shape[1]),
            1.0,
        )
    blank = BranchingRatio(bin_width=width if bin_width is None else number("bin_width", bin_width))
    if lengths[lengths >= SHORTEST_PIECE].sum() < _LEAST_STEPS:
        return replace(
            blank, reason=f"it takes {_LEAST_STEPS} steps, and {SHORTEST_PIECE} in each trial"
        )
    if values.min() == values.max():
        return replace(blank, reason="the activity never changes")
    if (smoothing := smoothing_of(values)) and smoothing.dominates:
        return replace(
            blank, correlated=True, reason="the correlation is that of a smoothing filter"
        )
    centred = Centred(values, [0] if windows is None else windows)
    variance = centred.variance()
    if max_lag is not None:
        longest = Pieces(centred, lengths, _FEWEST_BLOCKS).usual_length - 2
        max_lag = whole_number("max_lag", max_lag, 3, max(longest, 3))
    for wanted in (_bootstrap.BLOCKS, _FEWEST_BLOCKS):
        pieces = Pieces(centred, lengths, wanted)
        length = pieces.usual_length
        products = pieces.lagged_products(min(max(length // 2, max_lag or 0), length - 2))
        weights = len(products) / pieces.pairs(products.shape[1]) / variance
        correlations = np.multiply(products, weights, out=products, casting="same_kind")
        timescale, correlated = _best_timescale(correlations, pieces.size)
        independent = not pieces.were_cut or length >= _TIMESCALES_PER_BLOCK * timescale
        if independent and length >= (max_lag or 0) + 2:
            break

    period = round(decay.period(correlations, np.arange(1.0, 1 + products.shape[1])) or 0)
    last = max_lag or max(math.ceil(_TIMESCALES_FITTED * timescale), 4)
    if period or not correlated:
        last = max(3 * period, 30)
    last = min(last, products.shape[1])
    # Where the decay is slow, neighbouring lags are pooled: nothing is lost, and the fit is quick.
    pooled = 2 * int(min(timescale, last) / 200) + 1
    fitted = slice(last // pooled * pooled)
    slopes = pieces.regression_slopes(correlations[:, fitted] / weights[fitted], pooled)
    lags = np.arange(slopes.shape[1]) * pooled + pooled // 2 + 1
    found = replace(blank, lags=lags, slopes=slopes[0])
    if period:
        reason = f"the correlation dips, and peaks again after {period:,} bins"
        return replace(found, correlated=True, period=period * blank.bin_width, reason=reason)
    if not correlated:
        return replace(found, reason="activity has no significant correlation with its past")
    found = replace(found, correlated=True)
    if not independent:
        return replace(found, reason="the correlation lasts too long for a recording this short")
    return _with_fit(found, slopes, timescale, len(products))


def _with_fit(
    found: BranchingRatio, slopes: Floats, timescale: float, blocks: int
) -> BranchingRatio:
    """Add m to a result, provided that the slopes do decay exponentially."""
    delay = found.lags.astype(np.float64) - 1
    first, m = _fit_exponential(delay, slopes, -1 / timescale)
    low, high = _bootstrap.interval(m, blocks)
    if not (first[0] > 0 and low > 0 and high < 1):
        return replace(found, reason="the correlation shows no measurable exponential decay")
    curves = first[:, None] * m[:, None] ** delay
    residuals = slopes - curves
    chance = _CHANCE_MISFIT * np.nanvar(residuals[1:], axis=0).sum()
    if (residuals[0] ** 2).sum() - chance > _MOST_MISFIT**2 * (curves[0] ** 2).sum():
        return replace(found, reason="the correlation does not decay as one exponential")
    shortest, best, longest = (-found.bin_width / math.log(each) for each in (low, m[0], high))
    return replace(
        found,
        m=float(m[0]),
        interval=(low, high),
        timescale=best,
        timescale_interval=(shortest, longest),
        amplitude=float(first[0] / m[0]),
    )


def _best_timescale(correlations: Floats, steps: int) -> tuple[float, bool]:
    """The τ whose exp(−k/τ) best matches the blocks' correlations, and whether it is significant.

    The match must exceed what independent steps give, and hold across blocks: in sparse counts a
    few chance coincidences would pass the first test alone.
    """
    last = correlations.shape[1]
    timescales = 0.25 * 1.3 ** np.arange(math.log(16 * last, 1.3))
    matches = []
    for timescale in timescales:
        shape = np.exp(-np.arange(min(math.ceil(6 * timescale), last)) / timescale)
        matches.append(
            correlations[:, : shape.size]
            @ (shape / np.linalg.norm(shape)).astype(correlations.dtype)
        )
    match = np.mean(matches, axis=1)
    scatter = np.std(matches, axis=1, ddof=1) / math.sqrt(len(correlations))
    # One huge avalanche can dominate the scatter, so agreement in sign counts as well.
    consistent = (match > _CONSISTENT_ERRORS * scatter) | (
        np.mean(np.array(matches) > 0, axis=1) > _CONSISTENT_SHARE
    )
    significant = consistent & (match > _SIGNIFICANT / math.sqrt(steps))
    return float(timescales[match.argmax()]), bool(significant.any())


def _fit_exponential(delay: Floats, slopes: Floats, guess: float) -> tuple[Floats, Floats]:
    """Least-squares (r_1, m) of r = r_1 m^delay for each row, by Gauss–Newton in ln m."""
    rate = np.full(len(slopes), guess)
    with np.errstate(all="ignore"):
        for _ in range(30):
            shape = np.exp(rate[:, None] * delay)
            weighted, squared = slopes * shape, shape**2
            norm = squared.sum(1)
            first, centre = weighted.sum(1) / norm, squared @ delay / norm
            gradient = weighted @ delay - centre * weighted.sum(1)
            step = gradient / (first * (squared @ delay**2 - centre**2 * norm))
            limit = np.abs(rate) / 2 + 1 / (delay[-1] + 1)
            rate += np.clip(step, -limit, limit)
            if not (np.abs(step) > 1e-5 * limit).any():
                break
        return first, np.exp(rate)
