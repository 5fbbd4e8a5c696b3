"""The windows inside which the rate is taken as constant. What differs between them is drift."""

import itertools

import numpy as np

from poise.core.arrays import Floats, Integers, Numbers
from poise.core.passes import Centred
from poise.data import Counts

_SHORTEST_ALONE = 0.25
"""Of a window. Shorter segments, such as trials, share their mean with their neighbours."""
_SAMPLES = 60
_LEAST_JUMP = 0.5
"""The share of a window's slow variance that a jump must explain."""


def _jump(activity: Numbers) -> list[int]:
    """The place at which a window's rate jumps to another level, if it plainly does."""
    length = activity.size // _SAMPLES
    if length == 0:
        return []
    samples = activity[: length * _SAMPLES].reshape(_SAMPLES, length).mean(axis=1)
    explained, variance = _explained(samples), samples.var()
    if explained.max() <= _LEAST_JUMP * _SAMPLES * variance or not variance:
        return []
    first = int(explained.argmax()) * length
    return [first + 1 + int(_explained(activity, first, first + 2 * length).argmax())]


def _explained(values: Numbers, first: int = 0, stop: int | None = None) -> Floats:
    """For a cut after each of some places, the squares that two levels explain beyond one."""
    near = values[:-1][first:stop]
    before = first + np.arange(1, near.size + 1)
    excess = values[:first].sum() + near.cumsum() - before * values.mean()
    return np.asarray(excess**2 * values.size / (before * (values.size - before)))


def window_starts(counts: Counts, length: float) -> Integers:
    """The first bin of each window of about `length` bins."""
    stands_alone = counts.lengths >= _SHORTEST_ALONE * length
    begins_group = np.append(True, stands_alone[1:] | stands_alone[:-1])
    starts: list[int] = []
    for first, last in itertools.pairwise([*counts.offsets[begins_group], counts.values.size]):
        windows = max(1, round((last - first) / length))
        starts += np.linspace(first, last, windows, endpoint=False).astype(int).tolist()
    return np.array(starts)


def cut_at_jumps(activity: Numbers, starts: Integers) -> Integers:
    parts = zip(starts, np.split(activity, starts[1:]), strict=True)
    return np.array([start + place for start, part in parts for place in (0, *_jump(part))])


def variance_between(activity: Numbers, starts: Integers) -> float:
    """That of the windows' means."""
    windows = Centred(activity, starts)
    return float(np.cov(windows.means, fweights=windows.lengths, ddof=0))
