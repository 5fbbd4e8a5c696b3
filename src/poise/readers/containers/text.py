"""Tables in text files and workbooks.

The first lines show the separator, the decimal mark and the header. pandas then parses the rest.
"""

import codecs
import csv
import io
import itertools
import re
from dataclasses import replace
from typing import IO, Any

import numpy as np
import pandas as pd

from poise.core.errors import InputError, require_memory
from poise.data.names import role
from poise.readers.containers import dialect
from poise.readers.containers.arrays import decoding
from poise.readers.containers.header import find_header
from poise.readers.containers.table import (
    DATE,
    DATES_REMEDY,
    LONGER_SIDE,
    MOST_LABEL_COLUMNS,
    Column,
    Facts,
    Table,
    unclear_axis,
)
from poise.readers.hints import TableHints

MOST_BYTES = 2 * 10**9
MOST_COLUMNS = 20_000
_HEAD_LINES, _HEAD_BYTES = 1000, 1 << 20
_TOTAL = re.compile(rb'(?i)[\r\n][,;\t"]*(total|sum|mean|average):?[,;\t"][^\r\n]*+[\s,;]*+\Z')
_SPACED_THOUSANDS = re.compile(rb"(?<=\d)(\xc2\xa0|\xe2\x80\xaf)(?=\d{3})")
_AXION_FOOTER = re.compile(rb'[\r\n]"?Well Information', re.IGNORECASE)
_COMMENT = re.compile(rb"\n# [^\r\n]*")
_STATED = re.compile(r"([^\W\d][^:=,;|\t\n]*?)\s*[:=,;|\t]\s*([^:=,;|\t\n]+)")
_TIMES_IN = re.compile(
    r"(?im)(?:^|[,;.] *)\W*(?:all )?(?:spike ?)?time(?:stamp)?s?(?: are)?(?: given)? in (\w+)"
)
_LIST = re.compile(r'(?m)(?:^|([,;\t|]))"?(?=\[ *(?:np\.\w+\()?-?\d[-+\d.e]*\)?[, ]+(?:np\.|-?\d))')
_CELLS_SAMPLED = 200
_LEAST_SPIKES_IN_A_LINE = 4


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
    numeric = 2 * parse(filled[:_CELLS_SAMPLED]).count() >= len(filled[:_CELLS_SAMPLED])
    parsed = parse(cells).to_numpy(np.float64) if numeric else None
    return Column(name, place, cells.to_numpy(object, na_value=np.nan), parsed, lines)


def _transposed(content: bytes, separator: str) -> bytes:
    lines = (line.decode(errors="replace") for line in _COMMENT.sub(b"\n", content).splitlines())
    rows = [row for line in lines if (row := dialect.split(line, separator))]
    require_memory(20 * len(rows) * max(map(len, rows)), "This table", "Save it as NPY.")
    out = io.StringIO()
    csv.writer(out, delimiter="\t").writerows(itertools.zip_longest(*rows, fillvalue=""))
    return out.getvalue().encode()


def _without_footers(content: bytes) -> tuple[bytes, tuple[str, ...]]:
    """A file's table and title, and a note if a row of it was left out."""
    content = content.removeprefix(codecs.BOM_UTF8)
    if b"\0" in content:
        raise InputError(
            "It is not UTF-8 text, and of no known format. Save a table as CSV (UTF-8)."
        )
    if footer := _AXION_FOOTER.search(content, max(len(content) - _HEAD_BYTES, 0)):
        content = content[: footer.start()]
    if total := _TOTAL.search(content, max(len(content) - _HEAD_BYTES, 0)):
        return content[: total.start()], ("The last line is a summary, and was left out.",)
    return content, ()


def _facts(title: str) -> Facts:
    """From lines such as `Sampling rate: 20 kHz` or `Times are in ms`."""
    pairs = [(key, value.strip(' "')) for key, value in _STATED.findall(title.replace('"', ""))]
    return (*pairs, *(("unit", unit) for unit in _TIMES_IN.findall(title)))


def _are_trains(rows: dialect.Rows) -> bool:
    """Whether each line is one unit's spikes: lines rise, and are unequal or long."""
    lines = [row[1:] if row and not dialect.is_number(row[0]) else row for row in rows]
    lines = [line for line in lines if line and all(map(dialect.is_number, line))]
    lengths = [len(line) for line in lines]
    if 2 * len(lines) <= len(rows) or np.median(lengths) < _LEAST_SPIKES_IN_A_LINE:
        return False
    values = (pd.to_numeric([c.replace(",", ".") for c in line], "coerce") for line in lines)
    has_the_shape = len(set(lengths)) > 1 or lengths[0] > MOST_LABEL_COLUMNS
    return has_the_shape and all((np.diff(each) > 0).all() for each in values)


