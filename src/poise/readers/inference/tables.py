"""What a table holds: spike times or counts, and in which columns.

A flag decides first, then a column's name, then its content. Content decides only where it allows
one reading, and otherwise the error names the flag.
"""

import re
from collections.abc import Sequence

import numpy as np

from poise.core.errors import InputError
from poise.readers.containers.table import Column, Table, is_row_number, listed
from poise.readers.data import Array, Counts, Hints, Spikes, distinct, make_spikes, trains_to_spikes
from poise.readers.inference.clock import stated_rate, to_seconds

_AXION_ELECTRODE = re.compile(r"([A-H]\d{1,2})_\d\d", re.IGNORECASE)
_SAMPLE = 100_000
_USUAL_COUNT = 100


def _ascends(values: Array) -> bool:
    """Whether values mostly rise, as times do, also when they come one unit after another."""
    steps = np.diff(values[:_SAMPLE])
    rises, falls = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
    return bool(4 * falls < rises and (rises > 2 or rises == steps.size))


def _persists(values: Array) -> bool:
    """Whether each value resembles the one before, as in a signal and not in shuffled times."""
    ranks = np.unique(values, return_inverse=True)[1]
    return bool(np.mean(np.diff(ranks) ** 2) < 2 * ranks.var() * (0.9 - 4 / ranks.size**0.5))


def _look(column: Column) -> str | None:
    """ "times" or "counts" where the numbers can only be that, and otherwise None."""
    values = column.present[:_SAMPLE]
    if values.size < 2:
        return "counts" if column.whole else "times"
    if _ascends(values):
        return "times"
    repeats = np.unique(values).size <= max(values.size / 2, 2)
    if column.whole:
        return (
            "counts"
            if repeats and (np.median(values) <= _USUAL_COUNT or _persists(values))
            else None
        )
    return None if repeats or _persists(values) or values.min() < 0 else "times"


def _bin_step(column: Column) -> float | None:
    """The step of a column that marks equal bins, in any order; None for uneven times."""
    steps = np.diff(np.sort(column.present))
    usual = np.median(steps) if steps.size > 1 else 0
    even = np.abs(steps - usual) < 0.1 * usual
    if usual > 0 and even.all():
        return float(steps.mean())
    if steps.size > 20 and even.mean() > 0.9:
        raise InputError(
            f"{str(column).capitalize()} marks bins of {usual:g}, but not after "
            f"{np.sort(column.present)[even.argmin()]:g}. Every bin needs one row, empty bins too. "
            "If these are spike times, give --kind times."
        )
    return None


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


def _labels(columns: Sequence[Column], size: int) -> tuple[Array, Array]:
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


def _wells(columns: Sequence[Column], names: Array, index: Array) -> Array | None:
    """The well of each unit, from a column of wells or from Axion's names such as B6_22."""
    if columns:
        well_names, well_index = distinct(columns[0].cells)
        wells = np.zeros(names.size, np.intp)
        wells[index] = well_index
        return np.strings.upper(well_names[wells].astype(str))
    matches = [_AXION_ELECTRODE.fullmatch(str(name)) for name in names]
    odd = [str(name) for name, match in zip(names, matches, strict=True) if not match]
    if odd and 10 * len(odd) <= len(matches):
        raise InputError(f"The electrode {odd[0]!r:.60} names no well. Is the file cut short?")
    return None if odd else np.array([match[1].upper() for match in matches if match])


def _refuse_trials(trials: Column, times: Array) -> None:
    """Trials whose clocks each start again would be laid over one another."""
    names, index = distinct(trials.only(~trials.empty).cells)
    in_time = index[np.argsort(times[~trials.empty])]
    if np.count_nonzero(np.diff(in_time)) > 2 * names.size:
        raise InputError(
            f"{str(trials).capitalize()} has {names.size:,} values whose spike times overlap, "
            "so this is not one recording. Save each to a file of its own, or put all on one clock."
        )


def _spike_list(table: Table, time: Column, hints: Hints) -> Spikes:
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
        if train.size > 1 and train[-1] == 0 and (train[-2] == 0 or _ascends(train[:-1])):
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


def _counts(table: Table, columns: Sequence[Column], bins: Column | None, hints: Hints) -> Counts:
    """One row for each bin, summed over the columns."""
    if not columns:
        raise InputError(f"It has no column of counts. Its columns: {listed(table.columns)}.")
    activity = np.asarray(sum(column.numbers() for column in columns))
    totals = [c for c in columns if activity.any() and np.array_equal(2 * c.present, activity)]
    if len(columns) > 2 and totals:  # one column already is the sum of the others
        activity, columns = totals[-1].present, totals[-1:]
    source = f"the sum of {len(columns):,} columns" if len(columns) > 1 else str(columns[0])
    notes, width = [*table.notes, f"Activity per bin from {source}."], None
    if bins is not None:
        step = _bin_step(bins)
        if step is None and activity.size > 2:
            raise InputError(
                f"The counts need one row for each of equal bins, and {bins} is not evenly spaced. "
                "If these are spike times, give --kind times."
            )
        if bins.parsed is not None:
            bins.refuse(~np.isfinite(bins.parsed), "each bin needs its time")
            activity = activity[np.argsort(bins.present)]
        if step and bins.role and (rate := stated_rate(bins.name, hints)):
            width = step / rate[0]
            notes.append(f"Bins of {width:g} s, from {bins}.")
    return Counts(activity, width, tuple(notes))


