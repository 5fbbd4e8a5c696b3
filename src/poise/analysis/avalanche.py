"""Avalanches: runs of consecutive steps in which activity exceeds a threshold."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from poise.core._jit import kernel
from poise.core.arrays import Integers, Numbers, number
from poise.core.errors import unknown_name
from poise.core.passes import Frequencies, count_where, overlapping
from poise.core.showing import Plottable, Tabled
from poise.data import Counts
from poise.data.binned import as_counts

THRESHOLD_RULES = ("zero", "half-mean", "median")
_LEAST_QUIET_SHARE = 0.005


@dataclass(frozen=True, eq=False, repr=False)
class Avalanches(Tabled, Plottable):
    """Avalanches in order of time."""

    size: Numbers
    """Activity in excess of the threshold, summed; integers if activity and threshold are."""
    duration: Integers
    """Steps above the threshold."""
    start: Integers
    """The first of those steps, among the observed ones; `Counts.time_of` gives its time."""
    threshold: float

    def __len__(self) -> int:
        return len(self.size)

    def __repr__(self) -> str:
        return (
            f"Avalanches({len(self):,} above {self.threshold:g}, largest size "
            f"{self.size.max(initial=0):,.10g}, longest {self.duration.max(initial=0):,} steps)"
        )

    _curve = ("start", "duration", "size")

    def _values(self) -> dict[str, Any]:
        largest = {
            "largest size": self.size.max(initial=0),
            "longest": self.duration.max(initial=0),
        }
        return {"count": len(self), "threshold": self.threshold, **largest}


@kernel
def _list_runs(
    counts: Numbers, edges: Integers, level: Any, size: Numbers, duration: Integers, start: Integers
) -> int:
    """Where a run ends is unpredictable, so each step writes an entry, which only an end keeps."""
    place = np.uint64(0)
    for segment in range(edges.size - 1):
        first, stop, length, total = edges[segment], edges[segment + 1], 0, level - level
        while first < stop and counts[first] > level:
            first += 1
        for step, count in enumerate(counts[first:stop]):
            size[place], duration[place] = total, length
            if start.size:
                start[place] = first + step - length
            is_above = count > level
            place += np.uint64((length > 0) & (not is_above))
            total, length = (total + (count - level)) * is_above, (length + 1) * is_above
    return int(place)


def runs_above(series: Counts, level: float, *, timed: bool = False) -> Avalanches:
    """`start` stays empty unless they are `timed`, which saves a third of the memory."""
    counts = series.values
    pieces = (own > level for own in overlapping(counts))
    room = 1 + sum(np.count_nonzero(above[:-1] > above[1:]) for above in pieces)
    size = np.empty(room, np.result_type(counts, level, np.int64))
    duration, start = np.empty(room, np.int64), np.empty(room if timed else 0, np.int64)
    edges = np.append(series.offsets, counts.size)
    count = _list_runs(counts, edges, size.dtype.type(level), size, duration, start)
    return Avalanches(size[:count], duration[:count], start[:count], level)


def avalanches(activity: Counts | ArrayLike, threshold: float | str | None = None) -> Avalanches:
    """Find the avalanches in counts per step. Those cut off by the end of a segment are left out.

    A threshold is a number, "half-mean" or "median".
    Without one, `default_threshold` chooses one: 0 wherever activity falls silent.

    >>> found = avalanches([0, 2, 3, 0, 1, 0, 4], threshold=0)
    >>> found.size.tolist(), found.duration.tolist()
    ([5, 1], [2, 1])
    """
    series = as_counts(activity)
    return runs_above(series, chosen_threshold(series, threshold), timed=True)


def _level(counts: Numbers, rule: str) -> float:
    """For whole counts, it is rounded."""
    rounded = round if counts.dtype.kind == "i" else float
    if rule == "zero":
        return 0
    return rounded(
        float(counts.mean() / 2 if rule == "half-mean" else Frequencies(counts).median())
    )


def _suits(counts: Numbers, rule: str) -> bool:
    if rule == "median":
        return True
    level = _level(counts, rule)
    return count_where(lambda own: own <= level, counts) >= _LEAST_QUIET_SHARE * counts.size


def suitable_rules(counts: Counts) -> list[str]:
    return [rule for rule in THRESHOLD_RULES if _suits(counts.values, rule)]


def default_threshold(activity: Counts | ArrayLike) -> float:
    """The first of 0, half the mean and the median that 0.5% of the steps do not exceed.

    Half the mean is the choice of Del Papa, Priesemann and Triesch (2017) for networks that
    never fall silent. For counts, thresholds are rounded.
    """
    counts = as_counts(activity).values
    return _level(counts, next(rule for rule in THRESHOLD_RULES if _suits(counts, rule)))


def checked_threshold(threshold: float | str) -> float | str:
    """A rule's name; or a number, which may be typed, as an int if it is whole."""
    if isinstance(threshold, str):
        if threshold.lower() in THRESHOLD_RULES:
            return threshold.lower()
        try:
            threshold = float(threshold)
        except ValueError:
            raise unknown_name("threshold", threshold, ("a number", *THRESHOLD_RULES[1:])) from None
    level = number("threshold", threshold, zero=True, most=2**53)
    return int(level) if level.is_integer() else level


def chosen_threshold(counts: Counts, threshold: float | str | None) -> float:
    if threshold is None:
        return default_threshold(counts)
    level = checked_threshold(threshold)
    return _level(counts.values, level) if isinstance(level, str) else level
