"""Activity in equal bins: of a whole population, or of each unit."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike

from poise.core.arrays import Floats, Integers, Numbers, finite, non_negative, number
from poise.core.errors import InputError
from poise.core.guards import unmasked
from poise.core.passes import add_at, narrowed, parts, whole_type
from poise.data.observed import Observed, checked_intervals, checked_names, spans

if TYPE_CHECKING:
    import pandas as pd
    from scipy.sparse import csr_array

_WHOLE_WITHIN = 0.01
_MOST_BYTES_SUMMED_NARROWLY = 2**15 // 2**8
"""So many bytes fit a sum of 16 bits, which is faster."""


class Binned(Observed):
    """The last axis of `values` is time. It holds the observed bins alone, end to end."""

    values: Any
    spacing: float
    """The length of a bin on the data's clock."""

    def _set_clock(
        self, bin_width: float | None, start: float, intervals: ArrayLike | None
    ) -> None:
        self.in_seconds, bins = bin_width is not None, self.values.shape[-1]
        self.spacing = 1.0 if bin_width is None else number("bin_width", bin_width)
        first = float(finite("start", [start])[0])
        if intervals is None:
            self.intervals = np.array([[first, first + bins * self.spacing]])
            return
        self.intervals = checked_intervals(intervals)
        if self.lengths.sum() != bins or not self.lengths.all():
            raise InputError(
                f"The intervals hold {self.lengths.sum():,} bins, and there are {bins:,}. Give: "
                "the observed bins alone. To cut data, use select(intervals=...)."
            )

    @property
    def bin_width(self) -> float | None:
        """In seconds, if that is known."""
        return self.spacing if self.in_seconds else None

    def in_bins_of(self, seconds: float) -> Self:
        """The same data on a clock of seconds, given how long a bin lasts."""
        factor = number("bin_width", seconds) / self.spacing
        if self.in_seconds and abs(factor - 1) > _WHOLE_WITHIN:
            raise InputError(f"The data state bins of {self.spacing:g} s, and not {seconds:g} s.")
        return self._with(intervals=self.intervals * factor, spacing=seconds, in_seconds=True)

    @property
    def lengths(self) -> Integers:
        """The number of bins in each interval."""
        return np.rint(np.diff(self.intervals)[:, 0] / self.spacing).astype(np.int64)

    @property
    def offsets(self) -> Integers:
        """The place in `values` of each interval's first bin."""
        return np.asarray(self.lengths.cumsum() - self.lengths)

    def time_of(self, places: Integers) -> Floats:
        """When the bins at these places begin."""
        if len(self.intervals) == 1:
            return np.asarray(self.start + places * self.spacing)
        interval = np.searchsorted(self.offsets, places, "right") - 1
        return np.asarray(
            self.intervals[interval, 0] + (places - self.offsets[interval]) * self.spacing
        )

    def place_of(self, times: Floats) -> Integers:
        """The place of the first bin that begins at about each time, or later."""
        interval = np.maximum(
            np.searchsorted(self.intervals[:, 0], times + self.spacing / 2, "right") - 1, 0
        )
        inside = np.rint((times - self.intervals[interval, 0]) / self.spacing).astype(np.int64)
        return np.asarray(self.offsets[interval] + np.clip(inside, 0, self.lengths[interval]))

    def _cut(self, places: Integers, first: Integers, last: Integers) -> Self:
        """Bins `first` up to `last`, counted inside the intervals at `places`."""
        kept = last > first
        if not kept.any():
            raise InputError(f"That leaves no whole bin of {self.spacing:g}.")
        places, first, last = places[kept], first[kept], last[kept]
        begin, end = self.offsets[places] + first, self.offsets[places] + last
        bins = slice(begin[0], end[0]) if len(places) == 1 else spans(begin, end)
        edges = self.intervals[places, :1] + np.column_stack([first, last]) * self.spacing
        values = self.values
        if (end - begin).sum() < values.shape[-1]:
            values = values[bins] if values.ndim == 1 else values[:, bins]
        return self._with(values=values, intervals=edges)

    def _during(self, pieces: Floats, places: Integers) -> Self:
        """A bin is kept if its middle is."""
        edges = np.ceil((pieces - self.intervals[places, :1]) / self.spacing - 0.5).astype(np.int64)
        return self._cut(places, edges[:, 0], edges[:, 1])

    def _of_units(self, places: Integers) -> Self:
        return self._with(values=self.values[places], unit_names=self.unit_names[places])

    def _merged(self, bin_width: float | None) -> Self:
        """In wider bins. What is left over at the end of each interval is dropped."""
        ratio = 1 if bin_width is None else number("bin_width", bin_width) / self.spacing
        if abs(ratio - (factor := max(round(ratio), 1))) > _WHOLE_WITHIN:
            scale, unit = (1000, "ms") if self.in_seconds else (1, "step(s) of unknown length")
            raise InputError(
                f"The data have bins of {scale * self.spacing:g} {unit}, so the bin width must be "
                f"a whole multiple of that, not {scale * (bin_width or 0):g} {unit}."
            )
        if factor == 1:
            return self
        every = np.arange(len(self.intervals))
        whole = self._cut(every, 0 * every, self.lengths // factor * factor)
        return whole._with(values=_summed(whole.values, factor), spacing=self.spacing * factor)

    def to_dataframe(self) -> "pd.DataFrame":
        """A row for each bin or sample, by its time, and a column for each unit if it has any."""
        import pandas as pd

        values = self.values.toarray() if hasattr(self.values, "toarray") else self.values
        time = pd.Index(self.time_of(np.arange(values.shape[-1])), name="time")
        return pd.DataFrame(values.T, time, self.unit_names if values.ndim > 1 else ["activity"])

    def __repr__(self) -> str:
        units = f"{self.unit_names.size:,} units, " if self.unit_names.size else ""
        clock = f"{self.spacing:g} s" if self.in_seconds else f"{self.spacing:g} step(s)"
        return (
            f"<{type(self).__name__}: {units}{self.values.shape[-1]:,} bins of {clock}, in "
            f"{len(self.intervals):,} interval(s) from {self.start:.10g} to {self.stop:.10g}>"
        )


def _sum_type(values: Any) -> type:
    return np.float64 if values.dtype.kind == "f" else np.int64


def summed_over_units(raster: Any) -> Numbers:
    if getattr(raster, "format", "") == "csr":
        return add_at(np.zeros(raster.shape[1], _sum_type(raster)), raster.indices, raster.data)
    small = raster.dtype.itemsize == 1 and raster.shape[0] <= _MOST_BYTES_SUMMED_NARROWLY
    total = raster.sum(axis=0, dtype=np.int16 if small else _sum_type(raster))
    return np.asarray(total, _sum_type(raster)).ravel()


def _summed(values: Any, factor: int) -> Any:
    """Each `factor` successive bins as one."""
    is_dense, dtype = isinstance(values, np.ndarray), _sum_type(values)
    entries = values if is_dense else values.data
    if values.ndim == 1 and entries.dtype.kind == "i":
        dtype = whole_type(factor * int(entries.max(initial=0)), values.size // factor)
    elif not is_dense and entries.dtype == np.int32:  # a raster never gets fewer bits than it had
        dtype = whole_type(factor * int(entries.max(initial=0)), size=0)
    if is_dense:
        grouped = values.reshape(*values.shape[:-1], -1, factor)
        return np.einsum("...j->...", grouped, dtype=dtype, casting="same_kind")
    from scipy.sparse import csr_array

    rows = entries.astype(dtype), values.indices // factor, values.indptr.copy()
    merged = csr_array(rows, (values.shape[0], values.shape[1] // factor))
    merged.sum_duplicates()
    return merged


class Counts(Binned):
    """The activity of a whole population in successive bins of `bin_width` seconds, or steps.

    >>> Counts([0, 2, 1, 4], bin_width=0.01).counts(0.02).activity.tolist()
    [2, 5]
    """

    def __init__(
        self,
        activity: ArrayLike,
        bin_width: float | None = None,
        notes: Sequence[str] = (),
        *,
        start: float = 0,
        intervals: ArrayLike | None = None,
    ) -> None:
        given: Any = activity
        is_series = type(given) is np.ndarray and given.dtype.kind == "i" and given.ndim == 1
        if not (is_series and given.min(initial=0) >= 0):  # the check would widen a long one
            given = non_negative("activity", given, empty=True)
        self.values = narrowed(given)
        self.unit_names, self.notes = np.empty(0, str), tuple(notes)
        self._set_clock(bin_width, start, intervals)

    @classmethod
    def on_clock_of(cls, other: Binned, activity: ArrayLike) -> "Counts":
        clock = {name: getattr(other, name) for name in ("intervals", "spacing", "in_seconds")}
        return cls(activity, notes=other.notes)._with(**clock)

    @cached_property
    def activity(self) -> Numbers:
        """`values`, which may have few bits, in 64: there, sums of squares do not overflow."""
        return np.asarray(self.values, _sum_type(self.values))

    @property
    def least_event(self) -> float:
        """The least count above 0, which stands for one spike; 1 in silence."""
        least = np.inf
        for own in (self.values[part] for part in parts(self.values.size)):
            least = min(least, own[own > 0].min()) if own.any() else least
            if least == 1 and own.dtype.kind == "i":
                break
        return float(least) if least < np.inf else 1

    @property
    def segments(self) -> list[Numbers]:
        """The activity in each interval."""
        return np.split(self.activity, self.offsets[1:])

    def counts(self, bin_width: float | None = None) -> "Counts":
        """In bins that are a whole multiple of the present ones."""
        return self._merged(bin_width)

    def raster(self, bin_width: float | None = None) -> "Raster":
        raise InputError("These counts are summed over units, so they give no raster.")


class Raster(Binned):
    """The activity of each unit in successive bins: an array of units × bins, dense or sparse.

    >>> raster = Raster([[0, 1, 1], [1, 1, 0]], bin_width=0.004, units=["a", "b"])
    >>> raster.select(units="b").activity.tolist()
    [1, 1, 0]
    """

    def __init__(
        self,
        units_by_bins: ArrayLike,
        bin_width: float | None = None,
        notes: Sequence[str] = (),
        *,
        units: ArrayLike | None = None,
        start: float = 0,
        intervals: ArrayLike | None = None,
    ) -> None:
        given: Any = unmasked("The raster", units_by_bins)
        is_sparse = hasattr(given, "tocsr")
        if is_sparse:
            from scipy.sparse import csr_array

            self.values = csr_array(given)
        elif isinstance(given, np.ndarray) and given.dtype.kind in "biuf":
            self.values = np.asarray(given)  # as it is, since it may be large
        else:
            self.values = finite("The raster", given, dimensions=2)
        entries = self.values.data if is_sparse else self.values
        is_valid = (
            entries.dtype.kind in "bu"
            or 0 <= entries.min(initial=0) <= entries.max(initial=0) < np.inf
        )
        if self.values.ndim != 2 or not is_valid:
            raise InputError("A raster takes finite numbers ≥ 0, with a row for each unit.")
        self.unit_names, self.notes = checked_names(units, self.values.shape), tuple(notes)
        self._set_clock(bin_width, start, intervals)

    @property
    def activity(self) -> Numbers:
        """Summed over the units."""
        return self._counts.activity

    @cached_property
    def _counts(self) -> Counts:
        return Counts(summed_over_units(self.values))

    @property
    def sparse(self) -> "csr_array":
        """`values` as a SciPy array, with each unit's bins in order."""
        from scipy.sparse import csr_array

        rows = csr_array(self.values)
        rows.sum_duplicates()
        return rows

    def counts(self, bin_width: float | None = None) -> Counts:
        """Summed over the units, in bins that are a whole multiple of the present ones."""
        return Counts.on_clock_of(self, self._counts.values).counts(bin_width)

    def raster(self, bin_width: float | None = None) -> "Raster":
        """In bins that are a whole multiple of the present ones."""
        return self._merged(bin_width)

    def rearranged(self, values: "csr_array") -> "Raster":
        """Other counts of the same units, in the same bins."""
        return self._with(values=values)


def as_counts(activity: Counts | ArrayLike) -> Counts:
    """An array is one segment, on a clock of steps. It must not be empty."""
    if isinstance(activity, Observed) and not isinstance(activity, Counts):
        raise InputError(f"This takes counts, not a {type(activity).__name__}. Give its .counts().")
    counts = activity if isinstance(activity, Counts) else Counts(activity)
    if not counts.values.size:
        raise InputError("activity is empty.")
    return counts
