"""The continuous modern Hopfield memory (Ramsauer et al. 2021), for greyscale images."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from poise.core.arrays import Floats, number
from poise.core.errors import InputError, require_memory, unknown_name
from poise.core.model import Arrays
from poise.hopfield.coding import Shape, check_clamp, item_shape, known_cells, numbers
from poise.hopfield.collection import Collection
from poise.hopfield.outcome import Outcome
from poise.hopfield.recall import tally

SIMILARITIES = ("distance", "dot")
_MOST_STEPS = 10_000
_SEPARATION = 40
_MOST_COMPARED_IN_PAIRS = 1000


def _least_squared_distance(rows: Floats) -> float:
    """Between two different rows. For many rows it is a lower bound, which takes linear time."""
    if len(rows) <= _MOST_COMPARED_IN_PAIRS:
        from scipy.spatial.distance import pdist

        gaps = pdist(rows, "sqeuclidean")
    else:  # two points are at least as far apart as their shadows on any line
        direction = np.random.default_rng(0).standard_normal(rows.shape[1:])
        gaps = np.diff(np.sort(rows @ direction)) ** 2 / (direction @ direction)
    return float(gaps[gaps > 0].min()) if gaps.any() else _SEPARATION


@dataclass(frozen=True, eq=False, repr=False)
class ModernRecall:
    """Where cues settled. For a batch, every attribute has one entry for each cue."""

    state: Floats
    """In the shape of the cues and on the scale of the memories."""
    outcome: Any
    shares: Floats
    """The weight of each memory in the state; they sum to 1."""
    energies: Floats
    """At the cue and after each step."""

    def __repr__(self) -> str:
        return f"ModernRecall({tally(self.outcome)})"


class ModernHopfield(Collection, kind="continuous"):
    """A memory for real values. Recall repeats x ← Σ_μ ξ^μ softmax_μ(β · similarity(ξ^μ, x)).

    The similarity "distance" is −½|ξ − x|². The textbook's "dot", ξ·x, favours the brightest
    picture whatever the cue. By default β is 40 over the least squared distance between two
    memories (beyond 1,000 memories, over a lower bound of it), which keeps every pair apart on
    any scale; a smaller `beta` blends them.
    """

    _derived = (*Collection._derived, "_separating_beta", "_centred")

    def __init__(
        self, size: int | Sequence[int], *, beta: float | None = None, similarity: str = "distance"
    ) -> None:
        super().__init__(size, np.float64)
        if similarity not in SIMILARITIES:
            raise unknown_name("similarity", similarity, SIMILARITIES)
        self._beta, self._similarity = None if beta is None else number("beta", beta), similarity

    @property
    def patterns(self) -> Floats:
        return self._rows.reshape(-1, *self._shape).copy()

    @property
    def beta(self) -> float:
        return self._beta or self._separating_beta

    @functools.cached_property
    def _separating_beta(self) -> float:
        return _SEPARATION / _least_squared_distance(self._rows)

    @functools.cached_property
    def _centred(self) -> tuple[Floats | float, Floats]:
        """An origin, and the memories less that. Without it, distances are lost to rounding."""
        if self._similarity == "dot":
            return 0.0, self._rows
        origin = self._rows.mean(axis=0)
        return origin, self._rows - origin

    def _as_rows(self, name: str, values: ArrayLike) -> tuple[Floats, Shape, Shape]:
        array = numbers(name, values)
        item = item_shape(name, array.shape, self._shape)
        if not np.isfinite(array).all():
            raise InputError(f"{name} holds NaN or infinity. Give: finite numbers.")
        return array.astype(np.float64).reshape(-1, self.n), item, array.shape

    def learn(self, patterns: ArrayLike, names: str | Sequence[str] | None = None) -> Self:
        """Add one pattern or a batch, flat or as images."""
        rows, item, _ = self._as_rows("patterns", patterns)
        self._add(rows, item, names)
        return self

    def _half_norms(self, seen: Any) -> Floats | float:
        """What "distance" takes off each score: ½|ξ^μ|² over the cells seen."""
        rows = self._centred[1]
        return seen @ (rows**2).T / 2 if self._similarity == "distance" else 0.0

    def _attend(
        self, states: Floats, seen: Any, half_norms: Floats | float
    ) -> tuple[Floats, Floats]:
        """softmax(β z) over the cells seen, and E = ½|x|² − log Σ_μ exp(β z_μ) / β.

        z_μ is ξ^μ·x, less `half_norms`.
        """
        origin, rows = self._centred
        states = (states - origin) * seen
        shares = states @ rows.T  # it is cues × memories, so all that follows is in place
        shares -= half_norms
        best = shares.max(axis=1, keepdims=True)
        shares -= best
        shares *= self.beta
        total = np.exp(shares, out=shares).sum(axis=1, keepdims=True)
        shares /= total
        return shares, (states**2).sum(axis=1) / 2 - (best + np.log(total) / self.beta)[:, 0]

    def _outcome(self, shares: Floats) -> Outcome:
        leader = int(shares.argmax())
        others = np.flatnonzero(shares > 1e-3 * shares[leader]).tolist()
        distinct = [p for p in others if not np.array_equal(self._rows[p], self._rows[leader])]
        parts = tuple(sorted([leader, *distinct]))
        names = tuple(self._names[part] for part in parts)
        return Outcome("mixture" if distinct else "memory", parts, names)

    def recall(
        self, cues: ArrayLike, *, known: ArrayLike | None = None, clamp: bool = False
    ) -> ModernRecall:
        """Let one cue, or a batch, settle.

        The first step sees only the cells in the mask `known`; `clamp` holds those fixed.
        """
        if not len(self):
            raise InputError("Nothing has been learnt yet. Call learn first.")
        check_clamp(clamp, known)
        starts, item, shape = self._as_rows("cues", cues)
        require_memory(
            8 * len(self) * (5 * len(starts) + 2 * self.n),
            f"Recalling {len(starts):,} cues among {len(self):,} memories",
            "Give fewer cues at a time.",
        )
        everything = np.ones(self.n, bool)
        seen = everything if known is None else known_cells(known, self._shape, len(starts))
        whole = (everything, self._half_norms(everything))
        if known is None:
            shares, energy = self._attend(starts, *whole)
        else:
            shares = self._attend(starts, seen, self._half_norms(seen))[0]
            energy = self._attend(np.where(seen, starts, shares @ self._rows), *whole)[1]
        energies = [energy]
        for _ in range(_MOST_STEPS):
            states = np.where(seen & clamp, starts, shares @ self._rows)
            previous, (shares, energy) = shares, self._attend(states, *whole)
            energies.append(energy)
            if np.abs(shares - previous).max(initial=0) < 1e-9:
                break
        else:
            raise InputError(
                f"Recall did not settle in {_MOST_STEPS:,} steps: beta = {self.beta:g} is where "
                "two memories merge. Give: a larger or a smaller beta."
            )
        outcomes, history = [self._outcome(row) for row in shares], np.transpose(energies)
        if shape == item:
            return ModernRecall(states.reshape(shape), outcomes[0], shares[0], history[0])
        return ModernRecall(states.reshape(shape), outcomes, shares, history)

    def _saved(self) -> tuple[dict[str, Any], Arrays]:
        return {"beta": self._beta, "similarity": self._similarity}, {}

    @classmethod
    def _from_saved(cls, header: dict[str, Any], arrays: Arrays) -> Self:
        memory = cls(header["shape"], beta=header["beta"], similarity=header["similarity"])
        patterns = arrays["patterns"]
        return memory.learn(patterns, header["names"]) if len(patterns) else memory

    def __repr__(self) -> str:
        return f"ModernHopfield({'×'.join(map(str, self._shape))} units, {len(self)} memories)"
