"""What is analysed. Each type keeps its units, its clock and the intervals that were observed."""

from poise.data.binned import Counts, Raster
from poise.data.signal import Signal
from poise.data.spikes import Spikes

Activity = Spikes | Raster | Counts
Data = Activity | Signal

__all__ = ["Activity", "Counts", "Data", "Raster", "Signal", "Spikes"]
