"""Resampling. Every resample is fitted as the data were, with the same bounds searched again."""

import math
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from poise.analysis.fitting.law import Law, log_density
from poise.analysis.fitting.sampling import draw
from poise.analysis.fitting.search import Found, Request, beats, find
from poise.analysis.fitting.tally import Tally, runs, tally_counts
from poise.core.arrays import Floats
from poise.core.threads import on_threads, usable_threads

Outcome = TypeVar("Outcome")
Counted = tuple[Floats, NDArray[Any]]
"""Distinct ascending values, and how often each occurs."""

_WORTH_THREADS = 2000  # distinct values; with fewer, the interpreter's share of the work dominates
_MOST_IN_MEMORY = 10**7  # distinct values, over all threads
_BATCH = 8
_LONGEST_HEAD = 1 << 20
_LILLIEFORS_1_PERCENT = 1.31  # of √n·distance, for an exponential law of estimated rate, as of ln x


def _law_sampler(
    law: Law, typical_size: float
) -> Callable[[int, np.random.Generator], list[Counted]]:
    """Counted draws from a law. Common integers are counted without drawing them one by one."""
    head, chances = np.empty(0), np.empty(0)
    if law.discrete:
        head = law.xmin + np.arange(min(law.xmax - law.xmin, typical_size, _LONGEST_HEAD))
        chances = np.exp(log_density(law, head))
        common = np.logical_and.accumulate(chances * typical_size >= 1)
        head, chances = head[common], chances[common]
    rest = law._replace(xmin=law.xmin + head.size)
    chances = np.append(chances, max(0.0, 1 - chances.sum()))

    def sample(size: int, rng: np.random.Generator) -> list[Counted]:
        counts = rng.multinomial(size, chances) if head.size else np.array([size])
        rare = draw(rest, int(counts[-1]), rng)
        rare.sort()
        return [(head, counts[:-1]), runs(rare)]

    return sample


def _redrawer(tally: Tally, start: int, stop: int) -> Callable[[int, np.random.Generator], Counted]:
    """Counted draws, with replacement, from the sample's values[start:stop]."""
    values, counts = tally.values[start:stop], np.diff(tally.below[start : stop + 1])
    chances = counts / counts.sum()
    # Where few values repeat, it is quicker to draw them one by one.
    each = (
        np.repeat(np.arange(values.size), counts.astype(int))
        if counts.sum() < 8 * values.size
        else None
    )

    def redraw(size: int, rng: np.random.Generator) -> Counted:
        if size == 0:
            return values[:0], counts[:0]
        if each is None:
            return values, rng.multinomial(size, chances)
        return values, np.bincount(each[rng.integers(each.size, size=size)], minlength=values.size)

    return redraw


def _tally_of(parts: list[Counted]) -> Tally:
    """The tally of parts that follow each other in value."""
    parts = [part for part in parts if part[0].size]
    values, counts = parts[0] if len(parts) == 1 else map(np.concatenate, zip(*parts, strict=True))
    if not counts.all():
        seen = counts.nonzero()
        values, counts = values[seen], counts[seen]
    return tally_counts(values, counts)


def _repeat(
    trial: Callable[[np.random.Generator], Outcome | None], resamples: int, seed: int, distinct: int
) -> list[Outcome]:
    """The outcomes of the trials that have one. Each batch has its own stream, on any thread."""

    def batch(first: int) -> list[Outcome | None]:
        rng = np.random.default_rng([seed, first])
        return [trial(rng) for _ in range(min(_BATCH, resamples - first))]

    most = 1 + _MOST_IN_MEMORY // distinct if distinct >= _WORTH_THREADS else 1
    batches = on_threads(batch, range(0, resamples, _BATCH), min(usable_threads(), most))
    return [outcome for outcomes in batches for outcome in outcomes if outcome is not None]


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
    from_lower, from_upper = _redrawer(tally, start, null.start), _redrawer(tally, null.stop, stop)
    size, chances = int(sizes.sum()), sizes / sizes.sum()

    def fits_better(rng: np.random.Generator) -> bool | None:
        lower, inside, upper = rng.multinomial(size, chances).tolist()
        parts = [from_lower(lower, rng), *from_law(inside, rng), from_upper(upper, rng)]
        # Few integers often give the data's own distance again, up to rounding.
        return beats(_tally_of(parts), request, found.distance - 1e-12)

    better = _repeat(fits_better, resamples, seed, stop - start)
    return (1 + better.count(False)) / (1 + len(better))


def exponent_interval(
    tally: Tally, found: Found, request: Request, resamples: int, seed: int
) -> tuple[float, float]:
    """The central 95% of the exponents of resamples of the data."""
    start, stop = _searched(tally, found, request)
    size = int(tally.below[stop] - tally.below[start])
    redraw = _redrawer(tally, start, stop)
    fits = _repeat(
        lambda rng: find(_tally_of([redraw(size, rng)]), request), resamples, seed, stop - start
    )
    exponents = [fit.law.exponent for fit in fits] or [math.nan]
    low, high = np.quantile(exponents, [0.025, 0.975]).tolist()
    return low, high
