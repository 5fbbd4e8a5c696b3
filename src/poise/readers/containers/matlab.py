"""MATLAB files of any version, with their structs and cells taken apart."""

from collections.abc import Iterator
from typing import IO, Any

import numpy as np

from poise.core.arrays import Numbers
from poise.readers.containers.arrays import Variables, decoding, loaded

Place = tuple[int, ...]
_HDF5_IN_MATLAB = b"MATLAB 7.3"


class Cells(list[Numbers]):
    """The vectors in a cell array, or in one field of an array of structs, however deep."""

    def __init__(self, by_place: dict[Place, Any], is_grid: bool) -> None:
        super().__init__(np.ravel(cell) for cell in by_place.values())
        self.places, self.depth = list(by_place), max(map(len, by_place))
        self.is_grid = is_grid
        """Whether it has rows of equal length."""


class Matrices(list[Numbers]):
    """Those in a cell array, which only a named layout reads."""


def _from_version_73(item: Any) -> Any:
    """An object of an HDF5 file, as `loadmat` gives those of earlier versions."""
    import h5py
    from scipy.sparse import csc_array

    if "MATLAB_sparse" in item.attrs:
        starts = item["jc"][()]
        values, rows = (
            item[key][()] if key in item else np.empty(0, int) for key in ("data", "ir")
        )
        return csc_array((values, rows, starts), (item.attrs["MATLAB_sparse"], starts.size - 1))
    if isinstance(item, h5py.Group):
        return {key: _from_version_73(item[key]) for key in item if not key.startswith("#")}
    if item.attrs.get("MATLAB_empty") or "MATLAB_object_decode" in item.attrs:
        return np.empty(0)  # such a dataset holds a shape or a handle, and no data
    if h5py.check_ref_dtype(item.dtype):
        cells = np.empty(item.shape, object)
        for place, reference in np.ndenumerate(item[()]):
            cells[place] = _from_version_73(item.file[reference])
        return cells.T.squeeze()
    values = loaded(item).T
    return "".join(map(chr, values.flat)) if item.attrs.get("MATLAB_class") == b"char" else values


def _is_cell(value: Any) -> bool:
    return isinstance(value, list) or getattr(value, "dtype", None) == np.dtype(object)


def _innermost(value: Any, place: Place = ()) -> Iterator[tuple[Place, Any]]:
    if hasattr(value, "_fieldnames"):  # SciPy leaves the structs inside nested cells as objects
        yield place, {key: getattr(value, key) for key in value._fieldnames}
    elif _is_cell(value):
        for number, cell in enumerate(value if isinstance(value, list) else np.atleast_1d(value)):
            yield from _innermost(cell, (*place, number))
    else:
        yield place, value


def _first_column(cell: Any) -> Any:
    """Among matrices, a vector is a single row."""
    return np.atleast_2d(cell)[:, :1]


def _of_cells(name: str, cells: dict[Place, Any], is_grid: bool) -> Iterator[tuple[str, Any]]:
    structs = {place: cell for place, cell in cells.items() if isinstance(cell, dict)}
    if structs:
        for key in dict.fromkeys(key for struct in structs.values() for key in struct):
            fields = (_innermost(struct.get(key, ()), place) for place, struct in structs.items())
            inner = {place: cell for own in fields for place, cell in own}
            forms_grid = _is_grid(inner) and inner.keys() != structs.keys()
            yield from _of_cells(f"{name}/{key}", inner, is_grid or forms_grid)
    elif all(isinstance(cell, str) for cell in cells.values()):
        yield name, np.array(list(cells.values()), str)
    elif all(np.ndim(c) <= 2 and np.asarray(c).dtype.kind in "iuf" for c in cells.values()):
        matrices = [cell for cell in cells.values() if np.ndim(cell) == 2 and cell.size]
        # A unit's times may be the first of a few columns.
        if all(len(m) >= m.shape[1] and (np.diff(m[:, 0]) >= 0).all() for m in matrices):
            firsts = {place: _first_column(cell) for place, cell in cells.items()}
            found = Cells(firsts if matrices else cells, is_grid)
            yield name, np.concatenate(found) if all(cell.size == 1 for cell in found) else found
        else:
            yield name, Matrices(map(np.atleast_2d, cells.values()))


def _is_grid(cells: dict[Place, Any]) -> bool:
    sides = np.max(list(cells), axis=0) + 1 if len(set(map(len, cells))) == 1 else np.empty(0)
    return bool(np.count_nonzero(sides > 1) > 1 and sides.prod() == len(cells))


def _flattened(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    """The leaves of structs, named struct/field."""
    if isinstance(value, dict):
        for key, item in value.items():
            if not key.startswith("__"):
                yield from _flattened(f"{name}/{key}" if name else key, item)
    elif _is_cell(value):
        cells = dict(_innermost(value))
        yield from _of_cells(name, cells, _is_grid(cells))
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
                content = _from_version_73(root)
        else:
            from scipy.io import loadmat

            content = loadmat(file, simplify_cells=True)
    return dict(_flattened("", content))
