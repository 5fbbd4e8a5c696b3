"""What a live simulation remembers of its past, in bounded memory."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from poise.core.model import Arrays

RECENT_STEPS = 300
ACTIVITY_STEPS = 1_000_000
_MOST_SAMPLES = 600


class Trail:
    """The last steps in full, slow quantities ever more thinly, and the activity since a change."""

    def __init__(self) -> None:
        self.recent: Arrays = {}
        self.samples: list[dict[str, float]] = []
        self.sample_every = 100
        self._activity, self._filled = np.empty(2 * ACTIVITY_STEPS, np.int32), 0

    @property
    def activity(self) -> NDArray[Any]:
        return self._activity[: self._filled][-ACTIVITY_STEPS:]

    def forget_activity(self) -> None:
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

    def add_sample(self, step: int, values: dict[str, float]) -> None:
        self.samples.append({"step": step, **values})
        if len(self.samples) > _MOST_SAMPLES:
            self.samples, self.sample_every = self.samples[::2], 2 * self.sample_every

    def series(self, name: str) -> list[float]:
        return [sample[name] for sample in self.samples]
