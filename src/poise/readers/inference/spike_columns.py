"""Spikes from the columns that hold their times."""

import re
from collections.abc import Sequence

import numpy as np

from poise.core.arrays import Numbers
from poise.core.errors import InputError
from poise.data import Spikes
from poise.data.clocks import PER_SECOND
from poise.data.joining import even_step
from poise.data.names import counted_in, is_noise, qualifies_units, time_unit, words
from poise.data.spikes import refuse_rounded
from poise.readers.assembling import distinct, make_spikes, trains_to_spikes, trials_to_spikes
from poise.readers.containers.table import Column, Table, is_row_number, listed
from poise.readers.hints import Hints
from poise.readers.inference.clock import to_seconds
from poise.readers.inference.looks import ascends, is_measured
from poise.readers.inference.segments import segment_of_each
from poise.readers.inference.trials import ask_if_trials, sign_in_times

_AXION_ELECTRODE = re.compile(r"([A-H]\d{1,2})_\d\d", re.IGNORECASE)
_LEAST_SAMPLES = 20
_MOST_ODD_ELECTRODES = 0.1
"""With up to this share of names that are not Axion's, a list is a damaged plate."""


def _unit_columns(table: Table, time: Column, hints: Hints) -> list[Column]:
    if hints.unit_column is not None:
        return [table.find(hints.unit_column)]
    trial = table.find(hints.trial_column) if hints.trial_column else None
    others = [c for c in table.columns if c not in (time, trial) and not is_row_number(c)]
    named = [c for c in others if c.role == "unit"] or [
        c for c in others if c.name.lower().rpartition("/")[2] in ("id", "ids")
    ]
    named = [c for c in others if named and qualifies_units(c.name)] + named
    labels = [c for c in others if c.role is None and (c.whole or c.parsed is None)]
    labels = [c for c in labels if c.present.min(initial=0) >= -1]  # and not amplitudes
    if named or not labels:
        return named
    if len(labels) > 1 and not time.name:
        raise InputError(f"Columns {listed(labels)} could each name the unit. Give --unit-column.")
    if len(others) > 1 or re.search("(?i)amp|volt", labels[0].name):
        return []
    if not labels[0].name and is_measured(labels[0].present):
        raise InputError(
            f"The values of {labels[0]} are spread as amplitudes are. If they name the units, give "
            f"--unit-column {labels[0].place}. If not, add a header, such as time and amplitude."
        )
    return labels


def _labels(columns: Sequence[Column], size: int) -> tuple[Numbers, Numbers]:
    """The units that some columns name together, such as a channel and a unit on that channel."""
    names, index = np.zeros(1, int), np.zeros(size, np.intp)
    for place, column in enumerate(columns):
        column.refuse(column.empty, "each spike needs its unit (is the file cut short?)")
        own_names, own_index = distinct(column.cells)
        refuse_rounded(own_names)
        if place == 0:
            names, index = own_names, own_index
            continue
        pairs, pair_index = distinct(index * own_names.size + own_index)
        if pairs.size == own_names.size > names.size:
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
    return (
        None if odd or not matches else np.array([match[1].upper() for match in matches if match])
    )


def refuse_bursts(table: Table) -> None:
    named = {word for column in table.columns for word in words(column.name)}
    about = named | set(words(table.title))
    lasts = named & {"duration", "end", "stop"} and "bin" not in named
    has_sizes = about & {"size", "burst", "bursts", "spikes", "count"}
    if (lasts and has_sizes) or any("burst" in words(c.name) for c in table.having("time")):
        raise InputError(
            "It is a list of bursts, and not of spikes. Export the spike list; or for the bursts' "
            "sizes, use poise fit."
        )


def _is_noise(column: Column) -> Numbers:
    names, index = distinct(column.labels)
    return np.array([is_noise(name) for name in names], bool)[index]


