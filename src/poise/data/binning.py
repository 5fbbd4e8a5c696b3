"""From spike times to counts per bin."""

import math

import numpy as np
from numpy.typing import ArrayLike

from poise.core.arrays import Floats, Integers, finite, number
from poise.core.errors import InputError

MOST_BINS = 200_000_000
# Binning must not move a spike that lies on an edge but for rounding error.
_EDGE_SLACK = 1e-6


def bin_spikes(times: ArrayLike, bin_width: float | None = None) -> Integers:
    """The number of spikes in each bin, from the first spike to the last.

    `times` may be in any order. `bin_width` is in their unit; see `default_bin_width`. Edges lie
    at whole multiples of it.
    """
    ordered = sorted_times(times)
    width, observed = chosen_width(ordered, bin_width), ordered[[0, -1]][None].copy()
    observed[0, 1] = np.nextafter(observed[0, 1], np.inf)
    return np.bincount(places_in_bins(ordered, observed, width)[0])


def chosen_width(ordered: Floats, bin_width: float | None, duration: float = math.inf) -> float:
    return (
        _mean_interval(ordered, duration) if bin_width is None else number("bin_width", bin_width)
    )


def _first_place(ordered: Floats, anchor: float, width: float) -> float:
    """How far into its bin the time `anchor`, that of the first spike, lies."""
    place, tick = (anchor / width + _EDGE_SLACK) % 1, clock_tick(ordered)
    if tick and abs(width / tick - (ticks := round(width / tick))) < 1e-3 < ticks:
        # On a clock, edges go between ticks, where times that were rounded cannot cross them.
        return (int(place * ticks + 0.1) % ticks + 0.5) / ticks
    return place


def places_in_bins(ordered: Floats, intervals: Floats, width: float) -> tuple[Integers, Floats]:
    """Each spike's place among the observed bins, and the intervals that those bins span.

    A bin at the edge of an interval counts if half of it was observed, or if it holds a spike.
    """
    if (bins := np.diff(intervals).sum() / width) > MOST_BINS:
        raise InputError(
            f"Spikes from {intervals[0, 0]:g} to {intervals[-1, 1]:g} in bins of {width:g} need "
            f"{bins:.2g} bins, and the limit is {MOST_BINS:.0e}. "
            "Remove any stray timestamp, check the unit of time, or give a wider bin."
        )
    anchor = float(ordered[0] if ordered.size else intervals[0, 0])
    offset = _first_place(ordered, anchor, width)
    places = ((ordered - anchor) / width + offset).astype(np.int64)
    first, last = np.floor((intervals - anchor) / width + offset + 0.5).astype(np.int64).T
    begin, end = np.searchsorted(ordered, intervals).T
    fired = end > begin
    first[fired] = np.minimum(first[fired], places[begin[fired]])
    last[fired] = np.maximum(last[fired], places[end[fired] - 1] + 1)
    lengths = last - first
    if (shift := first - (lengths.cumsum() - lengths)).any():
        places -= np.repeat(shift, end - begin)
    edges = anchor + (np.column_stack([first, last]) - offset) * width
    return places, edges[lengths > 0] if lengths.any() else edges[:1]


def default_bin_width(times: ArrayLike) -> float:
    """The mean interval between spikes of all units (Beggs and Plenz 2003), in whole clock ticks.

    Bins that held unequal numbers of ticks would put a rhythm into the counts.
    """
    return _mean_interval(sorted_times(times), math.inf)


def _mean_interval(ordered: Floats, duration: float) -> float:
    """Gaps between the observed intervals, which last `duration` in all, do not count."""
    span = float(np.ptp(ordered)) if ordered.size else 0
    if span == 0:
        raise InputError(f"All {ordered.size:,} spikes are at one time: nothing to bin.")
    if span <= duration:
        _refuse_stray(ordered)
    mean_interval, tick = min(span, duration) / (ordered.size - 1), clock_tick(ordered)
    return tick * max(1, round(mean_interval / tick)) if tick else mean_interval


def clock_tick(ordered: Floats) -> float:
    """The spacing of the grid that sorted times lie on, or 0 if they lie on none."""
    gaps = np.diff(ordered)
    gaps = gaps[gaps > 8 * np.spacing(np.abs(ordered[[0, -1]]).max())] if gaps.size else gaps
    if gaps.size < 10:
        return 0.0
    tick = gaps[gaps < 1.5 * gaps.min()].mean()
    ticks = np.rint(gaps / tick)
    tick = gaps.sum() / ticks.sum()
    return float(tick) if np.abs(gaps / tick - ticks).max() < 0.1 else 0.0


def sorted_times(times: ArrayLike, *, empty: bool = False) -> Floats:
    array = finite("times", times, empty=empty).astype(np.float64, copy=False)
    return array if (array[1:] >= array[:-1]).all() else np.sort(array)


def _refuse_stray(ordered: Floats) -> None:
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
