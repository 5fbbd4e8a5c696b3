"""Standard streams that cannot stop a command's work."""

import contextlib
import errno
import os
import sys
from collections.abc import Iterator
from contextvars import ContextVar
from typing import Any, TextIO

from poise.core.contexts import set_to

_for_results: ContextVar[TextIO | None] = ContextVar("for_results", default=None)


class _Forgiving:
    """Escapes what the encoding lacks, and falls silent once the reader of a pipe has left."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    @contextlib.contextmanager
    def _unless_unread(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            if error.errno not in (errno.EPIPE, errno.EINVAL):  # the second is Windows's
                raise
            os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())

    def write(self, text: str) -> int:
        encoding = self._stream.encoding or "utf-8"
        with self._unless_unread():
            self._stream.write(text.encode(encoding, "backslashreplace").decode(encoding))
        return len(text)

    def flush(self) -> None:
        with self._unless_unread():
            self._stream.flush()


@contextlib.contextmanager
def forgiving_streams() -> Iterator[None]:
    out: Any = sys.stdout and _Forgiving(sys.stdout)
    err: Any = sys.stderr and _Forgiving(sys.stderr)
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            yield
        finally:
            if out:
                out.flush()


@contextlib.contextmanager
def results_alone() -> Iterator[None]:
    """Only `print_result` reaches standard output, so that a user's code cannot spoil the JSON."""
    with set_to(_for_results, sys.stdout), contextlib.redirect_stdout(sys.stderr):
        yield


def print_result(text: str) -> None:
    print(text, file=_for_results.get())
