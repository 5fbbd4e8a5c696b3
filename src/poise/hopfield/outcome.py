"""What a recall ended in."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from poise.hopfield.fields import Spins, overlaps_of, packed

_LEADING = 9
# The parts of each mixture that is tried, by their rank among the memories nearest to the state.
_MIXTURES = [*itertools.combinations(range(6), 3), *(range(size) for size in (5, 7, 9, 2))]
_MEMBERSHIP = np.array([np.isin(range(_LEADING), parts) for parts in _MIXTURES], np.float32)


@dataclass(frozen=True)
class Outcome:
    kind: Literal["memory", "inverse", "mixture", "spurious", "cycle"]
    memories: tuple[int, ...] = ()
    """The memory, the parts of the mixture, or the memory nearest to a spurious state."""
    names: tuple[str, ...] = ()
    """The names of those memories. A mixture's inverted parts start with "−"."""
    distance: int = 0
    """The cells in which a spurious state differs from the nearest memory."""
    period: int = 1

    @property
    def memory(self) -> int | None:
        """The index of the memory that was recalled exactly, if one was."""
        return self.memories[0] if self.kind == "memory" else None

    def __str__(self) -> str:
        names = ", ".join(self.names)
        if self.kind == "cycle":
            return f"cycle of {self.period} states"
        if self.kind == "spurious":
            cells = "1 cell" if self.distance == 1 else f"{self.distance} cells"
            return "spurious state" + (f", {cells} from {names}" if self.distance else "")
        return f"memory {names}" if self.kind == "memory" else f"{self.kind} of {names}"


def _mixture_parts(state: Spins, patterns: Spins, overlaps: NDArray[np.int32]) -> list[int]:
    """The memories in a mixture sign(±ξ¹ ± ξ² ± ...) that accounts for a state, if any does.

    Other memories disturb a mixture a little, so it is enough that it lies five times nearer than
    any single memory. Two memories tie wherever they differ, which leaves less to check: they must
    fit exactly, and each must win a quarter of the ties.
    """
    leading = np.argsort(-np.abs(overlaps), kind="stable")[:_LEADING]
    signs = np.where(overlaps[leading] < 0, -1, 1).astype(np.int8)
    agreement = (patterns[leading] * signs[:, None] * state).astype(np.float32)
    misses = np.count_nonzero(_MEMBERSHIP[:, : len(leading)] @ agreement < 0, axis=1)
    distances = np.count_nonzero(agreement < 0, axis=1)
    for index in np.argsort(misses, kind="stable"):
        parts = list(_MIXTURES[index])
        if 5 * misses[index] > distances[0]:
            break
        if parts[-1] >= len(leading):
            continue
        if len(parts) > 2 or (misses[index] == 0 and distances[1] <= 3 * distances[0]):
            return sorted(leading[parts].tolist())
    return []


def classify(
    states: Spins, periods: NDArray[np.int64], patterns: Spins, names: Sequence[str]
) -> list[Outcome]:
    """The outcome of each final state."""
    if len(patterns) == 0:
        return [Outcome("spurious")] * len(states)
    n, overlaps = states.shape[1], overlaps_of(states, packed(patterns))
    nearest, farthest = overlaps.argmax(axis=1).tolist(), overlaps.argmin(axis=1).tolist()

    def outcome(cue: int) -> Outcome:
        own, best, worst = overlaps[cue], nearest[cue], farthest[cue]
        if periods[cue] > 1:
            return Outcome("cycle", period=int(periods[cue]))
        if own[best] == n:
            return Outcome("memory", (best,), (names[best],))
        if own[worst] == -n:
            return Outcome("inverse", (worst,), (names[worst],))
        if parts := _mixture_parts(states[cue], patterns, own):
            signed = tuple(f"−{names[part]}" if own[part] < 0 else names[part] for part in parts)
            return Outcome("mixture", tuple(parts), signed)
        return Outcome("spurious", (best,), (names[best],), int(n - own[best]) // 2)

    return [outcome(cue) for cue in range(len(states))]
