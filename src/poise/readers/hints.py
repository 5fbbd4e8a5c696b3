"""What a user can tell the readers."""

import math
import re
from typing import Literal, Self

import pydantic

from poise.core.errors import InputError
from poise.core.parameters import Parameters, parameter
from poise.data.clocks import PER_SECOND


def as_seconds(name: str, time: str | float, *, signed: bool = False) -> float:
    """A time such as 0.004 or "4ms". Only a `signed` one may be 0 or less."""
    pattern = rf"([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?) ?({'|'.join(PER_SECOND)})?"
    found = re.fullmatch(pattern, str(time).strip().lower())
    if not found or not (-math.inf if signed else 0) < float(found[1]) < math.inf:
        kind = "a time" if signed else "a time above 0"
        raise InputError(f"{name} must be {kind}, such as 0.004 or 4ms, not {time!r}.")
    return float(found[1]) / PER_SECOND[found[2] or "s"]


class TableHints(Parameters):
    """What settles an ambiguous table. A clear one needs none of these."""

    column: str | int | None = parameter(
        None, "The column to read, by its name or its number from 1."
    )
    variable: str | None = parameter(None, "The array to read in an NPZ, MATLAB or HDF5 file.")
    sheet: str | None = parameter(None, "The sheet to read in a workbook.")
    decimal: Literal["point", "comma"] | None = parameter(
        None, "The decimal mark, where 1,234 could be read in two ways."
    )


class Hints(TableHints):
    """What settles an ambiguous recording. A clear one needs none of these."""

    kind: Literal["times", "counts", "signal"] | None = parameter(
        None, "Whether the numbers are spike times, activity per bin, or a continuous signal."
    )
    unit_column: str | int | None = parameter(
        None, "The column that names each spike's unit or electrode."
    )
    trial_column: str | int | None = parameter(None, "The column that names each spike's trial.")
    time_unit: Literal["s", "ms", "us", "ns", "min"] | None = parameter(
        None, "The unit of the file's times, where its header gives none."
    )
    sampling_rate: float | None = parameter(
        None, "Samples per second, of a signal, or where times are sample numbers.", gt=0
    )
    time_axis: Literal["rows", "columns"] | None = parameter(
        None, "Whether the rows or the columns of a matrix follow each other in time."
    )
    data_bin: str | float | None = parameter(
        None, "How long a bin of counts lasts, as in 10ms, where the file does not say."
    )
    trials: Literal["rows", "columns", "each", "none"] | None = parameter(
        None, "Which side of a grid of MATLAB cells counts trials, or that each list is one."
    )
    well: str | None = parameter(None, "One well of a plate, such as B6.")

    @property
    def per_second(self) -> float | None:
        """How many of the file's units of time make a second, if a flag says."""
        return self.sampling_rate or PER_SECOND.get(self.time_unit or "")

    @property
    def lists_are_trials(self) -> bool:
        """In a plain row of lists, whichever side is named can only be that row."""
        return self.trials not in (None, "none")

    def agreeing_with(self, stated: float) -> float:
        """The units to a second that a file states, unless a flag contradicts it."""
        if not 0 < stated < math.inf:
            return self.needed_rate("samples")
        if self.per_second and not math.isclose(self.per_second, stated, rel_tol=1e-3):
            flag = "--sampling-rate" if self.sampling_rate else "--time-unit"
            raise InputError(
                f"Its times have {stated:g} units to a second, and {flag} says "
                f"{self.per_second:g}. Leave that flag out."
            )
        return stated

    def needed_rate(self, what: str) -> float:
        if not self.sampling_rate:
            raise InputError(
                f"It holds {what}, and does not state their rate. Give --sampling-rate."
            )
        return self.sampling_rate

    @pydantic.model_validator(mode="after")
    def _state_one_clock(self) -> Self:
        if self.sampling_rate and self.time_unit:
            raise InputError("Give --time-unit or --sampling-rate, not both.")
        return self
