"""What is analysed. Each type keeps its units, its clock and the intervals that were observed."""

from poise.data.binned import Counts, Raster
from poise.data.signal import Signal
from poise.data.spikes import Spikes

Data = Spikes | Raster | Counts | Signal

__all__ = ["Counts", "Data", "Raster", "Signal", "Spikes"]
