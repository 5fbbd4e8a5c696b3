"""Input from a function of the user's."""

import inspect
from collections.abc import Callable, Sequence
from typing import Annotated, Any, Self

import numpy as np
import pydantic

from poise.core.errors import InputError, MissingCodeError
from poise.core.identity import describe_function
from poise.core.parameters import parameter
from poise.stimuli.base import Drive, Stimulus


def _function_or_stored(value: Any) -> Any:
    if not (callable(value) or (isinstance(value, str) and " #" in value)):
        raise InputError(f"function = {value!r:.60} is not allowed. Give: a function of the step.")
    return value


def _described(function: Any) -> str:
    if isinstance(function, str):
        return function
    plain: Any = function if inspect.isfunction(function) else lambda: function
    return describe_function(plain)


class Function(Stimulus):
    """`function(step)` gives one number for all units, or one for each. Steps count from `onset`.

    A run folder stores its name and checksum, so a resume needs it again.
    """

    kind = "function"
    function: Annotated[Any, pydantic.AfterValidator(_function_or_stored)] = parameter(
        ..., "A function of the steps since the onset, and of nothing that changes."
    )

    _stored: str | None = None

    def endless(self) -> None:
        """It may be defined for its own run alone."""

    @property
    def functions(self) -> list[Any]:
        return [self.function]

    def with_functions(self, functions: Sequence[Callable[..., Any]], insist: bool) -> Self:
        def key(description: str) -> str:
            return description.partition("(")[0] if insist else description

        stored = _described(self.function)
        for function in functions if insist or "#?" not in stored else ():
            if key(_described(function)) == key(stored):
                return self.replace(function=function)
        return self

    def _check(self, n_units: int, stop: int) -> None:
        if isinstance(self.function, str):
            raise MissingCodeError(
                f"The run's stimulus was the function {self.function}, and a folder does not store "
                "code. In Python, pass it again: poise.resume(folder, functions=[...]). If you "
                "did, it has changed: add insist=True."
            )

    @property
    def description(self) -> str:
        return f"input from {_described(self.function).partition('(')[0]}"

    def _rows(self, first: int, count: int, n_units: int, seed: int) -> Drive:
        rows = np.empty((count, n_units))
        for step, row in enumerate(rows, first):
            value = self.function(step)
            try:
                row[:] = value
            except (TypeError, ValueError):
                raise _unusable(step, value, n_units) from None
        for step in (first + np.flatnonzero(~np.isfinite(rows).all(axis=1))).tolist():
            raise _unusable(step, self.function(step), n_units)
        return rows

    def spec(self) -> dict[str, Any]:
        return super().spec() | {"function": self._stored or _described(self.function)}

    def __getstate__(self) -> dict[Any, Any]:
        """A worker may not find the function's source, so it keeps this process's checksum."""
        state = super().__getstate__()
        return state | {"__pydantic_private__": {"_stored": self.spec()["function"]}}


def _unusable(step: int, value: Any, n_units: int) -> InputError:
    return InputError(
        f"At step {step:,}, the stimulus's function returned {value!r:.60}. Give: a finite number, "
        f"or one for each of the {n_units:,} units that it reaches."
    )
