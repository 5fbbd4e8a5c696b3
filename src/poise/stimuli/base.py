"""What every stimulus offers."""

import functools
from collections.abc import Callable, Sequence
from typing import Annotated, Any, ClassVar, Self

import numpy as np
import pydantic

from poise.core.arrays import Integers
from poise.core.errors import InputError
from poise.core.model import Arrays, Model, Pools
from poise.core.parameters import Parameters, parameter
from poise.core.stepping import Drive as Drive
from poise.draws import stream_key

LARGE = 1_000_000


def _numbered(units: Any) -> Any:
    """A truth value for each unit gives the numbers of the true ones."""
    is_mask = isinstance(units, np.ndarray | list) and np.asarray(units).dtype == bool
    return np.flatnonzero(units).tolist() if is_mask else units


class Stimulus(Parameters):
    """An input that is on from step `onset` up to, but not including, step `end`."""

    kind: ClassVar[str]
    onset: int = parameter(0, "First step with input.", unit="steps", ge=0)
    end: int | None = parameter(None, "First step without it. Default: never.", unit="steps", ge=1)
    seed: int | None = parameter(None, "Seed of its draws. Default: the network's.", ge=0)
    targets: Annotated[tuple[int, ...] | None, pydantic.BeforeValidator(_numbered)] = parameter(
        None, "A list of the units that it reaches. Default: all."
    )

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

    def __radd__(self, other: float) -> "Stimulus":
        return self + other

    def __add__(self, other: "Stimulus | float") -> "Stimulus":
        """A number is a constant input."""
        from poise.stimuli import Sum, Uniform

        if isinstance(other, int | float):
            return self + Uniform(low=other, high=other) if other else self
        return (
            Sum(parts=(*self._terms, *other._terms))
            if isinstance(other, Stimulus)
            else NotImplemented
        )

    @property
    def _terms(self) -> tuple["Stimulus", ...]:
        return (self,)

    def check(self, n_units: int, stop: int) -> None:
        """Refuse a network or a run that this input does not fit."""
        own = self.targets
        if own is not None and not (
            0 < len({*own}) == len(own) and 0 <= min(own) <= max(own) < n_units
        ):
            raise InputError(
                f"targets = {own!r:.60} is not allowed. Give: different units from 0 to "
                f"{n_units - 1:,}."
            )
        self._check(n_units, stop)

    def _check(self, n_units: int, stop: int) -> None:
        pass

    def _width(self, n_units: int) -> int:
        return len(self.targets) if self.targets else n_units

    @property
    def switches(self) -> set[int]:
        """The steps at which it, or a part of it, starts or ends."""
        return {self.onset, self.end or self.onset}

    def at(self, step: int) -> "Stimulus | None":
        """What of it is on at a step."""
        return self if self.onset <= step < (self.end or step + 1) else None

    def endless(self) -> "Stimulus | None":
        """What of it can go on for ever, doing so."""
        return self.replace(end=None)

    @property
    def functions(self) -> list[Any]:
        """The user's."""
        return []

    def with_functions(self, functions: Sequence[Callable[..., Any]], insist: bool) -> Self:
        """With the user's functions back in it, after it was stored."""
        return self

    def trials(self, start: int, steps: int, seed: int) -> Arrays:
        """The channels of the trials that begin in these steps, if it has trials."""
        return {}

    @property
    def description(self) -> str:
        """Such as "gaussian input (sd = 0.1)"."""
        declared = self.declarations()
        given = ", ".join(
            f"{name} = {_brief(value)}"
            for name, value in self
            if name not in ("onset", "end", "units", "blank")
            and not hasattr(value, "shape")
            and value != declared[name].default
        )
        return f"{self.kind} input ({given})" if given else f"{self.kind} input"

    def for_network(self, pools: Pools, n_units: int, seed: int) -> tuple[Self, Pools]:
        """This input for a network whose symbols have these pools, and its pools afterwards."""
        return self, pools

    def shown_to(self, model: Model[Any]) -> Self:
        """This input for a model, which from now on keeps the units of its symbols."""
        own, model.pools = self.for_network(model.pools, model.n_inputs, model.seed)
        return own

    @property
    def reach(self) -> Integers | None:
        """The units that it can drive, in rising order; None if that is all, or is not known."""
        return None if self.targets is None else np.sort(self.targets)

    def drive(
        self, start: int, steps: int, n_units: int, seed: int, units: Integers | None = None
    ) -> Drive | None:
        """The (steps, n_units) input from step `start` on, or None if it is off throughout.

        With some sorted `units` that include its `reach`, it has their columns alone.
        """
        first, last = self._on_within(start, steps)
        if first >= last:
            return None
        units = np.arange(n_units) if units is None else units
        rows = self._aimed_rows(first - self.onset, last - first, n_units, self._own(seed), units)
        if len(rows) == steps:
            return rows
        return np.pad(rows, ((first - start, start + steps - last), (0, 0)))

    def _on_within(self, start: int, steps: int) -> tuple[int, int]:
        return max(start, self.onset), min(start + steps, self.end or start + steps)

    def _aimed_rows(
        self, first: int, count: int, n_units: int, seed: int, units: Integers
    ) -> Drive:
        """`count` rows for `units`, from `first` steps after the onset."""
        own = self._rows(first, count, self._width(n_units), seed)
        if self.targets is None:
            return own
        rows = np.zeros((count, units.size))
        rows[:, units.searchsorted(self.targets)] = own
        return rows

    def _own(self, seed: int) -> int:
        return seed if self.seed is None else self.seed

    def _rows(self, first: int, count: int, n_units: int, seed: int) -> Drive:
        """The same for its targets. A stimulus defines this, or else `_aimed_rows`."""
        raise NotImplementedError

    def spec(self) -> dict[str, Any]:
        """What `from_spec` needs to build this again."""
        return {"kind": self.kind, **dict(self)}


def _brief(value: Any) -> str:
    text = repr(value[:40] if isinstance(value, str | tuple) else value)
    return text if len(text) <= 30 else f"{text[:29]}…"


@functools.lru_cache(maxsize=64)
def draw_key(seed: int) -> np.uint64:
    return stream_key(seed, "stimulus")
