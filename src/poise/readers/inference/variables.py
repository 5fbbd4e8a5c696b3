"""Which of a file's arrays is the recording, and that array as a table."""

import math
import re
from dataclasses import replace
from typing import Any

import numpy as np

from poise.core.errors import InputError
from poise.data import Data
from poise.data.binned import summed_over_units
from poise.readers.containers.arrays import Variables, loaded
from poise.readers.containers.names import TIME_UNITS, role, time_unit
from poise.readers.containers.table import (
    LONGER_SIDE,
    MOST_LABEL_COLUMNS,
    Column,
    Table,
    array_column,
    is_whole,
    unclear_axis,
)
from poise.readers.hints import PER_SECOND, Hints
from poise.readers.inference.spike_columns import spike_trains
from poise.readers.inference.tables import interpret

_MOST_SPIKES_IN_A_BIN = 255
_MOST_LISTED = 15


def _shape(value: Any) -> tuple[int, ...]:
    return (len(value),) if isinstance(value, list) else tuple(n for n in value.shape if n != 1)


def _candidates(variables: Variables) -> list[str]:
    """The names of the arrays that hold several numbers."""
    return [
        name
        for name, value in variables.items()
        if isinstance(value, list) or (math.prod(value.shape) > 1 and value.dtype.kind in "biufV")
    ]


def _listing(variables: Variables) -> str:
    names = _candidates(variables)
    shown = [
        f"{name:.60} ({' × '.join(map(str, _shape(variables[name])))})"
        for name in names[:_MOST_LISTED]
    ]
    return ", ".join(shown) + (
        f" and {len(names) - len(shown):,} more" if names[len(shown) :] else ""
    )


def choose(variables: Variables, wanted: str | None, by_role: bool) -> str:
    """The name of the array to read: the one asked for, the only one, or the one so named."""
    names = _candidates(variables)
    if not names:
        raise InputError(
            "It is empty, or holds no array of several numbers. (A MATLAB table or object must "
            "first be converted to an array, or written to CSV.)"
        )
    if wanted is not None:
        text = wanted.lower().replace(".", "/").strip("/")
        exact = [name for name in names if name == wanted]
        names = exact or [n for n in names if text in (n.lower(), n.lower().split("/")[-1])]
    elif len(names) > 1 and by_role:
        counts = [name for name in names if role(name) in ("counts", "spikes")]
        times = [name for name in names if role(name) == "time"]
        cells = [name for name in times + counts if isinstance(variables[name], list)]
        # Counts come with the times of their bins, and spike times with the counts of their units.
        binned = len(counts) == len(times) == 1 and set(_shape(variables[times[0]])) <= set(
            _shape(variables[counts[0]])
        )
        names = cells or (counts if binned else times + counts)
    if len(names) != 1:
        raise InputError(f"It holds {_listing(variables)}. Choose one with --variable.")
    return names[0]


def _time_down(matrix: Any, time_axis: str | None) -> Any:
    """A matrix turned, if need be, so that time runs down it: along its much longer side."""
    short, long = sorted(matrix.shape)
    if time_axis is None and short > MOST_LABEL_COLUMNS and long < LONGER_SIDE * short:
        raise InputError(unclear_axis(*matrix.shape))
    across = time_axis == "columns" if time_axis else matrix.shape[1] > matrix.shape[0]
    return matrix.T if across else matrix


def as_table(name: str, value: Any, time_axis: str | None) -> Table:
    notes = (f"The variable {name!r} was read.",) if name else ()
    if isinstance(value, list):
        return Table([array_column("", n, train) for n, train in enumerate(value, 1)], notes=notes)
    array = loaded(value.toarray() if hasattr(value, "toarray") else value)
    if array.ndim > 2 or (array.dtype.kind == "V" and (array.ndim > 1 or not array.dtype.names)):
        raise InputError(f"Its array has shape {array.shape}. Save one vector, or units × time.")
    if array.dtype.names:
        named = [(key, array[key]) for key in array.dtype.names if array[key].ndim == 1]
    elif array.ndim == 1:
        named, notes = [(name, array)], ()
    else:
        named = [("", column) for column in _time_down(array, time_axis).T]
    if not named:
        raise InputError("Its array has no column of numbers.")
    return Table(
        [array_column(key, n, cells) for n, (key, cells) in enumerate(named, 1)], notes=notes
    )


