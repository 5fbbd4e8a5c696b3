"""From a file's times and labels to `Spikes`."""

from collections.abc import Sequence

import numpy as np

from poise.core.arrays import Integers, Numbers
from poise.core.errors import InputError
from poise.data import Spikes

_FEW_LABELS = 10_000
"""These are sorted sooner than pandas loads."""


def distinct(labels: Numbers) -> tuple[Numbers, Integers]:
    """The sorted distinct labels, and the place of each label among them."""
    index, names = np.arange(labels.size), labels
    if labels.size > _FEW_LABELS:
        import pandas as pd

        index, names = pd.factorize(labels if labels.dtype.kind == "O" else _native(labels))
    if names.dtype.kind in "OU":
        names = np.array([str(name).strip() for name in names])
    elif names.dtype.kind == "S":
        names = np.strings.decode(names, errors="replace")
    elif (np.abs(names) < 2**53).all() and (names % 1 == 0).all():
        names = names.astype(np.int64)
    names, place = np.unique(names, return_inverse=True)
    return names, place[index]


def _native(labels: Numbers) -> Numbers:
    return labels.astype(labels.dtype.newbyteorder("="), copy=False)


def make_spikes(
    times: Numbers,
    names: Numbers,
    index: Numbers,
    notes: Sequence[str],
    wells: Numbers | None = None,
) -> Spikes:
    """Spikes from times in seconds, and indices into `names`. Their order makes no difference."""
    times = times.astype(np.float64, copy=False)
    if times.size == 0:
        raise InputError("It holds no spikes.")
    if not np.isfinite(times).all():
        raise InputError(
            f"{np.count_nonzero(~np.isfinite(times)):,} spike times are NaN or infinite."
        )
    fired = np.bincount(index, minlength=names.size) > 0
    wells = None if wells is None else wells[fired]
    return Spikes.indexed(times, names[fired], (np.cumsum(fired) - 1)[index], notes, wells)


def trains_to_spikes(
    times: Numbers, sizes: Numbers, names: Numbers, notes: Sequence[str]
) -> Spikes:
    """Spikes from the times of one unit after another, and the number that each unit has."""
    if (sizes < 0).any() or (sizes % 1 != 0).any() or sizes.sum() != times.size:
        raise InputError(
            f"Its units should have {sizes.sum():,} spikes in all, and it holds {times.size:,}."
        )
    if np.unique(names).size != sizes.size or names.size != sizes.size:
        names = np.arange(sizes.size)
    return make_spikes(times, names, np.repeat(np.arange(sizes.size), sizes.astype(int)), notes)
