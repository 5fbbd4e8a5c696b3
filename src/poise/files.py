"""Writing so that neither a crash nor a second process leaves half of a file."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from poise.errors import InputError

StrPath = str | os.PathLike[str]

REPORT_FILES = PAGE_NAME, SUMMARY_NAME = ("report.html", "summary.json")
TABLE_NAME = "table.csv"


def write_whole(path: StrPath, content: bytes | memoryview) -> Path:
    """Write under a temporary name, force the bytes to disk, and rename."""
    target = Path(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    temporary = target.with_name(f".{target.name}.{os.getpid()}.tmp")
    try:
        with temporary.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(target)) from error
    finally:
        temporary.unlink(missing_ok=True)
    if os.name == "posix":  # the rename is durable only once its folder is
        folder = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
    return target


@contextlib.contextmanager
def exclusive(folder: StrPath) -> Iterator[Path]:
    """Make a folder, and hold it against other writers until the block or the process ends."""
    import filelock

    path = Path(folder)
    if path.exists() and not path.is_dir():
        raise InputError(f"{path} is a file. Give: a folder.")
    path.mkdir(parents=True, exist_ok=True)
    try:
        held = filelock.FileLock(path / ".lock").acquire(blocking=False)
    except filelock.Timeout:
        raise InputError(f"Another process is writing to {path}. Wait for it to end.") from None
    with held:
        yield path
