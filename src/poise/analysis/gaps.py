"""Finding time that was not observed, where only a silence shows it."""

import numpy as np

from poise.analysis.steps import USUAL_STEP
from poise.core.arrays import Floats
from poise.data import Counts, Raster, Spikes
from poise.data.observed import outside

_FAR_BEYOND = 8
"""A gap is this many times longer than the longest silence that is none."""
_SHORTEST_GAP = 1.0
_SHORTEST_USUAL_STRETCH = 20.0
"""Seconds. Briefer stretches of activity are bursts or waves, with real quiet between."""
_MOST_GAPS = 1000

Cuttable = Spikes | Counts | Raster


def _silences(data: Cuttable, events: Floats, width: float) -> Floats:
    """Rows (start, stop) of the longest stretches without events, longest first."""
    starts = np.sort(np.append(data.intervals[:, 0], events + width), kind="stable")
    stops = np.sort(np.append(events, data.intervals[:, 1]), kind="stable")
    count = min(_MOST_GAPS + 1, starts.size)
    longest = np.argpartition(starts - stops, count - 1)[:count]
    longest = longest[np.argsort((starts - stops)[longest])]
    return np.column_stack([starts[longest], stops[longest]])


def without_gaps(data: Cuttable) -> tuple[Cuttable, Floats]:
    """The data less each silence far beyond any that their own activity makes; and those gaps."""
    if isinstance(data, Spikes):
        events, width, second = data.times, 1e-9, 1.0
    else:
        events, width = data.time_of(np.flatnonzero(data.activity)), data.spacing
        second = 1.0 if data.in_seconds else width / USUAL_STEP
    silences = _silences(data, events, width)
    lengths = np.diff(silences)[:, 0]
    least = np.maximum(_FAR_BEYOND * np.maximum(lengths[1:], width), _SHORTEST_GAP * second)
    for last in np.flatnonzero(lengths[:-1] > least)[::-1]:
        kept = outside(silences[: last + 1], data.start, data.stop)
        held = np.diff(events.searchsorted(kept))[:, 0]
        is_long = np.diff(kept)[:, 0] >= _SHORTEST_USUAL_STRETCH * second
        if 2 * held[is_long].sum() > events.size:
            return data.select(intervals=kept), np.sort(silences[: last + 1], axis=0)
    return data, silences[:0]
