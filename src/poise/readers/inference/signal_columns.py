"""A continuous signal, from columns with a row for each sample."""

import re
from collections.abc import Sequence

import numpy as np

from poise.core.arrays import Floats
from poise.core.errors import InputError
from poise.data import Signal
from poise.data.joining import ROUNDED_STEPS, even_step, sampled_intervals
from poise.data.names import is_not_of_the_brain
from poise.readers.containers.table import Column, Table, is_row_number, listed
from poise.readers.hints import Hints
from poise.readers.inference.clock import per_second, stated_rate

_LONGEST_UNLABELLED_STEP = 0.1
"""Seconds. Times without a unit that lie further apart may well be milliseconds."""
_DRESSED_NUMBER = re.compile(r"\(?[-+]?\d*[.,]\d+ ?[^\d\s]{0,3}")
"""Such as (0.5), 0.5- or 0.5 mV."""


def _clock(table: Table, clock: Column | None, hints: Hints) -> tuple[float, Floats | None]:
    """The rate, and the stretches without a gap if the file has times."""
    rate = hints.sampling_rate or stated_rate(table)
    if clock is None or is_row_number(clock):
        if not rate:
            raise InputError("It holds a continuous signal, and no rate. Give --sampling-rate.")
        return rate, None
    times = clock.numbers(signed=True)
    if (step := even_step(times, ROUNDED_STEPS)) is None:
        raise InputError(f"A signal needs evenly spaced times, and those in {clock} are not.")
    known = per_second(times, clock.name, table, hints.replace(sampling_rate=None))
    if not (known or rate or step < _LONGEST_UNLABELLED_STEP):
        raise InputError(f"The times in {clock} have no unit. Give --time-unit or --sampling-rate.")
    scale = known[0] if known else step * rate if rate else 1
    if hints.sampling_rate and abs(scale / step / hints.sampling_rate - 1) > 0.01:
        raise InputError(f"Its times give {scale / step:g} Hz, and not {hints.sampling_rate:g}.")
    return scale / step, sampled_intervals(times / scale, step / scale)


def sampled(table: Table, columns: Sequence[Column], clock: Column | None, hints: Hints) -> Signal:
    """Each column is a channel, unless it stands for a whole matrix."""
    if not columns:
        raise InputError(f"It has no column of samples. Its columns: {listed(table.columns)}.")
    for column in table.columns if hints.column is None else ():  # or it would pass for labels
        if column.parsed is None and _DRESSED_NUMBER.fullmatch(str(column.cells[0]).strip()):
            is_plain = [bool(re.fullmatch(r"[-+\d.,eE ]*\d *", str(cell))) for cell in column.cells]
            column.refuse(~np.array(is_plain), "a channel takes plain numbers, such as -0.5")
    rate, intervals = _clock(table, clock, hints)
    others = [column.name for column in columns if is_not_of_the_brain(column.name)]
    others = others if len(others) < len(columns) else []
    columns = [column for column in columns if column.name not in others]
    if (values := columns[0].by_unit) is None:
        values = np.array([column.numbers(signed=True) for column in columns])
        names = np.array([column.name or str(column.place) for column in columns])
    else:
        names = np.arange(len(values))
    notes = (*table.notes, f"A signal of {len(values):,} channel(s) at {rate:g} Hz.")
    notes += (f"Not of the brain, and left out: {', '.join(others):.200}.",) if others else ()
    return Signal(values, rate, notes, units=names, intervals=intervals)
