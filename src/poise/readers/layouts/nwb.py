"""Neurodata Without Borders."""

from typing import Any

import numpy as np

from poise.core.arrays import Floats, Numbers
from poise.core.errors import InputError, require_extra
from poise.data import Signal, Spikes
from poise.data.joining import ROUNDED_STEPS, even_step, sampled_intervals, while_all_observed
from poise.data.names import is_noise
from poise.data.observed import cut_at, joined, outside
from poise.readers.assembling import one_of, trains_to_spikes
from poise.readers.containers.arrays import decoding, loaded
from poise.readers.containers.source import Source
from poise.readers.layouts.declaring import layout

_FOREVER = np.finfo(float).max
_SERIES = ("ElectricalSeries", "RoiResponseSeries")


def _times(table: Any) -> Floats:
    if table is None:
        return np.empty((0, 2))
    return np.column_stack([table["start_time"][:], table["stop_time"][:]]).astype(float)


def _valid(content: Any) -> Floats:
    invalid = _times(content.invalid_times)
    return outside(joined(invalid) if invalid.size else invalid, -_FOREVER, _FOREVER)


def _noisy(units: Any) -> Numbers:
    noisy = np.zeros(len(units), bool)
    for column in units.columns:
        cells = column.data
        has_one_each = getattr(cells, "shape", None) == noisy.shape
        if has_one_each and getattr(cells.dtype, "kind", "") in ("O", "S", "U"):
            noisy |= [is_noise(cell) for cell in cells[:]]
    return noisy


def _names(units: Any) -> Numbers:
    """An id must be a number. Where it only counts the rows, a column may hold the real name."""
    ids = loaded(units.id.data)
    if "unit_name" not in units.colnames or not np.array_equal(ids, np.arange(ids.size)):
        return ids
    return np.array(units["unit_name"][:]).astype(str)


def _spikes(content: Any, units: Any) -> Spikes:
    sizes = np.diff([0, *map(int, loaded(units.spike_times_index.data))])
    times, names, kept = loaded(units.spike_times.data), _names(units), ~_noisy(units)
    notes = ["Spike times in seconds, from the units table."]
    notes += [] if kept.all() else [f"{(~kept).sum():,} units labelled noise were left out."]
    spikes = trains_to_spikes(times[np.repeat(kept, sizes)], sizes[kept], names[kept], notes)
    has_intervals = "obs_intervals" in units.colnames
    own = [units["obs_intervals"][place] for place in np.flatnonzero(kept & has_intervals)]
    stated = [joined(each) for each in own if len(each)] or [spikes.intervals]
    return while_all_observed(spikes, [*stated, _valid(content)], to_the_end=False)


def _signal(content: Any, series: Any) -> Signal:
    values, note = np.atleast_2d(loaded(series.data).T), f"The signal {series.name!r}."
    names = np.arange(len(values))
    if series.rate:
        signal = Signal(values, series.rate, [note], units=names, start=series.starting_time)
    elif step := even_step(times := loaded(series.timestamps), ROUNDED_STEPS):
        intervals = sampled_intervals(times, step)
        signal = Signal(values, 1 / step, [note], units=names, intervals=intervals)
    else:
        raise InputError(f"The timestamps of {series.name!r} are not evenly spaced.")
    return signal.select(intervals=_valid(content).clip(-1e99, 1e99))


def _by_epochs(data: Spikes | Signal, epochs: Any) -> Spikes | Signal:
    """Cut at their edges. Time outside them is kept only where it has spikes."""
    if not (times := _times(epochs)).size:
        return data
    pieces = cut_at(data.intervals, times.ravel())
    if isinstance(data, Spikes):
        is_inside = joined(times).ravel().searchsorted(pieces.mean(axis=1)) % 2 == 1
        pieces = pieces[is_inside | (np.diff(data.times.searchsorted(pieces))[:, 0] > 0)]
    tags = epochs["tags"][:] if "tags" in epochs.colnames else [()] * len(times)
    labels = [" ".join(own) or f"epoch {number}" for number, own in enumerate(tags, 1)]
    return data.select(intervals=pieces).with_epochs(zip(labels, *times.T, strict=True))


def _named(content: Any, wanted: tuple[str, ...]) -> dict[str, Any]:
    def path(item: Any) -> str:
        return item.name if item.parent is content else f"{path(item.parent)}/{item.name}"

    items = (item for item in content.objects.values() if type(item).__name__ in wanted)
    return {path(item): item for item in items}


@layout("NWB", lambda source: source.path.suffix.lower() == ".nwb", suffixes=[".nwb"])
def read(source: Source) -> Spikes | Signal:
    """The units that are not labelled noise, while all were observed; or else a signal. Invalid
    times are left out, and epochs are segments. Needs the extra `nwb`.
    """
    require_extra("pynwb", "nwb")
    from pynwb import NWBHDF5IO

    with decoding(), NWBHDF5IO(source.path, "r") as file:
        content, hints = file.read(), source.hints
        tables = {
            n: t for n, t in _named(content, ("Units",)).items() if "spike_times" in t.colnames
        }
        series = _named(content, _SERIES)
        allowed = tables | series if hints.variable else tables or series
        allowed = series if hints.kind == "signal" else allowed
        if not allowed:
            wanted = "" if hints.kind == "signal" else "no units table with spike times, and "
            raise InputError(f"It has {wanted}no electrical or fluorescence series.")
        name = one_of(list(allowed), hints)
        data = _spikes(content, tables[name]) if name in tables else _signal(content, series[name])
        return _by_epochs(data, content.epochs)
