"""Network bursts at any length: episodes of activity that stand apart from the quiet between them.

Bimodality asks whether a burst is one avalanche. It misses bursts that last seconds and break into
many, and it takes dozens of them.
"""

import math
from dataclasses import dataclass

import numpy as np

from poise.analysis.avalanche import avalanches
from poise.core.arrays import Floats
from poise.core.showing import Tabled
from poise.data import Counts

_MERGED_BINS = (16, 64)
_LEAST_SIZE = 16
_TROUGH = 8
"""The episodes down to so many times smaller than the least burst are its rivals."""
_LEAST_APARTNESS, _LEAST_APARTNESS_BY_QUIET = 2, 1.5
"""Bursts for each rival. A critical process has 0.55; as its avalanches merge, about 0.8 over the
share of the time that is quiet."""
_LEAST_SHARE_OF_VARIANCE, _MOST_TIME, _LEAST_CONTRAST = 0.5, 2 / 3, 10
_BACKGROUND_DEVIATIONS, _MOST_BACKGROUND_SPREAD = 3, 1.5


@dataclass(frozen=True)
class Bursts(Tabled):
    count: int
    share: float
    """Of all activity."""
    duration: float
    """The median, on the data's clock."""
    apartness: float
    """Their number, over one more than that of the episodes in the three octaves below."""


def _candidates(counts: Counts, event: float, level: float) -> list[Bursts]:
    """One for each least size that leaves most of the variance in bursts that stand apart."""
    # A silent bin around each segment keeps the episodes that its edges cut.
    padded = np.insert(counts.values, [*counts.offsets, counts.values.size], 0)
    episodes, found = avalanches(padded, level), []
    size, least = episodes.size / event, max(_LEAST_SIZE, _TROUGH * level / event)
    squares = np.append(0, np.cumsum((padded - counts.values.mean()) ** 2))
    variance = (squares[episodes.start + episodes.duration] - squares[episodes.start]) / squares[-1]
    activity = (episodes.size + level * episodes.duration) / padded.sum()
    while variance[is_burst := size >= least].sum() >= _LEAST_SHARE_OF_VARIANCE:
        share, durations = float(activity[is_burst].sum()), episodes.duration[is_burst]
        time = durations.sum() / counts.values.size
        if time < _MOST_TIME and share * (1 - time) >= _LEAST_CONTRAST * (1 - share) * time:
            rivals = np.count_nonzero(~is_burst & (size >= least / _TROUGH))
            usual = float(np.median(durations)) * counts.spacing
            apartness = durations.size / (int(rivals) + 1)
            if apartness >= max(_LEAST_APARTNESS, _LEAST_APARTNESS_BY_QUIET / (1 - time)):
                found.append(Bursts(durations.size, share, usual, apartness))
        least *= 2
    return found


def _above_background(events: Floats) -> int:
    """What a background that is as steady as Poisson's seldom exceeds; 0 without one."""
    low, middle = np.quantile(events, [0.16, 0.5])
    is_steady = middle - low <= _MOST_BACKGROUND_SPREAD * math.sqrt(middle)
    return math.ceil(middle + _BACKGROUND_DEVIATIONS * math.sqrt(middle)) if is_steady else 0


def network_bursts(counts: Counts) -> Bursts | None:
    """From counts in bins of one step. An episode is a run of bins of 16 or of 64 steps that are
    active, or that stand out from a steady background.
    """
    event, merged, found = counts.least_event, counts, []
    for factor in (each for each in _MERGED_BINS if each <= counts.lengths.max()):
        merged = merged.counts(factor * counts.spacing)
        for level in {0, _above_background(merged.values / event)}:
            found += _candidates(merged, event, level * event) if merged.values.any() else []
    return max(found, key=lambda each: each.apartness, default=None)
