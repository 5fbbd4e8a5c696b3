"""How a layout is declared."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from poise.data import Data
from poise.readers.containers.source import Source

Read = TypeVar("Read", bound=Callable[[Source], Data])
Files = Callable[[Path], list[Path]]


@dataclass(frozen=True)
class Layout:
    name: str
    about: str
    recognises: Callable[[Source], object]
    read: Callable[[Source], Data]
    suffixes: tuple[str, ...]
    files: Files | None


_declared: dict[str, Layout] = {}


def layout(
    name: str,
    recognises: Callable[[Source], object] | None = None,
    *,
    suffixes: Sequence[str] = (),
    files: Files | None = None,
) -> Callable[[Read], Read]:
    """Declare a function that reads the sources for which `recognises(source)` is true.

    Its docstring describes the layout. `suffixes` are any beyond the usual ones by which such files
    are picked from a folder. Where several files are one recording, `files(path)` lists them for
    any of them or their folder, and is empty otherwise. It can stand in for `recognises`.
    """
    asks = recognises or (lambda source: files and files(source.path))

    def declare(read: Read) -> Read:
        about, given = (
            " ".join((read.__doc__ or "").split()),
            [suffixes] if isinstance(suffixes, str) else suffixes,
        )
        _declared[name] = Layout(name, about, asks, read, tuple(map(str.lower, given)), files)
        return read

    return declare


def declared() -> list[Layout]:
    return list(_declared.values())


def own() -> tuple[Layout, ...]:
    """Those that the user declared."""
    return tuple(each for each in declared() if not each.read.__module__.startswith("poise."))


@contextlib.contextmanager
def with_own(layouts: Sequence[Layout]) -> Iterator[None]:
    """For a while, have these too: a worker has not imported the user's file."""
    before = dict(_declared)
    _declared.update({each.name: each for each in layouts})
    try:
        yield
    finally:
        _declared.clear()
        _declared.update(before)


def recognised(source: Source) -> Layout | None:
    """The latest is asked first, so that a user's own comes before poise's."""
    return next((each for each in reversed(declared()) if each.recognises(source)), None)
