"""From spike times to counts per bin."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from poise.core.arrays import Floats, Integers, Numbers, finite, number
from poise.core.errors import InputError
from poise.core.passes import add_at, parts, repeated

MOST_BINS = 200_000_000
# Binning must not move a spike that lies on an edge but for rounding error.
_EDGE_SLACK = 1e-6
_FOURTH_DIGIT = 6e-4
_LEAST_GAPS, _GAPS_SAMPLED = 10, 200_000
_TICK_TOLERANCE, _MOST_OFF_CLOCK = 0.1, 0.005
_MOST_TICKS_BY_A_ROUGH_ONE, _FIRST_GAPS, _LEAST_ON_A_ROUGH_CLOCK = 100, 10_000, 0.3
_PHASES, _NEARLY_EMPTY = 16, 0.1
_LEAST_TO_SHOW_PHASE, _SPIKES_SAMPLED = 500, 20_000


def bin_spikes(times: ArrayLike, bin_width: float | None = None) -> Integers:
    """The number of spikes in each bin, from the first spike to the last.

    `times` may be in any order. `bin_width` is in their unit; see `default_bin_width`. Edges lie
    at whole multiples of it.
    """
    ordered = sorted_times(times)
    tick, observed = clock_tick(ordered), ordered[[0, -1]][None].copy()
    observed[0, 1] = np.nextafter(observed[0, 1], np.inf)
    width = chosen_width(ordered, tick, bin_width)
    return Bins(ordered, tick, observed, width).counts().astype(np.int64)


def chosen_width(
    ordered: Floats, tick: float, bin_width: float | None, duration: float = math.inf
) -> float:
    """A width that is a whole number of ticks but for its last digits is taken as that number."""
    if bin_width is None:
        return _mean_interval(ordered, tick, duration)
    width = number("bin_width", bin_width)
    whole = _in_ticks(width, tick)
    return whole if 1e-9 < abs(whole / width - 1) < _FOURTH_DIGIT else width


def _in_ticks(width: float, tick: float) -> float:
    is_coarse = tick and width / tick < 1 / (2 * _FOURTH_DIGIT)
    whole = tick * max(1, round(width / tick)) if is_coarse else width
    short = float(f"{whole:.4g}")
    return short if abs(whole / short - 1) < 1e-9 else whole


def _first_place(ordered: Floats, tick: float, anchor: float, width: float) -> float:
    """How far into its bin the time `anchor`, that of the first spike, lies.

    On a clock, edges go between the ticks, where times that were rounded cannot cross them.
    """
    place = (anchor / width + _EDGE_SLACK) % 1
    if tick and abs(width / tick - (ticks := round(width / tick))) < 1e-3 < ticks:
        return (int(place * ticks + 0.1) % ticks + 0.5) / ticks
    # A clock that is blurred, or that restarts, still leaves a part of each bin nearly empty.
    sample = ordered[:: 1 + ordered.size // _SPIKES_SAMPLED]
    phases = ((sample - anchor) / width % 1 * _PHASES).astype(np.intp) % _PHASES
    is_empty = np.bincount(phases, minlength=_PHASES) < _NEARLY_EMPTY * sample.size / _PHASES
    if np.unique(sample).size < _LEAST_TO_SHOW_PHASE or not is_empty.any():
        return place
    apart = np.abs(np.arange(_PHASES) - np.flatnonzero(~is_empty)[:, None])
    emptiest = np.minimum(apart, _PHASES - apart).min(axis=0).argmax()
    return float(1 - (emptiest + 0.5) / _PHASES)


class Bins:
    """The observed bins of some spikes, end to end, and the `intervals` that those bins span.

    A bin at the edge of an interval counts if half of it was observed, or if it holds a spike.
    """

    def __init__(self, ordered: Floats, tick: float, intervals: Floats, width: float) -> None:
        if (bins := np.diff(intervals).sum() / width) > MOST_BINS:
            raise InputError(
                f"Spikes from {intervals[0, 0]:g} to {intervals[-1, 1]:g} in bins of {width:g} "
                f"need {bins:.2g} bins, and the limit is {MOST_BINS:.0e}. "
                "Remove any stray timestamp, check the unit of time, or give a wider bin."
            )
        self._times, self.width = ordered, width
        self._anchor = float(ordered[0] if ordered.size else intervals[0, 0])
        self._offset = _first_place(ordered, tick, self._anchor, width)
        first, last = np.floor(self._position(intervals) + 0.5 - _EDGE_SLACK).astype(np.int64).T
        begin, end = np.searchsorted(ordered, intervals).T
        fired = end > begin
        earliest, latest = self._position(ordered[[begin[fired], end[fired] - 1]]).astype(np.int64)
        first[fired], last[fired] = (
            np.minimum(first[fired], earliest),
            np.maximum(last[fired], latest + 1),
        )
        lengths = last - first
        self.size = int(lengths.sum())
        self._shifts, self._first_spikes = first - (lengths.cumsum() - lengths), np.append(0, end)
        edges = self._anchor + (np.column_stack([first, last]) - self._offset) * width
        self.intervals = edges[lengths > 0] if self.size else edges[:1]

    def _position(self, times: Floats) -> Floats:
        return (times - self._anchor) / self.width + self._offset

    def places(self) -> Iterator[tuple[slice, Integers]]:
        """The spikes, some at a time, with the place of each one's bin."""
        is_shifted = self._shifts.any()
        for part in parts(self._times.size):
            places = self._position(self._times[part]).astype(np.int64)
            if is_shifted:
                places -= repeated(self._shifts, self._first_spikes, part)
            yield part, places

    def counts(self) -> Numbers:
        totals = np.zeros(self.size, np.int32)
        for _, places in self.places():
            add_at(totals, places)
        return totals


