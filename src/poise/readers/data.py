"""What the readers return, and what a user can tell them."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from poise.core.errors import InputError, unknown_name

Array = NDArray[Any]
Floats = NDArray[np.float64]

PER_SECOND = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9, "min": 1 / 60}


@dataclass(frozen=True, kw_only=True)
class TableHints:
    """What settles an ambiguous table. A clear one needs none of these."""

    column: str | int | None = None
    """The column to read, by its name or its number from 1."""
    variable: str | None = None
    """The array to read in an NPZ, MATLAB or HDF5 file."""
    sheet: str | None = None
    """The sheet to read in a workbook."""
    decimal: Literal["point", "comma"] | None = None
    """The decimal mark, where 1,234 could be read in two ways."""

    def __post_init__(self) -> None:
        self._check("decimal", ("point", "comma"))

    def _check(self, name: str, allowed: Sequence[str]) -> None:
        if getattr(self, name) not in (None, *allowed):
            raise unknown_name(name, getattr(self, name), allowed)


@dataclass(frozen=True, kw_only=True)
class Hints(TableHints):
    """What settles an ambiguous recording. A clear one needs none of these."""

    kind: Literal["times", "counts"] | None = None
    """Whether the numbers are spike times, or activity per bin."""
    unit_column: str | int | None = None
    """The column that names each spike's unit or electrode."""
    time_unit: Literal["s", "ms", "us", "ns", "min"] | None = None
    """The unit of the file's times, where its header gives none."""
    sampling_rate: float | None = None
    """Samples per second, where times are sample numbers."""
    time_axis: Literal["rows", "columns"] | None = None
    """Whether the rows or the columns of a matrix follow each other in time."""
    well: str | None = None
    """One well of a plate, such as B6."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check("kind", ("times", "counts"))
        self._check("time_unit", tuple(PER_SECOND))
        self._check("time_axis", ("rows", "columns"))
        rate = self.sampling_rate
        if rate is not None and not (isinstance(rate, Real) and 0 < rate < math.inf):
            raise InputError(f"sampling_rate = {rate!r} is not allowed. Give: a number > 0, in Hz.")
        if rate and self.time_unit:
            raise InputError("Give --time-unit or --sampling-rate, not both.")


@dataclass(frozen=True, eq=False)
class Counts:
    """The activity of a whole population in successive bins."""

    activity: Array
    bin_width: float | None = None
    """In seconds, where the file says."""
    notes: tuple[str, ...] = ()
    """How the file was read."""

    def rebinned(self, bin_width: float) -> "Counts":
        """The counts in wider bins. If the present width is unknown, this only states it."""
        if not 0 < bin_width < math.inf:
            raise InputError(f"bin_width = {bin_width} is not allowed. Give: seconds, above 0.")
        factor = bin_width / (self.bin_width or bin_width)
        if factor < 0.99 or abs(factor - round(factor)) > 0.01:
            raise InputError(
                f"The file has bins of {self.bin_width:g} s, so the bin width must be a whole "
                f"multiple of that, not {bin_width:g} s."
            )
        full = self.activity.size // round(factor)
        activity = self.activity[: full * round(factor)].reshape(full, round(factor)).sum(axis=1)
        return replace(self, activity=activity, bin_width=bin_width)


@dataclass(frozen=True, eq=False)
class Spikes:
    """Spikes in order of time."""

    times: Floats
    """In seconds."""
    unit_index: NDArray[np.intp] = field(repr=False)
    """For each spike, the place of its unit in `unit_names`."""
    unit_names: Array
    """The units that fired, as the file calls them. A file that names none has the one unit 0."""
    unit_wells: Array | None = field(default=None, repr=False)
    """For a plate, the well of each unit."""
    notes: tuple[str, ...] = ()
    """How the file was read."""

    @functools.cached_property
    def units(self) -> Array:
        """The name of each spike's unit."""
        return self.unit_names[self.unit_index]

    def wells(self) -> dict[str, "Spikes"]:
        """Each well of a plate as a recording of its own, in plate order; empty for no plate."""
        if self.unit_wells is None:
            return {}
        wells = {}
        for well in sorted(set(self.unit_wells.tolist()), key=lambda w: (w[:1], len(w), w)):
            members = self.unit_wells == well
            inside = members[self.unit_index]
            wells[well] = replace(
                self,
                times=self.times[inside],
                unit_index=(np.cumsum(members) - 1)[self.unit_index[inside]],
                unit_names=self.unit_names[members],
                unit_wells=None,
            )
        return wells


def distinct(labels: Array) -> tuple[Array, NDArray[np.intp]]:
    """The sorted distinct labels, and the place of each label among them."""
    import pandas as pd

    index, names = pd.factorize(labels if labels.dtype.kind == "O" else _native(labels))
    if names.dtype.kind in "OU":
        names = np.array([str(name).strip() for name in names])
    elif names.dtype.kind == "S":
        names = np.strings.decode(names, errors="replace")
    elif (np.abs(names) < 2**53).all() and (names % 1 == 0).all():
        names = names.astype(np.int64)
    names, place = np.unique(names, return_inverse=True)
    return names, place[index]


def _native(labels: Array) -> Array:
    return labels.astype(labels.dtype.newbyteorder("="), copy=False)


def make_spikes(
    times: Array, names: Array, index: Array, notes: Sequence[str], wells: Array | None = None
) -> Spikes:
    """Spikes from times in seconds, and indices into `names`. Their order makes no difference."""
    times = times.astype(np.float64, copy=False)
    if times.size == 0:
        raise InputError("It holds no spikes.")
    if not np.isfinite(times).all():
        raise InputError(
            f"{np.count_nonzero(~np.isfinite(times)):,} spike times are NaN or infinite."
        )
    order = np.argsort(times)
    times, index = times[order], index[order]
    tied = times[1:] == times[:-1]
    if tied.any():  # simultaneous spikes go in order of unit
        moment = np.append(0, np.cumsum(~tied)) * names.size
        index = np.sort(moment + index) - moment
    fired = np.bincount(index, minlength=names.size) > 0
    wells = None if wells is None else wells[fired]
    return Spikes(times, (np.cumsum(fired) - 1)[index], names[fired], wells, tuple(notes))


def trains_to_spikes(times: Array, sizes: Array, names: Array, notes: Sequence[str]) -> Spikes:
    """Spikes from the times of one unit after another, and the number that each unit has."""
    if (sizes < 0).any() or (sizes % 1 != 0).any() or sizes.sum() != times.size:
        raise InputError(
            f"Its units should have {sizes.sum():,} spikes in all, and it holds {times.size:,}."
        )
    if np.unique(names).size != sizes.size or names.size != sizes.size:
        names = np.arange(sizes.size)
    return make_spikes(times, names, np.repeat(np.arange(sizes.size), sizes.astype(int)), notes)
