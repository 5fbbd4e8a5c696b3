"""Reading what labs have: spike tables, binned counts, rasters and columns of numbers."""

from poise.readers.data import Counts, Spikes
from poise.readers.reading import is_recording, read_column, read_recording, read_spikes

__all__ = ["Counts", "Spikes", "is_recording", "read_column", "read_recording", "read_spikes"]