def _raster_sum(value: Any, hints: Hints) -> Column | None:
    """A raster as one column of counts, without a copy of each unit's row."""
    sparse = hasattr(value, "toarray")
    shape = () if isinstance(value, list) else _shape(value)
    if hints.kind == "times" or hints.column is not None or len(shape) != 2:
        return None
    if value.dtype.kind not in "biuf" or (min(shape) <= MOST_LABEL_COLUMNS and not sparse):
        return None
    matrix = _time_down(value if sparse else loaded(value), hints.time_axis)
    entries = matrix.data if sparse else matrix
    if not (
        entries.min(initial=0) >= 0
        and entries.max(initial=0) <= _MOST_SPIKES_IN_A_BIN
        and is_whole(entries)
    ):
        return None
    summed = summed_over_units(matrix.T).astype(np.int64, copy=False)
    return replace(array_column("counts", 1, summed), by_unit=matrix.T)


def _with_stated_clock(variables: Variables, name: str, hints: Hints) -> Hints:
    """Hints completed by a variable such as `fs` or `time_unit`, or by the array's own name."""
    if hints.time_unit or hints.sampling_rate:
        return hints
    stated: Any = time_unit(name.split("/")[-1])
    rate = None
    attributes = getattr(variables[name], "attrs", {})
    singles = {
        key: loaded(v)[0]
        for key, v in variables.items()
        if _shape(v) == () and v.dtype.kind in "iufUSO"
    }
    for key, value in {**singles, **attributes}.items():
        text = value.decode(errors="replace") if isinstance(value, bytes) else str(value)
        if re.fullmatch(r"(?i)(.*/)?(time_?)?units?", key):
            stated = stated or TIME_UNITS.get(text.lower())
        elif role(key) == "rate" and isinstance(value, np.number) and 0 < value < math.inf:
            rate = float(value)
    if stated in PER_SECOND:
        return hints.replace(time_unit=stated)
    if rate and stated is None and role(name) == "time" and not isinstance(variables[name], list):
        stated = "samples" if is_whole(loaded(variables[name])) else None
    return hints.replace(sampling_rate=rate) if stated == "samples" else hints


def _numbered_vectors(variables: Variables) -> list[Column]:
    """The vectors unit_0, unit_1, …, if the file holds those and nothing else."""

    def stem(name: str) -> str:
        return re.sub(r"\d+[a-z]?", "#", name)

    names = _candidates(variables)
    if len(names) < 3 or len(set(map(stem, names))) > 1:
        return []
    alike = {name: value for name, value in variables.items() if stem(name) == stem(names[0])}
    if any(isinstance(value, list) or len(_shape(value)) > 1 for value in alike.values()):
        return []
    return [array_column(name, k, loaded(alike[name])) for k, name in enumerate(alike, 1)]


def _with_companions(variables: Variables, name: str, first: Column, hints: Hints) -> list[Column]:
    """A vector, and those of its length that are the other columns of its table."""
    names, columns = _candidates(variables), [first]
    for other, vector in variables.items():
        related = role(other) in ("time", "unit", "well", "trial") or other.lower() in ("id", "ids")
        wanted = related or other == hints.unit_column or (len(names) == 2 and other in names)
        if other == name or not wanted or isinstance(vector, list) or len(_shape(vector)) != 1:
            continue
        (length,) = _shape(vector)
        if length == first.cells.size:
            columns.append(array_column(other, len(columns) + 1, loaded(vector)))
        elif (role(name), role(other)) == ("time", "unit") and 2 * length > first.cells.size:
            raise InputError(f"It holds {_listing(variables)}, but each spike needs one unit.")
    return columns


def interpret_variables(variables: Variables, hints: Hints) -> Data:
    if hints.variable is None and (columns := _numbered_vectors(variables)):
        if len({column.cells.size for column in columns}) == 1:
            return interpret(Table(columns), hints)
        return spike_trains(Table(columns), columns, hints)
    name = choose(variables, hints.variable, by_role=True)
    value, clocked = variables[name], _with_stated_clock(variables, name, hints)
    if isinstance(value, list):
        table = as_table(name, value, None)
        return spike_trains(table, table.columns, clocked)
    raster = _raster_sum(value, hints)
    table = Table([raster]) if raster else as_table(name, value, hints.time_axis)
    if len(table.columns) > 1:
        return interpret(table, clocked)
    columns = _with_companions(variables, name, table.columns[0], hints)
    return interpret(Table(columns, notes=table.notes), clocked.replace(column=1))
