"""Where a text table's title ends, and its header and its data begin."""

import itertools
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from poise.data.names import TIME_UNITS, role
from poise.readers.containers.dialect import Rows, is_number

_NO_NAME = re.compile(r"(?i)|n/?a|null|none|[-?]+|\w+(/0)?!|[^(\[]*\d[.,]\d.*")
_LEAST_RISING_LABELS = 8
"""This many whole numbers do not rise along a row of data by chance."""


class Header(NamedTuple):
    names: list[str]
    row: int
    first_data_row: int


def _numbers_the_columns(row: Sequence[str]) -> bool:
    """Whether a row is a header of numbers: 0, 1, 2, … or many electrodes in order."""
    labels = row[1:] if row and not is_number(row[0]) else row
    if not labels or not all(cell.isascii() and cell.isdigit() for cell in labels):
        return False
    steps = np.diff([float(cell) for cell in labels])
    in_sequence = labels[0] in "01" and (steps == 1).all() and (len(labels) > 2 or not row[0])
    return bool(in_sequence or (len(labels) >= _LEAST_RISING_LABELS and (steps > 0).all()))


def _cells_at(row: Sequence[str], places: Sequence[int]) -> list[str]:
    return [row[place] if place < len(row) else "" for place in places]


@dataclass(frozen=True)
class _Row:
    """A row above the data, with what it is compared to."""

    cells: Sequence[str]
    above: Sequence[str]
    data_width: int
    places: Sequence[int]
    """Where the data have their numbers."""

    def names_units_by_number(self) -> bool:
        """time, 3, 7, 12"""
        if len(self.cells) != self.data_width:
            return False
        timed = len(self.cells) > 2 and role(self.cells[0]) in ("time", "step")
        return timed or _numbers_the_columns(self.cells)

    def is_mostly_numbers(self) -> bool:
        """0.25, , 3"""
        return 2 * sum(map(is_number, self.cells)) > len(self.cells) - self.cells.count("")

    def has_a_number_in_place(self) -> bool:
        """Recorded on day, 14"""
        return any(map(is_number, _cells_at(self.cells, self.places)))

    def gives_units(self) -> bool:
        """(ms), (mV)"""
        known = ("", "mv", "uv", *TIME_UNITS)
        only_units = all(cell.strip("()[]-").lower() in known for cell in self.cells)
        return only_units and len(self.above) >= max(len(self.cells), 2)

    def is_damaged_data(self) -> bool:
        """N/A, #DIV/0!"""
        if len(self.above) < max(len(self.cells), 1):
            return False
        shared = [place for place in self.places if place < len(self.cells)]
        marked = bool(shared) and all(_NO_NAME.fullmatch(self.cells[place]) for place in shared)
        named_above = len(self.cells) > 1 and any(role(self.above[place]) for place in shared)
        return (marked or named_above) and not any(map(role, self.cells))

    def could_name_the_columns(self) -> bool:
        """time, unit"""
        return len(self.cells) > 1 or self.data_width == 1


_Kind = Literal["header", "data", "units", "other", "title"]
_KINDS: Sequence[tuple[Callable[[_Row], bool], _Kind]] = (
    (_Row.names_units_by_number, "header"),
    (_Row.is_mostly_numbers, "data"),
    (_Row.has_a_number_in_place, "other"),
    (_Row.gives_units, "units"),
    (_Row.is_damaged_data, "other"),
    (_Row.could_name_the_columns, "header"),
)
"""The first test that a row passes gives its kind. One that passes none is a title."""


def find_header(rows: Rows, places: Sequence[int]) -> Header:
    """Go up from the first row that has a number at each of `places`."""
    complete = (n for n, row in enumerate(rows) if all(map(is_number, _cells_at(row, places))))
    start = next(complete, len(rows) // 2)
    if start + 1 < len(rows) and _numbers_the_columns(rows[start]):
        return Header(list(rows[start]), start, start + 1)
    for at in reversed(range(start)):
        row = _Row(rows[at], rows[at - 1] if at else (), len(rows[start]), places)
        match next((kind for test, kind in _KINDS if test(row)), "title"):
            case "data":
                start = at
            case "header":
                return Header(list(row.cells), at, at + 1)
            case "units":
                both = itertools.zip_longest(row.above, row.cells, fillvalue="")
                return Header([f"{name} {unit}".strip() for name, unit in both], at - 1, at + 1)
            case "title":
                return Header([], at + 1, at + 1)
    return Header([], start, start)
