"""The range of a fit: the bounds that bring the law closest to the data.

The search for xmin is exact, and close to linear in time. A candidate's exponent comes from the
tally's sums. Nearly all candidates are then dismissed, many at a time, at the one value where
their predecessor fitted badly. For the others, bisection finds the distance from a few values.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from poise.analysis.fitting.law import Law, exponent_for, shares, total_mass
from poise.analysis.fitting.tally import Tally
from poise.core._jit import inline, kernel
from poise.core.arrays import Floats

FEWEST_VALUES = 10
"""A search keeps at least this many values: a handful fits any law by chance."""
FEWEST_INTEGERS, FEWEST_BOUNDED_INTEGERS = 3, 10
"""...and this many distinct integers, since two frequencies are matched exactly by some law."""
NARROWEST = 1e-9
"""Values whose relative difference is smaller than this differ by rounding alone."""
_STEPS_PER_DECADE, _MOST_STEPS = 10, 100
_DEEPEST = 64


class Request(NamedTuple):
    """What a fit was asked for. A bound of None is searched."""

    xmin: float | None
    xmax: float | None
    discrete: bool


class Found(NamedTuple):
    law: Law
    start: int
    stop: int
    """The tally's values[start:stop] lie inside the bounds."""
    distance: float


@inline
def _log_xmin(tally: Tally, xmin: float, start: int) -> float:
    return float(tally.logs[start]) if xmin == tally.values[start] else math.log(xmin)


@inline
def _mean_log(tally: Tally, start: int, stop: int, log_xmin: float) -> float:
    """The mean of ln(x / xmin) over values[start:stop]."""
    above = tally.below[-1] - tally.below[stop]
    span = tally.logs[stop - 1] - tally.logs[start]
    total = tally.excess[start] - tally.excess[stop - 1] - above * span
    return float(total / (tally.below[stop] - tally.below[start]) + (tally.logs[start] - log_xmin))


@inline
def _gap(
    tally: Tally, law: Law, mass: float, log_xmin: float, start: int, stop: int, index: int
) -> tuple[float, float, float]:
    """The gap between law and data at one value, and the law's shares below and up to it.

    For reals it is Clauset's |F(xᵢ) − i/n| with i = 0 … n−1, over all copies of the value. For
    integers it is the difference of the two distribution functions on both sides of their step.
    """
    below, through = shares(law, mass, tally.values[index], tally.logs[index] - log_xmin)
    first = tally.below[start]
    each = 1 / (tally.below[stop] - first)
    last = tally.below[index + 1] - (0 if law.discrete else 1)
    gap = max(
        abs(below - (tally.below[index] - first) * each), abs(through - (last - first) * each)
    )
    return gap, below, through


@inline
def _distance(
    tally: Tally, law: Law, start: int, stop: int, limit: float, suspect: int, stack: Floats
) -> tuple[float, int]:
    """The Kolmogorov–Smirnov distance and its place, or the first gap found above `limit`.

    Both distribution functions rise, so their values at the ends of a stretch bound every gap
    inside it. Each row of `stack` is a stretch to do: its outer indices and the law's shares there.
    """
    mass, log_xmin = total_mass(law), _log_xmin(tally, law.xmin, start)
    first = tally.below[start]
    each = 1 / (tally.below[stop] - first)
    worst = 0.0
    stack[0, 0], stack[0, 1], stack[0, 2], stack[0, 3] = start - 1, stop, 0.0, 1.0
    pending, middle = 1, min(max(suspect, start), stop - 1)
    while pending and worst <= limit:
        pending -= 1
        left, right = int(stack[pending, 0]), int(stack[pending, 1])
        lowest, highest = stack[pending, 2], stack[pending, 3]
        bound = max(
            highest - (tally.below[left + 1] - first) * each,
            (tally.below[right] - first) * each - lowest,
        )
        if right - left < 2 or bound <= worst:
            continue
        if right - left <= stop - start:  # only the whole range is split at the suspect
            middle = (left + right) // 2
        gap, below, through = _gap(tally, law, mass, log_xmin, start, stop, middle)
        if gap > worst:
            worst, suspect = gap, middle
        stack[pending, 0], stack[pending, 2] = middle, through
        stack[pending + 1, 0], stack[pending + 1, 1] = left, middle
        stack[pending + 1, 2], stack[pending + 1, 3] = lowest, below
        pending += 2
    return worst, suspect


