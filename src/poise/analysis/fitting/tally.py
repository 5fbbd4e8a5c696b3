"""A sample as its distinct values and their counts, which is all that a fit needs."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from poise.core._jit import kernel
from poise.core.arrays import Floats, non_negative
from poise.core.errors import InputError
from poise.core.passes import Frequencies

SMALLEST, LARGEST = 1e-150, 1e150
"""Between these, the ratio of any two values is a finite number."""


class Tally(NamedTuple):
    values: Floats
    """Distinct, positive and ascending."""
    logs: Floats
    below: Floats
    """How many of the sample lie below each value, and at the end how many there are."""
    excess: Floats
    """Σ ln(x / value) over the x above each value."""


@kernel
def _fill_excess(logs: Floats, below: Floats, out: Floats) -> None:
    # Summed from the top, every term is positive and nothing cancels.
    for index in range(logs.size - 2, -1, -1):
        above = below[-1] - below[index + 1]
        out[index] = out[index + 1] + above * (logs[index + 1] - logs[index])


def tally_counts(values: Floats, counts: NDArray[Any]) -> Tally:
    """The tally of distinct ascending values, each seen at least once."""
    below = np.zeros(values.size + 1)
    counts.cumsum(out=below[1:])
    logs, excess = np.log(values), np.zeros(values.size)
    _fill_excess(logs, below, excess)
    return Tally(values, logs, below, excess)


def runs(ordered: Floats) -> tuple[Floats, Floats]:
    """The distinct values of a sorted array, and how often each occurs."""
    changes = np.ones(ordered.size + 1, bool)
    np.not_equal(ordered[1:], ordered[:-1], out=changes[1:-1])
    if changes.all():
        return ordered, np.ones(ordered.size)
    starts = np.flatnonzero(changes)
    return ordered[starts[:-1]], np.diff(starts).astype(float)


def _checked_weights(weights: ArrayLike, values: ArrayLike) -> NDArray[Any]:
    counts = non_negative("weights", weights)
    if counts.dtype.kind != "i" or counts.size != np.size(values):
        raise InputError(
            f"weights must say how often each of the {np.size(values):,} values occurred, as whole "
            "numbers. Shares do not tell how large the sample was."
        )
    return counts[~np.ma.getmaskarray(np.ma.asarray(values)).ravel()]


def tally_sample(values: ArrayLike, weights: ArrayLike | None = None) -> tuple[Tally, int]:
    """Check a user's sample. Returns the tally of its positive values, and the number of zeros."""
    try:
        given = values.compressed() if isinstance(values, np.ma.MaskedArray) else np.asarray(values)
        if given.dtype.kind not in "biufO":
            raise TypeError(f"they are of type {given.dtype}")
        is_whole_column = given.dtype.kind == "i" and given.ndim == 1 and given.size
        if weights is None and is_whole_column and given.min() > 0:
            seen = Frequencies(given)
            return tally_sample(seen.values, seen.counts)
        ordered = given.astype(np.float64).ravel()
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"The values to fit must be a list of real numbers: {error}.") from error
    is_column, counts = ordered.size in given.shape, None
    if weights is not None:
        counts = _checked_weights(weights, values)
        ordered, counts = ordered[counts > 0], counts[counts > 0]
        counts = counts[np.argsort(ordered)]
    if ordered.size == 0:
        raise InputError("There are no values to fit.")
    if not is_column:
        raise InputError(f"The values to fit must be one column, and have shape {given.shape}.")
    ordered.sort()
    if not np.isfinite(ordered[[0, -1]]).all():
        count = np.count_nonzero(~np.isfinite(ordered))
        raise InputError(f"{count:,} of the values to fit are NaN or infinite. Remove them first.")
    if ordered[0] < 0:
        raise InputError(
            f"{np.searchsorted(ordered, 0):,} of the values to fit are negative, down to "
            f"{ordered[0]:g}. A power law describes positive values."
        )
    zeros = int(np.searchsorted(ordered, 0, "right"))
    if zeros == ordered.size:
        raise InputError(f"All {zeros:,} values are zero. A power law describes positive values.")
    if ordered[zeros] < SMALLEST or ordered[-1] > LARGEST:
        raise InputError(
            f"The values to fit run from {ordered[zeros]:g} to {ordered[-1]:g}, "
            f"and must lie between {SMALLEST:g} and {LARGEST:g}."
        )
    distinct, repeats = runs(ordered[zeros:])
    if counts is None:
        return tally_counts(distinct, repeats), zeros
    repeats = np.add.reduceat(counts[zeros:], (repeats.cumsum() - repeats).astype(np.intp))
    return tally_counts(distinct, repeats), int(counts[:zeros].sum())
