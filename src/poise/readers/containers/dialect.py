"""How a text table is punctuated: its separator, and the marks inside its numbers."""

import csv
import itertools
import re
from collections import Counter
from collections.abc import Sequence
from typing import TypeVar

from poise.core.errors import InputError
from poise.readers.containers.arrays import decoding

Rows = Sequence[Sequence[str]]
Line = TypeVar("Line")

_SEPARATORS = ("\t", ";", "|", ",", " ")  # of two that do equally well, the earlier is taken
_NUMBER = re.compile(r"[-+]?([.,]?\d[\d.,]*(e[-+]?\d+)?|nan|inf)", re.IGNORECASE)
_GROUPED = r"[-+]?[1-9]\d{{0,2}}({0}\d{{3}})+({1}\d+)?"
_WITH_UNIT = re.compile(r"(?<![\w.])\d[\d.,]{0,30} ([mnuµμ]?s|m?sec|min)(?![^\s,;|\"])")
_LINES_SAMPLED = 50
_CHARACTERS_SAMPLED = 2000


def _surely_data(lines: Sequence[Line]) -> Sequence[Line]:
    """Some of the later lines, which no title or header reaches."""
    return lines[len(lines) // 2 :][-_LINES_SAMPLED:]


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def split(line: str, separator: str) -> list[str]:
    """A line's cells, without the empty ones at its end."""
    if separator == " ":  # a unit in brackets belongs to the name before it
        cells = re.findall(r'"[^"]*"|\S+(?: [(\[][^\s]*[)\]])?', line)
    else:
        with decoding():
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    cells = [cell.strip().strip('"') for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _refuse_units_in_cells(lines: Sequence[str]) -> None:
    """In `12.5 ms`, the space would pass for a separator, and milliseconds for seconds."""
    later = [_WITH_UNIT.search(line[:_CHARACTERS_SAMPLED]) for line in _surely_data(lines)]
    if all(later) and (found := later[0]):
        raise InputError(
            f"Its numbers carry a unit, as in {found[0]!r}. Leave only the numbers in the cells, "
            f"and put the unit in the header, as in 'time ({found[1]})'."
        )


def _leaves_single_numbers(lines: Sequence[str], separator: str) -> bool:
    cells = [cell for line in lines for cell in split(line, separator)]
    are_several = (" " in cell and all(map(is_number, cell.split())) for cell in cells)
    return any(map(is_number, cells)) and not any(are_several)


def _separator(lines: Sequence[str]) -> str:
    """The separator that yields the most numbers in the data."""
    later = [line[:_CHARACTERS_SAMPLED] for line in _surely_data(lines)]
    common = [s for s in _SEPARATORS if 2 * sum(s in line for line in later) >= len(later)]
    # Columns of unequal length may leave most lines with one cell, and no separator.
    rare = [
        s
        for s in _SEPARATORS
        if s != " " and any(s in line.strip() for line in lines[-len(later) :])
    ]
    # Beside another separator, a space is inside a label, unless it stands between two numbers.
    if " " in common and any(_leaves_single_numbers(later, s) for s in common if s != " "):
        common.remove(" ")
    return max(
        common or rare or ["\t"],
        key=lambda s: sum(is_number(cell) for line in later for cell in split(line, s)),
    )


def _comma_is_inside_numbers(lines: Sequence[str], decimal: str | None) -> bool:
    """Whether lines such as `12,5` are one column and not two."""
    first = next((n for n, line in enumerate(lines) if is_number(line)), len(lines))
    data = lines[first:]
    grouped = all(re.fullmatch(r"\d{1,3}(,\d{3})*(\.\d+)?", line) for line in data)
    if grouped and len({line.count(",") for line in data}) > 1:
        return True
    if not data or not all(re.fullmatch(r"[-+]?\d+(,\d+)?([eE][-+]?\d+)?", line) for line in data):
        return False
    if first and len(split(lines[first - 1], ",")) == 2 and decimal != "comma":
        return False
    padded_or_missing = any(re.search(r",0\d|^[^,]*$|[eE]", line) for line in data)
    if decimal or padded_or_missing:
        return decimal == "comma" or padded_or_missing
    raise InputError(
        f"A line such as {data[0]!r} could be one number or two. Give --decimal comma for one "
        "column with decimal commas, or --decimal point for two columns."
    )


def _later_rows(body: bytes, separator: str) -> Rows:
    """Some that have a mark inside a number, wherever they stand."""
    marks = ",." if separator != "," else "."
    if not any(mark.encode() in body for mark in marks):  # far faster than the search
        return []
    found = re.finditer(rf"[{marks}]\d".encode(), body)
    starts = (each.start() for each in itertools.islice(found, _LINES_SAMPLED))
    spans = {(body.rfind(b"\n", 0, at) + 1, at + _CHARACTERS_SAMPLED) for at in starts}
    return [split(body[a:b].splitlines()[0].decode(errors="replace"), separator) for a, b in spans]


def _points_may_group(rows: Rows, body: bytes, marked: Sequence[tuple[int, str]]) -> bool:
    """Whether numbers such as 1.923 stand among whole ones, and none is plainly a fraction."""
    cells = [row[marked[0][0]] for row in rows if len(row) > marked[0][0]]
    is_rare = 2 * sum(cell.isdigit() and len(cell) < 4 for cell in cells) > len(cells)
    return is_rare and not re.search(rb"\d\.(?!\d{3}(?!\d))\d|(?<!\d)0\.\d|\d{4}\.\d", body)


def number_marks(
    rows: Rows, body: bytes, places: Sequence[int], separator: str, decimal: str | None
) -> tuple[str, str | None]:
    """The decimal mark, and the mark between thousands if the numbers have one."""
    marked = [
        (place, cell)
        for row in (*rows, *_later_rows(body, separator))
        for place, cell in enumerate(row)
        if ("," in cell or "." in cell) and is_number(cell)
    ]
    # Columns of numbers outweigh a stray number in a column of remarks.
    full = set(places)
    numbers = [cell for place, cell in marked if place in full] or [cell for _, cell in marked]
    commas, points = ([cell for cell in numbers if mark in cell] for mark in ",.")
    commas_group = all(re.fullmatch(_GROUPED.format(",", r"\."), cell) for cell in commas)
    points_group = all(re.fullmatch(_GROUPED.format(r"\.", ","), cell) for cell in points)
    if decimal is None:
        is_doubtful = points and points_group and not commas and separator != ","
        if is_doubtful and _points_may_group(rows, body, [m for m in marked if m[1] in points]):
            raise InputError(
                f"{points[0]!r} stands among whole numbers, so its point could mark decimals or "
                "thousands. Give --decimal point, or --decimal comma if it marks thousands."
            )
        if not commas or (commas_group and (points or any(c.count(",") > 1 for c in commas))):
            decimal = "point"
        elif not commas_group or separator == ";":
            decimal = "comma"
        else:
            raise InputError(
                f"In {commas[0]!r} the comma could mark decimals or thousands. "
                "Give --decimal comma, or --decimal point if it marks thousands."
            )
    if decimal == "comma":
        return ",", "." if points and points_group else None
    return ".", "," if commas and commas_group else None


def number_places(rows: Rows) -> list[int]:
    """The places at which most of the later rows have a number."""
    later = _surely_data(rows)
    found = Counter(place for row in later for place, cell in enumerate(row) if is_number(cell))
    return [place for place, count in found.items() if 2 * count >= len(later)]


def separator_of(lines: Sequence[str], decimal: str | None) -> str:
    """A table of one column gets a tab."""
    _refuse_units_in_cells(lines)
    found = _separator(lines)
    return "\t" if found == "," and _comma_is_inside_numbers(lines, decimal) else found
