"""Lagged products of the summed counts and of each unit's own, in blocks of time.

No pair crosses the edge of a segment or of a window, and counts are taken less their window's mean.
A unit's part comes from its pairs of nearby spikes, so there is no dense raster.
"""

from typing import NamedTuple

import numpy as np

from poise.analysis.collective.windows import local_means
from poise.core._jit import jit
from poise.core.arrays import Floats, Integers
from poise.data import Counts, Raster


class Products(NamedTuple):
    """Each is [block, lag], from lag 0. A pair belongs to the block of its earlier bin."""

    summed: Floats
    own: Floats
    pairs: Floats


class _Runs(NamedTuple):
    """Stretches of bins that share a segment, a window and a block."""

    start: Integers
    stop: Integers
    limit: Integers
    """Where their segment or window ends."""
    window: Integers
    block: Integers


@jit
def _add_summed(centred: Floats, runs: _Runs, products: Floats, pairs: Floats) -> None:
    """Σ_t x(t) x(t + k)"""
    for run in range(runs.start.size):
        row, limit = products[runs.block[run]], runs.limit[run]
        place = runs.start[run]
        while place + 4 <= min(runs.stop[run], limit - row.size):  # a quarter of the stores
            x, (a, b, c, d) = centred[place:limit], centred[place : place + 4]
            for lag in range(row.size):
                row[lag] += a * x[lag] + b * x[lag + 1] + c * x[lag + 2] + d * x[lag + 3]
            place += 4
        for left in range(place, runs.stop[run]):
            now, later = centred[left], centred[left:limit]
            for lag in range(min(row.size, later.size)):
                row[lag] += now * later[lag]
        for lag in range(row.size):
            pairs[runs.block[run], lag] += max(
                min(runs.stop[run], limit - lag) - runs.start[run], 0
            )


@jit
def _add_own(
    first: Integers, places: Integers, values: Floats, runs: _Runs, lengths: Integers, out: Floats
) -> None:
    """Σ_i Σ_t (x_i(t) − μ_i)(x_i(t + k) − μ_i), from the nonzero entries of unit after unit."""
    run_of = np.repeat(np.arange(runs.start.size), runs.stop - runs.start)
    weighted = np.zeros(run_of.size + 1)  # Σ_i μ_i x_i(t), and then its running sum
    squares = np.zeros(lengths.size)  # Σ_i μ_i² in each window
    for unit in range(first.size - 1):
        end, opened, total = first[unit + 1], first[unit], 0.0
        for entry in range(first[unit], end):
            place, run = places[entry], run_of[places[entry]]
            row, reach = out[runs.block[run]], min(runs.limit[run], place + out.shape[1])
            other = entry
            while other < end and places[other] < reach:
                row[places[other] - place] += values[entry] * values[other]
                other += 1
            total += values[entry]
            window = runs.window[run]
            if entry + 1 == end or runs.window[run_of[places[entry + 1]]] != window:
                mean = total / lengths[window]
                squares[window] += mean**2
                for each in range(opened, entry + 1):
                    weighted[1 + places[each]] += mean * values[each]
                opened, total = entry + 1, 0.0
    weighted = np.cumsum(weighted)
    for run in range(runs.start.size):
        start = runs.start[run]
        for lag in range(min(out.shape[1], runs.limit[run] - start)):
            stop = min(runs.stop[run], runs.limit[run] - lag)
            with_means = (
                weighted[stop] - weighted[start] + weighted[stop + lag] - weighted[start + lag]
            )
            out[runs.block[run], lag] += (stop - start) * squares[runs.window[run]] - with_means


def lagged_products(data: Counts | Raster, windows: Floats, blocks: Floats, last: int) -> Products:
    """Up to lag `last`. `windows` and `blocks` are the times at which those begin."""
    counts, shape = data.counts(), (blocks.size, last + 1)
    size = counts.activity.size
    window_starts = np.unique([0, *counts.place_of(windows), size])[:-1]
    block_starts = np.append(0, counts.place_of(blocks[1:]))
    limits = np.unique([*window_starts, *counts.offsets, size])
    edges = np.unique([*limits, *block_starts])
    start = edges[:-1]
    runs = _Runs(
        start,
        edges[1:],
        limits[limits.searchsorted(start, "right")],
        window_starts.searchsorted(start, "right") - 1,
        block_starts.searchsorted(start, "right") - 1,
    )
    found = Products(np.zeros(shape), np.zeros(shape), np.zeros(shape))
    centred = counts.activity - local_means(counts.activity, window_starts)
    _add_summed(centred, runs, found.summed, found.pairs)
    if isinstance(data, Raster):
        rows = data.sparse
        entries = (
            rows.indptr.astype(np.int64),
            rows.indices.astype(np.int64),
            rows.data.astype(float),
        )
        _add_own(*entries, runs, np.diff(window_starts, append=size), found.own)
    return found
