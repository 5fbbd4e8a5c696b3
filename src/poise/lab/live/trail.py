"""What a live simulation remembers of its past, in bounded memory."""

import collections
from typing import Any

import numpy as np
from numpy.typing import NDArray

from poise.core.model import Arrays

RECENT_STEPS = 300
ACTIVITY_STEPS = 1_000_000
OBSERVED_STEPS = 225_000
_MOST_SAMPLES, _STRETCHES, _RECENT_SAMPLES, _MOST_MARKS = 600, 200, 500, 200


def _extremes(points: list[tuple[int, float]]) -> list[tuple[int, float]]:
    """The first, the last, and the lowest and the highest in each of some equal stretches."""
    steps, values = np.transpose(points)
    stretch = (steps - steps[0]) * _STRETCHES // (steps[-1] - steps[0] + 1)
    order = np.lexsort((values, stretch))
    borders = np.flatnonzero(np.diff(stretch[order]))
    kept = {0, len(points) - 1, *order[[0, -1]], *order[borders], *order[borders + 1]}
    return [points[place] for place in sorted(kept)]


class Trail:
    """The last steps in full, the extremes of slow quantities, and the activity since a change."""

    def __init__(self) -> None:
        self.recent: Arrays = {}
        self.latest: dict[str, float] = {}
        self.marks: collections.deque[tuple[int, str]] = collections.deque(maxlen=_MOST_MARKS)
        """The step of each change, and what it was."""
        self.observed_steps = self.observed_units = np.empty(0, np.int64)
        self._whole: dict[str, list[tuple[int, float]]] = collections.defaultdict(list)
        self._lately: collections.deque[tuple[int, dict[str, float]]] = collections.deque(
            maxlen=_RECENT_SAMPLES
        )
        self._activity, self._filled = np.empty(2 * ACTIVITY_STEPS, np.int32), 0

    @property
    def activity(self) -> NDArray[Any]:
        return self._activity[: self._filled][-ACTIVITY_STEPS:]

    def add_change(self, step: int, what: str) -> None:
        """What happened before describes another network, so its activity goes."""
        self.marks.append((step, what))
        self._filled = 0

    def add_rows(self, rows: Arrays) -> None:
        for name, new in rows.items():
            both = np.concatenate([self.recent.get(name, new[:0]), new[-RECENT_STEPS:]])
            self.recent[name] = both[-RECENT_STEPS:]
        new = rows["activity"][-ACTIVITY_STEPS:]
        if self._filled + new.size > self._activity.size:
            self._activity[:ACTIVITY_STEPS], self._filled = self.activity, ACTIVITY_STEPS
        self._activity[self._filled :][: new.size] = new
        self._filled += new.size

    def add_observed(self, steps: NDArray[Any], units: NDArray[Any], now: int) -> None:
        first = self.observed_steps.searchsorted(now - OBSERVED_STEPS)
        self.observed_steps = np.append(self.observed_steps[first:], steps)
        self.observed_units = np.append(self.observed_units[first:], units)

    def add_sample(self, step: int, values: dict[str, float]) -> None:
        self.latest = values
        self._lately.append((step, values))
        for name, value in values.items():
            self._whole[name].append((step, value))
            if len(self._whole[name]) > _MOST_SAMPLES:
                self._whole[name] = _extremes(self._whole[name])

    def series(self, name: str, recent: bool = False) -> NDArray[Any]:
        """Steps and values, as two rows: of all time, or of the last samples in full."""
        points = [(step, own[name]) for step, own in self._lately] if recent else self._whole[name]
        return np.transpose(points)
