"""Continuous signals, such as EEG or local field potentials."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from poise.core.arrays import Integers, Numbers, finite, number
from poise.data.binned import Binned, Counts, Raster
from poise.data.observed import checked_names
from poise.data.spikes import Spikes


class Signal(Binned):
    """An array of channels × samples, taken `rate` times a second.

    >>> Signal([[0] * 50 + [9] + [0] * 49], rate=100).events(threshold=3).times.tolist()
    [0.5]
    """

    def __init__(
        self,
        channels_by_samples: ArrayLike,
        rate: float,
        notes: Sequence[str] = (),
        *,
        units: ArrayLike | None = None,
        start: float = 0,
        intervals: ArrayLike | None = None,
    ) -> None:
        self.values = np.atleast_2d(finite("The signal", channels_by_samples, dimensions=2))
        self.unit_names, self.notes = checked_names(units, self.values.shape), tuple(notes)
        self._set_clock(1 / number("rate", rate), start, intervals)

    @property
    def rate(self) -> float:
        return 1 / self.spacing

    def _extremes(self, channel: Numbers, threshold: float) -> Integers:
        """The sample at which each excursion beyond the mean ± `threshold` SD goes furthest."""
        deviation = channel - channel.mean()
        beyond = np.flatnonzero(np.abs(deviation) > threshold * deviation.std())
        begins = (np.diff(beyond, prepend=-2) > 1) | np.isin(beyond, self.offsets)
        begins |= np.diff(deviation[beyond] > 0, prepend=False)
        furthest_first = np.lexsort((-np.abs(deviation[beyond]), begins.cumsum()))
        return beyond[furthest_first[begins]]

    def events(self, threshold: float = 3) -> Spikes:
        """In each channel, one event for each excursion beyond its mean ± `threshold` SD."""
        samples = [self._extremes(row, number("threshold", threshold)) for row in self.values]
        channel = np.repeat(np.arange(len(samples)), [own.size for own in samples])
        note = f"An event is the extreme of an excursion beyond {threshold:g} standard deviations."
        times = self.time_of(np.concatenate(samples))
        events = Spikes.indexed(times, self.unit_names, channel, (*self.notes, note))
        return events._with(intervals=self.intervals)

    def counts(self, bin_width: float | None = None) -> Counts:
        """The default `events` of all channels, by default in bins of one sample."""
        return self.events().counts(self.spacing if bin_width is None else bin_width)

    def raster(self, bin_width: float | None = None) -> Raster:
        """The default `events` of each channel."""
        return self.events().raster(self.spacing if bin_width is None else bin_width)
