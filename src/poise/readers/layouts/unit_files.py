"""A folder with a file of spike times for each electrode."""

import re
from dataclasses import replace
from pathlib import Path

from poise.core.errors import InputError
from poise.data import Spikes
from poise.readers.containers.arrays import numbers_in
from poise.readers.containers.source import TEXT, Source
from poise.readers.containers.table import Column, Table, array_column
from poise.readers.inference.looks import ascends
from poise.readers.inference.spike_columns import spike_trains
from poise.readers.layouts.declaring import layout

_NUMBERED = re.compile(r"(?i)(?<![a-z])(ch|chan|channel|el|elec|electrode|unit)[ _-]?\d+")
_LEAST_FILES = 4


def _files(path: Path) -> list[Path]:
    """If their names differ in nothing but the electrode's number."""
    inside = sorted(path.iterdir()) if path.is_dir() else []
    files = [f for f in inside if f.suffix.lower() in (*TEXT, ".npy") and _NUMBERED.search(f.stem)]
    are_alike = len({_NUMBERED.sub("", file.name) for file in files}) == 1
    return files if are_alike and len(files) >= _LEAST_FILES else []


def _times(source: Source) -> Table | None:
    if source.suffix == ".npy":
        return Table([array_column("", 1, numbers_in(source.path))])
    if not re.search(rb"(?m)^\W*\d", source.head):
        return None  # a silent electrode
    table = source.table
    return replace(table, columns=(table.having("time") or table.columns)[:1])


@layout("A file for each electrode", files=_files)
def read(source: Source) -> Spikes:
    """A folder of text or NPY files of spike times that are named like `ch12.txt`."""
    columns: list[Column] = []
    stated = Table([])
    for path in _files(source.path):
        with Source(path, source.hints) as own:
            if table := _times(own):
                (column,) = table.columns
                if column.present.size > 2 and not ascends(column.present):
                    raise InputError(f"{path.name} holds no spike times. Give the files by name.")
                columns.append(replace(column, name=f"{own.stem} {column.name}".strip()))
                stated = table
    return spike_trains(stated, columns, source.hints)
