"""Reading what labs have: spike tables, binned counts, rasters, signals and columns of numbers."""

from poise.data import Counts, Spikes
from poise.readers.containers.source import Source
from poise.readers.finding import is_recording
from poise.readers.layouts import layout
from poise.readers.reading import read_column, read_recording, read_signal, read_spikes

__all__ = [
    "Counts",
    "Source",
    "Spikes",
    "is_recording",
    "layout",
    "read_column",
    "read_recording",
    "read_signal",
    "read_spikes",
]
