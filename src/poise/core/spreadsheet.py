"""Tables as CSV in which text stays text."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd


def _inert(value: object) -> object:
    """Text that a spreadsheet would run as a formula gets the apostrophe that marks text."""
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{value}"
    return "" if value != value else value


def as_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """A table's file. Numbers keep all their digits, and None and NaN leave their cells empty."""
    text = io.StringIO()
    # All text is quoted, so that a spreadsheet that splits at semicolons cannot start a cell in it.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows([_inert(value) for value in row] for row in (header, *rows))
    # Without the byte-order mark, Excel does not read the file as UTF-8.
    return text.getvalue().encode("utf-8-sig", errors="replace")


def frame_as_csv(table: "pd.DataFrame") -> bytes:
    return as_csv(list(table.columns), table.astype(object).to_numpy().tolist())
