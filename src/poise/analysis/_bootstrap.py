"""The block bootstrap, for statistics that are functions of sums over stretches of time.

Successive steps and avalanches are correlated, so whole stretches are resampled. With the sums
kept per block, a resample is one row of a matrix product.
"""

import functools
import math

import numpy as np

from poise.core.arrays import Floats, Integers, Numbers, Range
from poise.core.intervals import t_margin

BLOCKS = 32
RESAMPLES = 200


def block_of(count: int) -> Integers:
    """The block that each of `count` items, in order of time, falls in."""
    lengths = [own.stop - own.start for own in stretches(count)]
    return np.repeat(np.arange(len(lengths)), lengths)


def stretches(count: int) -> list[slice]:
    """Of `count` items in order of time, those of each block."""
    blocks = min(BLOCKS, count)
    edges = [-(-block * count // max(blocks, 1)) for block in range(blocks + 1)]
    return list(map(slice, edges[:-1], edges[1:]))


@functools.cache
def _times_drawn(blocks: int) -> Floats:
    draws = np.random.default_rng(0).multinomial(blocks, np.full(blocks, 1 / blocks), RESAMPLES)
    return np.vstack([np.ones(blocks), draws])


def resampled(block_sums: Numbers) -> Floats:
    """Totals over the first axis: row 0 is the data's own, and the others are resamples'."""
    return np.tensordot(_times_drawn(len(block_sums)), block_sums, 1)


def standard_error(estimates: Floats, blocks: int = BLOCKS) -> float:
    """The error of a statistic, given its values on the rows of `resampled`."""
    usable = estimates[1:][np.isfinite(estimates[1:])]
    if usable.size < RESAMPLES / 2 or blocks < 2:
        return math.inf
    return float(usable.std(ddof=1)) * math.sqrt(blocks / (blocks - 1))


def interval(estimates: Floats, blocks: int = BLOCKS) -> Range:
    """The 95% interval."""
    half = float(t_margin(standard_error(estimates, blocks), max(blocks, 2)))
    return float(estimates[0]) - half, float(estimates[0]) + half


def slopes(x: Floats, y: Floats, weights: Floats) -> Floats:
    """Weighted least-squares slopes along the last axis; NaN where x does not vary."""
    with np.errstate(invalid="ignore", divide="ignore"):
        offset = x - (weights * x).sum(-1, keepdims=True) / weights.sum(-1, keepdims=True)
        return np.asarray((weights * offset * y).sum(-1) / (weights * offset**2).sum(-1))