@kernel
def _all_exceed(
    tally: Tally, law: Law, first: int, last: int, stop: int, suspect: int, limit: float
) -> bool:
    """Whether the gap at `suspect` provably exceeds `limit` for every xmin in values[first…last].

    The data's mean of ln x rises with xmin. The exponent rises with xmin and falls with that mean.
    The law's share below the suspect rises with the exponent and falls with xmin, and the data's
    share falls with xmin. So the two ends of the stretch, crossed over, bound all the gaps in it.
    """
    for near, far, side in ((first, last, 1.0), (last, first, -1.0)):
        xmin, log_xmin = tally.values[far], tally.logs[far]
        mean_log = _mean_log(tally, far, stop, tally.logs[near])
        if mean_log <= 0:
            return False
        exponent = exponent_for(mean_log, tally.values[near], law.xmax, law.discrete)
        extreme = Law(exponent, xmin, law.xmax, law.discrete)
        log = tally.logs[suspect] - log_xmin
        share = shares(extreme, total_mass(extreme), tally.values[suspect], log)[0]
        seen = (tally.below[suspect] - tally.below[near]) / (tally.below[stop] - tally.below[near])
        if side * (share - seen) > limit:
            return True
    return False


@kernel
def _closest(
    tally: Tally,
    xmins: Floats,
    starts: NDArray[np.int64],
    xmax: float,
    stop: int,
    discrete: bool,
    to_beat: float,
    stack: Floats,
) -> tuple[int, float, float]:
    """Which of `xmins` gives the least distance (the first, of equals), its exponent and distance.

    With a finite `to_beat`, it is the first found below that, or else none (−1).
    Coarse passes come first. They find a small distance early, by which the others are dismissed.
    """
    best, best_exponent, least, suspect = -1, math.nan, to_beat, 0
    stride = 1
    while stride * 32 < xmins.size:
        stride *= 8
    while stride:
        candidate = 0
        while candidate < xmins.size:
            xmin, start = xmins[candidate], starts[candidate]
            mean_log = _mean_log(tally, start, stop, _log_xmin(tally, xmin, start))
            law = Law(exponent_for(mean_log, xmin, xmax, discrete), xmin, xmax, discrete)
            if candidate != best and math.isfinite(law.exponent):
                distance, suspect = _distance(tally, law, start, stop, least, suspect, stack)
                if distance < least or (distance == least and candidate < best):
                    best, best_exponent, least = candidate, law.exponent, distance
                    if to_beat < math.inf:
                        return best, best_exponent, least
                # Each value that leaves the tail moves a gap by about 1/n, so a wide margin lasts.
                spare = (distance - least) * (tally.below[stop] - tally.below[start]) / 3
                reach = int(spare / (tally.below[start + 1] - tally.below[start]))
                last = min(candidate + reach, xmins.size - 1)
                worthwhile = reach > 2 * stride and starts[last] < suspect
                if worthwhile and _all_exceed(
                    tally, law, start, starts[last], stop, suspect, least
                ):
                    candidate = last - last % stride
            candidate += stride
        stride //= 8
    return best, best_exponent, least


def _best_of(
    tally: Tally,
    xmins: Floats,
    starts: NDArray[np.int64],
    xmax: float,
    discrete: bool,
    to_beat: float = math.inf,
) -> Found | None:
    stop = int(tally.values.searchsorted(xmax, "right"))
    stack = np.empty((_DEEPEST, 4))
    best, exponent, distance = _closest(tally, xmins, starts, xmax, stop, discrete, to_beat, stack)
    if best < 0:
        return None
    law = Law(exponent, float(xmins[best]), xmax, discrete)
    return Found(law, int(starts[best]), stop, distance)


