"""Spikes from the columns that hold their times."""

import re
from collections.abc import Sequence

import numpy as np

from poise.core.arrays import Numbers
from poise.core.errors import InputError
from poise.data import Spikes
from poise.readers.assembling import distinct, make_spikes, trains_to_spikes
from poise.readers.containers.table import Column, Table, is_row_number, listed
from poise.readers.hints import Hints
from poise.readers.inference.clock import stated_rate, to_seconds
from poise.readers.inference.looks import ascends

_AXION_ELECTRODE = re.compile(r"([A-H]\d{1,2})_\d\d", re.IGNORECASE)
_MOST_ODD_ELECTRODES = 0.1
"""With up to this share of names that are not Axion's, a list is a damaged plate."""


def _unit_columns(table: Table, time: Column, hints: Hints) -> list[Column]:
    if hints.unit_column is not None:
        return [table.find(hints.unit_column)]
    others = [c for c in table.columns if c is not time and not is_row_number(c)]
    named = [c for c in others if c.role == "unit"] or [c for c in others if c.name.lower() == "id"]
    labels = [c for c in others if c.role is None and (c.whole or c.parsed is None)]
    if named or not labels:
        return named
    if len(labels) > 1 and not time.name:
        raise InputError(f"Columns {listed(labels)} could each name the unit. Give --unit-column.")
    return labels if len(others) == 1 and not re.search("(?i)amp|volt", labels[0].name) else []


def _labels(columns: Sequence[Column], size: int) -> tuple[Numbers, Numbers]:
    """The units that some columns name together, such as a channel and a unit on that channel."""
    names, index = np.zeros(1, int), np.zeros(size, np.intp)
    for place, column in enumerate(columns):
        column.refuse(column.empty, "each spike needs its unit (is the file cut short?)")
        own_names, own_index = distinct(column.cells)
        pairs, pair_index = distinct(index * own_names.size + own_index)
        if place == 0 or pairs.size == own_names.size > names.size:
            names, index = own_names, own_index
        elif pairs.size > names.size:
            parts = zip(
                names[pairs // own_names.size], own_names[pairs % own_names.size], strict=True
            )
            names, index = np.array([f"{outer}/{inner}" for outer, inner in parts]), pair_index
    return names, index


def _wells(columns: Sequence[Column], names: Numbers, index: Numbers) -> Numbers | None:
    """The well of each unit, from a column of wells or from Axion's names such as B6_22."""
    if columns:
        well_names, well_index = distinct(columns[0].cells)
        wells = np.zeros(names.size, np.intp)
        wells[index] = well_index
        return np.strings.upper(well_names[wells].astype(str))
    matches = [_AXION_ELECTRODE.fullmatch(str(name)) for name in names]
    odd = [str(name) for name, match in zip(names, matches, strict=True) if not match]
    if odd and len(odd) <= _MOST_ODD_ELECTRODES * len(matches):
        raise InputError(f"The electrode {odd[0]!r:.60} names no well. Is the file cut short?")
    return None if odd else np.array([match[1].upper() for match in matches if match])


def _refuse_trials(trials: Column, times: Numbers) -> None:
    """Trials whose clocks each start again would be laid over one another."""
    names, index = distinct(trials.only(~trials.empty).cells)
    in_time = index[np.argsort(times[~trials.empty])]
    if np.count_nonzero(np.diff(in_time)) > 2 * names.size:
        raise InputError(
            f"{str(trials).capitalize()} has {names.size:,} values whose spike times overlap, "
            "so this is not one recording. Save each to a file of its own, or put all on one clock."
        )


def spike_list(table: Table, time: Column, hints: Hints) -> Spikes:
    """One row for each spike."""
    units, wells = _unit_columns(table, time, hints), table.having("well")[:1]
    # Axion's settings share rows with the spikes, and can outlast them.
    rows = ~np.logical_and.reduce([column.empty for column in (time, *units)])
    rows |= time.lines is None
    times = time.only(rows).numbers()
    for trials in table.having("trial"):
        _refuse_trials(trials.only(rows), times)
    seconds, clock = to_seconds(times, time.name, hints, table.title)
    wells = [column.only(rows) for column in wells]
    names, index = _labels([*wells, *(column.only(rows) for column in units)], times.size)
    source = f"units from {' and '.join(map(str, units))}" if units else "no column names the units"
    notes = (*table.notes, f"Spike times from {time}; {source}.", clock)
    return make_spikes(seconds, names, index, notes, _wells(wells, names, index))


def spike_trains(table: Table, columns: Sequence[Column], hints: Hints) -> Spikes:
    """One column of spike times for each unit, padded with empty cells or NaN."""
    trains = []
    for column in columns:
        padding = column.empty
        if column.cells.dtype.kind == "O":
            padding = padding | np.isin(np.strings.lower(column.cells.astype(str)), ["nan", "na"])
        train = column.only(~padding).numbers()
        if train.size > 1 and train[-1] == 0 and (train[-2] == 0 or ascends(train[:-1])):
            train = np.trim_zeros(train, "b")  # MATLAB pads a growing matrix with zeros
        trains.append(train)
    shared = {stated_rate(column.name, hints) for column in columns}
    if len(shared) > 1:
        raise InputError("Its columns of spike times do not all state the same unit of time.")
    name = columns[0].name if shared != {None} else ""
    seconds, clock = to_seconds(np.concatenate(trains), name, hints, table.title)
    names = np.array([column.name or str(column.place) for column in columns])
    notes = (*table.notes, f"{len(columns):,} lists of spike times, one for each unit.", clock)
    return trains_to_spikes(seconds, np.array([train.size for train in trains]), names, notes)
