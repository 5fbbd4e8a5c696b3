"""The branching ratio by multistep regression (Wilting and Priesemann 2018).

In a branching process the slope of A(t + k) against A(t) is r_k = b m^k. Seeing only some of the
units lowers b and leaves m as it is.
"""

import math
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike

from poise.analysis import _bootstrap
from poise.core.arrays import Floats, Integers, Range, non_negative, number
from poise.core.parameters import whole_number

_LEAST_STEPS = 256
_FEWEST_BLOCKS = 8
_TIMESCALES_FITTED = 3
_TIMESCALES_PER_BLOCK = 4
_SIGNIFICANT = 4.5  # standard errors: high, since the best of many timescales is tested
_MOST_MISFIT = 0.15
_LEAST_REBOUND = 0.2
_NEAR_GREATEST_REBOUND = 0.7
_REBOUND_ERRORS, _REBOUND_ERRORS_OF_ONE_BLOCK = 5, 20
_CONSISTENT_ERRORS = 3
_CONSISTENT_SHARE = 0.85
_CHANCE_MISFIT = 3  # times the residuals' variance between resamples


@dataclass(frozen=True, eq=False)
class BranchingRatio:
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


def branching_ratio(
    activity: ArrayLike, *, bin_width: float = 1.0, max_lag: int | None = None
) -> BranchingRatio:
    """Estimate m from one long series, or from trials of equal length, one in each row.

    Trials share one mean: a mean for each would absorb the slow fluctuations and lower m. Lags
    run to `max_lag`, by default three timescales. `bin_width` gives the timescale its unit.
    """
    trials = np.atleast_2d(non_negative("activity", activity, dimensions=2))
    blank = BranchingRatio(bin_width=number("bin_width", bin_width))
    if trials.size < _LEAST_STEPS or trials.shape[1] < 8:
        return replace(blank, reason=f"it takes {_LEAST_STEPS} steps, and 8 in each trial")
    if trials.min() == trials.max():
        return replace(blank, reason="the activity never changes")
    if max_lag is not None:
        longest = trials.shape[1] // math.ceil(_FEWEST_BLOCKS / len(trials)) - 2
        max_lag = whole_number("max_lag", max_lag, 3, max(longest, 3))
    centred = trials - trials.mean()
    for wanted in (_bootstrap.BLOCKS, _FEWEST_BLOCKS):
        cuts = min(math.ceil(wanted / len(trials)), trials.shape[1] // 8)
        length = trials.shape[1] // cuts
        pieces = centred[:, : cuts * length].reshape(-1, length)
        products = _lagged_products(pieces, min(max(length // 2, max_lag or 0), length - 2))
        pairs = len(pieces) * (length - np.arange(1, products.shape[1] + 1))
        correlations = (
            products * len(products) / pairs / (np.einsum("ij,ij", pieces, pieces) / pieces.size)
        )
        timescale, correlated = _best_timescale(correlations, pieces.size)
        independent = cuts == 1 or length >= _TIMESCALES_PER_BLOCK * timescale
        if independent and length >= (max_lag or 0) + 2:
            break

    period = _period(correlations)
    last = max_lag or max(math.ceil(_TIMESCALES_FITTED * timescale), 4)
    if period or not correlated:
        last = max(3 * (period or 0), 30)
    last = min(last, products.shape[1])
    # Where the decay is slow, neighbouring lags are pooled: nothing is lost, and the fit is quick.
    pooled = 2 * int(min(timescale, last) / 200) + 1
    slopes = _regression_slopes(pieces, products[:, : last // pooled * pooled], pooled)
    lags = np.arange(slopes.shape[1]) * pooled + pooled // 2 + 1
    found = replace(blank, lags=lags, slopes=slopes[0])
    if period:
        reason = f"the correlation dips, and peaks again after {period:,} steps"
        return replace(found, correlated=True, period=period * bin_width, reason=reason)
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


def _block_starts(rows: int) -> Integers:
    """Rows go into at most twice the usual number of blocks."""
    return np.linspace(0, rows, min(rows, 2 * _bootstrap.BLOCKS), endpoint=False).astype(np.int64)


def _by_block(rows: Floats) -> Floats:
    return np.add.reduceat(rows, _block_starts(len(rows)))


def _lagged_products(pieces: Floats, last: int) -> Floats:
    """Σ_t x(t) x(t + k) for k = 1 … last, in each block. One at a time, to save memory."""
    from scipy import fft

    padded = fft.next_fast_len(pieces.shape[1] + last, real=True)
    blocks = np.split(pieces, _block_starts(len(pieces))[1:])
    products = np.empty((len(blocks), last))
    for block, row in zip(blocks, products, strict=True):
        spectrum = fft.rfft(block, padded)
        power = (spectrum.real**2 + spectrum.imag**2).sum(axis=0)
        row[:] = fft.irfft(power, padded)[1 : last + 1]
    return products


def _regression_slopes(pieces: Floats, products: Floats, pooled: int) -> Floats:
    """r_k = Cov(x(t), x(t + k)) / Var(x(t)) over all pieces and `pooled` lags, in each resample."""
    last = products.shape[1]

    def resampled(block_sums: Floats) -> Floats:
        return _bootstrap.resampled(block_sums.reshape(len(products), -1, pooled).sum(2))

    def total(whole: Floats, left_out: Floats) -> Floats:
        return resampled(_by_block(whole[:, None] - left_out.cumsum(1)))

    head, tail, sums = pieces[:, :last], pieces[:, : -last - 1 : -1], pieces.sum(1)
    pairs = total(np.full(len(pieces), float(pieces.shape[1])), np.ones_like(head))
    earlier, later = total(sums, tail), total(sums, head)
    squares = total(np.einsum("ij,ij->i", pieces, pieces), tail**2)
    covariance = resampled(products) - earlier * later / pairs
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.asarray(covariance / (squares - earlier**2 / pairs))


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
        matches.append(correlations[:, : shape.size] @ shape / np.linalg.norm(shape))
    match = np.mean(matches, axis=1)
    scatter = np.std(matches, axis=1, ddof=1) / math.sqrt(len(correlations))
    # One huge avalanche can dominate the scatter, so agreement in sign counts as well.
    consistent = (match > _CONSISTENT_ERRORS * scatter) | (
        np.mean(np.array(matches) > 0, axis=1) > _CONSISTENT_SHARE
    )
    significant = consistent & (match > _SIGNIFICANT / math.sqrt(steps))
    return float(timescales[match.argmax()]), bool(significant.any())


def _period(correlations: Floats) -> int | None:
    """The lag at which the correlation rises again from a trough, if it does so reliably.

    Half of the blocks choose trough and peak, and the other half test them.
    """
    chosen, held_out = correlations[::2].mean(0), correlations[1::2]
    rebound = chosen - np.minimum.accumulate(chosen)
    if len(held_out) < 4 or rebound.max() <= 0:
        return None
    rising = int(np.argmax(rebound >= _NEAR_GREATEST_REBOUND * rebound.max()))
    peak = rising + int(rebound[rising : rising + rising // 2 + 1].argmax())
    rises = held_out[:, peak] - held_out[:, chosen[:peak].argmin()]
    error = rises.std(ddof=1) / math.sqrt(rises.size)
    least = max(
        _LEAST_REBOUND * np.abs(chosen).max(),
        (_REBOUND_ERRORS + _REBOUND_ERRORS_OF_ONE_BLOCK / rises.size) * error,
    )
    return peak + 1 if rises.mean() > least else None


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
