"""Showing how far a long job has come."""

import contextlib
import sys
import threading
from collections.abc import Callable, Iterator

from poise.core.errors import InputError

Progress = Callable[..., object] | bool | None
"""A function to call as the job goes on; True for a bar on standard error, and False for none.
None gives a bar in a notebook or at the prompt, once the job has lasted two seconds."""
_PATIENCE_SECONDS = 2


def _is_interactive() -> bool:
    return hasattr(sys, "ps1") and threading.current_thread() is threading.main_thread()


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
    if not (progress or (progress is None and _is_interactive())):
        yield lambda *_: None
        return
    from tqdm import tqdm

    class Bar(tqdm):  # type: ignore[type-arg]
        monitor_interval = 0  # its thread would outlast the bar, and forbid a fork

    with Bar(
        total=total,
        initial=done,
        bar_format="{bar:30} {n:,} of {total:,} " + unit + ", {elapsed} (left: {remaining})",
        delay=0 if progress else _PATIENCE_SECONDS,
        mininterval=0.1 if sys.stderr.isatty() or _is_interactive() else 60,  # spare a log file
        miniters=1,
    ) as bar:
        yield lambda completed, *_: bar.update(completed - bar.n)
