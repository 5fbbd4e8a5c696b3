"""How a layout is declared."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from poise.data import Data
from poise.readers.containers.source import Source

Read = TypeVar("Read", bound=Callable[[Source], Data])


@dataclass(frozen=True)
class Layout:
    name: str
    about: str
    recognises: Callable[[Source], object]
    read: Callable[[Source], Data]
    suffixes: tuple[str, ...]


_declared: dict[str, Layout] = {}


def layout(
    name: str, recognises: Callable[[Source], object], *, suffixes: Sequence[str] = ()
) -> Callable[[Read], Read]:
    """Declare a function that reads the sources for which `recognises(source)` is true.

    Its docstring describes the layout. `suffixes` are any beyond the usual ones by which such files
    are picked from a folder.
    """

    def declare(read: Read) -> Read:
        about, given = (
            " ".join((read.__doc__ or "").split()),
            [suffixes] if isinstance(suffixes, str) else suffixes,
        )
        _declared[name] = Layout(name, about, recognises, read, tuple(map(str.lower, given)))
        return read

    return declare


def declared() -> list[Layout]:
    return list(_declared.values())


def recognised(source: Source) -> Layout | None:
    """The latest is asked first, so that a user's own comes before poise's."""
    return next((each for each in reversed(declared()) if each.recognises(source)), None)
