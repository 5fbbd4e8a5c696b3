"""Lagged products of the summed counts and of each unit's own, in blocks of time.

No pair crosses the edge of a segment or of a window, and counts are taken less their window's mean.
A unit's part comes from its pairs of nearby spikes, so there is no dense raster.
"""

from typing import NamedTuple

import numpy as np

from poise.core._jit import jit
from poise.core.arrays import Floats, Integers, Numbers
from poise.core.passes import Centred, narrowed
from poise.core.threads import on_threads, threads_for_pass
from poise.data import Counts, Raster

u8 = np.uint64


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
def _add_summed(
    counts: Numbers, means: Floats, runs: _Runs, products: Floats, pairs: Floats
) -> None:
    """Σ_t x(t) x(t + k)"""
    for run in range(runs.start.size):
        row, start, stop, limit = (
            products[runs.block[run]],
            runs.start[run],
            runs.stop[run],
            runs.limit[run],
        )
        centred = counts[start : min(stop + row.size, limit)] - means[runs.window[run]]
        place = 0
        while place + 4 <= centred.size - row.size:  # a quarter of the stores
            x, (a, b, c, d) = centred[place:], centred[place : place + 4]
            for lag in range(row.size):
                row[lag] += a * x[lag] + b * x[lag + 1] + c * x[lag + 2] + d * x[lag + 3]
            place += 4
        for left in range(place, stop - start):
            now, later = centred[left], centred[left:]
            for lag in range(min(row.size, later.size)):
                row[lag] += now * later[lag]
        for lag in range(row.size):
            pairs[runs.block[run], lag] += max(min(stop, limit - lag) - start, 0)


@jit
def _add_own(
    first: Integers, places: Numbers, values: Numbers, runs: _Runs, starts: Integers, out: Floats
) -> None:
    """Σ_i Σ_t (x_i(t) − μ_i)(x_i(t + k) − μ_i), from the nonzero entries of the units' rows.

    Window follows window, so that what is looked up by the bin stays in the cache.
    """
    run_of = np.repeat(np.arange(runs.start.size, dtype=np.int32), runs.stop - runs.start)
    weighted = np.zeros(run_of.size + 1)  # Σ_i μ_i x_i(t), and then its running sum
    squares = np.zeros(starts.size - 1)  # Σ_i μ_i² in each window
    reached = first[:-1].copy()
    for window in range(squares.size):
        for unit in range(reached.size):
            begin = end = reached[unit]
            total = 0.0
            while end < first[unit + 1] and places[u8(end)] < starts[window + 1]:
                total += values[u8(end)]
                end += 1
            mean, reached[unit] = total / (starts[window + 1] - starts[window]), end
            squares[window] += mean**2
            within = begin
            for entry in range(begin, end):
                place, value = np.int64(places[u8(entry)]), values[u8(entry)]
                run = run_of[u8(place)]
                row, reach = out[runs.block[run]], min(runs.limit[run], place + out.shape[1])
                weighted[u8(1 + place)] += mean * value
                while within < end and places[u8(within)] < reach:
                    within += 1
                for other in range(entry, within):
                    row[u8(np.int64(places[u8(other)]) - place)] += value * values[u8(other)]
    for later in range(1, weighted.size):
        weighted[later] += weighted[later - 1]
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
    size = counts.values.size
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
    means = Centred(counts.values, window_starts).means
    threads = threads_for_pass(size)
    cuts = runs.block.searchsorted(np.arange(threads + 1) * blocks.size // threads)

    def fill(share: slice) -> None:
        own = _Runs(*(column[share] for column in runs))
        _add_summed(counts.values, means, own, found.summed, found.pairs)

    list(on_threads(fill, map(slice, cuts[:-1], cuts[1:]), threads))
    if isinstance(data, Raster):
        rows = data.sparse
        entries = (
            rows.indptr.astype(np.int64),
            rows.indices.astype(np.int32, copy=False),
            rows.data if rows.data.dtype == np.int32 else narrowed(rows.data),
        )
        _add_own(*entries, runs, np.append(window_starts, size), found.own)
    return found