def _runs_across(length: int, width: int) -> bool:
    """Whether time runs along the lines of a table that nothing else settles."""
    if width >= max(LONGER_SIDE * length, MOST_LABEL_COLUMNS):
        return True
    if MOST_LABEL_COLUMNS < width <= MOST_COLUMNS and length < LONGER_SIDE * width:
        raise InputError(unclear_axis(length, width))
    return False


def parse_table(content: bytes, decimal: str | None, time_axis: str | None) -> Table:
    """The table in the bytes of a text file, with time running down its rows."""
    content, footnotes = _without_footers(content)
    if not content.isascii():
        content = _SPACED_THOUSANDS.sub(b"", content).replace("\N{MINUS SIGN}".encode(), b"-")
    head = _head(content)
    if not head:
        raise InputError("It is empty.")
    numbers, offsets, lines = zip(*head, strict=True)
    separator = dialect.separator_of(lines, decimal)
    rows = [dialect.split(re.sub(r"(?i)\b(true|false)\b", "0", line), separator) for line in lines]
    places = dialect.number_places(rows)
    if not places:
        said = f"It has no column of numbers. One of its lines: {lines[-1]!r:.80}."
        raise InputError(f"{said} {DATES_REMEDY}" if DATE.search(lines[-1]) else said)
    names, top, start = find_header(rows, places)
    while start + 1 < len(rows) and content.startswith(b"# ", offsets[start]):
        top, start = top + (top == start), start + 1
    width = max(map(len, rows[start:]))
    if separator == " " and (len(names) > width or "=" in names):  # a sentence, and no header
        names, top = [], start
    # Only a short file has all its rows in `rows`, and only a short one can be wider than long.
    length = max(content.count(b"\n"), content.count(b"\r"), 1) - numbers[start] + 1
    labelled = sum(not dialect.is_number(name) for name in names) > 1
    if time_axis == "columns" or (
        not time_axis
        and (_are_trains(rows[start:]) or (not labelled and _runs_across(length, width)))
    ):
        top = top if not labelled and len(names) > 1 else start
        table = parse_table(_transposed(content[offsets[top] :], separator), decimal, "rows")
        title = "\n".join(lines[:top])
        return Table(table.columns, title, ("Time runs along each line.",), _facts(title))
    if width > MOST_COLUMNS:
        raise InputError(f"It has {width:,} columns, and the limit is {MOST_COLUMNS:,}.")
    if len(names) == width - 1 and [row[0] for row in rows[start : start + 3]] == ["1", "2", "3"]:
        names = ["", *names]  # R gives its row numbers no name
    body = content[offsets[start] :]
    marks = dialect.number_marks(rows[start:], body, places, separator, decimal)
    frame = _frame(body, separator, marks, len(names) or width, numbers[start])
    columns = [
        _column(name, n + 1, frame[n], marks) for n, name in enumerate(names or [""] * width)
    ]
    if dotted := [c for c in columns if c.role == "unit" and c.parsed is not None and not c.whole]:
        typed = _frame(body, separator, marks, len(columns), numbers[start], str)
        for column in dotted:  # 1.1 and 1.10 are two units of a tetrode
            if (labels := typed[column.place - 1]).nunique() > frame[column.place - 1].nunique():
                columns[column.place - 1] = replace(column, cells=labels.to_numpy(object))
    notes = (f"The data begin on line {numbers[start]}.", *footnotes) if top else footnotes
    title = "\n".join(lines[:top])
    return Table([c for c in columns if not c.empty.all()], title, notes, _facts(title))


def _frame(
    body: bytes,
    separator: str,
    marks: tuple[str, str | None],
    width: int,
    first_line: int,
    dtype: Any = None,
) -> pd.DataFrame:
    """The rows that hold anything, indexed by line. No row may have more than `width` cells."""
    body = _COMMENT.sub(b"\n", body) if b"\n# " in body else body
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
            dtype=dtype,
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


def refuse_lists(head: bytes, wanted: str | int | None) -> None:
    """Cells such as [0.1, 0.5] where the spike times should be. Their commas and lines mislead."""
    text = head.decode("utf-8-sig", "replace")
    after = text[text.rfind("]") :]
    is_in_title = "[" not in after and after.count("\n") > 2
    if is_in_title or not (found := _LIST.search(text)):
        return
    with decoding():
        rows = list(csv.reader(io.StringIO(text[: found.end() + 1], ""), delimiter=found[1] or ","))
    header, place = rows[0] if len(rows) > 1 else [], len(rows[-1])
    name = "".join(header[place - 1 : place])
    has_other = any(role(each) in ("time", "counts") for each in header)
    is_named = role(name) in ("time", "spikes")
    is_needed = is_named or not has_other
    if wanted is not None:
        is_needed = str(wanted).lower() in (name.lower(), str(place))
    if is_needed:
        otherwise = "" if is_named else " If the times are in another, give --column."
        raise InputError(
            f"Each cell of column {name or place!r:.60} holds a whole list. Save a row for each "
            f"spike, as by pandas' frame.explode({name or 'times'!r:.60}).to_csv(file).{otherwise}"
        )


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
