"""What every stimulus offers."""

import functools
from abc import abstractmethod
from typing import Any, ClassVar, Self

import numpy as np
import pydantic
from numpy.typing import NDArray

from poise.core.errors import InputError
from poise.core.model import Model, Pools
from poise.core.parameters import Parameters, parameter
from poise.draws import stream_key

Drive = NDArray[np.float64]
LARGE = 1_000_000


class Stimulus(Parameters):
    """An input that is on from step `onset` up to, but not including, step `end`."""

    kind: ClassVar[str]
    onset: int = parameter(0, "First step with input.", unit="steps", ge=0)
    end: int | None = parameter(None, "First step without it. Default: never.", unit="steps", ge=1)
    seed: int | None = parameter(None, "Seed of its draws. Default: the network's.", ge=0)

    def __init__(self, content: Any = ..., /, **values: Any) -> None:
        """The one required parameter, if there is one, may come first and unnamed."""
        if content is not ...:
            required = [name for name, own in self.declarations().items() if own.default is ...]
            if not required:
                raise InputError(f"{type(self).__name__} takes its parameters by name.")
            values[required[0]] = content
        super().__init__(**values)

    @pydantic.model_validator(mode="after")
    def _ends_after_onset(self) -> Self:
        if self.end is not None and self.end <= self.onset:
            raise InputError(f"end = {self.end} is not allowed. Give: above onset = {self.onset}.")
        return self

    def check(self, n_units: int, stop: int) -> None:
        """Refuse a network or a run that this input does not fit."""

    def for_network(self, pools: Pools, n_units: int, seed: int) -> tuple[Self, Pools]:
        """This input for a network whose symbols have these pools, and its pools afterwards."""
        return self, pools

    def shown_to(self, model: Model[Any]) -> Self:
        """This input for a model, which from now on keeps the units of its symbols."""
        own, model.pools = self.for_network(model.pools, model.n_inputs, model.seed)
        return own

    def drive(self, start: int, steps: int, n_units: int, seed: int) -> Drive | None:
        """The (steps, n_units) input from step `start` on, or None if it is off throughout."""
        first, last = max(start, self.onset), min(start + steps, self.end or start + steps)
        if first >= last:
            return None
        rows = self._rows(first - self.onset, last - first, n_units, self._own(seed))
        if len(rows) == steps:
            return rows
        return np.pad(rows, ((first - start, start + steps - last), (0, 0)))

    def _own(self, seed: int) -> int:
        return seed if self.seed is None else self.seed

    @abstractmethod
    def _rows(self, first: int, count: int, n_units: int, seed: int) -> Drive:
        """`count` rows, from `first` steps after the onset."""

    def spec(self) -> dict[str, Any]:
        """What `from_spec` needs to build this again."""
        return {"kind": self.kind, **dict(self)}


@functools.lru_cache(maxsize=64)
def draw_key(seed: int) -> np.uint64:
    return stream_key(seed, "stimulus")
