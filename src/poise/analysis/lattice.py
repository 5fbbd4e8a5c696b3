"""Values that are whole multiples of one number, such as durations in seconds."""

import numpy as np

from poise.core.arrays import Numbers
from poise.core.passes import is_whole

_FINEST = 1e-3
"""Of the least value. A finer lattice makes no difference to a fit."""
_TOLERANCE, _RELATIVE_TOLERANCE = 1e-3, 2e-7  # the second is single precision's
_FIRST_VALUES = 1000


def lattice_of(distinct: Numbers) -> float | None:
    """The greatest number that some ascending positive values are all multiples of."""
    if is_whole(distinct):
        return float(np.gcd.reduce(distinct.astype(np.int64))) if distinct[-1] < 2**53 else 1.0
    first = distinct[:_FIRST_VALUES]
    gaps = np.diff(first, prepend=0)
    rough = gaps[gaps > _FINEST * first[0]].min()
    near = first[first < _FIRST_VALUES * rough + first[0]]
    spacing = near.sum() / np.rint(near / rough).sum()
    for candidate in (float(f"{spacing:.6g}"), spacing):
        if all(_are_whole(values / candidate) for values in (first, distinct)):
            return float(candidate)
    return None


def _are_whole(multiples: Numbers) -> bool:
    allowed = _TOLERANCE + _RELATIVE_TOLERANCE * multiples
    return bool((np.abs(multiples - np.rint(multiples)) < allowed).all())


def in_multiples(values: Numbers, spacing: float) -> Numbers:
    """Values over `spacing`, and exactly whole where they are so but for rounding."""
    multiples = np.asarray(values / spacing)
    whole = np.rint(multiples)
    with np.errstate(invalid="ignore"):
        is_near = np.abs(multiples - whole) < _TOLERANCE + _RELATIVE_TOLERANCE * multiples
    return multiples if spacing == 1 else np.where(is_near, whole, multiples)