def _clock_column(table: Table, hints: Hints) -> Column | None:
    """The column that its name, or its even steps, show to be the time."""
    named = [c for c in table.having("time") if c.parsed is not None] or table.having("time")
    if len(named) > 1 and hints.column is None:
        raise InputError(f"Columns {listed(named)} could each be the time. Give --column.")
    if named := named or table.having("step"):
        return named[0]
    first = table.columns[0]
    if len(table.columns) == 1 or hints.kind == "times" or not _ascends(first.present):
        return None
    labels = len(table.columns) == 2 and table.columns[1].role == "unit"
    return first if not labels and first.present.size > 10 and _bin_step(first) else None


def _either(column: Column) -> InputError:
    return InputError(
        f"{str(column).capitalize()} could hold spike times or activity per bin. "
        "Give --kind times or --kind counts."
    )


def _chosen(table: Table, column: Column, hints: Hints) -> Spikes | Counts:
    """The reading of the one column that matters."""
    by_name = {"time": "times", "counts": "counts"}.get(column.role or "")
    timed = hints.time_unit or hints.sampling_rate or hints.unit_column or table.having("unit")
    kind = hints.kind or by_name or ("times" if timed else _look(column))
    rising_counts = kind == "times" and column.whole and not (hints.kind or by_name or timed)
    if column.parsed is None:
        column.numbers()
    if kind is None or rising_counts:
        column.numbers()
        raise _either(column)
    if kind == "times":
        return _spike_list(table, column, hints)
    clock = _clock_column(table, hints)
    return _counts(table, [column], None if clock is column else clock, hints)


def interpret(table: Table, hints: Hints) -> Spikes | Counts:
    if hints.column is not None:
        return _chosen(table, table.find(hints.column), hints)
    if len(table.columns) > 2 and is_row_number(table.columns[0]) and not table.columns[0].role:
        table = Table(table.columns[1:], table.title, table.notes)
    clock = _clock_column(table, hints)
    data = [c for c in table.columns if c is not clock and c.parsed is not None]
    data = [column for column in data if column.role not in ("step", "trial")]
    counts = [column for column in data if column.role == "counts"]
    labelled = bool(table.having("unit")) or hints.unit_column is not None
    if hints.kind == "counts" or (counts and hints.kind is None):
        if len(counts) > 1 or labelled:
            raise InputError(
                f"Its columns are {listed(table.columns)}. Counts need one row for each bin. Name "
                "their column with --column, or give --kind times if each row is a spike."
            )
        return _counts(table, counts or data, clock, hints)
    if clock is not None:
        listing = hints.kind == "times" or labelled or not data
        if listing or (clock.role == "time" and not _bin_step(clock) and not _is_raster(data)):
            return _spike_list(table, clock, hints)
        if all(column.whole for column in data):
            return _counts(table, data, clock, hints)
        if len(data) == 1 and is_row_number(clock):
            return _chosen(table, data[0], hints)
        raise InputError(
            f"The times in {clock} are evenly spaced, and the other columns are not counts. Give "
            "--kind counts to sum them as a signal, --column to pick one, or --kind times."
        )
    return _unnamed(table, [c for c in data if c.role not in ("unit", "well")], hints)


def _is_raster(columns: Sequence[Column]) -> bool:
    """Whether many columns are mostly silent, as units are and as columns of labels are not."""
    return len(columns) > 3 and all(c.whole and c.present.min(initial=1) == 0 for c in columns)


def _unnamed(table: Table, data: Sequence[Column], hints: Hints) -> Spikes | Counts:
    """A table in which no name says where the times or counts are."""
    if not data:
        raise InputError(
            f"It has no column of times or counts. Its columns: {listed(table.columns)}."
        )
    if len(data) == 1:
        return _chosen(table, data[0], hints)
    looks = [_look(column) for column in data]
    if hints.kind is None and all(look == "counts" for look in looks):
        return _counts(table, data, None, hints)
    others = [look for look in looks if look != "counts"]
    in_order = [_ascends(np.trim_zeros(c.present, "b")) or c.present.size < 3 for c in data]
    # Two full columns may be times and their units in order; lists of units differ in length.
    if all(in_order) and (
        len(data) > 2 or not any(c.whole for c in data) or any(c.empty.any() for c in data)
    ):
        return spike_trains(table, data, hints)
    fractional = [column for column in data if not column.whole]
    if len(fractional) == 1 and len(data) <= 3:
        return _chosen(table, fractional[0], hints)
    if len(others) == 1 and len(data) <= 3:
        return _chosen(
            table, next(c for c, look in zip(data, looks, strict=True) if look != "counts"), hints
        )
    raise InputError(
        f"It is not clear which of the columns {listed(data)} to read. Give --column for the spike "
        "times or the counts, or --kind counts to sum all columns."
    )


def one_column(table: Table, wanted: str | int | None) -> tuple[Array, Column]:
    """The numbers of a column, which may be shorter than its neighbours."""
    numeric = [column for column in table.columns if column.parsed is not None]
    numeric = [column for column in numeric if not is_row_number(column)] or numeric
    if wanted is None and len(numeric) != 1:
        raise InputError(f"It has the columns {listed(table.columns)}. Choose one with --column.")
    column = numeric[0] if wanted is None else table.find(wanted)
    return (column if column.lines is None else column.only(~column.empty)).numbers(), column
