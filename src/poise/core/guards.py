"""Turning mistakes that Python and NumPy would swallow into errors."""

import difflib
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any

import numpy as np
from numpy.typing import NDArray

from poise.core.errors import InputError

_SIGNS_OF_A_UNIT = ("units", "unit", "dimensions", "in_units")
"""Of quantities and pint, astropy, Brian and unyt."""


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """For a copy that is handed out: writing to it would change nothing, so it should fail."""
    array.flags.writeable = False
    return array


def _refuse_write(*_: Any, **__: Any) -> None:
    raise ValueError("assignment destination is read-only")


def read_only_sparse(matrix: Any) -> Any:
    """`read_only` for a SciPy CSR array."""
    matrix.sum_duplicates()  # SciPy would otherwise sort it in place, when it is first read
    for array in (matrix.data, matrix.indices, matrix.indptr):
        read_only(array)
    matrix.setdiag = _refuse_write  # it replaces those arrays, and does not write to them
    return matrix


def unmasked(name: str, values: Any) -> Any:
    """The values, unless they have masked entries, which conversion to an array would reveal."""
    is_rows = isinstance(values, list | tuple) and values and isinstance(values[0], np.ndarray)
    if any(map(np.ma.is_masked, values if is_rows else [values])):
        raise InputError(
            f"{name} has masked entries, and the values under the mask would be used. Give: an "
            "unmasked stretch, or the array with its gaps filled, as by .filled(0)."
        )
    return values


def unit_numbers(name: str, units: Any, n_units: int) -> NDArray[np.int64]:
    """Sorted and each once, from one unit's number, several, or a truth value for each unit."""
    given = np.atleast_1d(list(units) if isinstance(units, Set) else unmasked(name, units))
    if given.dtype == bool and given.shape == (n_units,):
        return np.flatnonzero(given)
    is_whole = given.ndim == 1 and (given.dtype.kind in "iu" or not given.size)
    if not (is_whole and ((given >= 0) & (given < n_units)).all()):
        raise InputError(
            f"{name} = {units!r:.60} is not allowed. Give: units from 0 to {n_units - 1:,}."
        )
    return np.unique(given).astype(np.int64)


def plain(name: str, values: Any) -> Any:
    """The values, unless conversion to an array would drop their unit or their times."""
    if type(values).__module__.startswith("poise.") and hasattr(type(values), "counts"):
        raise InputError(
            f"{name} is a {type(values).__name__}. Give: its .counts(); or where only an array "
            "will do, .counts().activity."
        )
    first = values[0] if isinstance(values, list | tuple) and values else values
    for each in (values, first):
        kind, is_array = type(each), isinstance(each, Sequence) or hasattr(each, "__array__")
        has_unit = any(hasattr(kind, sign) for sign in _SIGNS_OF_A_UNIT)
        has_times = getattr(getattr(each, "dtype", None), "kind", "") in ("m", "M")
        is_other = isinstance(each, Mapping) or (hasattr(kind, "__len__") and not is_array)
        if has_unit or has_times or is_other or hasattr(each, "time_support"):
            raise InputError(
                f"{name} is a {kind.__name__}, which is more than plain numbers. Give: an array, "
                "with any times in seconds. poise.as_data converts the objects that it knows."
            )
    return values


def refuse_new_attribute(owner: object, name: str, also_meant: Iterable[str] = ()) -> None:
    """One of poise's own objects would keep a new public attribute, and never read it."""
    cls = type(owner)
    if name.startswith("_") or hasattr(cls, name) or not cls.__module__.startswith("poise."):
        return
    close = difflib.get_close_matches(name, [*also_meant, *dir(cls)], n=2)
    hint = f" Did you mean {' or '.join(map(repr, close))}?" if close else ""
    raise AttributeError(f"A {cls.__name__} has no attribute {name!r} to set.{hint}")
