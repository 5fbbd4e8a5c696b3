"""Tables in text files and workbooks.

The first lines show the separator, the decimal mark and the header. pandas then parses the rest.
"""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Sequence
from typing import IO, Any

import numpy as np
import pandas as pd

from poise.core.errors import InputError, require_memory
from poise.readers.containers.arrays import decoding
from poise.readers.containers.table import TIME_UNITS, Column, Table, role, unclear_axis
from poise.readers.data import TableHints

MOST_BYTES = 2 * 10**9
MOST_COLUMNS = 20_000
_HEAD_LINES, _HEAD_BYTES = 1000, 1 << 20
_SEPARATORS = ("\t", ";", "|", ",", " ")  # of two that do equally well, the earlier is taken
_NUMBER = re.compile(r"[-+]?([.,]?\d[\d.,]*(e[-+]?\d+)?|nan|inf)", re.IGNORECASE)
_GROUPED = r"[-+]?[1-9]\d{{0,2}}({0}\d{{3}})+({1}\d+)?"
_NO_NAME = re.compile(r"(?i)|n/?a|null|none|[-?]+|\w+(/0)?!|[^(\[]*\d[.,]\d.*")
_TOTAL = re.compile(rb'(?i)[\r\n][,;\t"]*(total|sum|mean|average):?[,;\t"][^\r\n]*+[\s,;]*+\Z')
_SPACED_THOUSANDS = re.compile(rb"(?<=\d)(\xc2\xa0|\xe2\x80\xaf)(?=\d{3})")
_WITH_UNIT = re.compile(r"(?<![\w.])\d[\d.,]{0,30} ([mnuµμ]?s|m?sec|min)(?![^\s,;|\"])")
_AXION_FOOTER = re.compile(rb'[\r\n]"?Well Information', re.IGNORECASE)

Rows = Sequence[Sequence[str]]


