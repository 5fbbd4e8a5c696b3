"""Continuous signals, such as EEG, local field potentials or calcium traces."""

from collections.abc import Callable, Iterator, Sequence
from typing import Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from poise.core.arrays import Floats, Integers, Range, finite, number
from poise.core.errors import InputError
from poise.core.threads import on_threads, usable_threads
from poise.data import filters
from poise.data.binned import Binned, Counts, Raster
from poise.data.observed import checked_names, joined, outside
from poise.data.spikes import Spikes

Result = TypeVar("Result")
_RINGING_CYCLES = 2
_LEAST_STILL_SECONDS, _LEAST_STILL_SAMPLES, _LEAST_MOVING = 0.1, 10, 0.7
_CHANNELS_FOR_A_THREAD = 32
"""A thread holds about eight copies of its channel."""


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
        given = channels_by_samples
        # An array stays as it is, since it may be large.
        is_kept = type(given) in (np.ndarray, np.memmap) and np.asarray(given).dtype.kind in "iuf"
        self.values = np.atleast_2d(given if is_kept else finite("The signal", given, dimensions=2))
        if self.values.ndim > 2 or not self.values.size:
            raise InputError(f"The signal has shape {self.values.shape}. Give: channels × samples.")
        self.unit_names, self.notes = checked_names(units, self.values.shape), tuple(notes)
        self._set_clock(1 / number("rate", rate), start, intervals)
        if not np.isfinite([self.values.min(), self.values.max()]).all():
            row = int(np.isfinite(self.values.sum(axis=1)).argmin())
            time = self.time_of(np.isfinite(self.values[row]).argmin(keepdims=True))[0]
            raise InputError(
                f"Channel {self.unit_names[row]} has no finite value at {time:.10g} s. Leave out "
                "that channel, or that stretch of time."
            )

    @property
    def rate(self) -> float:
        return float(f"{1 / self.spacing:.14g}")

    @property
    def segments(self) -> list[Floats]:
        """The channels × samples of each interval."""
        return np.split(self.values, self.offsets[1:], axis=1)

    def each_channel(self, function: Callable[[Self], Result]) -> Iterator[Result]:
        """The results for each channel alone, less its mean and in double precision."""

        def of(place: int) -> Result:
            row = self.values[place : place + 1].astype(np.float64)
            row -= row[0, 0]  # so that a flat channel is exactly 0
            row -= row.mean()
            return function(self._with(values=row, unit_names=self.unit_names[place : place + 1]))

        count = self.unit_names.size
        threads = min(usable_threads(), -(-count // _CHANNELS_FOR_A_THREAD))
        return on_threads(of, range(count), threads)

    def filtered(self, low: float, high: float) -> Self:
        """Band-passed without delay, each segment on its own. A `low` of 0 gives a low-pass."""
        taps = filters.band_pass((low, high), self.rate)
        values = np.empty(self.values.shape, np.result_type(self.values.dtype, np.float32))
        for own, out in zip(self.values, values, strict=True):
            for first, last in zip(self.offsets, self.offsets + self.lengths, strict=True):
                out[first:last] = filters.applied(taps, own[first:last].astype(float, copy=False))
        return self._with(values=values)

    def averaged(self, bin_width: float) -> Self:
        """The mean in bins that are a whole number of samples."""
        merged = self._merged(bin_width)
        return merged._with(values=merged.values * (self.spacing / merged.spacing))

    def standardised(self, band: Range | None) -> Self:
        """For events. Beside a segment's ends, where a filter rings, the values are 0."""
        own = self.filtered(*band) if band else self._with(values=self.values.astype(np.float64))
        values = own.values
        values -= values.mean(axis=1, keepdims=True)
        values /= np.maximum(values.std(axis=1, keepdims=True), np.finfo(values.dtype).tiny)
        reach = round(_RINGING_CYCLES * self.rate / band[1]) if band else 0
        for edge in (*self.offsets, values.shape[1]):
            values[:, max(edge - reach, 0) : edge + reach] = 0
        return own

    def without_dropouts(self) -> Self:
        """Less each stretch in which all channels stand still, unless one usually does."""
        still = self.values[0, 1:] == self.values[0, :-1]
        for row in self.values[1:]:
            if still.any():
                still &= row[1:] == row[:-1]
        runs = np.flatnonzero(np.diff(still, prepend=False, append=False)).reshape(-1, 2)
        runs = runs[
            np.diff(runs)[:, 0] >= max(_LEAST_STILL_SECONDS * self.rate, _LEAST_STILL_SAMPLES)
        ]
        if not runs.size or still.all():
            return self
        moving = [(row[1:] != row[:-1]).sum() for row in self.values]
        if np.median(moving) < _LEAST_MOVING * (still.size - np.diff(runs).sum()):
            return self
        gaps = self.time_of(runs.ravel()).reshape(-1, 2) + np.array([0, self.spacing])
        kept = self.select(intervals=outside(joined(gaps), self.start, self.stop))
        lost = self.duration - kept.duration
        note = f"{lost:,.3g} s in which all channels stand still were left out."
        return kept.noted(*self.notes, note)

    def extremes(self, samples: Floats, low: float, high: float) -> Integers:
        """Where each excursion of a channel below `low`, or above `high`, goes furthest."""
        beyond = np.flatnonzero((samples < low) | (samples > high))
        begins = (np.diff(beyond, prepend=-2) > 1) | np.isin(beyond, self.offsets)
        is_high = samples[beyond] > high
        begins |= np.diff(is_high, prepend=False)
        furthest_first = np.lexsort((np.where(is_high, -1, 1) * samples[beyond], begins.cumsum()))
        return beyond[furthest_first[begins]]

    def events_at(self, places: Sequence[Integers]) -> Spikes:
        """An event at some samples of each channel."""
        channel = np.repeat(np.arange(len(places)), [own.size for own in places])
        times = self.time_of(np.concatenate(places))
        events = Spikes.indexed(times, self.unit_names, channel, self.notes)
        return events._with(intervals=self.intervals, tick=self.spacing)

    def events(self, threshold: float = 3, band: Range | None = None) -> Spikes:
        """In each channel, one event for each excursion beyond its mean ± `threshold` SD.

        With a `band` in Hz, the channel is filtered first.
        """
        deviations = number("threshold", threshold)

        def of(channel: Signal) -> Integers:
            return self.extremes(channel.standardised(band).values[0], -deviations, deviations)

        return self.events_at(list(self.each_channel(of)))

    def counts(self, bin_width: float | None = None) -> Counts:
        """The default `events` of all channels, by default in bins of one sample."""
        return self.events().counts(self.spacing if bin_width is None else bin_width)

    def raster(self, bin_width: float | None = None) -> Raster:
        """The default `events` of each channel."""
        return self.events().raster(self.spacing if bin_width is None else bin_width)
