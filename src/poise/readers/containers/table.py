"""Columns, wherever they came from, and what their names say about them."""

import functools
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from poise.core.errors import InputError
from poise.readers.data import Array

Role = Literal["time", "step", "counts", "spikes", "unit", "well", "trial", "rate"]

_SPELLINGS = {
    "s": "s sec secs second seconds",
    "ms": "ms msec msecs millis millisecond milliseconds",
    "us": "us µs μs usec µsec μsec microsecond microseconds",
    "ns": "ns nsec nanosecond nanoseconds",
    "min": "min mins minute minutes",
    "samples": "sample samples frame frames tick ticks index indices idx",
}
TIME_UNITS = {word: unit for unit, words in _SPELLINGS.items() for word in words.split()}
_FILLERS = "in of per number num no nr id ids label name all"
_SPIKE = "spike spikes spk event events peak train trains spiketrain spiketrains"
# A name has a role if it has one of these words, and otherwise only fillers and units of time.
_WORDS: dict[Role, str] = {
    "counts": "count counts spikecount spikecounts nspikes activity active raster binned "
    "population",
    "time": "time times timestamp timestamps stamp stamps spiketime spiketimes t ts st zeit temps",
    "step": "step steps bin bins timestep",
    "unit": "unit units neuron neurons cell cells channel channels chan ch electrode electrodes "
    "cluster clusters clu sender senders gid unitid neuronid tetrode i kanal elektrode",
    "well": "well wells",
    "trial": "trial trials sweep sweeps epoch session recording file condition",
    "rate": "fs sr srate samplerate samplingrate sampling hz",
}


def words(name: str) -> list[str]:
    """The words of a name such as `spikeTimes_ms` or `data/Time (s)`, in lower case."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", name)
    return re.findall(r"(?:[^\W\d_]|\ufffd)+|\d+", spaced.lower())


def role(name: str) -> Role | None:
    """What a column or variable of this name holds, if the name says."""
    said = set(words(re.sub(r"[(\[].*|^.*/", "", name))) - set(_FILLERS.split())
    if any(word.isdigit() for word in said):  # one of many, such as unit_12
        return None
    if said in ({"sample", "rate"}, {"sampling", "rate"}, {"sampling", "frequency"}):
        return "rate"
    core = said - {*TIME_UNITS, *_SPIKE.split(), "n", "total", "start", "centre", "center"}
    if core & set(_WORDS["time"].split()) and core <= set(
        f"{_WORDS['time']} {_WORDS['step']}".split()
    ):
        return "step" if core & set(_WORDS["step"].split()) else "time"
    if core & set(_WORDS["counts"].split()):
        return "counts"
    for meaning, known in _WORDS.items():
        if core and core <= set(known.split()):
            return meaning
    if core:
        return "time" if said & {"time", "times", "timestamp", "timestamps"} else None
    if said & set(_SPIKE.split()):
        tallied = {"n", "total", "number", "num"} & set(words(name))
        return "counts" if tallied else "time" if time_unit(name) else "spikes"
    return "time" if said & set(TIME_UNITS) - {"index", "indices", "idx"} else None


def time_unit(name: str) -> str | None:
    """The unit of time that a name states: a key of `_SPELLINGS`, or the text that is none."""
    stated = {TIME_UNITS[word] for word in words(name) if word in TIME_UNITS}
    if len(stated) == 1 and not re.search(r"\d\s*[mµμun]?s\b", name):  # as in "time (0.1 ms)"
        return stated.pop()
    bracket = re.search(r"[(\[](.+)[)\]]|(\ufffds)", name)
    return bracket[0] if bracket else "/".join(sorted(stated)) or None


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    """Empty where the file gives none."""
    place: int
    """Counted from 1."""
    cells: Array
    """As in the file. An empty cell is NaN."""
    parsed: Array | None
    """The cells as numbers, NaN where one is none. None for a column of text."""
    lines: Array | None = None
    """The line of the file that each cell is on."""

    def __str__(self) -> str:
        return f"column {self.name!r:.60}" if self.name else f"column {self.place}"

    @functools.cached_property
    def role(self) -> Role | None:
        return role(self.name)

    @functools.cached_property
    def empty(self) -> Array:
        return np.asarray(self.cells != self.cells)

    @functools.cached_property
    def present(self) -> Array:
        """Its finite numbers."""
        parsed = np.empty(0) if self.parsed is None else self.parsed
        finite = np.isfinite(parsed)
        return parsed if finite.all() else parsed[finite]

    @functools.cached_property
    def whole(self) -> bool:
        return self.parsed is not None and is_whole(self.present)

    def only(self, rows: Array) -> "Column":
        if rows.dtype == bool and rows.all():
            return self
        parsed, lines = (None if a is None else a[rows] for a in (self.parsed, self.lines))
        return Column(self.name, self.place, self.cells[rows], parsed, lines)

    def refuse(self, bad: Array, problem: str) -> None:
        """Name the first of the `bad` cells, if there is any."""
        if bad.any():
            row, count = int(bad.argmax()), np.count_nonzero(bad)
            where = f"Entry {row + 1:,}" if self.lines is None else f"Line {self.lines[row]:,}"
            blank = self.empty[row] and self.lines is not None
            what = "nothing" if blank else f"{str(self.cells[row])!r:.60}"
            more = f" There are {count:,} such cells." if count > 1 else ""
            raise InputError(f"{where} of {self} holds {what}: {problem}.{more}")

    def numbers(self) -> Array:
        """Every cell as a finite number that is not negative, or an error that names the cell."""
        parsed = np.full(self.cells.size, np.nan) if self.parsed is None else self.parsed
        self.refuse(~np.isfinite(parsed), "a finite number is needed there")
        self.refuse(parsed < 0, "it must not be negative")
        return parsed


@dataclass(frozen=True)
class Table:
    columns: Sequence[Column]
    title: str = ""
    """Whatever stood above the header."""
    notes: tuple[str, ...] = ()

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


def is_whole(values: Array) -> bool:
    return values.dtype.kind in "biu" or bool((np.floor(values) == values).all())


def is_row_number(column: Column) -> bool:
    """Whether a column only numbers the rows, as pandas and R write them."""
    values = column.present
    counts_up = values.size > 2 and values[0] in (0, 1) and (np.diff(values) == 1).all()
    return bool(counts_up and column.role in (None, "step"))


def array_column(name: str, place: int, values: Array) -> Column:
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
