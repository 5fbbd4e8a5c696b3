"""Sharing work that holds the GIL, such as drawing, among copies of this process.

A fresh process would spend longer on its imports than on the work. Forking is safe only on Linux
and without other threads, so it is for commands alone; elsewhere the work is done in turn.
"""

import contextlib
import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from typing import Any, TypeVar

Result = TypeVar("Result")
_MOST_PROCESSES = 8
_is_allowed = ContextVar("is_allowed", default=False)


@contextlib.contextmanager
def forks_allowed() -> Iterator[None]:
    token = _is_allowed.set(True)
    try:
        yield
    finally:
        _is_allowed.reset(token)


def _send(jobs: Sequence[Callable[[], object]], reader: Any, writer: Any) -> None:
    reader.close()  # so that sending fails, and this process ends, if its parent was killed
    with contextlib.suppress(Exception, KeyboardInterrupt):  # the parent meets the same
        writer.send([job() for job in jobs])


def results_of(jobs: Sequence[Callable[[], Result]]) -> list[Result]:
    """Jobs must change nothing that is needed later. What a copy fails to send is done here."""
    if not (_is_allowed.get() and sys.platform == "linux" and threading.active_count() == 1):
        return [job() for job in jobs]
    import multiprocessing

    count = max(1, min(len(os.sched_getaffinity(0)), len(jobs), _MOST_PROCESSES))
    context, readers = multiprocessing.get_context("fork"), {}
    results: list[Any] = [None] * len(jobs)
    with contextlib.ExitStack() as ending:
        for share in range(1, count):
            reader, writer = context.Pipe(duplex=False)
            process = context.Process(target=_send, args=(jobs[share::count], reader, writer))
            with contextlib.suppress(OSError), writer:  # at a limit on processes or memory
                process.start()
                ending.callback(process.join)
                ending.callback(process.kill)
            readers[share] = ending.enter_context(reader)
        for share in range(count):
            sent = None
            with contextlib.suppress(EOFError, OSError):
                sent = readers[share].recv() if share else None
            results[share::count] = sent or [job() for job in jobs[share::count]]
    return results
