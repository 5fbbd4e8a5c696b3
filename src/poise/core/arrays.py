"""Checks on the arrays and numbers that users pass in."""

import math
import numbers
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from poise.core.errors import InputError
from poise.core.guards import plain, unmasked

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Numbers = NDArray[Any]
Range = tuple[float, float]


def finite(name: str, values: ArrayLike, *, dimensions: int = 1, empty: bool = False) -> Numbers:
    """Finite numbers in at most `dimensions` dimensions: int64 if all are whole, else float64."""
    unmasked(name, plain(name, values))
    try:
        array = np.asarray(values)
        if array.dtype.kind not in "biuc":
            array = array.astype(np.float64, copy=False)
    except (TypeError, ValueError):
        raise InputError(f"{name} must hold numbers only, in rows of equal length.") from None
    if array.dtype.kind == "c":
        raise InputError(f"{name} holds complex numbers. Give real ones.")
    if not 1 <= array.ndim <= dimensions:
        raise InputError(
            f"{name} has shape {array.shape}. Give one series"
            + (
                ", or one row for each trial."
                if dimensions > 1
                else "; give a raster as a poise.Raster."
            )
        )
    if array.size == 0 and not empty:
        raise InputError(f"{name} is empty.")
    if array.dtype.kind == "f":
        _refuse(name, array, ~(np.abs(array) < 1e100), "finite numbers, below 1e100")
        if (array != np.rint(array)).any() or np.abs(array).max(initial=0) > 2**53:
            return array
    return array.astype(np.int64, copy=False)


def non_negative(
    name: str, values: ArrayLike, *, dimensions: int = 1, empty: bool = False
) -> Numbers:
    array = finite(name, values, dimensions=dimensions, empty=empty)
    _refuse(name, array, array < 0, "numbers ≥ 0")
    return array


def positive(name: str, values: ArrayLike) -> Numbers:
    array = finite(name, values)
    _refuse(name, array, array <= 0, "numbers > 0")
    return array


def _refuse(name: str, array: Numbers, bad: NDArray[np.bool_], allowed: str) -> None:
    if bad.any():
        first = int(bad.argmax())
        raise InputError(
            f"{name} holds {array.flat[first]} at position {first:,} "
            f"({np.count_nonzero(bad):,} such values in all). Give {allowed}."
        )


def number(name: str, value: Any, *, zero: bool = False, most: float = math.inf) -> float:
    """A finite argument above 0 (or at it, with `zero`), or an error that names it."""
    real = isinstance(value, numbers.Real) and math.isfinite(value)
    if not real or value < 0 or value > most or (value == 0 and not zero):
        limits = ("≥ 0" if zero else "> 0") + (f" and ≤ {most:g}" if most < math.inf else "")
        raise InputError(f"{name} = {value!r:.80} is not allowed. Give: a finite number {limits}.")
    return float(value)


def bounds(name: str, value: Any) -> Range:
    """A pair (low, high) with 0 < low < high."""
    pair = positive(name, value)
    if pair.size != 2 or pair[0] >= pair[1]:
        raise InputError(f"{name} = {value!r:.80} is not allowed. Give: (low, high), low < high.")
    return pair[0].item(), pair[1].item()
