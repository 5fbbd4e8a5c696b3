"""Where commands put their results, and how they show them."""

import shutil
import textwrap
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from poise.core.files import unused_path
from poise.core.outputs import REPORT_FILES, Outputs

if TYPE_CHECKING:
    from poise.report.page import Report, Table


def report_folder(out: Path | None, json: bool, default: str) -> Path | None:
    """The folder for the report, checked before any work: a new one, or none with --json."""
    if out is None:
        return None if json else unused_path(default)
    Outputs(out, "analysis").check(*REPORT_FILES)
    return out


def plain_name(path: Path) -> str:
    """A file's name without its suffixes."""
    return Path(path.resolve().name.removesuffix(".gz")).stem


def show_table(table: "Table") -> None:
    """Print a table in aligned columns."""
    from poise.core.showing import aligned
    from poise.report.page import cell

    rows = [[printable(cell(value)) for value in row] for row in (table.header, *table.rows)]
    print(aligned(rows))


def printable(text: str) -> str:
    """Text from a file, without the control characters that a terminal would obey."""
    return "".join(character if character.isprintable() else "?" for character in text)


def bullets(items: Iterable[str]) -> str:
    width = min(shutil.get_terminal_size().columns, 100)
    return "\n".join(
        textwrap.fill(printable(item), width, initial_indent="- ", subsequent_indent="  ")
        for item in items
    )


def report_text(report: "Report", json: bool) -> str:
    """A report's findings and where it is, or else its summary as JSON."""
    return report.json if json else f"{bullets(report.findings)}\n\nReport: {report.path}"
