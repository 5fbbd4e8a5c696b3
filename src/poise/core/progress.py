"""Showing how far a long job has come."""

import contextlib
from collections.abc import Callable, Iterator

from poise.core.errors import InputError

Progress = Callable[..., object] | bool | None
"""A function to call as the job goes on, or True for a bar on standard error."""


@contextlib.contextmanager
def following(
    progress: Progress, unit: str, total: int, done: int = 0
) -> Iterator[Callable[..., object]]:
    """The function to call, with the amount done as its first argument."""
    if callable(progress):
        yield progress
        return
    if progress not in (None, False, True):
        raise InputError(f"progress = {progress!r:.60} is not allowed. Give: True, or a function.")
    if not progress:
        yield lambda *_: None
        return
    from rich import progress as bars
    from rich.console import Console

    with bars.Progress(
        bars.BarColumn(),
        bars.TextColumn("{task.completed:,.0f} of {task.total:,.0f} " + unit),
        bars.TimeRemainingColumn(elapsed_when_finished=True),
        console=Console(stderr=True),
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task("", total=total, completed=done)
        yield lambda completed, *_: bar.update(task, completed=completed)
