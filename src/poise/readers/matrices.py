"""A network's matrix from a file."""

from pathlib import Path
from typing import Any

import numpy as np

from poise.core.errors import InputError, require_extra
from poise.core.files import StrPath
from poise.core.matrices import as_sparse
from poise.core.models import ModelClass

_SUFFIXES = (
    ".npy, .npz of one array, .mtx, .graphml, or a number for every pair in .csv, .tsv or .txt"
)


def _graph(path: Path) -> Any:
    require_extra("networkx", "graphs")
    import networkx

    graph = networkx.read_graphml(path)
    return networkx.relabel_nodes(graph, int) if all(map(str.isdecimal, graph)) else graph


def _numbers(path: Path) -> Any:
    """A table's numbers, without any header and any column that names the rows."""
    from poise.readers.containers.text import parse_table, read_text

    with path.open("rb") as file:
        columns = list(parse_table(read_text(file), None, "rows").columns)
    for column in (each for each in columns[1:] if each.parsed is None):
        some = ", ".join(map(repr, column.cells[~column.empty][:2]))
        raise InputError(f"Its {column} holds text ({some:.60}), which only the first column may")
    first, rows = columns[0], np.arange(columns[0].cells.size)
    is_numbering = any(np.array_equal(first.present, rows + start) for start in (0, 1))
    if first.parsed is None or (is_numbering and len(columns) > 1 and rows.size > 2):
        columns.pop(0)
        by_name, names = {column.name: column for column in columns}, first.cells.astype(str)
        columns = [by_name[name] for name in names] if by_name.keys() == {*names} else columns
    matrix = np.column_stack([column.numbers(signed=True) for column in columns])
    has_numbered_head = matrix.shape[1] > 2 and (np.diff(matrix[0]) == 1).all()
    return matrix[1:] if has_numbered_head else matrix


def _read(path: Path) -> Any:
    from scipy import io, sparse

    match path.suffix.lower():
        case ".npy":
            return np.load(path)
        case ".npz":
            with np.load(path) as arrays:
                return arrays[arrays.files[0]] if len(arrays) == 1 else sparse.load_npz(path)
        case ".mtx":
            return io.mmread(path)
        case ".graphml":
            return _graph(path)
        case ".csv" | ".tsv" | ".txt":
            return _numbers(path)
    raise ValueError("Its ending is not known")


def read_matrix(path: StrPath) -> Any:
    """A SciPy sparse array [post, pre]."""
    try:
        matrix = _read(Path(path))
    except (ValueError, EOFError, SyntaxError, TypeError) as error:
        reason = str(error).rstrip(".")
        raise InputError(f"{path} holds no matrix. {reason}. Give: {_SUFFIXES}.") from None
    return as_sparse(str(path), matrix, ...)


def with_matrices_read(
    cls: ModelClass, settings: dict[str, Any], folder: StrPath
) -> dict[str, Any]:
    """The settings, with each matrix in place of its path, which starts from `folder`."""
    return settings | {
        name: read_matrix(Path(folder, value))
        for name, value in settings.items()
        if name in cls.matrix_keywords and isinstance(value, str | Path)
    }
