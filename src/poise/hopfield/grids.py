"""Patterns typed as text: one row to a line, and an empty line between patterns."""

import functools
import itertools
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from poise.core.errors import InputError

GRID_SUFFIXES = (".txt", ".csv", ".tsv")
_VALUE_OF = (
    dict.fromkeys(["#", "x", "*", "@", "█", "1", "true"], 1)
    | dict.fromkeys([".", "-", "_", "·", "o", "0", "-1", "false"], -1)
    | {"?": 0}
)
_ALLOWED = "Give: # X * or 1 for ink, . - o 0 or -1 for blank, and ? for a hidden cell."


class _Line(NamedTuple):
    number: int
    text: str
    cells: list[str]

    @property
    def strange(self) -> list[str]:
        return [cell for cell in self.cells if cell and cell not in _VALUE_OF]


def _plain(cell: str) -> str:
    """A cell without the quotes, plus sign or decimals that programs add to 1, 0 and −1."""
    cell = cell.strip("\"' ")
    number = re.fullmatch(r"\+?(-?1|0)([.,]0+)?(e\+0+)?", cell)
    return number[1] if number else cell


def _cells(text: str) -> list[str]:
    """A line's cells, whether separators, spaces or nothing stand between them."""
    text = text.lower().replace("−", "-").strip(" []")
    separator = next((mark for mark in "\t;,|" if mark in text), None)
    cells = [_plain(cell) for cell in text.split(separator)]
    if not any(cells):
        return []
    if sum(map(bool, cells)) == 1 and cells[0] and cells[0] not in _VALUE_OF:
        return re.findall("-1|.", cells[0]) if "." not in cells[0] else list(cells[0])
    return cells


def _is_title(line: _Line, width: int) -> bool:
    """A line with a slip of the finger in it is still a row, and will be reported as one."""
    cells = [cell for cell in line.cells if cell]
    if not line.strange:
        return len(cells) < width and bool(re.fullmatch(r"(# )?[^\W_]", line.text.strip()))
    return abs(len(cells) - width) > 1 or 2 * len(line.strange) >= len(cells)


def _rows_with_gaps(rows: list[_Line]) -> list[list[str]]:
    """Rows that mark only their ink: a space, or a spreadsheet's empty cell, is blank."""
    drawn = [row.cells if re.search("[\t;,|]", row.text) else row.text.lower() for row in rows]
    width = max(map(len, drawn))
    return [[cell.strip() or "." for cell in row] + ["."] * (width - len(row)) for row in drawn]


def _grid(path: Path, rows: list[_Line]) -> NDArray[np.int8]:
    for row in rows:
        if row.strange:
            raise InputError(
                f"{path}, line {row.number}: {row.strange[0]!r} is no cell. {_ALLOWED}"
            )
    marks = {cell for row in rows for cell in row.cells}
    if marks <= {"", "#", "x", "*", "@", "█"} or marks == {"", "1"}:
        table = _rows_with_gaps(rows)
    else:
        columns = itertools.zip_longest(*(row.cells for row in rows), fillvalue="")
        used = [any(column) for column in columns]
        table = [list(itertools.compress(row.cells, used)) for row in rows]
    for row, cells in zip(rows, table, strict=True):
        if not all(cells):
            raise InputError(f"{path}, line {row.number} has an empty cell. {_ALLOWED}")
        if len(cells) != len(table[0]):
            raise InputError(
                f"{path}, line {row.number} has {len(cells)} cells, and line {rows[0].number} has "
                f"{len(table[0])}. Give: rows of one length, and an empty line between patterns."
            )
    if {"0", "-1"} <= marks:
        raise InputError(f"{path} mixes 0 and -1. Give: one of them, and ? for a hidden cell.")
    return np.array([[_VALUE_OF[cell] for cell in cells] for cells in table], np.int8)


def read_grids(path: Path) -> list[tuple[str, NDArray[np.int8]]]:
    """Each pattern's title (the line above it, if any) and cells: 1 ink, −1 blank, 0 hidden."""
    try:
        text = path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    lines = [_Line(number, line, _cells(line)) for number, line in enumerate(text.splitlines(), 1)]
    grids: list[tuple[str, NDArray[np.int8]]] = []
    title = ""
    for filled, group in itertools.groupby(lines, lambda line: bool(line.cells)):
        block = list(group) if filled else []
        width = sum(map(bool, block[-1].cells)) if block else 0
        rows = list(itertools.dropwhile(functools.partial(_is_title, width=width), block))
        if len(rows) < len(block):
            title = block[len(block) - len(rows) - 1].text.strip("#:,;\t ")
        if rows:
            cells = _grid(path, rows)
            if grids and (cells.shape != grids[0][1].shape or len(cells) == 1):
                raise InputError(
                    f"{path}: the empty line before line {rows[0].number} starts a new pattern, of "
                    f"{len(cells)}×{cells.shape[1]} cells. Give: patterns of one size and several "
                    "rows, with no empty line inside one."
                )
            grids.append((title, cells))
            title = ""
    if not grids:
        raise InputError(f"{path} holds no grid of cells. {_ALLOWED}")
    return grids