def _candidates(
    tally: Tally, xmin: float | None, xmax: float, discrete: bool, highest: float = math.inf
) -> int:
    """How many of the lowest values could be xmin; with xmin given, 1 if it allows a fit."""
    stop = int(tally.values.searchsorted(xmax, "right"))
    if stop == 0:
        return 0
    varied = int(tally.values.searchsorted(tally.values[stop - 1] * (1 - NARROWEST)))
    if xmin is not None:
        return int(tally.values.searchsorted(xmin) < varied)
    enough = int(tally.below.searchsorted(tally.below[stop] - FEWEST_VALUES, "right"))
    if discrete:
        fewest = FEWEST_INTEGERS if xmax == math.inf else FEWEST_BOUNDED_INTEGERS
        enough = min(enough, stop - fewest + 1)
    return min(varied, max(1, min(enough, int(tally.values.searchsorted(highest, "right")))))


def _below(
    tally: Tally, xmin: float | None, xmax: float, discrete: bool, highest: float = math.inf
) -> Found | None:
    """The best fit under a known xmax, with xmin given or searched up to `highest`."""
    count = _candidates(tally, xmin, xmax, discrete, highest)
    if xmin is None:
        return _best_of(tally, tally.values[:count], np.arange(count), xmax, discrete)
    given = np.full(count, xmin)
    return _best_of(tally, given, tally.values.searchsorted(given), xmax, discrete)


def _widest(tally: Tally, xmin: float | None, discrete: bool) -> Found | None:
    """The widest range, of a decade or more, that fits as well as any other within the noise.

    The least distance alone would pick any part of a true power law. So, of the best fits under
    each xmax on a logarithmic grid, this takes the widest whose distance exceeds the least by no
    more than 1/(2√n), the largest standard error of an empirical distribution function.
    """
    values = tally.values
    low = max(xmin or 0.0, values[0])
    steps = int(np.clip(_STEPS_PER_DECADE * math.log10(values[-1] / low), 1, _MOST_STEPS))
    grid = np.geomspace(min(low, values[-1]), values[-1], steps + 1)
    marks = np.unique(values.searchsorted(grid * (1 + NARROWEST), "right") - 1)
    fits = []
    for xmax in values[marks][values[marks] >= min(10 * low, values[-1])].tolist():
        if (
            xmax < values[-1]
            and np.ptp(tally.below[values.searchsorted([low, xmax])]) < FEWEST_VALUES
        ):
            continue
        if xmin is None:
            starts = marks[marks < _candidates(tally, None, xmax, discrete, xmax / 10)]
            fits.append(_best_of(tally, values[starts], starts, xmax, discrete))
        else:
            fits.append(_below(tally, xmin, xmax, discrete))
    found = [fit for fit in fits if fit]
    if not found:
        return None
    closest = min(found, key=lambda fit: fit.distance)
    noise = 0.5 / math.sqrt(tally.below[closest.stop] - tally.below[closest.start])
    close = [fit for fit in found if fit.distance <= closest.distance + noise]
    xmax = max(close, key=lambda fit: fit.law.xmax / fit.law.xmin).law.xmax
    return _below(tally, xmin, xmax, discrete, xmax / 10)


def find(tally: Tally, request: Request) -> Found | None:
    """The fit that was asked for, or None where the bounds leave too few distinct values."""
    if request.xmax is None:
        return _widest(tally, request.xmin, request.discrete)
    return _below(tally, request.xmin, request.xmax, request.discrete)


def beats(tally: Tally, request: Request, distance: float) -> bool | None:
    """Whether `find` would give less than `distance`, which is quicker to tell; None for no fit."""
    if request.xmin is not None or request.xmax is None:
        found = find(tally, request)
        return None if found is None else found.distance < distance
    count = _candidates(tally, None, request.xmax, request.discrete)
    xmins, starts = tally.values[:count], np.arange(count)
    closer = _best_of(tally, xmins, starts, request.xmax, request.discrete, distance)
    return closer is not None if count else None
