"""Writing so that neither a crash nor a second process leaves half of a file."""

import contextlib
import errno
import itertools
import logging
import os
from collections.abc import Iterator
from pathlib import Path

from poise.core.errors import InputError

StrPath = str | os.PathLike[str]

_UNSUPPORTED = {errno.EINVAL, errno.ENOLCK, errno.ENOSYS, errno.ENOTSUP, errno.EOPNOTSUPP}
"""What network file systems answer when they cannot sync or lock."""


def unused_path(wanted: StrPath, suffix: str = "") -> Path:
    """That path if it is free, or else with the first free number before its `suffix`."""
    stem = str(wanted).removesuffix(suffix)
    names = itertools.chain([wanted], (f"{stem}-{n}{suffix}" for n in itertools.count(2)))
    return next(Path(name) for name in names if not Path(name).exists())


def _sync(descriptor: int) -> None:
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in _UNSUPPORTED:
            raise


def write_whole(path: StrPath, content: bytes | memoryview) -> Path:
    """Write under a temporary name, force the bytes to disk, and rename."""
    target = Path(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    temporary = target.with_name(f".{target.name}.{os.getpid()}.tmp")
    try:
        with temporary.open("wb") as file:
            file.write(content)
            file.flush()
            _sync(file.fileno())
        temporary.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(target)) from error
    finally:
        temporary.unlink(missing_ok=True)
    if os.name == "posix":  # the rename is durable only once its folder is
        folder = os.open(target.parent, os.O_RDONLY)
        try:
            _sync(folder)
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
    with contextlib.ExitStack() as held:
        try:
            held.enter_context(filelock.FileLock(path / ".lock").acquire(blocking=False))
        except filelock.Timeout:
            raise InputError(f"Another process is writing to {path}. Wait for it to end.") from None
        except OSError as error:
            if error.errno not in _UNSUPPORTED:
                raise
            logging.getLogger("poise").warning(
                "The file system of %s has no locks. Let one process at a time write there.", path
            )
        yield path
