"""The simulators NEST and PyNN, which write milliseconds."""

import re
from collections import defaultdict
from pathlib import Path

import numpy as np

from poise.core.arrays import Floats, Numbers
from poise.core.errors import InputError
from poise.data import Spikes
from poise.readers.assembling import distinct, make_spikes
from poise.readers.containers.source import Source
from poise.readers.hints import Hints
from poise.readers.layouts.declaring import layout

_MILLISECONDS = 1000.0
_OF_A_THREAD = re.compile(r"(?P<label>.+)-(?P<recorder>\d+)-\d+\.\w+")
_VERSION_2 = re.compile(rb"\s*(\d+[ \t]+)?\d[\d.]*[ \t]*(\r|\n|\Z)")
_WRITTEN_BY_VERSION_2 = re.compile(rb"\d+\t\d+\.\d{3}\t\r?\n")


def _is_nest(path: Path) -> bool:
    if not path.is_file():
        return False
    with Source(path, Hints()) as source:
        head = source.head
    if source.suffix == ".gdf":
        return not head.strip() or bool(_VERSION_2.match(head.removeprefix(b"\xef\xbb\xbf")))
    is_named = _OF_A_THREAD.fullmatch(path.name)
    return b"# NEST version" in head[:200] or bool(is_named and _WRITTEN_BY_VERSION_2.match(head))


def _by_recorder(folder: Path) -> dict[tuple[str, str], list[Path]]:
    found = defaultdict(list)
    for path in sorted(folder.glob("*-*-*.*")):
        if (name := _OF_A_THREAD.fullmatch(path.name)) and _is_nest(path):
            found[name["label"], name["recorder"]].append(path)
    return found


def _has_spikes(path: Path) -> bool:
    """A multimeter's file has more columns."""
    with Source(path, Hints()) as source:
        return not re.search(rb"\btime_(ms|offset)[ \t]+\w", source.head)


def _files(path: Path) -> list[Path]:
    """A recorder's threads; or a folder's recorders, unless they are of several simulations."""
    if path.is_dir():
        recorders = {key: own for key, own in _by_recorder(path).items() if _has_spikes(own[0])}
        is_one = all(len(set(names)) == len(recorders) for names in zip(*recorders, strict=True))
        return [file for own in recorders.values() for file in own] if is_one else []
    name = _OF_A_THREAD.fullmatch(path.name)
    if not (name or path.suffix.lower() in (".gdf", ".dat")) or not _is_nest(path):
        return []
    return _by_recorder(path.parent)[name["label"], name["recorder"]] if name else [path]


def _in_file(source: Source) -> tuple[Floats, Numbers]:
    if not re.search(rb"(?m)^\W*\d", re.sub(rb"#.*", b"", source.head)):
        return np.empty(0), np.empty(0, int)  # a thread whose neurons never fired
    if not _has_spikes(source.path):
        raise InputError("It is from a NEST multimeter. Give: the files of a spike recorder.")
    columns, hints = source.table.columns, source.hints
    time, offset = columns[:2][-1], columns[2:]
    times = time.numbers()
    if time.name == "time_step" or (times.dtype.kind == "i" and not time.name):
        if not (per_second := hints.per_second):
            raise InputError(
                "NEST wrote steps of the simulation. Give --sampling-rate, which is 10000 for a "
                "resolution of 0.1 ms."
            )
    else:
        per_second = hints.agreeing_with(_MILLISECONDS) if time.name else hints.per_second
    early = offset[0].numbers(signed=True) / _MILLISECONDS if offset else 0
    units = columns[0].numbers() if len(columns) > 1 else np.zeros(times.size, int)
    return times / (per_second or _MILLISECONDS) - early, units


@layout("NEST", files=_files)
def read_nest(source: Source) -> Spikes:
    """A spike recorder's `.gdf` or `.dat` files, in ms. Those of its threads are read together, and
    a folder's recorders too.
    """
    files, parts, owners = _files(source.path), [], dict[int, str]()
    for path in files:
        with Source(path, source.hints) as own:
            parts.append(_in_file(own))
        recorder = path.name.rpartition("-")[0]
        if any(owners.setdefault(unit, recorder) != recorder for unit in np.unique(parts[-1][1])):
            raise InputError(
                "Two of its recorders hold the same neurons. Give: one of their files."
            )
    times, units = map(np.concatenate, zip(*parts, strict=True))
    note = f"NEST's spikes, from {len(files):,} file(s)."
    return make_spikes(times, *distinct(units), [note])


def _is_pynn(source: Source) -> bool:
    return len(re.findall(rb"(?m)^# ?(first_id|last_id|variable|dt|n) ?=", source.head)) > 2


@layout("PyNN", _is_pynn)
def read_pynn(source: Source) -> Spikes:
    """A text file of spikes: the time in ms, and the neuron."""
    variable = re.search(rb"(?m)^# ?variable ?= ?(\w+)", source.head)
    if variable and variable[1] != b"spikes":
        raise InputError(f"PyNN recorded {variable[1].decode()} in it. Give: a file of spikes.")
    if len(columns := source.table.columns) != 2:
        raise InputError("PyNN's spikes have two columns: the time and the neuron.")
    times = columns[0].numbers() / (source.hints.per_second or _MILLISECONDS)
    return make_spikes(times, *distinct(columns[1].numbers()), ["PyNN's spikes."])
