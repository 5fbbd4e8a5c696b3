"""Users' matrices and graphs."""

import numbers
from types import EllipsisType
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from poise.core.errors import InputError
from poise.core.guards import unmasked

Matrix: TypeAlias = ArrayLike | sparse.sparray
"""[post, pre], dense or sparse; or a NetworkX graph, whose edges lead from pre to post."""
_Shape = tuple[int, int] | EllipsisType | None


def _is_graph(matrix: Any) -> bool:
    return hasattr(matrix, "adjacency")


def as_sparse(name: str, matrix: Matrix, shape: _Shape = None) -> Any:
    """A CSC array of its own, [post, pre], of finite numbers.

    Without a `shape` it is square, and with `...` it may have any.
    """
    given: Any = unmasked(name, matrix)
    try:
        if _is_graph(given):
            from networkx import to_scipy_sparse_array

            is_numbered = all(isinstance(node, numbers.Integral) for node in given)
            given = to_scipy_sparse_array(given, sorted(given) if is_numbered else None).T
        elif hasattr(given, "columns") and {*given.columns} == {*given.index}:
            given = given[given.index]  # a DataFrame's columns, in the order of its rows
        found = sparse.csc_array(
            given if sparse.issparse(given) else np.asarray(given, float), dtype=float, copy=True
        )
    except (TypeError, ValueError):
        raise InputError(
            f"{name} = {matrix!r:.60} is not allowed. Give: a matrix, or a NetworkX graph."
        ) from None
    if shape is not ... and found.shape != (shape or (found.shape[0],) * 2):
        hint = " A list of edges is not read." if found.shape[1] <= 3 < found.shape[0] else ""
        raise InputError(
            f"{name} has shape {found.shape}. Give: {shape or 'a square matrix'}.{hint}"
        )
    found.sum_duplicates()
    if not np.isfinite(found.data).all():
        raise InputError(f"{name} holds {found.data[~np.isfinite(found.data)][0]}. Give: numbers.")
    found.eliminate_zeros()
    return found


def as_dense(name: str, matrix: Matrix, shape: tuple[int, int]) -> NDArray[np.float64]:
    if (
        type(matrix) is np.ndarray
        and matrix.dtype == float
        and np.isfinite(matrix).all()
        and matrix.shape == shape
    ):
        return matrix  # as it is, since it may be large
    return np.asarray(as_sparse(name, matrix, shape).toarray())


def cut_off(matrix: Any, units: NDArray[np.int64]) -> Any:
    """A square sparse matrix as a CSC array, without the links from and to some units."""
    intact = np.isin(np.arange(matrix.shape[0]), units, invert=True)
    kept = sparse.csc_array(matrix * intact * intact[:, None])
    kept.eliminate_zeros()
    return kept
