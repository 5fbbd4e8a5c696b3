"""The readers that users call: open a container, recognise a named layout, and else infer."""

import contextlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from poise.core.arrays import Numbers
from poise.core.errors import InputError
from poise.core.files import StrPath
from poise.data import Data, Signal, Spikes
from poise.data.names import role, words
from poise.readers import layouts
from poise.readers.containers.source import Source
from poise.readers.hints import Hints, TableHints, as_seconds
from poise.readers.inference import tables, variables
from poise.readers.inference.choosing import choose, shape
from poise.readers.layouts.vendors import refuse_known_binary


@contextlib.contextmanager
def _opened(path: Path, hints: Hints) -> Iterator[Source]:
    """Puts the file's name to every refusal."""
    if not path.exists():
        raise InputError(f"{path}: There is no such file or folder.")
    try:
        with Source(path, hints) as source:
            yield source
    except InputError as error:
        raise InputError(f"{path}: {error}") from error.__cause__


def _inferred(source: Source) -> Data:
    refuse_known_binary(source)
    # A lone column has the file's name, if that says it is no activity, as spike_amps.npy does.
    said = [role(word) for word in words(source.stem)]
    is_about_units = role(source.stem) == "unit" or {"clusters", "labels"} & {*words(source.stem)}
    name = "clusters" if is_about_units else "amplitudes" if "amplitude" in said else ""
    name = "" if {"time", "counts"} & {*said} else name
    if source.holds_arrays:
        arrays = source.variables
        if name and set(arrays) == {""} and len(shape(arrays[""])) == 1:
            arrays = {name: arrays[""]}
        return variables.interpret_variables(arrays, source)
    from poise.readers.containers import text

    text.refuse_lists(source.head, source.hints.column)
    table = replace(source.table, facts=source.table.facts + source.facts)
    if name and [column.name for column in table.columns] == [""]:
        table = replace(table, columns=[replace(table.columns[0], name=name)])
    lone = len(table.columns) == 1 and table.columns[0].role in ("unit", "amplitude")
    return tables.interpret(
        table, source.hints.replace(column=table.columns[0].place) if lone else source.hints
    )


def _read(source: Source) -> Data:
    if not (named := layouts.recognised(source)):
        return _inferred(source)
    with named.named_in_errors():
        found = named.read(source)
    if not isinstance(found, Data):
        raise InputError(f"The layout {named.name!r} gave {found!r:.60}. Give: a data object.")
    return found.noted(f"Its layout: {named.name}.", *found.notes)


def _with_stated_bin(data: Data, seconds: str | float | None) -> Data:
    if seconds is None:
        return data
    if isinstance(data, Spikes | Signal):
        raise InputError("It holds spike times or a signal, and no counts. Leave out --data-bin.")
    return data.in_bins_of(as_seconds("--data-bin", seconds))


def read_recording(path: StrPath, **hints: Any) -> Data:
    """The spikes, the raster, the counts or the signal in a file or a folder.

    A file that could be read in two ways raises an InputError that names the flag to settle it.
    Each flag is a keyword here, `--time-unit ms` as `time_unit="ms"`: kind, column, unit_column,
    trial_column, time_unit, sampling_rate, time_axis, variable, sheet, decimal, data_bin, trials
    and well.
    """
    given = Hints(**hints)
    with _opened(Path(path), given) as source:
        recording = _with_stated_bin(_read(source), given.data_bin)
        if given.kind == "signal" and not isinstance(recording, Signal):
            raise InputError("It holds spikes or counts, and no continuous signal.")
        if given.well is None:
            return recording
        wells = recording.wells() if isinstance(recording, Spikes) else {}
        if given.well.upper() not in wells:
            raise InputError(
                f"It has no well {given.well!r}. Its wells: {', '.join(wells) or 'none'}."
            )
        return wells[given.well.upper()]


def read_spikes(path: StrPath, **hints: Any) -> Spikes:
    """The `.times` in seconds and the `.units` of a recording's spikes, in order of time.

    The keywords are those of `read_recording`. For a plate, `.wells()` separates the networks.
    """
    recording = read_recording(path, **hints)
    if not isinstance(recording, Spikes):
        what = "a signal" if isinstance(recording, Signal) else "counts per bin"
        raise InputError(
            f"{path}: It holds {what}, which poise.read_recording reads. "
            "If a table's numbers are spike times, give kind='times' (--kind times)."
        )
    return recording


def read_signal(path: StrPath, **hints: Any) -> Signal:
    """The continuous signal in a file, less any channels and segments that it marks as bad.

    The keywords are those of `read_recording`; `sampling_rate` gives a rate that the file lacks.
    """
    recording = read_recording(path, **({"kind": "signal"} | hints))
    if not isinstance(recording, Signal):
        raise InputError(f"{path}: It holds spikes or counts, which poise.read_recording reads.")
    return recording


class Sample(NamedTuple):
    values: Numbers
    name: str
    weights: Numbers | None
    """How often each value occurred, if a column says so."""
    weights_name: str | None


def read_column(path: StrPath, weights: str | int | None = None, **hints: Any) -> Sample:
    """A column of numbers. Keywords: column, variable, sheet, decimal.

    `weights` names a column of counts, or is "none". By default one called `count` or the like is
    used if each value stands in one row.
    """
    given = TableHints(**hints)
    with _opened(Path(path), Hints(**dict(given))) as source:
        variable, wanted = given.variable, given.column
        if source.holds_arrays:
            if variable is None and wanted in source.variables:
                variable, wanted = str(wanted), None
            name = choose(source.variables, variable, by_role=False)
            table = variables.as_table(name, source.variables[name], None)
        else:
            table = source.table
        column, tally = tables.one_column(table, wanted, weights)
        if tally is None:
            return Sample(column.numbers(), column.name, None, None)
        return Sample(column.numbers(), column.name, tally.numbers(), str(tally))
