"""The named arrays in NumPy and HDF5 files. Nothing is ever unpickled."""

import contextlib
import math
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import numpy as np

from poise.core.arrays import Numbers
from poise.core.errors import InputError, require_memory

Variables = dict[str, Any]
"""By name: an array, a sparse matrix, an HDF5 dataset, or a list of vectors (a cell array)."""


@contextlib.contextmanager
def decoding() -> Iterator[None]:
    """Around a library's reading of a file, and nothing else: they raise all kinds on damage."""
    try:
        yield
    except (InputError, ImportError, MemoryError, PermissionError):
        raise
    except Exception as error:
        if "allow_pickle" in str(error):
            raise InputError(
                "It is no plain NumPy file. Python objects in it would have to be unpickled, which "
                "can run code. Save plain arrays, as in np.savez(file, times_s=..., units=...)."
            ) from None
        raise InputError(
            "It is damaged, cut short, or not what its suffix says "
            f"({type(error).__name__}: {error!s:.200})."
        ) from error


def loaded(value: Any) -> Numbers:
    """An array or an HDF5 dataset in memory, without its axes of length 1."""
    if not isinstance(value, np.ndarray):
        require_memory(
            3 * math.prod(value.shape) * value.dtype.itemsize, "It", "Save a part of it."
        )
        with decoding():
            value = value.asstr(errors="replace")[()] if value.dtype.kind == "O" else value[()]
    return np.atleast_1d(np.squeeze(value))


def as_text(value: Any) -> str:
    """A single value, as an attribute or a label holds it; nothing for several."""
    single = np.ravel(value)[0] if np.size(value) == 1 else ""
    return (single.decode(errors="replace") if isinstance(single, bytes) else str(single)).strip()


def numbers_in(path: Path) -> Numbers:
    """An NPY file of one folder's several, as a vector."""
    with decoding():
        values = np.load(path, allow_pickle=False).ravel()
    if values.dtype.kind not in "iuf":
        raise InputError(f"Its {path.name} holds {values.dtype.name} values, and not numbers.")
    return np.asarray(values)


def numpy_variables(file: IO[bytes]) -> Variables:
    with decoding():
        content = np.load(file, allow_pickle=False)
        if isinstance(content, np.ndarray):
            return {"": content}
        require_memory(
            3 * sum(e.file_size for e in content.zip.infolist()), "It", "Save a part of it."
        )
        if {"format", "shape", "data"} <= set(content):
            from scipy.sparse import load_npz

            file.seek(0)
            return {"": load_npz(file)}
        # pynapple pickles its `_metadata`
        return {name: np.asarray(content[name]) for name in content if name != "_metadata"}


def hdf5_variables(group: Any) -> Variables:
    """Datasets stay on disk until they are chosen: a file may also hold hours of raw voltage."""
    import h5py

    found: Variables = {}

    def visit(name: str, item: Any) -> None:
        if isinstance(item, h5py.Dataset) and item.shape is not None:
            vectors = h5py.check_vlen_dtype(item.dtype) not in (None, str, bytes)
            if vectors or not h5py.check_ref_dtype(item.dtype):
                found[name] = list(item[()]) if vectors else item

    with decoding():
        group.visititems(visit)
    return found
