"""Input from a user's own arrays."""

from typing import Annotated, Any

import numpy as np
import pydantic

from poise.core.errors import InputError
from poise.core.guards import unmasked
from poise.core.parameters import parameter
from poise.stimuli.base import Drive, Stimulus


def _table(values: Any) -> Drive:
    unmasked("The input", values)
    try:
        table = np.array(values, np.float64, order="C")
    except (TypeError, ValueError):
        raise InputError(f"The input {values!r:.60} is not a table of numbers.") from None
    if table.ndim != 2 or not table.size:
        raise InputError(f"The input has shape {table.shape}. Give: (steps, units).")
    if not np.isfinite(table).all():
        raise InputError("The input holds NaN or infinity. Give: finite numbers.")
    return table


Rows = Annotated[Any, pydantic.AfterValidator(_table)]


def _require_width(name: str, table: Drive, n_units: int) -> None:
    if table.shape[1] != n_units:
        raise InputError(
            f"The stimulus's {name} have shape {table.shape}. "
            f"Give: one column for each of the {n_units} units that take input."
        )


class Patterns(Stimulus):
    """A cycle of fixed patterns."""

    kind = "patterns"
    patterns: Rows = parameter(..., "An array of shape (patterns, units).")
    hold: int = parameter(1, "How long each pattern stays.", unit="steps", ge=1, le=2**62)

    def _check(self, n_units: int, stop: int) -> None:
        _require_width("patterns", self.patterns, self._width(n_units))

    def _rows(self, first: int, count: int, n_units: int, seed: int) -> Drive:
        shown = np.arange(first, first + count) // self.hold % len(self.patterns)
        return np.asarray(self.patterns[shown])


class Array(Stimulus):
    """A user's own input: row k arrives at step `onset + k`."""

    kind = "array"
    values: Rows = parameter(..., "An array of shape (steps, units).")

    def endless(self) -> None:
        return None

    def _check(self, n_units: int, stop: int) -> None:
        _require_width("values", self.values, self._width(n_units))
        needed = min(stop, self.end or stop) - self.onset
        if needed > len(self.values):
            raise InputError(
                f"The stimulus's values have shape {self.values.shape}, from step {self.onset:,}. "
                f"Give: {needed:,} rows, or end={self.onset + len(self.values)} to go on without."
            )

    def _rows(self, first: int, count: int, n_units: int, seed: int) -> Drive:
        return np.asarray(self.values[first : first + count])
