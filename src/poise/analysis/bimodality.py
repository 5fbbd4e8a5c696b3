"""Whether large avalanches have a size of their own, as network bursts do."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from poise.analysis import _bootstrap
from poise.analysis.avalanche import runs_above
from poise.core.arrays import Floats, Integers, Range
from poise.core.showing import Plottable, Tabled
from poise.data import Counts
from poise.data.binned import as_counts

BURSTING = 3
"""Critical, subsampled and shared-drive controls stay below 1."""
_MERGED_BINS = (1, 4)


@dataclass(frozen=True, eq=False)
class Bimodality(Tabled, Plottable):
    ratio: float
    """The lower of two peaks over the trough between them, each at its cautious 95% bound."""
    interval: Range
    """95%, by block bootstrap."""
    bin_width: float
    """That at which the ratio is greatest."""
    trough: int | None
    """The least size of the octave at the trough, if there are three octaves."""
    burst_share: float
    """The share of all events that lie in avalanches beyond the trough."""
    by_octave: Integers = field(repr=False)
    """The avalanches of size 1, 2 to 3, 4 to 7, and so on."""


def _ratios(by_octave: Floats) -> Floats:
    """[resample, trough], for every octave between the first and the last."""
    from scipy.special import gammaincinv

    seen, place = np.unique(by_octave, return_inverse=True)
    low = np.where(seen > 0, gammaincinv(np.maximum(seen, 1), 0.025), 0)[place]
    high = gammaincinv(seen + 1, 0.975)[place]
    below, above = np.maximum.accumulate(low, 1), np.maximum.accumulate(low[:, ::-1], 1)[:, ::-1]
    return np.asarray(np.minimum(below[:, :-2], above[:, 2:]) / high[:, 1:-1])


def _at_one_width(counts: Counts, event: float) -> Bimodality:
    size = runs_above(counts, 0).size / event
    octave = np.log2(size * (1 + 1e-9)).astype(np.int64)
    octaves = int(octave.max(initial=0)) + 1
    by_octave = np.bincount(octave)
    if octaves < 3:
        return Bimodality(0.0, (0.0, 0.0), counts.spacing, None, 0.0, by_octave)
    cell = _bootstrap.block_of(size.size) * octaves + octave
    blocks = min(size.size, _bootstrap.BLOCKS)
    ratios = _ratios(
        _bootstrap.resampled(np.bincount(cell, None, blocks * octaves).reshape(blocks, -1))
    )
    greatest, trough = ratios.max(axis=1), 1 + int(ratios[0].argmax())
    low, high = np.quantile(greatest, [0.025, 0.975])
    interval = float(min(low, greatest[0])), float(max(high, greatest[0]))
    share = float(size[octave > trough].sum() * event / counts.values.sum())
    return Bimodality(float(greatest[0]), interval, counts.spacing, 2**trough, share, by_octave)


def bimodality(activity: Counts | ArrayLike) -> Bimodality:
    """Count avalanches above 0 by octave of size, in the bins given and in four times those.

    Give bins of one step of propagation. Sizes are in units of the least count.
    """
    counts = as_counts(activity)
    event = counts.least_event
    usable = [factor for factor in _MERGED_BINS if factor <= counts.lengths.max()]
    found = [_at_one_width(counts.counts(factor * counts.spacing), event) for factor in usable]
    return max(found, key=lambda each: each.ratio)
