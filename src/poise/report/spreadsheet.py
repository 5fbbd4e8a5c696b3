"""Tables as CSV in which text stays text."""

import csv
import io
from collections.abc import Iterable, Sequence
from pathlib import Path

from poise.files import StrPath, write_whole


def _inert(value: object) -> object:
    """Text that a spreadsheet would run as a formula gets the apostrophe that marks text."""
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{value}"
    return "" if value != value else value


def write_csv(path: StrPath, header: Sequence[str], rows: Iterable[Sequence[object]]) -> Path:
    """Write a table. Numbers keep all their digits, and None and NaN leave their cells empty."""
    text = io.StringIO()
    # All text is quoted, so that a spreadsheet that splits at semicolons cannot start a cell in it.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows([_inert(value) for value in row] for row in (header, *rows))
    # Without the byte-order mark, Excel does not read the file as UTF-8.
    return write_whole(path, text.getvalue().encode("utf-8-sig", errors="replace"))
