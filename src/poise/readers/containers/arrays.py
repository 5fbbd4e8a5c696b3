"""The named arrays in NumPy, MATLAB and HDF5 files. Nothing is ever unpickled."""

import contextlib
import math
from collections.abc import Iterator
from typing import IO, Any

import numpy as np

from poise.core.arrays import Numbers
from poise.core.errors import InputError, require_memory

Variables = dict[str, Any]
"""By name: an array, a sparse matrix, an HDF5 dataset, or a list of vectors (a cell array)."""

_HDF5_IN_MATLAB = b"MATLAB 7.3"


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
        return {name: np.asarray(array) for name, array in content.items()}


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


def _from_matlab_73(item: Any) -> Any:
    """An object of a version 7.3 file, as `loadmat` gives those of earlier versions."""
    import h5py
    from scipy.sparse import csc_array

    if "MATLAB_sparse" in item.attrs:
        starts = item["jc"][()]
        values, rows = (
            item[key][()] if key in item else np.empty(0, int) for key in ("data", "ir")
        )
        return csc_array((values, rows, starts), (item.attrs["MATLAB_sparse"], starts.size - 1))
    if isinstance(item, h5py.Group):
        return {key: _from_matlab_73(item[key]) for key in item if not key.startswith("#")}
    if item.attrs.get("MATLAB_empty") or "MATLAB_object_decode" in item.attrs:
        return np.empty(0)  # such a dataset holds a shape or a handle, and no data
    if h5py.check_ref_dtype(item.dtype):
        cells = np.empty(item.shape, object)
        for place, reference in np.ndenumerate(item[()]):
            cells[place] = _from_matlab_73(item.file[reference])
        return cells.T.squeeze()
    values = loaded(item).T
    return "".join(map(chr, values.flat)) if item.attrs.get("MATLAB_class") == b"char" else values


def _flattened(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    """The leaves of structs, named struct/field. A field of a struct array is a list."""
    if isinstance(value, dict):
        for key, item in value.items():
            if not key.startswith("__"):
                yield from _flattened(f"{name}/{key}" if name else key, item)
    elif isinstance(value, list) or getattr(value, "dtype", None) == np.dtype(object):
        cells = value if isinstance(value, list) else list(np.atleast_1d(value))
        if cells and all(isinstance(cell, dict) for cell in cells):
            for key in cells[0]:
                yield from _flattened(f"{name}/{key}", [cell.get(key, ()) for cell in cells])
        elif all(isinstance(cell, str) for cell in cells):
            yield name, np.array(cells, str)
        elif all(np.ndim(cell) < 2 and np.asarray(cell).dtype.kind in "iuf" for cell in cells):
            single = all(np.size(cell) == 1 for cell in cells)
            yield name, np.ravel(cells) if single else [np.ravel(cell) for cell in cells]
    elif hasattr(value, "tocsc"):
        matrix = value.tocsc()
        with decoding():
            matrix.check_format()
        yield name, matrix
    elif np.asarray(value).dtype.kind in "biufU":
        yield name, np.asarray(value)


def matlab_variables(file: IO[bytes]) -> Variables:
    with decoding():
        is_hdf5 = file.read(len(_HDF5_IN_MATLAB)) == _HDF5_IN_MATLAB
        file.seek(0)
        if is_hdf5:
            import h5py

            with h5py.File(file, "r") as root:
                content = _from_matlab_73(root)
        else:
            from scipy.io import loadmat

            content = loadmat(file, simplify_cells=True)
    return dict(_flattened("", content))
