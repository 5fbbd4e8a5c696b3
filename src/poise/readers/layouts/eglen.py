"""The layout of the retinal and cultured recordings that Eglen et al. (2014) curate."""

import numpy as np

from poise.data import Spikes
from poise.readers.assembling import distinct, trains_to_spikes
from poise.readers.containers.arrays import loaded
from poise.readers.containers.source import Source
from poise.readers.containers.table import array_column
from poise.readers.layouts.declaring import layout


def _has_trains(source: Source) -> bool:
    wanted = source.hints.variable in (None, "spikes")
    return wanted and {"spikes", "sCount"} <= set(source.variables)


@layout("HDF5 with spikes and sCount", _has_trains)
def read(source: Source) -> Spikes:
    """Times in seconds, unit after unit, and `names` if present."""
    variables, hints = source.variables, source.hints
    times = array_column("spikes", 1, loaded(variables["spikes"]).ravel()).numbers()
    sizes = array_column("sCount", 2, loaded(variables["sCount"]).ravel()).numbers()
    names = np.arange(sizes.size)
    if "names" in variables:
        labels, index = distinct(loaded(variables["names"]).ravel())
        names = labels[index]
    note = "Spike times from 'spikes', shared among the units by 'sCount'."
    return trains_to_spikes(times / (hints.per_second or 1), sizes, names, [note])
