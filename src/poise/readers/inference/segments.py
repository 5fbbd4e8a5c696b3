"""Whether a list of spikes is one stretch of time, or several whose clocks start again."""

from collections.abc import Sequence

import numpy as np

from poise.core.arrays import Integers, Numbers
from poise.core.errors import InputError
from poise.readers.assembling import distinct
from poise.readers.containers.table import Column

_LEAST_ROWS_BETWEEN_RESTARTS = 10
_LEAST_INTERLEAVED = 0.05
_LEAST_MIXED = 0.1
_LEAST_EXPLAINED, _MOST_CHANGES_FOR_A_FALL = 0.99, 5


def _overlap(parts: Integers, times: Numbers, units: Numbers) -> bool:
    """Whether a unit's spikes, in order of time, keep changing from one part to another."""
    order = np.lexsort((times, units))
    changes = np.count_nonzero((np.diff(parts[order]) != 0) & (np.diff(units[order]) == 0))
    return bool(changes > _LEAST_INTERLEAVED * times.size)


def _numbered(columns: Sequence[Column], size: int) -> Integers:
    parts = np.zeros(size, np.int64)
    for column in columns:
        names, index = distinct(column.labels)
        parts = distinct(parts * names.size + index)[1]
    return parts


def _restarting_with(columns: Sequence[Column], times: Numbers, trains: Numbers) -> Column | None:
    """The column whose changes are where the times of one train fall back."""
    if not columns or (times[1:] >= times[:-1]).all():
        return None
    order = np.argsort(trains, kind="stable")
    is_same = np.diff(trains[order]) == 0
    falls = (np.diff(times[order]) < 0) & is_same
    for column in columns if falls.any() else ():
        parts = _numbered([column], times.size)
        changes = (np.diff(parts[order]) != 0) & is_same
        is_rare = (
            changes.sum() <= _MOST_CHANGES_FOR_A_FALL * falls.sum() and not changes[is_same].all()
        )
        if is_rare and changes[falls].mean() >= _LEAST_EXPLAINED and _overlap(parts, times, trains):
            return column
    return None


def _by_restarts(times: Numbers, units: Numbers) -> Integers | None:
    """Rows in order of time, but for a few falls after which the same units fire again."""
    falls = np.append(False, times[1:] < times[:-1])
    if (
        not units.any()
        or not 0 < np.count_nonzero(falls) < times.size / _LEAST_ROWS_BETWEEN_RESTARTS
    ):
        return None  # without labels, a restart is the next unit's train
    is_by_unit = (units[1:] >= units[:-1]).all() and (units[1:] > units[:-1])[falls[1:]].all()
    if is_by_unit or not _overlap(parts := falls.cumsum(), times, units):
        return None
    if np.mean(np.diff(units) != 0) < _LEAST_MIXED:
        raise InputError(
            "A unit's times start again, as in trials, and no column says which spike is of which. "
            "Add a column called trial, or sort the rows by time if all are on one clock."
        )
    return parts


def segment_of_each(
    times: Numbers, units: Numbers, trials: Sequence[Column], others: Sequence[Column]
) -> Integers | None:
    """None if the spikes are one stretch. `others` are the columns that have no other use."""
    recordings = [column for column in others if column.role == "recording"]
    labels = [c for c in others if c.role is None and (c.whole or c.parsed is None)]
    for column in trials:
        column.refuse(column.empty, "each spike needs its trial")
    if trials:  # whose numbers may start again in each block
        parts = _numbered([*recordings, *trials], times.size)
        block = _restarting_with(labels, times, parts * (units.max(initial=0) + 1) + units)
        return _numbered([block, *recordings, *trials], times.size) if block else parts
    overlapping = (c for c in recordings if _overlap(_numbered([c], times.size), times, 0 * units))
    found = next(overlapping, None)
    if not found and units.any():
        found = _restarting_with(labels, times, units)
    if found:
        raise InputError(
            f"The spike times of different values of {found} overlap, so this is not one "
            f"stretch of time. Give --trial-column {found.place} if they are trials of one "
            "network; for different networks, call that column well."
        )
    return _by_restarts(times, units)
