"""Neurodata Without Borders."""

from functools import reduce
from typing import Any

import numpy as np

from poise.core.arrays import Floats
from poise.core.errors import InputError, require_extra
from poise.data import Spikes
from poise.data.observed import common, joined, outside
from poise.readers.assembling import trains_to_spikes
from poise.readers.containers.arrays import decoding
from poise.readers.containers.source import Source
from poise.readers.layouts.declaring import layout

_FOREVER = np.finfo(float).max


def _observed(content: Any) -> Floats | None:
    """The time in which every unit was observed and that is not invalid, if the file says."""
    units, invalid = content.units, content.invalid_times
    stated = list(units["obs_intervals"][:]) if "obs_intervals" in units.colnames else []
    stated = [joined(each) for each in stated if len(each)]
    if invalid is not None and len(invalid):
        times = np.column_stack([invalid["start_time"][:], invalid["stop_time"][:]])
        stated.append(outside(joined(times), -_FOREVER, _FOREVER))
    return reduce(lambda one, other: common(one, other)[0], stated) if stated else None


@layout("NWB", lambda source: source.path.suffix.lower() == ".nwb", suffixes=[".nwb"])
def read(source: Source) -> Spikes:
    """The units table, while every unit was observed, less invalid times. Needs the extra `nwb`."""
    require_extra("pynwb", "nwb")
    from pynwb import NWBHDF5IO

    with decoding(), NWBHDF5IO(source.path, "r") as file:
        content = file.read()
        units = content.units
        if units is None or "spike_times" not in units.colnames:
            raise InputError("It has no units table with spike times. Sort its spikes first.")
        ends = np.asarray(units.spike_times_index.data[:], np.int64)
        times, names = np.asarray(units.spike_times.data[:]), np.asarray(units.id.data[:])
        observed = _observed(content)
    note = "Spike times in seconds, from the units table."
    spikes = trains_to_spikes(times, np.diff(ends, prepend=0), names, [note])
    if observed is None:
        return spikes
    if not common(spikes.intervals, observed)[0].size:
        raise InputError("There is no valid time in which all of its units were observed.")
    kept = spikes.select(intervals=observed)
    lost = spikes.times.size - kept.times.size
    return kept.noted(
        *spikes.notes,
        f"{lost:,} spikes were left out, in invalid times or while some unit was not observed.",
    )
