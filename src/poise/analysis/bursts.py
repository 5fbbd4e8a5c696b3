"""Network bursts at any length: episodes of activity that stand apart from the quiet between them.

Bimodality asks whether a burst is one avalanche. It misses bursts that last seconds and break into
many, and it takes dozens of them.
"""

from dataclasses import dataclass

import numpy as np

from poise.analysis.avalanche import avalanches
from poise.data import Counts

_MERGED_BINS = (16, 64)
_LEAST_SIZE = 16
_TROUGH = 8
"""The episodes down to so many times smaller than the least burst are its rivals."""
_LEAST_APARTNESS, _LEAST_APARTNESS_BY_QUIET = 2, 1.5
"""Bursts for each rival. A critical process has 0.55; as its avalanches merge, about 0.8 over the
share of the time that is quiet."""
_LEAST_SHARE, _MOST_TIME, _LEAST_CONTRAST = 0.5, 2 / 3, 20


@dataclass(frozen=True)
class Bursts:
    count: int
    share: float
    """Of all activity."""
    duration: float
    """The median, on the data's clock."""
    apartness: float
    """Their number, over one more than that of the episodes in the three octaves below."""


def _candidates(counts: Counts, event: float) -> list[Bursts]:
    """One for each least size that leaves most activity in bursts, that stand apart."""
    # A silent bin around each segment keeps the episodes that its edges cut.
    padded = np.insert(counts.activity, [*counts.offsets, counts.activity.size], 0)
    episodes, found = avalanches(padded, 0), []
    size, least = episodes.size / event, _LEAST_SIZE
    while (is_burst := size >= least).any():
        share, durations = float(size[is_burst].sum() / size.sum()), episodes.duration[is_burst]
        time = durations.sum() / counts.activity.size
        has_contrast = share * (1 - time) >= _LEAST_CONTRAST * (1 - share) * time
        if share >= _LEAST_SHARE and time < _MOST_TIME and has_contrast:
            rivals = np.count_nonzero(~is_burst & (size >= least / _TROUGH))
            usual = float(np.median(durations)) * counts.spacing
            apartness = durations.size / (int(rivals) + 1)
            if apartness >= max(_LEAST_APARTNESS, _LEAST_APARTNESS_BY_QUIET / (1 - time)):
                found.append(Bursts(durations.size, share, usual, apartness))
        least *= 2
    return found


def network_bursts(counts: Counts) -> Bursts | None:
    """From counts in bins of one step. An episode is a run of active bins of 16 or of 64 steps."""
    event, merged, found = counts.least_event, counts, []
    for factor in (each for each in _MERGED_BINS if each <= counts.lengths.max()):
        merged = merged.counts(factor * counts.spacing)
        found += _candidates(merged, event)
    return max(found, key=lambda each: each.apartness, default=None)
