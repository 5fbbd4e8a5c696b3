"""Neurodata Without Borders."""

import numpy as np

from poise.core.errors import InputError, require_extra
from poise.data import Spikes
from poise.readers.assembling import trains_to_spikes
from poise.readers.containers.arrays import decoding
from poise.readers.containers.source import Source
from poise.readers.layouts.declaring import layout


@layout("NWB", lambda source: source.path.suffix.lower() == ".nwb", suffixes=[".nwb"])
def read(source: Source) -> Spikes:
    """All spike times of the units table. Needs the extra `nwb`."""
    require_extra("pynwb", "nwb")
    from pynwb import NWBHDF5IO

    with decoding(), NWBHDF5IO(source.path, "r") as file:
        units = file.read().units
        if units is None or "spike_times" not in units.colnames:
            raise InputError("It has no units table with spike times. Sort its spikes first.")
        ends = np.asarray(units.spike_times_index.data[:], np.int64)
        times, names = np.asarray(units.spike_times.data[:]), np.asarray(units.id.data[:])
    note = "Spike times in seconds, from the units table."
    return trains_to_spikes(times, np.diff(ends, prepend=0), names, [note])
