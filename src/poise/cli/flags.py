"""Command-line flags made from parameter declarations, and what commands share in showing work."""

import contextlib
import dataclasses
import itertools
import shutil
import textwrap
import typing
from collections.abc import Callable, Iterator
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter, Token

from poise.parameters import Parameters

if TYPE_CHECKING:
    from poise.report.page import Report

Switch = Annotated[bool, Parameter(negative=())]


def _whole(_type: Any, tokens: list[Token]) -> int:
    text = tokens[0].value
    with contextlib.suppress(ValueError):
        return int(text)
    with contextlib.suppress(ValueError):
        if float(text).is_integer():
            return int(float(text))
    raise ValueError("Give a whole number, such as 5000000 or 5e6.")


Whole = Annotated[int | None, Parameter(converter=_whole)]
"""A flag that takes 5e6 as well as 5000000, and refuses 2.5."""


def flags_for(parameters: type[Parameters], group: str) -> Any:
    """The type of an argument that collects one flag for each parameter; see `given`."""
    fields = []
    for name, declared in parameters.declarations().items():
        unit = f" In {declared.unit}." if declared.unit else ""
        default = "" if declared.default is None else f" Default: {declared.default}."
        flag = Parameter(help=declared.description + unit + default, group=group)
        kind = declared.annotation
        kind = Whole if int in (kind, *typing.get_args(kind)) else kind | None
        fields.append((name, Annotated[kind, flag], None))
    flags = dataclasses.make_dataclass("Flags", fields, kw_only=True)
    flags.__module__ = __name__  # cyclopts does not look inside the standard library's classes
    return Parameter(name="*")(flags) | None


def given(flags: Any) -> dict[str, Any]:
    """The flags that the user typed."""
    values = {} if flags is None else dataclasses.asdict(flags)
    return {name: value for name, value in values.items() if value is not None}


def new_folder(name: str) -> Path:
    """A folder under runs/ that does not exist yet."""
    stem = f"{name}-{datetime.now():%Y%m%d-%H%M%S}"
    paths = (Path("runs", stem + (f"-{copy}" if copy > 1 else "")) for copy in itertools.count(1))
    return next(path for path in paths if not path.exists())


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


def show(report: "Report", json: bool) -> None:
    """Print a report's findings and where it is, or else its summary as JSON."""
    if json:
        print(report.json)
        return
    width = min(shutil.get_terminal_size().columns, 100)
    for finding in report.findings:
        print(textwrap.fill(finding, width, initial_indent="- ", subsequent_indent="  "))
    print(f"\nReport: {report.path}")
