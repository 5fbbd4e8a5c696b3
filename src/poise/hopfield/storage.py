"""The file that holds a memory: a NumPy archive with a JSON header, and nothing pickled."""

import io
import json
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from poise._version import __version__
from poise.core.errors import InputError
from poise.core.files import StrPath, write_whole
from poise.core.model import Arrays

FORMAT, VERSION = "poise-hopfield", 1
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, TypeError, ValueError)


def write(path: StrPath, header: dict[str, Any], arrays: Arrays, overwrite: bool) -> Path:
    if Path(path).exists() and not overwrite:
        raise InputError(f"{path} exists. Give: another name, or overwrite=True.")
    text = json.dumps({"format": FORMAT, "version": VERSION, "poise": __version__} | header)
    archive = io.BytesIO()
    np.savez(archive, header=np.array(text), allow_pickle=False, **arrays)
    return write_whole(path, archive.getbuffer())


@contextmanager
def _naming_damage(path: StrPath) -> Iterator[None]:
    try:
        yield
    except KeyError as error:
        raise InputError(f"{path} is damaged or is no saved memory: it lacks {error}.") from None
    except _DAMAGE as error:
        raise InputError(f"{path} is damaged or is no saved memory: {error}") from None


@contextmanager
def opened(path: StrPath) -> Iterator[tuple[dict[str, Any], Arrays]]:
    """The header and arrays. Whatever the block finds wrong with them is reported as damage."""
    content = io.BytesIO(Path(path).read_bytes())
    with _naming_damage(path), zipfile.ZipFile(content) as archive:
        arrays = {  # reading a member whole checks its checksum
            Path(name).stem: np.lib.format.read_array(io.BytesIO(archive.read(name)))
            for name in archive.namelist()
        }
        header = json.loads(str(arrays.pop("header")))
        if header["format"] != FORMAT:
            raise ValueError(f"its format is {header['format']!r}.")
        newer = header["version"] > VERSION
    if newer:
        raise InputError(
            f"{path} has format version {header['version']}, and this poise reads up to "
            f"{VERSION}. Update poise."
        )
    with _naming_damage(path):
        yield header, arrays
