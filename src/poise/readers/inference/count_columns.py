"""Counts, or a raster, from columns with a row for each bin."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from poise.core.arrays import Numbers
from poise.core.errors import InputError
from poise.data import Counts, Raster
from poise.data.names import time_unit
from poise.readers.containers.table import Column, Table, is_row_number, listed
from poise.readers.hints import Hints
from poise.readers.inference.clock import per_second, stated_bin
from poise.readers.inference.looks import bin_step

_LEAST_OF_A_SIGNAL = 10
"""Units that never count less in a bin may be channels of a converter, or of a camera."""


def _order(bins: Column, size: int) -> Numbers | slice:
    """The rows in order of time."""
    if bin_step(bins) is None and size > 2:
        raise InputError(
            f"The counts need one row for each of equal bins, and {bins} is not evenly spaced. "
            "If these are spike times, give --kind times."
        )
    if bins.parsed is None:
        return slice(None)
    bins.refuse(~np.isfinite(bins.parsed), "each bin needs its time")
    return slice(None) if (np.diff(bins.present) > 0).all() else np.argsort(bins.present)


def binned(
    table: Table, columns: Sequence[Column], bins: Column | None, hints: Hints
) -> Counts | Raster:
    """Several columns are units. `bins` is the column that marks the rows' times, if any does."""
    if not columns:
        raise InputError(f"It has no column of counts. Its columns: {listed(table.columns)}.")
    is_named = all(column.role == "counts" and column.by_unit is None for column in columns)
    never_low = len(columns) > 1 and all((c.present > _LEAST_OF_A_SIGNAL).all() for c in columns)
    if not (hints.kind or is_named) and (never_low or (hints.sampling_rate and not bins)):
        raise InputError(
            "Its whole numbers could be counts, or a continuous signal. Give --kind counts or "
            "--kind signal."
        )
    activity = np.asarray(sum(column.numbers() for column in columns))
    totals = [c for c in columns if activity.any() and np.array_equal(2 * c.present, activity)]
    if len(columns) > 2 and totals:  # one column is the sum of the others
        columns = [column for column in columns if column is not totals[-1]]
    by_unit = columns[0].by_unit
    names: ArrayLike | None = None if by_unit is None else np.arange(by_unit.shape[0])
    if len(columns) > 1:
        by_unit = np.array([column.present for column in columns])
        names = [column.name or str(column.place) for column in columns]
    source = str(columns[0]) if by_unit is None else f"the sum of {by_unit.shape[0]:,} units"
    notes, width, start = [*table.notes, f"Activity per bin from {source}."], stated_bin(table), 0.0
    order = slice(None) if bins is None else _order(bins, activity.size)
    rate = per_second(bins.present, bins.name, table, hints) if bins and bins.role else None
    is_untimed = bins and is_row_number(bins) and not (hints.per_second or time_unit(bins.name))
    if bins and rate and (step := bin_step(bins)) and not is_untimed:
        width, start = step / rate[0], bins.present.min() / rate[0]
        notes.append(f"Bins of {width:g} s, from {bins}.")
    if by_unit is None:
        return Counts(activity[order], width, notes, start=start)
    return Raster(by_unit[:, order], width, notes, units=names, start=start)
