"""Conventions for MATLAB's cell arrays and structs."""

import numpy as np

from poise.core.arrays import Numbers
from poise.core.errors import InputError, if_possible
from poise.core.passes import is_whole
from poise.data import Signal, Spikes
from poise.data.joining import signal_in_segments
from poise.data.names import is_not_of_the_brain
from poise.readers.assembling import (
    distinct,
    make_spikes,
    one_of,
    trains_to_spikes,
    trials_to_spikes,
)
from poise.readers.containers.arrays import loaded
from poise.readers.containers.matlab import Cells
from poise.readers.containers.source import Source
from poise.readers.containers.table import Table
from poise.readers.inference.choosing import choose, sign_of_trials
from poise.readers.inference.clock import to_seconds
from poise.readers.inference.trials import ask_if_trials, says_units, sign_in_times
from poise.readers.inference.variables import stated_for
from poise.readers.layouts.declaring import layout

_MOST_RATE = 500


def _cells(source: Source) -> dict[str, Cells]:
    """Those that --variable allows."""
    cells = {name: value for name, value in source.variables.items() if isinstance(value, Cells)}
    if source.hints.variable is None or not source.variables:
        return cells
    name = if_possible(choose, source.variables, source.hints.variable)
    return {name: cells[name]} if name in cells else {}


def _flat(trains: list[Numbers]) -> tuple[Numbers, Numbers]:
    return np.concatenate([np.empty(0), *trains]), np.array([train.size for train in trains])


def _ask_if_trials(source: Source, name: str) -> None:
    count = len(source.variables[name])
    ask_if_trials(count, sign_of_trials(source.variables, name, count, source.stem), source.hints)


def _in_bins(source: Source, trains: list[Numbers], milliseconds: float) -> Spikes:
    if not 0 < milliseconds < np.inf:
        raise InputError(f"Its bin size is {milliseconds:g} ms.")
    bins, sizes = _flat(trains)
    if sizes.size and 1000 * np.median(sizes) > _MOST_RATE * milliseconds * bins.max(initial=0) > 0:
        per_second = source.hints.sampling_rate
        if not per_second:
            raise InputError(
                f"With its bin size of {milliseconds:g} in ms, units would fire over {_MOST_RATE} "
                f"times a second. If it is in seconds, give --sampling-rate {1 / milliseconds:g}."
            )
        milliseconds = 1000 / per_second
    note = f"Spike times are in bins of {milliseconds:g} ms, as the file states."
    per_second = source.hints.agreeing_with(1000 / milliseconds)
    if source.hints.lists_are_trials:
        return trials_to_spikes(bins / per_second, sizes, [note])
    return trains_to_spikes(bins / per_second, sizes, np.arange(1, sizes.size + 1), [note])


def _nested(source: Source) -> str | None:
    nested = {name for name, cells in _cells(source).items() if cells.depth > 1}
    name = if_possible(choose, source.variables, source.hints.variable) if nested else None
    return name if name in nested else None


@layout("Nested MATLAB cells", _nested)
def read_nested(source: Source) -> Spikes:
    """Each innermost cell, or its field of times, is a unit, as with MatClust. Where cells form a
    grid, `--trials` says whether one side of it counts trials.
    """
    name, hints = str(_nested(source)), source.hints
    cells: Cells = source.variables[name]
    if cells.is_grid and not hints.trials:
        raise InputError(
            f"The cells of {name!r} form a grid, which may be of units and trials. Give --trials "
            "rows or --trials columns (a cell of cells has its outer ones as rows), or --trials "
            "none if each cell is a unit."
        )
    _ask_if_trials(source, name)
    times, sizes = _flat(cells)
    side = {"rows": 0, "columns": -1}.get(hints.trials or "")
    places = [[str(each + 1) for each in place] for place in cells.places]
    trials = [int(place.pop(side)) for place in places] if side is not None else []
    names, index = distinct(np.array(["/".join(place) for place in places]))
    table = Table([], facts=source.facts + stated_for(source.variables, name))
    seconds, clock = to_seconds(times, np.repeat(np.arange(sizes.size), sizes), "", table, hints)
    if not says_units(name):
        ask_if_trials(sizes.size, sign_in_times(seconds, sizes), hints)
    notes = [f"Spike times from the nested cells of {name!r}.", clock]
    if hints.trials == "each":
        return trials_to_spikes(seconds, sizes, notes)
    segment = np.repeat(trials, sizes) if trials else None
    return make_spikes(seconds, names, np.repeat(index, sizes), notes, segment=segment)


def _asdf(source: Source) -> list[str]:
    def ends_so(cells: Cells) -> bool:
        has_tail = len(cells) > 2 and (cells[-2].size, cells[-1].size) == (1, 2)
        return has_tail and cells[-1][0] == len(cells) - 2

    return [name for name, cells in _cells(source).items() if ends_so(cells)]


@layout("ASDF", _asdf)
def read_asdf(source: Source) -> Spikes:
    """A cell of bin numbers for each unit, then the bin size in ms, then [units, bins]."""
    names = _asdf(source)
    *trains, bin_size, _ = source.variables[one_of(names, source.hints) if names[1:] else names[0]]
    return _in_bins(source, trains, float(bin_size[0]))


