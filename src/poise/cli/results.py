"""Where commands put their results, and how they show them."""

import contextlib
import itertools
import shutil
import textwrap
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from poise.errors import InputError
from poise.files import PAGE_NAME, REPORT_FILES

if TYPE_CHECKING:
    from poise.report.page import Report, Table


def unused_path(wanted: str) -> Path:
    """That path if it is free, or else with the first free number after it."""
    names = itertools.chain([wanted], (f"{wanted}-{n}" for n in itertools.count(2)))
    return next(Path(name) for name in names if not Path(name).exists())


def report_folder(out: Path | None, json: bool, default: str) -> Path | None:
    """The folder for the report, checked before any work is done.

    Without --out it is a new one, or none with --json. With it, only a report of poise's that does
    not belong to a run is replaced.
    """
    if out is None:
        return None if json else unused_path(default)
    if out.exists() and not out.is_dir():
        raise InputError(f"--out needs a folder, and {out} is a file.")
    taken = [name for name in REPORT_FILES if (out / name).exists()]
    if taken:
        from poise.runfile import is_run

        ours = PAGE_NAME in taken and b"Made by poise" in (out / PAGE_NAME).read_bytes()
        if not ours or is_run(out):
            raise InputError(
                f"{out / taken[0]} would be overwritten. Give another folder as --out."
            )
    return out


def plain_name(path: Path) -> str:
    """A file's name without its suffixes."""
    return Path(path.resolve().name.removesuffix(".gz")).stem


def show_table(table: "Table") -> None:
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


def show_bullets(items: Iterable[str]) -> None:
    width = min(shutil.get_terminal_size().columns, 100)
    for item in items:
        print(textwrap.fill(printable(item), width, initial_indent="- ", subsequent_indent="  "))


def show_report(report: "Report", json: bool) -> None:
    """Print a report's findings and where it is, or else its summary as JSON."""
    if json:
        print(report.json)
    else:
        show_bullets(report.findings)
        print(f"\nReport: {report.path}")


@contextlib.contextmanager
def progress_bar(unit: str, total: int | None, done: int = 0) -> Iterator[Callable[..., None]]:
    """A bar on standard error, from the first call of the function that sets it."""
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.BarColumn(),
        progress.TextColumn("{task.completed:,.0f} of {task.total:,.0f} " + unit),
        progress.TimeRemainingColumn(elapsed_when_finished=True),
        console=Console(stderr=True),
        redirect_stdout=False,
    )

    def update(completed: int, of: int | None = None) -> None:
        if not bar.tasks:
            bar.add_task("", total=of or total, completed=done)
            bar.start()
        bar.update(bar.task_ids[0], completed=completed, total=of or total)

    try:
        yield update
    finally:
        if bar.tasks:
            bar.stop()
