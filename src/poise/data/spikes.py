"""Spike times and their units."""

from collections.abc import Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike

from poise.core.arrays import Floats, Integers, Numbers, finite
from poise.core.errors import InputError
from poise.core.files import StrPath
from poise.core.guards import unmasked
from poise.core.passes import numbered
from poise.data import binning, saving
from poise.data.binned import Counts, Raster
from poise.data.clocks import in_seconds
from poise.data.observed import Observed, checked_intervals, spans

if TYPE_CHECKING:
    import pandas as pd


def refuse_rounded(names: Numbers) -> None:
    if names.dtype.kind == "f" and (np.abs(names) > 2**53).any():
        raise InputError(
            "Some units' labels are numbers too long to be told apart. Give them as text, "
            "such as with a letter in front."
        )


def numbered_units(units: ArrayLike, spikes: int) -> tuple[Numbers, Numbers]:
    """The sorted distinct labels, and for each spike the place of its label among them."""
    labels = np.asarray(unmasked("units", units))
    if labels.shape != (spikes,):
        raise InputError(f"units has shape {labels.shape}. Give one for each of {spikes:,} spikes.")
    names, places = numbered(labels.astype(str) if labels.dtype == object else labels)
    refuse_rounded(names)
    return names, places


class Spikes(Observed):
    """Spike times in seconds, with a label of any kind for each one's unit.

    >>> spikes = Spikes([0.5, 0.1, 2.0], ["a", "b", "a"])
    >>> spikes.select(stop=1, units=["a"]).times.tolist()
    [0.5]

    Without `intervals`, they were observed from the first spike to the last.
    """

    times: Floats
    """In order."""
    unit_index: Numbers
    """For each spike, the place of its unit in `unit_names`. Without labels, all have unit 0."""
    unit_wells: Numbers | None = None
    """For a plate, the well of each unit."""

    def __init__(
        self,
        times: ArrayLike,
        units: ArrayLike | None = None,
        *,
        intervals: ArrayLike | None = None,
    ) -> None:
        seconds = finite("times", in_seconds(times), empty=True).astype(np.float64, copy=False)
        unlabelled = np.zeros(1, np.int64), np.zeros(seconds.size, np.int64)
        self._hold(seconds, *(unlabelled if units is None else numbered_units(units, seconds.size)))
        if intervals is not None:
            kept = self.observed_in(checked_intervals(intervals))
            if outside := self.times.size - kept.times.size:
                raise InputError(
                    f"{outside:,} spikes lie outside the intervals. To leave them out, use "
                    "select(intervals=...)."
                )
            self.intervals = kept.intervals

    @classmethod
    def indexed(
        cls,
        times: Floats,
        names: Numbers,
        index: Integers,
        notes: Sequence[str] = (),
        wells: Numbers | None = None,
    ) -> Self:
        """From finite times, and the place of each spike's unit among some names."""
        spikes = cls.__new__(cls)
        spikes._hold(times, names, index)
        return spikes._with(notes=tuple(notes), unit_wells=wells)

    def _hold(self, times: Floats, names: Numbers, index: Integers) -> None:
        index = index.astype(np.int32)
        for order_of in (binning.rough_order, partial(np.argsort, kind="stable")):
            if not (times[1:] >= times[:-1]).all():
                order = order_of(times)
                index = index[order]
                times = times[order]
        follows = np.append(False, times[1:] == times[:-1])
        if follows.any():  # simultaneous spikes go in order of unit
            tied = np.flatnonzero(follows | np.roll(follows, -1))
            moment = np.cumsum(~follows[tied]) * names.size
            index[tied] = np.sort(moment + index[tied]) - moment
        self.times, self.unit_names, self.unit_index = times, names, index
        first, last = times[[0, -1]] if times.size else (0.0, 0.0)
        self.intervals = np.array([[first, np.nextafter(last, np.inf)]])

    def __repr__(self) -> str:
        return (
            f"<Spikes: {self.times.size:,} of {self.unit_names.size:,} unit(s), in "
            f"{len(self.intervals):,} interval(s) from {self.start:.10g} to {self.stop:.10g} s>"
        )

    @property
    def units(self) -> Numbers:
        """The name of each spike's unit."""
        return self.unit_names[self.unit_index]

    @cached_property
    def tick(self) -> float:
        """The spacing of the grid that the times lie on, or 0 if they lie on none."""
        return binning.clock_tick(self.times)

    _derived = ("times", "tick")

    def _of_units(self, places: Integers) -> Self:
        new_place = np.full(self.unit_names.size, -1, np.int32)
        new_place[places] = np.arange(places.size)
        index = new_place[self.unit_index]
        return self._with(
            times=self.times[index >= 0],
            unit_index=index[index >= 0],
            unit_names=self.unit_names[places],
            unit_wells=None if self.unit_wells is None else self.unit_wells[places],
        )

    def _during(self, pieces: Floats, places: Integers | None = None) -> Self:
        first, last = np.searchsorted(self.times, pieces).T
        kept = slice(first[0], last[0]) if len(pieces) == 1 else spans(first, last)
        return self._with(
            times=self.times[kept], unit_index=self.unit_index[kept], intervals=pieces
        )

    def observed_in(self, intervals: Floats, *, to_the_end: bool = True) -> Self:
        """The spikes in ordered intervals, which may reach beyond the first and the last.

        With `to_the_end`, a spike at a stop still counts.
        """
        starts, stops = np.array(intervals, np.float64).T
        if to_the_end:
            is_met = self.times.searchsorted(stops, "right") > self.times.searchsorted(stops)
            is_met &= stops < np.append(starts[1:], np.inf)
            stops[is_met] = np.nextafter(stops[is_met], np.inf)
        return self._during(np.column_stack([starts, stops]))

    def to_dataframe(self) -> "pd.DataFrame":
        """A row for each spike."""
        import pandas as pd

        return pd.DataFrame({"time": self.times, "unit": self.units})

    def save(self, path: StrPath, *, overwrite: bool = False) -> Path:
        """Write a CSV or an NWB file. Only NWB keeps units that never fired, and exact intervals.

        From CSV, each interval comes back as the time from its first spike to its last.
        """
        return saving.save(self, path, overwrite)

    def wells(self) -> dict[str, "Spikes"]:
        """Each well of a plate as a recording of its own, in plate order; empty for no plate."""
        if self.unit_wells is None:
            return {}
        wells = {}
        for well in sorted(set(self.unit_wells.tolist()), key=lambda w: (w[:1], len(w), w)):
            own = self._of_units(np.flatnonzero(self.unit_wells == well))
            wells[well] = own._with(unit_wells=None)
        return wells

    def bins(self, bin_width: float | None) -> binning.Bins:
        width = binning.chosen_width(self.times, self.tick, bin_width, self.duration)
        return binning.Bins(self.times, self.tick, self.intervals, width)

    def counts(self, bin_width: float | None = None) -> Counts:
        """The spikes of all units in each bin. By default it is their mean interval."""
        bins = self.bins(bin_width)
        return self.counted_in(bins, bins.counts())

    def counted_in(self, bins: binning.Bins, counts: Numbers) -> Counts:
        return Counts(counts, bins.width, self.notes)._with(intervals=bins.intervals)

    def raster(self, bin_width: float | None = None, *, dtype: type = np.int64) -> Raster:
        """The spikes of each unit in each bin, as a sparse array."""
        from scipy.sparse import csr_array

        bins, places = self.bins(bin_width), np.empty(self.times.size, np.int32)
        for part, own in bins.places():
            places[part] = own
        entries: Any = np.ones(self.times.size, dtype), (self.unit_index, places)
        values = csr_array(entries, (self.unit_names.size, bins.size))
        raster = Raster(values, bins.width, self.notes, units=self.unit_names)
        return raster._with(intervals=bins.intervals)