def default_bin_width(times: ArrayLike) -> float:
    """The mean interval between spikes of all units (Beggs and Plenz 2003), in whole clock ticks.

    Bins that held unequal numbers of ticks would put a rhythm into the counts.
    """
    ordered = sorted_times(times)
    return _mean_interval(ordered, clock_tick(ordered), math.inf)


def _mean_interval(ordered: Floats, tick: float, duration: float) -> float:
    """Gaps between the observed intervals, which last `duration` in all, do not count."""
    span = float(np.ptp(ordered)) if ordered.size else 0
    if span == 0:
        raise InputError(f"All {ordered.size:,} spikes are at one time: nothing to bin.")
    if span <= duration:
        refuse_stray(ordered)
    # Three digits, so that the width that a report states gives the same bins again.
    return _in_ticks(float(f"{min(span, duration) / (ordered.size - 1):.3g}"), tick)


def clock_tick(ordered: Floats) -> float:
    """The spacing of the grid that nearly all of some sorted times lie on, or else 0."""
    if ordered.size < _LEAST_GAPS:
        return 0.0
    gaps = np.diff(ordered[: _GAPS_SAMPLED + 1])
    gaps = gaps[gaps > 8 * np.spacing(np.abs(ordered[[0, -1]]).max())]
    if gaps.size < _LEAST_GAPS:
        return 0.0
    place = int(_MOST_OFF_CLOCK * gaps.size)
    shortest = np.partition(gaps, place)[: place + 1]
    for least in (shortest.min(), shortest[-1]):
        near = gaps[gaps < 1.5 * least]
        tick = near[near > least / 2].mean()
        # The first gaps spare times without a clock the passes over all.
        if _fitted_clock(np.append(gaps[:_FIRST_GAPS], least), tick)[0] > _LEAST_ON_A_ROUGH_CLOCK:
            share, tick = _fitted_clock(gaps, tick)
            if share >= 1 - _MOST_OFF_CLOCK:
                return tick
    return 0.0


def _fitted_clock(gaps: Floats, rough: float) -> tuple[float, float]:
    """A rough tick counts only short gaps rightly, so those refine it first."""
    return _on_clock(gaps, _on_clock(gaps[gaps < _MOST_TICKS_BY_A_ROUGH_ONE * rough], rough)[1])


def _on_clock(gaps: Floats, tick: float) -> tuple[float, float]:
    """The share of the gaps that are whole numbers of ticks, and the tick that those give."""
    ticks = np.rint(gaps / tick)
    whole = (np.abs(gaps / tick - ticks) < _TICK_TOLERANCE) & (ticks > 0)
    return whole.mean(), float(gaps[whole].sum() / ticks[whole].sum() if whole.any() else tick)


def rough_order(times: Floats) -> Integers:
    """Far faster than `numpy.argsort`, but times that differ in the last bits alone may swap."""
    place_bits, first = times.size.bit_length(), times.min()
    steps = 2.0 ** (62 - place_bits) / max(times.max() - first, 1e-200)
    order = np.empty(times.size, np.int64)
    for part in parts(times.size):
        leading = ((times[part] - first) * steps).astype(np.int64)
        order[part] = leading << place_bits | np.arange(part.start, part.stop)
    order.sort()
    order &= 2**place_bits - 1
    return order


def sorted_times(times: ArrayLike, *, empty: bool = False) -> Floats:
    array = finite("times", times, empty=empty).astype(np.float64, copy=False)
    return array if (array[1:] >= array[:-1]).all() else np.sort(array)


def refuse_stray(ordered: Floats) -> None:
    """One wrong timestamp would stretch the mean interval until all real spikes share a bin."""
    few = max(ordered.size // 1000, min(3, ordered.size // 4))
    first, last = ordered[few], ordered[-1 - few]
    # A long wait is no surprise where spikes are scarce, so there it must be far longer.
    allowed = (last - first) * (10 if ordered.size >= 1000 else 1000)
    before, after = first - ordered[0], ordered[-1] - last
    if max(before, after) > allowed > 0:
        raise InputError(
            f"The spike at {ordered[0 if before > after else -1]:g} looks like a stray timestamp: "
            f"nearly all others lie between {first:g} and {last:g}. "
            "Remove it, or give a bin width if it is real."
        )
