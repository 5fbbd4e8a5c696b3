"""Several inputs at once."""

from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np
import pydantic

from poise.core.arrays import Integers
from poise.core.errors import InputError
from poise.core.model import Arrays, Pools
from poise.core.parameters import parameter
from poise.draws import stream_key
from poise.stimuli.base import Drive, Stimulus
from poise.stimuli.symbols import RandomWords, SymbolStimulus
from poise.stimuli.trials import Trials


class Sum(Stimulus):
    """The sum of some stimuli, each with its own onset and end. `one + other` makes it."""

    kind = "sum"
    parts: tuple[pydantic.InstanceOf[Stimulus], ...] = parameter(..., "A list of stimuli.")

    @pydantic.model_validator(mode="after")
    def _agree(self) -> Self:
        if not self.parts or self.targets is not None or self.seed is not None:
            raise InputError("A sum needs one part or more. Give targets and seeds to its parts.")
        drawn = [part for part in self.parts if isinstance(part, RandomWords | Trials)]
        for index, part in enumerate(drawn):
            if part.seed is None and any(
                _overlap(part, other) for other in drawn[:index] if other.seed is None
            ):
                raise InputError("Two parts would draw their words alike. Give one a seed.")
        return self

    @property
    def _terms(self) -> tuple[Stimulus, ...]:
        return self.parts if (self.onset, self.end) == (0, None) else (self,)

    def _of(self, parts: Sequence[Stimulus | None], **changes: Any) -> Stimulus | None:
        kept = tuple(part for part in parts if part is not None)
        return self.replace(parts=kept, **changes) if kept else None

    def _check(self, n_units: int, stop: int) -> None:
        for part in self.parts:
            part.check(n_units, min(stop, self.end or stop))

    def for_network(self, pools: Pools, n_units: int, seed: int) -> tuple[Self, Pools]:
        """Noise of a kind that came before gets a seed of its own, or it would be the same."""
        parts: list[Stimulus] = []
        for place, part in enumerate(self.parts):
            repeats = any(type(other) is type(part) for other in parts)
            if repeats and part.seed is None and not isinstance(part, SymbolStimulus):
                part = part.replace(seed=int(stream_key(seed, f"part {place}")))
            own, pools = part.for_network(pools, n_units, seed)
            parts.append(own)
        return self.replace(parts=parts), pools

    @property
    def switches(self) -> set[int]:
        return super().switches.union(*(part.switches for part in self.parts))

    def at(self, step: int) -> Stimulus | None:
        return super().at(step) and self._of([part.at(step) for part in self.parts])

    def endless(self) -> Stimulus | None:
        return self._of([part.endless() for part in self.parts], end=None)

    @property
    def functions(self) -> list[Any]:
        return [function for part in self.parts for function in part.functions]

    def with_functions(self, functions: Sequence[Callable[..., Any]], insist: bool) -> Self:
        return self.replace(parts=[part.with_functions(functions, insist) for part in self.parts])

    def trials(self, start: int, steps: int, seed: int) -> Arrays:
        first, last = self._on_within(start, steps)
        found = [
            own for part in self.parts if (own := part.trials(first, max(0, last - first), seed))
        ]
        joined = {name: np.concatenate([own[name] for own in found]) for name in (found or [{}])[0]}
        return {
            name: rows[joined["trial_onsets"].argsort(kind="stable")]
            for name, rows in joined.items()
        }

    @property
    def description(self) -> str:
        return " and ".join(part.description for part in self.parts)

    @property
    def reach(self) -> Integers | None:
        known = [own for part in self.parts if (own := part.reach) is not None]
        return np.unique(np.concatenate(known)) if len(known) == len(self.parts) else None

    def _aimed_rows(
        self, first: int, count: int, n_units: int, seed: int, units: Integers
    ) -> Drive:
        rows = np.zeros((count, units.size))
        for part in self.for_network({}, n_units, seed)[0].parts:
            if (own := part.drive(self.onset + first, count, n_units, seed, units)) is not None:
                rows += own
        return rows

    def spec(self) -> dict[str, Any]:
        return super().spec() | {"parts": [part.spec() for part in self.parts]}


def _overlap(one: Stimulus, other: Stimulus) -> bool:
    later = max(one.onset, other.onset)
    return bool(one.at(later) and other.at(later))
