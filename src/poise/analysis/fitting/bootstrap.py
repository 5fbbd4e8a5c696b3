"""Resampling. Every resample is fitted as the data were, with the same bounds searched again."""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np

from poise.analysis.fitting.law import Floats, Law, log_density
from poise.analysis.fitting.sampling import draw
from poise.analysis.fitting.search import Found, Request, find
from poise.analysis.fitting.tally import Tally, runs, tally_counts

Counted = tuple[Floats, Floats]
"""Distinct ascending values, and how often each occurs."""

_WORTH_THREADS = 2000  # distinct values; with fewer, the interpreter's share of the work dominates
_LONGEST_HEAD = 1 << 20
_LILLIEFORS_1_PERCENT = 1.31  # of √n·distance, for an exponential law of estimated rate, as of ln x


def _law_sampler(law: Law, typical_size: float) -> Callable[[int, np.random.Generator], Counted]:
    """Counted draws from a law. Common integers are counted without drawing them one by one."""
    head, chances = np.empty(0), np.empty(0)
    if law.discrete:
        head = law.xmin + np.arange(min(law.xmax - law.xmin, typical_size, _LONGEST_HEAD))
        chances = np.exp(log_density(law, head))
        common = np.logical_and.accumulate(chances * typical_size >= 1)
        head, chances = head[common], chances[common]
    rest = law._replace(xmin=law.xmin + head.size)
    chances = np.append(chances, max(0.0, 1 - chances.sum()))

    def sample(size: int, rng: np.random.Generator) -> Counted:
        counts = rng.multinomial(size, chances)
        rare = draw(rest, int(counts[-1]), rng)
        rare.sort()
        values, repeats = runs(rare)
        return np.concatenate([head, values]), np.concatenate([counts[:-1], repeats])

    return sample


def _redrawn(tally: Tally, start: int, stop: int, size: int, rng: np.random.Generator) -> Counted:
    """`size` draws, with replacement, from the sample's values[start:stop]."""
    if size == 0:
        return np.empty(0), np.empty(0)
    counts = np.diff(tally.below[start : stop + 1])
    if counts.max() == 1:
        drawn = np.bincount(rng.integers(counts.size, size=size), minlength=counts.size)
    else:
        drawn = rng.multinomial(size, counts / counts.sum())
    return tally.values[start:stop], drawn.astype(float)


def _refits(
    resample: Callable[[np.random.Generator], list[Counted]],
    request: Request,
    resamples: int,
    seed: int,
    distinct: int,
) -> list[Found]:
    """The fits of those resamples that allow one. Each has its own stream, whatever its thread."""

    def refit(number: int) -> Found | None:
        values, counts = map(
            np.concatenate, zip(*resample(np.random.default_rng([seed, number])), strict=True)
        )
        seen = np.flatnonzero(counts)
        return find(tally_counts(values[seen], counts[seen]), request)

    threads = min(numba.config.NUMBA_NUM_THREADS, 1 + 10**7 // distinct)
    if threads == 1 or distinct < _WORTH_THREADS:
        return [fit for fit in map(refit, range(resamples)) if fit]
    with ThreadPoolExecutor(threads) as pool:
        return [fit for fit in pool.map(refit, range(resamples)) if fit]


def _searched(tally: Tally, found: Found, request: Request) -> tuple[int, int]:
    """The part of the tally that the fit could have used: a given bound hides what is beyond it."""
    start = 0 if request.xmin is None else found.start
    return start, tally.values.size if request.xmax is None else found.stop


def _null_model(tally: Tally, found: Found, request: Request) -> Found:
    """The law to resample from: the fit, or one down to the least value if that fits too.

    A search moves xmin up by chance even in a pure power law. Resampling the values below it
    would add their noise a second time, and the p-values would lean towards 1.
    """
    if request.xmin is not None:
        return found
    whole = find(tally, Request(float(tally.values[0]), found.law.xmax, request.discrete))
    fits = whole and whole.distance * math.sqrt(tally.below[whole.stop]) < _LILLIEFORS_1_PERCENT
    return whole if whole and fits else found


def goodness_of_fit(
    tally: Tally, found: Found, request: Request, resamples: int, seed: int
) -> float:
    """p = (1 + resamples that fit no better than the data) / (1 + resamples).

    A resample follows the fitted law inside the bounds, and the data outside them.
    """
    start, stop = _searched(tally, found, request)
    null = _null_model(tally, found, request)
    sizes = np.diff(tally.below[[start, null.start, null.stop, stop]])
    from_law = _law_sampler(null.law, sizes[1])

    def resample(rng: np.random.Generator) -> list[Counted]:
        lower, inside, upper = rng.multinomial(int(sizes.sum()), sizes / sizes.sum()).tolist()
        return [
            _redrawn(tally, start, null.start, lower, rng),
            from_law(inside, rng),
            _redrawn(tally, null.stop, stop, upper, rng),
        ]

    fits = _refits(resample, request, resamples, seed, stop - start)
    # Few integers often give the data's own distance again, up to rounding.
    worse = sum(fit.distance >= found.distance - 1e-12 for fit in fits)
    return (1 + worse) / (1 + len(fits))


def exponent_interval(
    tally: Tally, found: Found, request: Request, resamples: int, seed: int
) -> tuple[float, float]:
    """The central 95% of the exponents of resamples of the data."""
    start, stop = _searched(tally, found, request)
    size = int(tally.below[stop] - tally.below[start])
    fits = _refits(
        lambda rng: [_redrawn(tally, start, stop, size, rng)],
        request,
        resamples,
        seed,
        stop - start,
    )
    exponents = [fit.law.exponent for fit in fits] or [math.nan]
    low, high = np.quantile(exponents, [0.025, 0.975]).tolist()
    return low, high
