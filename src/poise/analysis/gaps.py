"""Finding time that was not observed, where only a silence shows it."""

import math

import numpy as np

from poise.analysis.steps import USUAL_STEP
from poise.core.arrays import Floats, Integers
from poise.core.passes import overlapping
from poise.data import Activity, Spikes
from poise.data.observed import outside

_FAR_BEYOND = 8
"""A gap is this many times longer than the silences that are none."""
_STRAGGLERS = 3
"""In steady activity, so many briefer dropouts do not hide the others."""
_SHORTEST_GAP, _SHORTEST_DROPOUT = 1.0, 0.25
_SHORTEST_USUAL_STRETCH = 20.0
"""Seconds. Briefer stretches of activity are bursts or waves, unless they look like trials."""
_SHORTEST_TRIAL, _LEAST_TIME_IN_TRIALS = 1.0, 0.25
_EDGE, _EDGE_RATES = 0.1, (0.6, 1.4)
_MOST_GAPS = 10_000


def _silences(data: Activity, events: Floats, width: float) -> Floats:
    """Rows (start, stop) of the longest stretches without events, longest first."""
    starts = np.sort(np.append(data.intervals[:, 0], events + width), kind="stable")
    stops = np.sort(np.append(events, data.intervals[:, 1]), kind="stable")
    count = min(_MOST_GAPS + 1, starts.size)
    longest = np.argpartition(starts - stops, count - 1)[:count]
    longest = longest[np.argsort((starts - stops)[longest])]
    return np.column_stack([starts[longest], stops[longest]])


def _are_trials(kept: Floats, events: Floats, gaps: Floats, second: float) -> bool:
    """Trials are cut out of running activity. A burst rises and fades, and is brief."""
    start, stop = kept.T
    length = stop - start
    is_ample = length.sum() >= _LEAST_TIME_IN_TRIALS * (length.sum() + np.diff(gaps).sum())
    if not is_ample or min(np.median(length), np.diff(gaps).min()) < _SHORTEST_TRIAL * second:
        return False
    places = events.searchsorted([start, start + _EDGE * length, stop - _EDGE * length, stop])
    rates = np.diff(places, axis=0).sum(axis=1)[[0, 2]] / (_EDGE * events.size)
    return bool(((_EDGE_RATES[0] < rates) & (rates < _EDGE_RATES[1])).all())


def _may_be_silent_for(data: Activity, length: float) -> bool:
    if isinstance(data, Spikes):
        times = data.times
        waits = map(np.diff, overlapping(times))
        at_ends = max(times[0] - data.start, data.stop - times[-1]) if times.size else math.inf
        return bool(at_ends >= length or any((each >= length).any() for each in waits))
    half, active = max(int(length / data.spacing / 2), 1), data.counts().values != 0
    return not active[: active.size // half * half].reshape(-1, half).any(axis=1).all()


def _events(data: Activity) -> tuple[Floats, float]:
    """The times of activity, and how long each lasts."""
    if isinstance(data, Spikes):
        return data.times, 1e-9
    return data.time_of(np.flatnonzero(data.counts().values)), data.spacing


def _last_gaps(
    lengths: Floats, events: int, duration: float, width: float, second: float
) -> Integers:
    """The places after which silences, longest first, become far shorter."""
    shorter = np.maximum(lengths[1:], width)
    least = np.maximum(_FAR_BEYOND * shorter, _SHORTEST_GAP * second)
    # Steady activity makes no silence much longer than a Poisson process's longest.
    by_chance = math.log(events + 1) * (duration - lengths[:-1].cumsum()) / max(events, 1)
    own = shorter[np.minimum(np.arange(shorter.size) + _STRAGGLERS, shorter.size - 1)]
    in_steady = np.maximum(_FAR_BEYOND * own, _SHORTEST_DROPOUT * second)
    is_dropout = (own < 2 * by_chance) & (shorter <= in_steady) & (in_steady < lengths[:-1])
    return np.flatnonzero((lengths[:-1] > least) | is_dropout)


def without_gaps(data: Activity) -> tuple[Activity, Floats]:
    """The data less each silence far beyond any that their own activity makes; and those gaps."""
    second = 1.0 if isinstance(data, Spikes) or data.in_seconds else data.spacing / USUAL_STEP
    if not _may_be_silent_for(data, _SHORTEST_DROPOUT * second):
        return data, np.empty((0, 2))
    events, width = _events(data)
    silences = _silences(data, events, width)
    lengths = np.diff(silences)[:, 0]
    for last in _last_gaps(lengths, events.size, data.duration, width, second)[::-1]:
        gaps = silences[: last + 1]
        kept = outside(gaps, data.start, data.stop)
        held = np.diff(events.searchsorted(kept))[:, 0]
        is_long = np.diff(kept)[:, 0] >= _SHORTEST_USUAL_STRETCH * second
        if 2 * held[is_long].sum() > events.size or (
            held.size and _are_trials(kept, events, gaps, second)
        ):
            return data.select(intervals=kept), np.sort(gaps, axis=0)
    return data, silences[:0]
