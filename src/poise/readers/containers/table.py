"""Columns, wherever they came from."""

import functools
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from poise.core.arrays import Numbers
from poise.core.errors import InputError
from poise.core.passes import is_whole
from poise.data.names import Role, role

Facts = tuple[tuple[str, str], ...]
"""What a file states, such as ("fs", "20000")."""
LONGER_SIDE = 5
"""Time runs along the side of a matrix that is this many times longer."""
MOST_LABEL_COLUMNS = 10
"""A table with more columns is a raster, and no list of spikes with their labels."""
DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?:\d\d:\d\d")
DATES_REMEDY = (
    "Dates and times of day are not read. Save seconds from the start, as pandas gives them by "
    "(times - times.min()).dt.total_seconds()."
)


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    """Empty where the file gives none."""
    place: int
    """Counted from 1."""
    cells: Numbers
    """As in the file. An empty cell is NaN."""
    parsed: Numbers | None
    """The cells as numbers, NaN where one is none. None for a column of text."""
    lines: Numbers | None = None
    """The line of the file that each cell is on."""
    by_unit: Any = None
    """For a column that stands for a raster or a signal, that matrix as units × rows."""

    def __str__(self) -> str:
        return f"column {self.name!r:.60}" if self.name else f"column {self.place}"

    @functools.cached_property
    def role(self) -> Role | None:
        return role(self.name)

    @functools.cached_property
    def empty(self) -> Numbers:
        return np.asarray(self.cells != self.cells)

    @functools.cached_property
    def present(self) -> Numbers:
        """Its finite numbers."""
        parsed = np.empty(0) if self.parsed is None else self.parsed
        finite = np.isfinite(parsed)
        return parsed if finite.all() else parsed[finite]

    @functools.cached_property
    def whole(self) -> bool:
        return self.parsed is not None and is_whole(self.present)

    @property
    def labels(self) -> Numbers:
        """The cells, among which an empty one is a label like any other."""
        return self.cells.astype(str) if self.empty.any() else self.cells

    def only(self, rows: Numbers) -> "Column":
        if rows.dtype == bool and rows.all():
            return self
        parsed, lines = (None if a is None else a[rows] for a in (self.parsed, self.lines))
        return Column(self.name, self.place, self.cells[rows], parsed, lines)

    def refuse(self, bad: Numbers, problem: str) -> None:
        """Name the first of the `bad` cells, if there is any."""
        if bad.any():
            row, count = int(bad.argmax()), np.count_nonzero(bad)
            where = f"Entry {row + 1:,}" if self.lines is None else f"Line {self.lines[row]:,}"
            blank = self.empty[row] and self.lines is not None
            what = "nothing" if blank else f"{str(self.cells[row])!r:.60}"
            more = f" There are {count:,} such cells." if count > 1 else ""
            raise InputError(f"{where} of {self} holds {what}: {problem}.{more}")

    def numbers(self, *, signed: bool = False) -> Numbers:
        """Finite numbers, negative only if `signed`; or an error that names the cell."""
        parsed = np.full(self.cells.size, np.nan) if self.parsed is None else self.parsed
        self.refuse(~np.isfinite(parsed), "a finite number is needed there")
        self.refuse((parsed < 0) & (not signed), "it must not be negative")
        return parsed


@dataclass(frozen=True)
class Table:
    columns: Sequence[Column]
    title: str = ""
    """Whatever stood above the header."""
    notes: tuple[str, ...] = ()
    facts: Facts = ()
    sign_of_trials: str = ""
    """What in the file suggests that its columns are trials."""
    says_units: bool = False

    def find(self, wanted: str | int) -> Column:
        """The column with this name, in any letter case, or else this number."""
        text = str(wanted).strip().lower()
        named = [column for column in self.columns if column.name.lower() == text]
        matches = named or [column for column in self.columns if str(column.place) == text]
        if len(matches) != 1:
            problem = "several columns" if matches else "no column"
            raise InputError(f"It has {problem} {wanted!r}. Its columns: {listed(self.columns)}.")
        return matches[0]

    def having(self, meaning: Role) -> list[Column]:
        return [column for column in self.columns if column.role == meaning]


def listed(columns: Sequence[Column]) -> str:
    """Columns by number and name, for a message."""
    shown = [f"{c.place} ({c.name:.40})" if c.name else str(c.place) for c in columns[:12]]
    return ", ".join(shown) + (f" and {len(columns) - 12:,} more" if len(columns) > 12 else "")


def is_row_number(column: Column) -> bool:
    """Whether a column only numbers the rows, as pandas and R write them."""
    values = column.present
    if column.role not in (None, "step") or values.size <= 2 or values[0] not in (0, 1):
        return False
    return bool(values[-1] - values[0] == values.size - 1 and (np.diff(values) == 1).all())


def array_column(name: str, place: int, values: Numbers) -> Column:
    if values.dtype.kind in "bu":  # differences must be able to go below zero
        values = values.astype(np.int64)
    elif values.dtype.kind == "f":
        values = values.astype(np.float64, copy=False)
    return Column(name, place, values, values if values.dtype.kind in "if" else None)


def unclear_axis(rows: int, columns: int) -> str:
    return (
        f"It has {rows:,} rows and {columns:,} columns, and either could be time. "
        "Give --time-axis rows or --time-axis columns."
    )
