"""From spike times to counts per bin."""

import numpy as np
from numpy.typing import ArrayLike

from poise.analysis._arrays import Floats, Integers, finite, number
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
    width = default_bin_width(ordered) if bin_width is None else number("bin_width", bin_width)
    span = ordered[-1] - ordered[0]
    if span > MOST_BINS * width:
        raise InputError(
            f"Spikes from {ordered[0]:g} to {ordered[-1]:g} in bins of {width:g} need "
            f"{span / width:.2g} bins, and the limit is {MOST_BINS:.0e}. "
            "Remove any stray timestamp, check the unit of time, or give a wider bin."
        )
    first_place, tick = (ordered[0] / width + _EDGE_SLACK) % 1, clock_tick(ordered)
    if tick and abs(width / tick - (ticks := round(width / tick))) < 1e-3 < ticks:
        # On a clock, edges go between ticks, where times that were rounded cannot cross them.
        first_place = (int(first_place * ticks + 0.1) % ticks + 0.5) / ticks
    return np.bincount(((ordered - ordered[0]) / width + first_place).astype(np.int64))


def default_bin_width(times: ArrayLike) -> float:
    """The mean interval between spikes of all units (Beggs and Plenz 2003), in whole clock ticks.

    Bins that held unequal numbers of ticks would put a rhythm into the counts.
    """
    ordered = sorted_times(times)
    span = float(ordered[-1] - ordered[0])
    if span == 0:
        raise InputError(f"All {ordered.size:,} spike times are {ordered[0]:g}: nothing to bin.")
    _refuse_stray(ordered)
    mean_interval, tick = span / (ordered.size - 1), clock_tick(ordered)
    return tick * max(1, round(mean_interval / tick)) if tick else mean_interval


def clock_tick(ordered: Floats) -> float:
    """The spacing of the grid that sorted times lie on, or 0 if they lie on none."""
    gaps = np.diff(ordered)
    gaps = gaps[gaps > 8 * np.spacing(np.abs(ordered[[0, -1]]).max())]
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
