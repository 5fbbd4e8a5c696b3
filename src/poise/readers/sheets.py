"""Small tables that people type: a study's sheet, and a list of epochs. Their cells stay text."""

import csv
import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from poise.core.arrays import Floats
from poise.core.errors import InputError
from poise.data.clocks import PER_SECOND
from poise.data.names import TIME_UNITS, time_unit, words
from poise.data.observed import joined
from poise.readers.containers.arrays import decoding
from poise.readers.containers.source import WORKBOOKS, Source
from poise.readers.hints import Hints, as_seconds

if TYPE_CHECKING:
    import pandas as pd

MOST_ROWS = 100_000
_SEPARATORS = "\t;,|"
_EPOCH_COLUMNS = {
    "start": {"start", "onset", "from", "begin"},
    "stop": {"stop", "end", "offset", "to"},
    "duration": {"duration"},
    "label": {"label", "state", "epoch", "name", "stage", "condition", "tags", "description"},
}
Rows = list[list[str]]
Epochs = dict[str, Floats]


def as_cell(value: Any) -> str:
    """As it was typed: a workbook's 7.0 is 7, and a missing value is nothing."""
    import pandas as pd

    if value is None or (pd.api.types.is_scalar(value) and pd.isna(value)):
        return ""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()


def as_number(cell: str) -> str:
    """In the spelling that Python reads."""
    return cell.replace(",", ".").replace("\N{MINUS SIGN}", "-")


def _of_tab(tab: Any) -> Rows:
    """A merged cell's value stands in each of its rows."""
    rows = [[*map(as_cell, row)] for row in tab.iter_rows(min_row=1, min_col=1, values_only=True)]
    for merged in tab.merged_cells.ranges:
        for row in rows[merged.min_row : merged.max_row]:
            row[merged.min_col - 1] = rows[merged.min_row - 1][merged.min_col - 1]
    return rows


def _readings(path: Path) -> list[Rows]:
    """The rows of each sheet of a workbook; or of a text, as each separator splits them."""
    import openpyxl

    if not path.is_file():
        raise InputError("There is no such file.")
    with Source(path, Hints()) as source, decoding():
        if source.suffix in WORKBOOKS:
            return [_of_tab(tab) for tab in openpyxl.load_workbook(path, data_only=True).worksheets]
        if b"\0" in source.head:
            raise InputError("It is not UTF-8 text. Save it as CSV (UTF-8) or .xlsx.")
        lines = source.content.decode("utf-8-sig", "replace").splitlines(keepends=True)
        readers = (csv.reader(lines, delimiter=each, skipinitialspace=True) for each in _SEPARATORS)
        return [[[cell.strip() for cell in row] for row in reader] for reader in readers]


def read_cells(path: Path, is_header: Callable[[list[str]], bool], needed: str) -> "pd.DataFrame":
    """The rows below the header, indexed by their line. Empty rows and columns are left out."""
    import pandas as pd

    try:
        found = [
            (rows, top)
            for rows in _readings(path)
            for top, row in enumerate(rows[:100])
            if is_header(row)
        ]
        if not found:
            raise InputError(f"It needs a header with {needed}.")
        if path.suffix.lower() in WORKBOOKS and len({id(rows) for rows, _ in found}) > 1:
            raise InputError("Several of its tabs have such a table. Put all rows on one.")
        rows, top = max(found, key=lambda each: sum(map(bool, each[0][each[1]])))
        names = rows[top]
        body = {line: row for line, row in enumerate(rows, 1) if line > top + 1 and any(row)}
        if not 0 < len(body) <= MOST_ROWS:
            raise InputError(
                f"It has {len(body):,} rows below its header. Give: 1 to {MOST_ROWS:,}."
            )
        if long := [line for line, row in body.items() if any(row[len(names) :])]:
            raise InputError(f"Line {long[0]:,} has more cells than the header.")
        lower = [name.lower() for name in names]
        if twice := [name for name in names if name and lower.count(name.lower()) > 1]:
            raise InputError(f"It has two columns {twice[0]!r}.")
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    cells = [(row + [""] * len(names))[: len(names)] for row in body.values()]
    frame = pd.DataFrame(cells, list(body), [n or f"column {k}" for k, n in enumerate(names, 1)])
    return frame.loc[:, [bool(name) or frame.iloc[:, k].any() for k, name in enumerate(names)]]


def meaning_of(name: str) -> str:
    """A column's name without its unit and its spelling: `Start time (s)` is `start`."""
    return "_".join(word for word in words(name) if word not in (*TIME_UNITS, "time", "t"))


def seconds_in(cell: str, column: str) -> float:
    """Such as 90, 1,5 min or 0:01:30. A plain number has the unit in its column's name."""
    if clock := re.fullmatch(r"(\d+):(\d\d):(\d\d(?:\.\d+)?)", cell):
        return 3600 * int(clock[1]) + 60 * int(clock[2]) + float(clock[3])
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", cell):
        raise InputError(f"In {cell!r} the comma could mark decimals or thousands.")
    if ":" in cell:
        raise InputError(f"{cell!r} is not clear. Give hours, minutes and seconds, as in 0:01:30.")
    unit = time_unit(column) if cell[-1:].isdigit() else None
    if unit and unit not in PER_SECOND:
        raise InputError(f"The unit of {column!r} is not known. Give: s, ms or min.")
    return as_seconds(column, as_number(cell) + (unit or ""), signed=True)


def _epoch_columns(names: list[str]) -> dict[str, str]:
    return {
        meaning: name
        for meaning, known in _EPOCH_COLUMNS.items()
        for name in reversed(names)
        if meaning_of(name) in known or (meaning, meaning_of(name)) == ("label", "trial_type")
    }


def read_epochs(path: Path) -> Epochs:
    """The intervals of each label, from the columns start, stop (or duration) and label."""

    def is_header(row: list[str]) -> bool:
        found = _epoch_columns(row).keys()
        return {"start", "label"} <= found and bool({"stop", "duration"} & found)

    frame = read_cells(path, is_header, "start, stop and label")
    names, by_label = _epoch_columns(list(frame.columns)), dict[str, list[tuple[float, float]]]()
    spelling: dict[str, str] = {}
    for line, row in frame.iterrows():
        end = names.get("stop") or names["duration"]
        try:
            start, stop = (seconds_in(row[name], name) for name in (names["start"], end))
            stop += 0 if "stop" in names else start
            if not (stop > start and (label := row[names["label"]])):
                raise InputError("An epoch needs a label, and a stop after its start.")
        except InputError as error:
            raise InputError(f"{path}, line {line}: {error}") from None
        by_label.setdefault(spelling.setdefault(label.casefold(), label), []).append((start, stop))
    return {label: joined(np.array(own)) for label, own in by_label.items()}
