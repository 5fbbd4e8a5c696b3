"""Whether a list of spikes is one stretch of time, or several whose clocks start again."""

import numpy as np

from poise.core.arrays import Integers, Numbers
from poise.core.errors import InputError
from poise.readers.assembling import distinct
from poise.readers.containers.table import Column, Table

_LEAST_ROWS_BETWEEN_RESTARTS = 10
_LEAST_INTERLEAVED = 0.05
_LEAST_MIXED = 0.1


def _overlap(parts: Integers, times: Numbers, units: Numbers) -> bool:
    """Whether a unit's spikes, in order of time, keep changing from one part to another."""
    order = np.lexsort((times, units))
    changes = np.count_nonzero((np.diff(parts[order]) != 0) & (np.diff(units[order]) == 0))
    return bool(changes > _LEAST_INTERLEAVED * times.size)


def _by_restarts(times: Numbers, units: Numbers) -> Integers | None:
    """Rows in order of time, but for a few falls after which the same units fire again."""
    falls = np.diff(times, prepend=-np.inf) < 0
    if not units.any() or not 0 < falls.sum() < times.size / _LEAST_ROWS_BETWEEN_RESTARTS:
        return None  # without labels, a restart is the next unit's train
    if not _overlap(parts := falls.cumsum(), times, units):
        return None
    if np.mean(np.diff(units) != 0) < _LEAST_MIXED:
        raise InputError(
            "A unit's times start again, as in trials, and no column says which spike is of which. "
            "Add a column called trial, or sort the rows by time if all are on one clock."
        )
    return parts


def _numbered(columns: list[Column]) -> Integers:
    parts = np.zeros(columns[0].cells.size, np.int64)
    for column in columns:
        column.refuse(column.empty, "each spike needs its trial")
        names, index = distinct(column.cells)
        parts = distinct(parts * names.size + index)[1]
    return parts


def segment_of_each(table: Table, rows: Numbers, times: Numbers, units: Numbers) -> Integers | None:
    """For the spikes in some `rows`; None if they are one stretch."""
    trials = [column.only(rows) for column in table.having("trial")]
    for column in (each.only(rows) for each in table.having("recording")):
        names, index = distinct(column.only(~column.empty).cells)
        if (
            not trials
            and np.count_nonzero(np.diff(index[np.argsort(times[~column.empty])])) > 2 * names.size
        ):
            raise InputError(
                f"{str(column).capitalize()} has {names.size:,} values whose spike times overlap, "
                "so this is not one recording. Save each to a file of its own, or call that column "
                "trial if they are segments of one."
            )
    if trials:
        return _numbered([*(each.only(rows) for each in table.having("recording")), *trials])
    return _by_restarts(times, units)