def _beside(source: Source, name: str, wanted: str) -> float | None:
    key = "/".join([*name.split("/")[:-1], wanted]).lower()
    found = [value for other, value in source.variables.items() if other.lower() == key]
    is_number = found and np.size(found[0]) == 1 and np.asarray(found[0]).dtype.kind in "iuf"
    return float(loaded(found[0])[0]) if is_number else None


def _with_binsize(source: Source) -> list[str]:
    """Times in seconds may stand beside the `binsize` of some analysis, and those are not meant."""

    def are_bins(name: str, times: Numbers) -> bool:
        if (count := _beside(source, name, "nbins")) is None:
            return is_whole(times)
        return bool(count / 2 < times.max(initial=0) <= count + 1 or is_whole(times))

    cells = {n: own for n, own in _cells(source).items() if _beside(source, n, "binsize")}
    if len(cells) > 1:
        chosen = if_possible(choose, source.variables, source.hints.variable)
        cells = {name: own for name, own in cells.items() if name == chosen}
    return [name for name, own in cells.items() if own.depth == 1 and are_bins(name, _flat(own)[0])]


@layout("MATLAB with binsize", _with_binsize)
def read_binned(source: Source) -> Spikes:
    """A cell of bin numbers for each unit, beside a `binsize` in ms: ASDF2 and CRCNS."""
    (name,) = _with_binsize(source)
    _ask_if_trials(source, name)
    return _in_bins(source, source.variables[name], _beside(source, name, "binsize") or 0)


def _cellexplorer(source: Source) -> str | None:
    if source.hints.variable is None:
        for name in ("cell_metrics/spikes/times", "spikes/times"):
            root = name.partition("/")[0]
            is_its = f"{root}/UID" in source.variables or "cellinfo" in source.path.name
            if name in source.variables and is_its:
                return name
    return None


@layout("CellExplorer", _cellexplorer)
def read_cellexplorer(source: Source) -> Spikes:
    """`spikes.times` in seconds, from `.spikes.cellinfo.mat` or `.cell_metrics.cellinfo.mat`, less
    cells tagged as noise.
    """
    variables, name = source.variables, str(_cellexplorer(source))
    root, value = name.partition("/")[0], variables[name]
    times, sizes = _flat(value if isinstance(value, list) else [loaded(value)])
    names = loaded(variables.get(f"{root}/UID", np.arange(1, sizes.size + 1))).astype(int)
    seconds = times / source.hints.agreeing_with(1.0)
    spikes = trains_to_spikes(seconds, sizes, names, [f"CellExplorer's {name}, in seconds."])
    noisy = np.isin(spikes.unit_names, variables.get(f"{root}/tags/Noise", ()))
    if not noisy.any():
        return spikes
    kept = spikes.select(units=spikes.unit_names[~noisy])
    return kept.noted(*kept.notes, f"{noisy.sum():,} cells tagged as noise were left out.")


@layout(
    "wave_clus", lambda source: "cluster_class" in source.variables and not source.hints.variable
)
def read_wave_clus(source: Source) -> Spikes:
    """`cluster_class`: each spike's cluster, and its time in ms."""
    if (rows := np.atleast_2d(source.variables["cluster_class"])).shape[1] != 2:
        raise InputError("wave_clus's cluster_class needs two columns.")
    seconds = rows[:, 1] / (source.hints.per_second or 1000)
    return make_spikes(seconds, *distinct(rows[:, 0]), ["Cluster 0 holds the unassigned spikes."])


def _fieldtrip(source: Source) -> list[str]:
    roots = [
        name.removesuffix("trial")
        for name in source.variables
        if name.rpartition("/")[2] == "trial"
    ]
    return [root for root in roots if {f"{root}time", f"{root}label"} <= source.variables.keys()]


@layout("FieldTrip", _fieldtrip)
def read_fieldtrip(source: Source) -> Signal:
    """A struct of raw data, as a signal whose trials are segments."""
    root = one_of(roots, source.hints) if (roots := _fieldtrip(source))[1:] else roots[0]
    trials, axes = (source.variables[root + name] for name in ("trial", "time"))
    trials, axes = (each if isinstance(each, list) else [each] for each in (trials, axes))
    labels = np.atleast_1d(source.variables[f"{root}label"]).astype(str)
    parts = [np.atleast_2d(trial) for trial in trials]
    expected = [(labels.size, axis.size) for axis in axes]
    if [part.shape for part in parts] != expected or axes[0].size < 2:
        raise InputError("FieldTrip's trials do not match its labels and times. Give: raw data.")
    kept = np.array([not is_not_of_the_brain(label) for label in labels])
    kept |= not kept.any()
    rate = source.hints.agreeing_with(float(f"{(axes[0].size - 1) / np.ptp(axes[0]):.9g}"))
    return signal_in_segments([p[kept] for p in parts], rate, [a[0] for a in axes], labels[kept])
