"""What a live simulation remembers of its past, in bounded memory."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from poise.analysis import avalanches
from poise.core.model import Arrays

RECENT_STEPS = 300
MOST_AVALANCHES = 50_000
_MOST_SAMPLES = 600
_LONGEST_AVALANCHE = 100_000


class Trail:
    """The last steps in full, slow quantities ever more thinly, and the last avalanches."""

    def __init__(self) -> None:
        self.recent: Arrays = {}
        self.samples: list[dict[str, float]] = []
        self.sample_every = 100
        self.forget_avalanches()

    def forget_avalanches(self) -> None:
        self.size = self.duration = np.empty(0, np.int64)
        self._unfinished: NDArray[Any] = np.empty(0, np.int32)

    def add_rows(self, rows: Arrays) -> None:
        for name, new in rows.items():
            both = np.concatenate([self.recent.get(name, new[:0]), new[-RECENT_STEPS:]])
            self.recent[name] = both[-RECENT_STEPS:]

    def add_sample(self, step: int, values: dict[str, float]) -> None:
        self.samples.append({"step": step, **values})
        if len(self.samples) > _MOST_SAMPLES:
            self.samples, self.sample_every = self.samples[::2], 2 * self.sample_every

    def series(self, name: str) -> list[float]:
        return [sample[name] for sample in self.samples]

    def add_avalanches(self, activity: NDArray[Any], threshold: int) -> None:
        """An avalanche that is still going is kept for next time, with the step before it."""
        joined = np.concatenate([self._unfinished, activity])
        found, quiet = avalanches(joined, threshold), np.flatnonzero(joined <= threshold)
        self._unfinished = joined[quiet[-1] if quiet.size else joined.size :][-_LONGEST_AVALANCHE:]
        self.size = np.concatenate([self.size, found.size])[-MOST_AVALANCHES:]
        self.duration = np.concatenate([self.duration, found.duration])[-MOST_AVALANCHES:]
