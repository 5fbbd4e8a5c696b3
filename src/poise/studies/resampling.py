"""Tests and intervals in which the subject is the sample. Arrays are [measure, subject].

NaN is a missing value. Statistics are standardised, so that the greatest over the measures
corrects each p for all of them, however they are correlated (Westfall and Young 1993).
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from poise.core.arrays import Floats

_LEAST_VARIANCE = 1e-3
_PERMUTATIONS, _RESAMPLES, _AT_ONCE = 19_999, 1000, 500


class Outcome(NamedTuple):
    """For each measure; NaN where the subjects are too few."""

    estimate: Floats
    margin: Floats
    p: Floats
    corrected_p: Floats
    least_p: Floats
    """What the most extreme result would give."""


def _centred(values: Floats) -> Floats:
    """Less the mean of those present, and 0 where missing."""
    present = np.isfinite(values)
    mean = np.nansum(values, -1, keepdims=True) / np.maximum(present.sum(-1, keepdims=True), 1)
    return np.where(present, values - mean, 0)


def _ratio(top: Floats, squared_bottom: Floats) -> Floats:
    return np.asarray(
        np.abs(top) / np.sqrt(np.where(squared_bottom > 1e-24, squared_bottom, np.inf))
    )


def _p_values(
    samples: tuple[Floats, ...], statistic: Callable[..., Floats], kind: str, tested: Any
) -> tuple[Floats, Floats]:
    from scipy.stats import permutation_test

    p, corrected = np.full((2, len(tested)), np.nan)
    if not tested.any():
        return p, corrected
    result = permutation_test(
        [each[tested] for each in samples],
        lambda *data, axis: statistic(*data),
        permutation_type=kind,
        vectorized=True,
        n_resamples=_PERMUTATIONS,
        batch=_AT_ONCE,
        alternative="greater",
        axis=-1,
        rng=np.random.default_rng(0),
    )
    null, seen = result.null_distribution, result.statistic * (1 - 1e-9)
    itself = int(len(null) == _PERMUTATIONS)  # a random sample of orders need not hold the data's
    order = np.argsort(seen)
    greatest = np.maximum.accumulate(null[:, order], axis=1)  # of each and the weaker ones
    step_down = ((greatest >= seen[order]).sum(axis=0) + itself) / (len(null) + itself)
    p[tested] = ((null >= seen).sum(axis=0) + itself) / (len(null) + itself)
    corrected[np.flatnonzero(tested)[order]] = np.maximum.accumulate(step_down[::-1])[::-1]
    return p, corrected


def _bootstrapped(
    estimate: Callable[..., Any], *samples: Floats, paired: bool = False
) -> tuple[float, float]:
    """The estimate, and its 95% margin: Student's t times the bootstrap's standard error."""
    from scipy import stats

    sizes = [each.size for each in samples]
    if not min(sizes):
        return math.nan, math.nan
    with np.errstate(all="ignore"):
        value = float(estimate(*samples, axis=-1))
        if min(sizes) < 2 + paired:
            return value, math.nan
        drawn = stats.bootstrap(
            samples,
            estimate,
            n_resamples=_RESAMPLES,
            paired=paired,
            vectorized=True,
            method="percentile",
            rng=np.random.default_rng(0),
        ).bootstrap_distribution
    few = min(sizes) - paired
    error = np.nanstd(drawn, ddof=1) * math.sqrt(few / (few - 1))
    is_between = len(samples) == 2 and not paired
    freedom = float(np.nan_to_num(_welch(*samples)[1], nan=1)) if is_between else few - 1
    return value, float(error * stats.t.ppf(0.975, freedom))


def _present(values: Floats) -> Floats:
    return np.asarray(values[np.isfinite(values)])


def _welch(one: Floats, other: Floats) -> tuple[Floats, Floats]:
    """|t| and its degrees of freedom, which allow for groups of unequal size and spread."""
    both = np.concatenate([one, other], axis=-1)
    floor = _LEAST_VARIANCE * (_centred(both) ** 2).mean(-1)  # for groups that do not vary

    def size_and_squared_error(group: Floats) -> tuple[Floats, Floats]:
        size = np.isfinite(group).sum(-1)
        return size, ((_centred(group) ** 2).sum(-1) / (size - 1) + floor) / size

    with np.errstate(all="ignore"):
        (m, first), (n, second) = map(size_and_squared_error, (one, other))
        apart = np.abs(np.nansum(one, -1) / m - np.nansum(other, -1) / n)
        freedom = (first + second) ** 2 / (first**2 / (m - 1) + second**2 / (n - 1))
        return apart / np.sqrt(first + second), freedom


def between(first: Floats, second: Floats) -> Outcome:
    """The second group's mean less the first's, for different subjects."""

    def statistic(one: Floats, other: Floats) -> Floats:
        from scipy.special import stdtr

        t, freedom = _welch(one, other)
        return np.asarray(-np.log(np.nan_to_num(stdtr(freedom, -t), nan=0.5).clip(1e-300)))

    def difference(one: Floats, other: Floats, axis: int) -> Any:
        return other.mean(axis) - one.mean(axis)

    found = [
        _bootstrapped(difference, _present(a), _present(b))
        for a, b in zip(first, second, strict=True)
    ]
    estimate, margin = np.array(found).T
    m, n = (np.isfinite(each).sum(axis=1) for each in (first, second))
    p, corrected = _p_values((first, second), statistic, "independent", np.isfinite(margin))
    # A group may lack a measure for a reason, so who lacks it must not be what is permuted.
    for row in np.flatnonzero(np.isfinite(p) & (m + n < first.shape[1] + second.shape[1])):
        present = (_present(first[row])[None], _present(second[row])[None])
        own = _p_values(present, statistic, "independent", np.ones(1, bool))[0][0]
        p[row], corrected[row] = own, min(max(corrected[row] * max(own / p[row], 1), own), 1)
    least = [
        (1 + (a == b)) / math.comb(a + b, a) for a, b in zip(m.tolist(), n.tolist(), strict=True)
    ]
    return Outcome(estimate, margin, p, corrected, np.array(least))


def within(changes: Floats) -> Outcome:
    """The mean of each subject's own change."""

    def statistic(values: Floats) -> Floats:
        return _ratio(np.nansum(values, -1), np.nansum(values**2, -1))

    estimate, margin = np.array([_bootstrapped(np.mean, _present(row)) for row in changes]).T
    p = _p_values((changes,), statistic, "samples", np.isfinite(margin))
    return Outcome(estimate, margin, *p, np.minimum(2 * 0.5 ** np.isfinite(changes).sum(axis=1), 1))


def across(values: Floats, places: Floats) -> Outcome:
    """The slope over subjects that each stand at one place on an axis."""

    def statistic(own: Floats) -> Floats:
        y, x = _centred(own), _centred(np.where(np.isfinite(own), places, np.nan))
        pairs = np.maximum(np.isfinite(own).sum(-1) - 1, 1)
        return _ratio((x * y).sum(-1), (x**2).sum(-1) * (y**2).sum(-1) / pairs)

    def slope(y: Floats, x: Floats, axis: int) -> Any:
        return (_centred(x) * y).sum(axis) / (_centred(x) ** 2).sum(axis)

    found = [_bootstrapped(slope, _present(y), places[np.isfinite(y)], paired=True) for y in values]
    estimate, margin = np.array(found).T
    p = _p_values((values,), statistic, "pairings", np.isfinite(margin))
    alike = math.prod(map(math.factorial, np.unique(places, return_counts=True)[1].tolist()))
    return Outcome(estimate, margin, *p, np.full(len(values), alike / math.factorial(places.size)))
