"""Sharing work that holds the GIL, such as drawing and importing, among copies of this process.

A fresh process would spend longer on its imports than on the work. Forking is safe only on Linux
and without other threads, so it is for commands alone; elsewhere the work is done in turn. What a
copy fails to send is done again here, where any error is then raised.
"""

import contextlib
import functools
import gc
import mmap
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from typing import Any, TypeVar

from poise.core.contexts import set_to
from poise.core.threads import usable_threads

Result = TypeVar("Result")
_MOST_PROCESSES = 8
_is_allowed = ContextVar("is_allowed", default=False)


def forks_allowed(is_allowed: bool = True) -> contextlib.AbstractContextManager[None]:
    return set_to(_is_allowed, is_allowed)


def _spare_cores() -> int:
    if not (_is_allowed.get() and sys.platform == "linux" and threading.active_count() == 1):
        return 0
    return min(usable_threads(), _MOST_PROCESSES) - 1


def _serve(prepare: Callable[[], object], job: Callable[[], object], near: Any, far: Any) -> None:
    near.close()  # so that this process ends if its parent was killed
    gc.disable()  # it ends soon, and collecting would copy every page that it shares
    with contextlib.suppress(Exception, KeyboardInterrupt):
        prepare()
        far.recv()
        far.send(job())


class _Copy:
    """A process that prepares at once, and does its job when it is asked to."""

    def __init__(
        self, ending: contextlib.ExitStack, prepare: Callable[[], object], job: Callable[[], object]
    ) -> None:
        import multiprocessing

        context = multiprocessing.get_context("fork")
        self._near, far = context.Pipe()
        process = context.Process(target=_serve, args=(prepare, job, self._near, far))
        ending.enter_context(self._near)
        with contextlib.suppress(OSError), far:  # at a limit on processes or memory
            process.start()
            ending.callback(process.join)
            ending.callback(process.kill)

    def ask(self) -> "_Copy":
        with contextlib.suppress(OSError):
            self._near.send(None)
        return self

    def answer(self) -> Any:
        with contextlib.suppress(EOFError, OSError):
            return self._near.recv()


def results_of(jobs: Sequence[Callable[[], Result]]) -> list[Result]:
    """Each process takes the next job, so put long ones first. They must change nothing."""
    if (copies := min(_spare_cores(), len(jobs) - 1)) < 1:
        return [job() for job in jobs]

    def share() -> dict[int, Result]:
        done = {}
        for place, job in enumerate(jobs):
            if not is_taken[place]:  # at worst, two do the same job
                is_taken[place] = True
                done[place] = job()
        return done

    with mmap.mmap(-1, len(jobs)) as is_taken, contextlib.ExitStack() as ending:
        others = [_Copy(ending, lambda: None, share).ask() for _ in range(copies)]
        done = share()
        for other in others:
            done |= other.answer() or {}
    return [done[place] if place in done else job() for place, job in enumerate(jobs)]


@contextlib.contextmanager
def standing_by(
    prepare: Callable[[], object], job: Callable[[], Result]
) -> Iterator[Callable[[], Result]]:
    """Gives `job`, for which a copy prepares meanwhile. It sees later changes only on disk."""
    if not _spare_cores():
        yield job
        return
    with contextlib.ExitStack() as ending:
        copy = _Copy(ending, prepare, job)
        yield lambda: copy.ask().answer() or job()


def meanwhile(job: Callable[[], Result]) -> contextlib.AbstractContextManager[Callable[[], Result]]:
    """Gives `job`, which a copy begins at once."""
    once = functools.cache(job)
    return standing_by(once, once)
