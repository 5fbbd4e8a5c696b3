"""Where `poise fit` and `poise analyze` put their results."""

import itertools
from pathlib import Path
from typing import TYPE_CHECKING

from poise.errors import InputError

if TYPE_CHECKING:
    from poise.report.page import Table

_WRITTEN = ("report.html", "summary.json")


def report_folder(out: Path | None, json: bool, default: str) -> Path | None:
    """The folder for the report, checked before any work is done.

    Without --out it is a new one, or none with --json. With it, only a report of poise's that does
    not belong to a run is replaced.
    """
    if out is None:
        names = itertools.chain([default], (f"{default}-{n}" for n in itertools.count(2)))
        return None if json else next(Path(name) for name in names if not Path(name).exists())
    if out.exists() and not out.is_dir():
        raise InputError(f"--out needs a folder, and {out} is a file.")
    taken = [name for name in _WRITTEN if (out / name).exists()]
    if taken:
        from poise.runfile import is_run

        ours = "report.html" in taken and b"Made by poise" in (out / "report.html").read_bytes()
        if not ours or is_run(out):
            raise InputError(
                f"{out / taken[0]} would be overwritten. Give another folder as --out."
            )
    return out


def plain_name(path: Path) -> str:
    """A file's name without its suffixes."""
    return Path(path.resolve().name.removesuffix(".gz")).stem


def show(table: "Table") -> None:
    """Print a table in aligned columns."""
    from poise.report.page import cell

    rows = [[printable(cell(value)) for value in row] for row in (table.header, *table.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print(
            "  ".join(text.ljust(width) for text, width in zip(row, widths, strict=True)).rstrip()
        )


def printable(text: str) -> str:
    """Text from a file, without the control characters that a terminal would obey."""
    return "".join(character if character.isprintable() else "?" for character in text)
