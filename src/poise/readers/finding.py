"""The recordings in a folder. Files that together are one recording count once."""

from collections.abc import Callable, Iterable
from pathlib import Path

from poise.readers import layouts
from poise.readers.containers.source import SUFFIXES, TEXT, Source
from poise.readers.hints import Hints


def files_of(path: Path) -> list[Path]:
    """All that hold the recording at a path."""
    for each in reversed(layouts.declared()):
        with each.named_in_errors():
            if files := each.files and each.files(path):
                return files
    return [path]


def is_recording(path: Path) -> bool:
    """Whether a path is a folder of a named layout, or a file with a suffix that is known."""
    with Source(path, Hints()) as source:
        if path.is_dir():
            return layouts.recognised(source) is not None
        named = (suffix for each in layouts.declared() for suffix in each.suffixes)
        return source.suffix in (*SUFFIXES, *named) or files_of(path) != [path]


def once_each(paths: Iterable[Path]) -> list[Path]:
    kept, covered = [], set[Path]()
    for path in paths:
        if path.resolve() not in covered:
            kept.append(path)
            covered |= {file.resolve() for file in files_of(path) if file != path}
    return kept


def _lists_others(path: Path, others: list[Path]) -> bool:
    """As a study's sheet does."""
    with Source(path, Hints()) as source:
        head = source.head if source.suffix in TEXT and path.suffix.lower() != ".gz" else b""
    return sum(other.name.encode(errors="replace") in head for other in others if other != path) > 1


def inside(folder: Path, is_also_wanted: Callable[[Path], bool]) -> list[Path]:
    visible = sorted(each for each in folder.iterdir() if not each.name.startswith((".", "~$")))
    found = [each for each in visible if is_also_wanted(each) or is_recording(each)]
    return once_each(each for each in found if not _lists_others(each, found))
