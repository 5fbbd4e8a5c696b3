"""Avalanches: runs of consecutive steps in which activity exceeds a threshold."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from poise.core.arrays import Integers, Numbers, number
from poise.data import Counts
from poise.data.binned import as_counts

_LEAST_QUIET_SHARE = 0.005


@dataclass(frozen=True, eq=False, repr=False)
class Avalanches:
    """Avalanches in order of time."""

    size: Numbers
    """Activity in excess of the threshold, summed; integers if activity and threshold are."""
    duration: Integers
    """Steps above the threshold."""
    start: Integers
    """The first of those steps."""
    threshold: float

    def __len__(self) -> int:
        return len(self.size)

    def __repr__(self) -> str:
        return (
            f"Avalanches({len(self):,} above {self.threshold:g}, largest size "
            f"{self.size.max(initial=0):,.10g}, longest {self.duration.max(initial=0):,} steps)"
        )


def avalanches(activity: Counts | ArrayLike, threshold: float | None = None) -> Avalanches:
    """Find the avalanches in counts per step. Those cut off by the end of a segment are left out.

    Without a threshold, `default_threshold` chooses one: 0 wherever activity falls silent.

    >>> found = avalanches([0, 2, 3, 0, 1, 0, 4], threshold=0)
    >>> found.size.tolist(), found.duration.tolist()
    ([5, 1], [2, 1])
    """
    series = as_counts(activity)
    counts, level = series.activity, chosen_threshold(series, threshold)
    above = counts > level
    edges = (np.flatnonzero(above[1:] != above[:-1]) + 1)[int(above[0]) :]
    edges = edges[: edges.size // 2 * 2]
    start, duration = edges[::2], edges[1::2] - edges[::2]
    size = np.add.reduceat(counts, edges)[::2] - level * duration
    if size.dtype.kind == "f":  # summed afresh, as the difference above can round to nothing
        size = np.add.reduceat(counts - level, edges)[::2]
    if (cuts := series.offsets[1:]).size:
        whole = cuts.searchsorted(start) == cuts.searchsorted(start + duration, "right")
        size, duration, start = size[whole], duration[whole], start[whole]
    return Avalanches(size, duration, start, level)


def default_threshold(activity: Counts | ArrayLike) -> float:
    """The first of 0, half the mean and the median that 0.5% of the steps do not exceed.

    Half the mean is the choice of Del Papa, Priesemann and Triesch (2017) for networks that
    never fall silent. For counts, thresholds are rounded.
    """
    counts = as_counts(activity).activity
    rounded = round if counts.dtype.kind == "i" else float
    for level in (0, rounded(float(counts.mean()) / 2)):
        if np.count_nonzero(counts <= level) >= _LEAST_QUIET_SHARE * counts.size:
            return level
    return rounded(float(np.median(counts)))


def chosen_threshold(counts: Counts, threshold: float | None) -> float:
    """The threshold given, as an int if it is whole, or else the default."""
    if threshold is None:
        return default_threshold(counts)
    level = number("threshold", threshold, zero=True, most=2**53)
    return int(level) if level.is_integer() else level