def _is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def _split(line: str, separator: str) -> list[str]:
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
    later = [_WITH_UNIT.search(line[:2000]) for line in lines[len(lines) // 2 :][-50:]]
    if all(later) and (found := later[0]):
        raise InputError(
            f"Its numbers carry a unit, as in {found[0]!r}. Leave only the numbers in the cells, "
            f"and put the unit in the header, as in 'time ({found[1]})'."
        )


def _separator(lines: Sequence[str]) -> str:
    """The separator that yields the most numbers in the later lines, which are surely data."""
    later = [line[:2000] for line in lines[len(lines) // 2 :][-50:]]
    common = [s for s in _SEPARATORS if 2 * sum(s in line for line in later) >= len(later)]
    # Columns of unequal length may leave most lines with one cell, and no separator.
    rare = [s for s in _SEPARATORS[:4] if any(s in line.strip() for line in lines[-len(later) :])]
    return max(
        common or rare or ["\t"],
        key=lambda s: sum(_is_number(cell) for line in later for cell in _split(line, s)),
    )


def _comma_is_inside_numbers(lines: Sequence[str], decimal: str | None) -> bool:
    """Whether lines such as `12,5` are one column and not two."""
    first = next((n for n, line in enumerate(lines) if _is_number(line)), len(lines))
    data = lines[first:]
    grouped = all(re.fullmatch(r"\d{1,3}(,\d{3})*(\.\d+)?", line) for line in data)
    if grouped and len({line.count(",") for line in data}) > 1:
        return True
    if not data or not all(re.fullmatch(r"[-+]?\d+(,\d+)?([eE][-+]?\d+)?", line) for line in data):
        return False
    if first and len(_split(lines[first - 1], ",")) == 2 and decimal != "comma":
        return False
    padded_or_missing = any(re.search(r",0\d|^[^,]*$|[eE]", line) for line in data)
    if decimal or padded_or_missing:
        return decimal == "comma" or padded_or_missing
    raise InputError(
        f"A line such as {data[0]!r} could be one number or two. Give --decimal comma for one "
        "column with decimal commas, or --decimal point for two columns."
    )


def _number_marks(
    rows: Rows, places: Sequence[int], separator: str, decimal: str | None
) -> tuple[str, str | None]:
    """The decimal mark, and the mark between thousands if the numbers have one."""
    marked = [
        (place, cell)
        for row in rows
        for place, cell in enumerate(row)
        if ("," in cell or "." in cell) and _is_number(cell)
    ]
    # Columns of numbers outweigh a stray number in a column of remarks.
    full = set(places)
    numbers = [cell for place, cell in marked if place in full] or [cell for _, cell in marked]
    commas, points = ([cell for cell in numbers if mark in cell] for mark in ",.")
    commas_group = all(re.fullmatch(_GROUPED.format(",", r"\."), cell) for cell in commas)
    points_group = all(re.fullmatch(_GROUPED.format(r"\.", ","), cell) for cell in points)
    if decimal is None:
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


def _number_places(rows: Rows) -> list[int]:
    """The places at which most of the later rows have a number."""
    later = rows[len(rows) // 2 :][-50:]
    found = Counter(place for row in later for place, cell in enumerate(row) if _is_number(cell))
    return [place for place, count in found.items() if 2 * count >= len(later)]


def _numbers_the_columns(row: Sequence[str]) -> bool:
    """Whether a row is a header of numbers: 0, 1, 2, … or many electrodes in order."""
    labels = row[1:] if row and not _is_number(row[0]) else row
    if not labels or not all(cell.isascii() and cell.isdigit() for cell in labels):
        return False
    steps = np.diff([float(cell) for cell in labels])
    in_sequence = labels[0] in "01" and (steps == 1).all() and (len(labels) > 2 or not row[0])
    return bool(in_sequence or (len(labels) > 7 and (steps > 0).all()))


def _is_damaged(row: Sequence[str], previous: Sequence[str], places: Sequence[int]) -> bool:
    """Whether a row with text in place of numbers is the first of the data, and not the header."""
    shared = [place for place in places if place < len(row)]
    marked = bool(shared) and all(_NO_NAME.fullmatch(row[place]) for place in shared)
    named_above = len(row) > 1 and any(role(previous[place]) for place in shared)
    return (marked or named_above) and not any(map(role, row))


def _header(rows: Rows, places: Sequence[int]) -> tuple[list[str], int, int]:
    """The names of the columns, and the indices of the header's row and of the first data row."""

    def cells(row: Sequence[str]) -> list[str]:
        return [row[place] if place < len(row) else "" for place in places]

    start = next(
        (n for n, row in enumerate(rows) if all(map(_is_number, cells(row)))), len(rows) // 2
    )
    if start + 1 < len(rows) and _numbers_the_columns(rows[start]):
        return list(rows[start]), start, start + 1
    for above in range(start - 1, -1, -1):
        row = rows[above]
        # Beside a column of times, the header may name units by their numbers.
        timed = len(row) == len(rows[start]) > 2 and role(row[0]) in ("time", "step")
        if timed or (len(row) == len(rows[start]) and _numbers_the_columns(row)):
            return list(row), above, above + 1
        if 2 * sum(map(_is_number, row)) > len(row) - row.count(""):
            start = above  # data, with a cell missing
            continue
        if any(map(_is_number, cells(row))):  # damaged data, or part of the title
            continue
        units = all(cell.strip("()[]-").lower() in ("", "mv", "uv", *TIME_UNITS) for cell in row)
        if units and above and len(rows[above - 1]) >= max(len(row), 2):
            both = itertools.zip_longest(rows[above - 1], row, fillvalue="")
            return [f"{name} {unit}".strip() for name, unit in both], above - 1, above + 1
        if above and len(rows[above - 1]) >= len(row) and _is_damaged(row, rows[above - 1], places):
            continue
        if len(row) > 1 or len(rows[start]) == 1:
            return list(row), above, above + 1
        return [], above + 1, above + 1
    return [], start, start


def _head(content: bytes) -> list[tuple[int, int, str]]:
    """The first lines that hold anything: their numbers, their offsets and their text."""
    lines: list[tuple[int, int, str]] = []
    offset = 0
    for number, match in enumerate(re.finditer(rb"([^\r\n]*)(?:\r\n|\r|\n|\Z)", content), 1):
        if len(lines) == _HEAD_LINES or (offset > _HEAD_BYTES and len(lines) > 3):
            break
        text, offset = match[1].decode(errors="replace").lstrip("#%"), match.start()
        if text.strip(' \t,;|"'):
            lines.append((number, offset, text.strip(" ")))
    return lines


def _column(
    name: str, place: int, cells: "pd.Series[Any]", marks: tuple[str, str | None]
) -> Column:
    lines = cells.index.to_numpy()
    if cells.dtype.kind in "iuf":
        values = cells.to_numpy(np.int64 if cells.dtype.kind == "i" else np.float64)
        return Column(name, place, values, values, lines)

    def parse(some: "pd.Series[Any]") -> "pd.Series[Any]":
        text = some.astype(str).str.strip().str.replace(marks[1] or "", "")
        if marks[0] == ",":  # a point is then no decimal mark
            text = text.str.replace(".", "?").str.replace(",", ".")
        truth = text.str.lower().map({"true": 1.0, "false": 0.0})
        return pd.to_numeric(text, errors="coerce").fillna(truth)

    filled = cells.dropna()
    numeric = 2 * parse(filled[:200]).count() >= len(filled[:200])
    parsed = parse(cells).to_numpy(np.float64) if numeric else None
    return Column(name, place, cells.to_numpy(object, na_value=np.nan), parsed, lines)


def _transposed(content: bytes, separator: str) -> bytes:
    lines = (line.decode(errors="replace") for line in content.splitlines())
    rows = [row for line in lines if (row := _split(line, separator))]
    require_memory(20 * len(rows) * max(map(len, rows)), "This table", "Save it as NPY.")
    out = io.StringIO()
    csv.writer(out, delimiter="\t").writerows(itertools.zip_longest(*rows, fillvalue=""))
    return out.getvalue().encode()


def parse_table(content: bytes, decimal: str | None, time_axis: str | None) -> Table:
    """The table in the bytes of a text file, with time running down its rows."""
    content = content.removeprefix(b"\xef\xbb\xbf")
    if b"\0" in content:
        raise InputError("It is not UTF-8 text. Save it as CSV (UTF-8), or give its real suffix.")
    if footer := _AXION_FOOTER.search(content, max(len(content) - _HEAD_BYTES, 0)):
        content = content[: footer.start()]
    if total := _TOTAL.search(content, max(len(content) - _HEAD_BYTES, 0)):
        content = content[: total.start()]
    if not content.isascii():
        content = _SPACED_THOUSANDS.sub(b"", content)
    head = _head(content)
    if not head:
        raise InputError("It is empty.")
    lines = [text for _, _, text in head]
    _refuse_units_in_cells(lines)
    separator = _separator(lines)
    if separator == "," and _comma_is_inside_numbers(lines, decimal):
        separator = "\t"
    rows = [_split(re.sub(r"(?i)\b(true|false)\b", "0", line), separator) for line in lines]
    places = _number_places(rows)
    if not places:
        raise InputError(f"It has no column of numbers. One of its lines: {lines[-1]!r:.80}.")
    names, top, start = _header(rows, places)
    width = max(map(len, rows[start:]))
    # Only a short file has all its rows in `rows`, and only a short one can be wider than long.
    length = max(content.count(b"\n"), content.count(b"\r"), 1) - head[start][0] + 1
    labelled = sum(not _is_number(name) for name in names) > 1
    if time_axis == "columns" or (not (time_axis or labelled) and width >= max(5 * length, 10)):
        top = top if not labelled and len(names) > 1 else start
        table = parse_table(_transposed(content[head[top][1] :], separator), decimal, "rows")
        return Table(table.columns, "\n".join(lines[:top]), ("Time runs along each line.",))
    if width > MOST_COLUMNS:
        raise InputError(f"It has {width:,} columns, and the limit is {MOST_COLUMNS:,}.")
    if not (time_axis or labelled) and width > 10 and length < 5 * width:
        raise InputError(unclear_axis(length, width))
    if len(names) == width - 1 and [row[0] for row in rows[start : start + 3]] == ["1", "2", "3"]:
        names = ["", *names]  # R gives its row numbers no name
    marks = _number_marks(rows[start:], places, separator, decimal)
    first_line, offset, _ = head[start]
    frame = _frame(content[offset:], separator, marks, len(names) or width, first_line)
    names = names or [""] * width
    columns = [_column(name, n + 1, frame[n], marks) for n, name in enumerate(names)]
    notes: tuple[str, ...] = (f"The data begin on line {first_line}.",) if top else ()
    notes += ("The last line is a summary, and was left out.",) if total else ()
    return Table([c for c in columns if not c.empty.all()], "\n".join(lines[:top]), notes)


def _frame(
    body: bytes, separator: str, marks: tuple[str, str | None], width: int, first_line: int
) -> pd.DataFrame:
    """The rows that hold anything, indexed by line. No row may have more than `width` cells."""
    if b"\n# " in body:
        body = re.sub(rb"\n# [^\r\n]*", b"\n", body)
    padding = max(line.count(separator.encode()) for line in body[:_HEAD_BYTES].splitlines()) + 1
    options: dict[str, Any] = {
        "sep": r"\s+" if separator == " " else separator,
        "names": range(
            min(max(width, padding), 2 * MOST_COLUMNS) if separator != " " else width + 1
        ),
        "decimal": marks[0],
        "thousands": marks[1],
        "encoding_errors": "replace",
    }
    try:
        frame = pd.read_csv(
            io.BytesIO(body),
            skipinitialspace=True,
            skip_blank_lines=False,
            keep_default_na=False,
            na_values=[""],
            low_memory=False,
            **options,
        )
    except pd.errors.ParserError as error:
        where = re.sub(r"line (\d+)", lambda m: f"line {int(m[1]) + first_line - 1}", str(error))
        raise InputError(
            f"Its rows do not form a table: {where.split(': ')[-1].strip()}."
        ) from None
    overfull = frame.iloc[:, width:].notna().any(axis=1).to_numpy()
    if overfull.any() or not isinstance(frame.index, pd.RangeIndex):
        raise InputError(
            f"Line {first_line + overfull.argmax():,} has more than the {width} cells of the "
            "header. If commas mark decimals, separate the columns with semicolons."
        )
    return pd.DataFrame(frame.set_axis(frame.index + first_line).dropna(how="all"))


def read_text(file: IO[bytes]) -> bytes:
    with decoding():
        pieces = iter(lambda: file.read(10**7), b"")
        content, more = b"".join(itertools.islice(pieces, MOST_BYTES // 10**7)), file.read(1)
    if more:
        raise InputError(
            f"It has more than {MOST_BYTES / 1e9:g} GB of text. Save it as NPY or HDF5."
        )
    require_memory(8 * len(content), "Parsing it", "Save it as NPY or HDF5.")
    return content


def read_sheet(file: IO[bytes], hints: TableHints) -> bytes:
    """A workbook's sheet as text, so that one parser finds the table in both."""
    with decoding():
        book = pd.read_excel(
            file, sheet_name=None, header=None, dtype=object, na_filter=False, engine="openpyxl"
        )
    texts = {
        str(name): sheet.to_csv(sep="\t", header=False, index=False) for name, sheet in book.items()
    }
    if hints.sheet is None:
        chosen = [name for name, text in texts.items() if re.search(r"(?m)(^|\t)\d", text)]
    else:
        chosen = [name for name in texts if name.lower() == hints.sheet.lower()]
    if len(chosen) > 1 or (hints.sheet is not None and not chosen):
        raise InputError(
            f"It has the sheets {', '.join(map(repr, texts))}. Choose one with --sheet."
        )
    return texts[chosen[0]].encode() if chosen else b""
