"""How a layout is declared."""

import contextlib
import traceback
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from poise.core.contexts import in_place_of
from poise.core.errors import InputError
from poise.data import Data
from poise.readers.containers.source import Source

Read = TypeVar("Read", bound=Callable[[Source], Data])
Files = Callable[[Path], list[Path]]
_POISE = Path(__file__).parents[2]


@dataclass(frozen=True)
class Layout:
    name: str
    about: str
    recognises: Callable[[Source], object]
    read: Callable[[Source], Data]
    suffixes: tuple[str, ...]
    files: Files | None

    @property
    def is_own(self) -> bool:
        return not self.read.__module__.startswith("poise.")

    @contextlib.contextmanager
    def named_in_errors(self) -> Iterator[None]:
        """Around any of its functions. A bug in one of poise's stays a traceback."""
        try:
            yield
        except Exception as error:
            if isinstance(error, InputError) or not self.is_own:
                raise
            frames = traceback.extract_tb(error.__traceback__)
            inside = next((f for f in frames if _POISE not in Path(f.filename).parents), frames[-1])
            raise InputError(
                f"The layout {self.name!r} failed in line {inside.lineno} of {inside.filename}: "
                f"{type(error).__name__}: {error}"
            ) from error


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
        about = " ".join((read.__doc__ or "").split())
        given = [suffixes] if isinstance(suffixes, str) else suffixes
        _declared[name] = Layout(name, about, asks, read, tuple(map(str.lower, given)), files)
        return read

    return declare


def declared() -> list[Layout]:
    return list(_declared.values())


def own() -> tuple[Layout, ...]:
    """Those that the user declared."""
    return tuple(each for each in declared() if each.is_own)


def with_own(layouts: Sequence[Layout]) -> contextlib.AbstractContextManager[None]:
    """For a while, have these too: a worker has not imported the user's file."""
    return in_place_of(_declared, [*declared(), *layouts])


def recognised(source: Source) -> Layout | None:
    """The latest is asked first, so that a user's own comes before poise's."""
    for each in reversed(declared()):
        with each.named_in_errors():
            if each.recognises(source):
                return each
    return None
