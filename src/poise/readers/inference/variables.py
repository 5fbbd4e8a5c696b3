"""A file's arrays as a table, so that one set of recognisers serves both."""

import re
from dataclasses import replace
from typing import Any

import numpy as np

from poise.core.errors import InputError
from poise.core.passes import is_whole
from poise.data import Data
from poise.data.binned import summed_over_units
from poise.data.names import role, time_unit
from poise.readers.containers.arrays import Variables, loaded
from poise.readers.containers.source import Source
from poise.readers.containers.table import (
    LONGER_SIDE,
    MOST_LABEL_COLUMNS,
    Column,
    Facts,
    Table,
    array_column,
    unclear_axis,
)
from poise.readers.hints import Hints
from poise.readers.inference.choosing import (
    candidates,
    choose,
    facts_about,
    listing,
    shape,
    sign_of_trials,
)
from poise.readers.inference.looks import ascends
from poise.readers.inference.spike_columns import spike_trains
from poise.readers.inference.tables import interpret
from poise.readers.inference.trials import says_units

_MOST_SPIKES_IN_A_BIN = 255
_COMPANIONS = ("time", "unit", "well", "trial", "recording")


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


def _matrix_as_one_column(value: Any, hints: Hints) -> Column | None:
    """A raster, or a signal's channels, without a copy of each row. None for any other array."""
    sparse, sides = hasattr(value, "toarray"), shape(value)
    if hints.kind == "times" or hints.column is not None or len(sides) != 2:
        return None
    is_narrow = min(sides) <= MOST_LABEL_COLUMNS and not sparse
    if value.dtype.kind not in "biuf" or (is_narrow and hints.kind != "signal"):
        return None
    matrix = _time_down(value, hints.time_axis)
    entries = matrix.data if sparse else matrix
    lowest = entries.min(initial=0)
    if not sparse and (hints.kind == "signal" or (lowest < 0 and not hints.kind)):
        if ascends(matrix[:, 0].astype(float)) and matrix.shape[1] > 1:
            return None  # the first column is a clock
        return replace(array_column("signal", 1, matrix[:, 0]), by_unit=matrix.T)
    if lowest >= 0 and entries.max(initial=0) <= _MOST_SPIKES_IN_A_BIN and is_whole(entries):
        summed = summed_over_units(matrix.T).astype(np.int64, copy=False)
        return replace(array_column("counts", 1, summed), by_unit=matrix.T)
    return None


def _families(variables: Variables) -> dict[str, list[str]]:
    """The vectors unit_0, unit_1, … under the name unit_#, and any others that are so numbered."""
    by_stem: dict[str, list[str]] = {}
    for name, value in variables.items():
        if not isinstance(value, list) and len(shape(value)) < 2 and value.dtype.kind in "iuf":
            by_stem.setdefault(re.sub(r"\d+[a-z]?", "#", name), []).append(name)
    several = set(candidates(variables))
    return {stem: own for stem, own in by_stem.items() if len(several.intersection(own)) > 2}


def _with_companions(variables: Variables, name: str, first: Column, hints: Hints) -> list[Column]:
    """A vector, and those of its length that are the other columns of its table."""
    names, columns = candidates(variables), [first]
    folder = name.rpartition("/")[0]
    beside = {n: v for n, v in variables.items() if n.rpartition("/")[0] == folder}
    for other, vector in (beside if len(beside) > 1 else variables).items():
        related = role(other) in _COMPANIONS or other.lower().rpartition("/")[2] in ("id", "ids")
        wanted = (
            related
            or other in (hints.unit_column, hints.trial_column)
            or (len(names) == 2 and other in names)
        )
        if other == name or not wanted or isinstance(vector, list) or len(shape(vector)) != 1:
            continue
        (length,) = shape(vector)
        if length == first.cells.size:
            columns.append(array_column(other, len(columns) + 1, loaded(vector)))
        elif (role(name), role(other)) == ("time", "unit") and 2 * length > first.cells.size:
            raise InputError(f"It holds {listing(variables)}, but each spike needs one unit.")
    return columns


def stated_for(variables: Variables, name: str) -> Facts:
    """The array's own name may hold its unit, as in `spikes_ms`."""
    unit = time_unit(name.rpartition("/")[2])
    return facts_about(variables, [name]) + ((("unit", unit),) if unit else ())


def interpret_variables(variables: Variables, source: Source) -> Data:
    hints, facts = source.hints, source.facts
    families = {} if hints.variable in variables else _families(variables)
    members = {name for own in families.values() for name in own}
    others = {name: value for name, value in variables.items() if name not in members}
    name = choose(others | families, hints.variable)
    if names := families.get(name):
        columns = [array_column(n, k, loaded(variables[n])) for k, n in enumerate(names, 1)]
        table = Table(columns, facts=facts + facts_about(variables, names))
        if len({column.cells.size for column in columns}) == 1:
            return interpret(table, hints)
        return spike_trains(table, columns, hints)
    value = variables[name]
    is_list = isinstance(value, list)
    value = value if is_list or hasattr(value, "toarray") else loaded(value)
    whole = None if is_list else _matrix_as_one_column(value, hints)
    table = Table([whole]) if whole else as_table(name, value, hints.time_axis)
    sign = sign_of_trials(variables, name, len(table.columns), source.stem)
    facts += stated_for(variables, name)
    table = replace(table, facts=facts, sign_of_trials=sign, says_units=says_units(name))
    if is_list:
        return spike_trains(table, table.columns, hints)
    if len(table.columns) > 1:
        return interpret(table, hints)
    columns = _with_companions(variables, name, table.columns[0], hints)
    return interpret(replace(table, columns=columns), hints.replace(column=1))
