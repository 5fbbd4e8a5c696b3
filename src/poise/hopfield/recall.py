"""The results of a recall and of a stability test."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from poise.core.arrays import Floats, Integers, Numbers
from poise.core.errors import require_memory
from poise.hopfield.coding import Coding
from poise.hopfield.descent import Descent, Trace
from poise.hopfield.fields import Spins, fields_and_energies, overlaps_of, packed
from poise.hopfield.outcome import Outcome, classify


def tally(outcomes: Outcome | list[Outcome]) -> str:
    """One outcome, or how often each kind occurs."""
    if isinstance(outcomes, Outcome):
        return str(outcomes)
    kinds = Counter(outcome.kind for outcome in outcomes).most_common()
    return f"{len(outcomes)} cues: " + ", ".join(f"{count} {kind}" for kind, count in kinds)


@dataclass(frozen=True, eq=False, repr=False)
class Recall:
    """Where cues settled. For a batch, every attribute has one entry for each cue.

    Attributes are worked out on first use, from the memory as it was at the time of the recall.
    """

    state: Numbers
    """The final state, in the shape and coding of the cues."""
    _descent: Descent
    _coding: Coding
    _spins: Spins
    _flips: Integers
    _periods: Integers
    _shifts: Integers | None
    _patterns: Spins
    _names: tuple[str, ...]

    def _per_cue(self, values: Any) -> Any:
        return values[0] if self._coding.single else values

    @cached_property
    def outcome(self) -> Any:
        """An `Outcome`: a memory, its inverse, a mixture, another spurious state, or a cycle."""
        return self._per_cue(classify(self._spins, self._periods, self._patterns, self._names))

    @cached_property
    def overlaps(self) -> Any:
        """The final overlap with each memory, from −1 to 1."""
        overlaps = overlaps_of(self._spins, packed(self._patterns))
        return self._per_cue(overlaps / self._spins.shape[1])

    @cached_property
    def energy(self) -> Any:
        """The final energy."""
        return self._per_cue(fields_and_energies(self._descent.network, self._spins)[1])

    @property
    def flips(self) -> Any:
        """How many times a unit flipped."""
        return self._per_cue(self._flips)

    @property
    def shift(self) -> Any:
        """How far alignment moved the cue: (down, right)."""
        unmoved = np.zeros((len(self._spins), 2), np.int64)
        return self._per_cue(unmoved if self._shifts is None else self._shifts)

    @cached_property
    def _traces(self) -> list[Trace]:
        return [self._descent.retrace(cue, flips) for cue, flips in enumerate(self._flips)]

    @cached_property
    def energies(self) -> Any:
        """The energy of each state of the trajectory."""
        starts = fields_and_energies(self._descent.network, self._descent.starts)[1]
        steps = (trace.energy[~np.isnan(trace.energy)] for trace in self._traces)
        return self._per_cue([np.append(*pair) for pair in zip(starts, steps, strict=True)])

    @cached_property
    def trajectory(self) -> Any:
        """The first state, aligned and filled in, then one after each flip or synchronous step."""
        lengths = [1 + np.count_nonzero(~np.isnan(trace.energy)) for trace in self._traces]
        n_bytes = sum(lengths) * self._spins.shape[1] * (2 + self.state.itemsize)
        require_memory(n_bytes, "The trajectory", "Recall fewer cues at once, or use states_at.")
        paths = [self.states_at(np.arange(length), cue) for cue, length in enumerate(lengths)]
        return self._per_cue(paths)

    def states_at(self, steps: Integers, cue: int = 0) -> Numbers:
        """The states at some rising steps of one cue's trajectory, without making the others."""
        trace, start = self._traces[cue], self._descent.starts[cue]
        ends_a_step = ~np.isnan(trace.energy)
        first_shown_in = np.searchsorted(steps, 1 + ends_a_step.cumsum() - ends_a_step)
        factors = np.ones((len(steps) + 1, start.size), np.int8)
        factors[0] = start
        np.negative.at(factors, (first_shown_in, trace.unit))
        return self._coding.decode(factors[:-1].cumprod(axis=0, dtype=np.int8))

    def __repr__(self) -> str:
        return f"Recall({tally(self.outcome)})"


@dataclass(frozen=True, eq=False)
class Stability:
    """Which memories are fixed points, and how much noise each tolerates."""

    names: tuple[str, ...]
    stable: NDArray[np.bool_]
    tolerance: Floats
    """The share of flipped cells up to which nine cues in ten are recalled exactly."""

    def __str__(self) -> str:
        width = max(map(len, self.names), default=0)
        return "\n".join(
            f"{name:<{width}}  " + (f"stable, tolerates {noise:.0%} noise" if held else "unstable")
            for name, held, noise in zip(self.names, self.stable, self.tolerance, strict=True)
        )
