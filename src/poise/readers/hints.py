"""What a user can tell the readers."""

import math
import re
from typing import Literal, Self

import pydantic

from poise.core.errors import InputError
from poise.core.parameters import Parameters, parameter

PER_SECOND = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9, "min": 1 / 60}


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

    kind: Literal["times", "counts"] | None = parameter(
        None, "Whether the numbers are spike times, or activity per bin."
    )
    unit_column: str | int | None = parameter(
        None, "The column that names each spike's unit or electrode."
    )
    time_unit: Literal["s", "ms", "us", "ns", "min"] | None = parameter(
        None, "The unit of the file's times, where its header gives none."
    )
    sampling_rate: float | None = parameter(
        None, "Samples per second, where times are sample numbers.", gt=0
    )
    time_axis: Literal["rows", "columns"] | None = parameter(
        None, "Whether the rows or the columns of a matrix follow each other in time."
    )
    data_bin: str | float | None = parameter(
        None, "How long a bin of counts lasts, as in 10ms, where the file does not say."
    )
    well: str | None = parameter(None, "One well of a plate, such as B6.")

    @pydantic.model_validator(mode="after")
    def _state_one_clock(self) -> Self:
        if self.sampling_rate and self.time_unit:
            raise InputError("Give --time-unit or --sampling-rate, not both.")
        return self