def spike_list(table: Table, time: Column, hints: Hints) -> Spikes:
    """One row for each spike."""
    trials = [table.find(hints.trial_column)] if hints.trial_column else table.having("trial")
    units, wells = _unit_columns(table, time, hints), table.having("well")[:1]
    if hints.lists_are_trials and units and not trials:
        raise InputError(
            "--trials is for lists of times, and here each row is a spike. If a column counts "
            f"trials, name it, as with --trial-column {units[0].place}."
        )
    # Axion's settings share rows with the spikes, and can outlast them.
    rows = ~np.logical_and.reduce([column.empty for column in (time, *units)])
    rows |= time.lines is None
    noise = [_is_noise(c) for c in table.columns if c.parsed is None and c not in (time, *units)]
    left_out = np.logical_or.reduce([np.zeros_like(rows), *noise]) & rows
    rows &= ~left_out
    times = time.only(rows).numbers(signed=bool(trials))
    wells = [column.only(rows) for column in wells]
    names, index = _labels([*wells, *(column.only(rows) for column in units)], times.size)
    used = (time, *units, *trials, *table.having("well"))
    others = [column.only(rows) for column in table.columns if column not in used]
    segment = segment_of_each(times, index, [column.only(rows) for column in trials], others)
    train = index if segment is None else segment * names.size + index
    seconds, clock = to_seconds(times, train, time.name, table, hints)
    source = f"units from {' and '.join(map(str, units))}" if units else "no column names the units"
    notes = (*table.notes, f"Spike times from {time}; {source}.", clock)
    notes += (f"{left_out.sum():,} spikes labelled noise were left out.",) if left_out.any() else ()
    return make_spikes(seconds, names, index, notes, _wells(wells, names, index), segment)


def spike_trains(table: Table, columns: Sequence[Column], hints: Hints) -> Spikes:
    """One column of spike times for each unit or trial, padded with empty cells or NaN."""
    counted = counted_in(column.name for column in columns)
    numbered = counted and f"names such as {columns[0].name!r:.80} count more than one {counted}"
    ask_if_trials(len(columns), numbered or table.sign_of_trials, hints)
    is_unnamed = not (table.says_units or any(column.name for column in columns))
    if is_unnamed and 2 * sum((each.present[:1] < 0).any() for each in columns) > len(columns):
        ask_if_trials(len(columns), "most begin before time 0", hints)
    trains = []
    for column in columns:
        padding = column.empty
        if column.cells.dtype.kind == "O":
            padding = padding | np.isin(np.strings.lower(column.cells.astype(str)), ["nan", "na"])
        train = column.only(~padding).numbers(signed=bool(hints.trials))
        if train.size > 1 and train[-1] == 0 and (train[-2] == 0 or ascends(train[:-1])):
            train = np.trim_zeros(train, "b")  # MATLAB pads a growing matrix with zeros
        trains.append(train)
    stated = {str(time_unit(column.name)) for column in columns} & {*PER_SECOND, "samples"}
    if len(stated) > 1:
        raise InputError("Its columns of spike times do not all state the same unit of time.")
    are_axes = all(train.size > _LEAST_SAMPLES and even_step(train, 1e-3) for train in trains)
    if trains and are_axes and hints.kind != "times":
        raise InputError("Its times are evenly spaced. If they are spikes, give --kind times.")
    sizes = np.array([train.size for train in trains], int)
    times, index = np.concatenate([np.empty(0), *trains]), np.repeat(np.arange(sizes.size), sizes)
    seconds, clock = to_seconds(times, index, min(stated, default=""), table, hints)
    if is_unnamed:
        ask_if_trials(len(columns), sign_in_times(seconds, sizes), hints)
    each = "trial" if hints.lists_are_trials else "unit"
    notes = (*table.notes, f"{len(columns):,} lists of spike times, one for each {each}.", clock)
    if hints.lists_are_trials:
        return trials_to_spikes(seconds, sizes, notes)
    names = np.array([column.name or str(column.place) for column in columns])
    return trains_to_spikes(seconds, sizes, names, notes, _wells([], names, index))
