"""Covariances against the lag, for the data and for resamples, with slow change taken off."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from poise.analysis import _bootstrap
from poise.analysis.collective import decay
from poise.analysis.collective.products import lagged_products
from poise.core.arrays import Floats, Integers
from poise.core.errors import InputError
from poise.data import Counts, Raster

_FINE_LAGS, _COARSE_BIN = 128, 16
"""Beyond the first lags, bins are merged."""
BASELINE = (0.05, 0.15)
"""The lags, as shares of `drift`, at which what is left of C is taken for slow change."""
_LEAST_BASELINE_PAIRS = 0.25
_SURE_LEVEL, _SURE_SLOPE = 2, 3.5


class Curves(NamedTuple):
    """Covariances from lag 1, with a row for the data and for each resample."""

    collective: Floats
    summed: Floats
    variance: Floats
    by_block: Floats
    """C in each block."""
    edges: Floats
    """Each lag stands for the bins between two edges."""

    @property
    def lags(self) -> Floats:
        return (self.edges[:-1] + self.edges[1:]) / 2

    def area(self, curves: Floats, bins: Floats) -> Floats:
        return decay.integral(curves, self.edges, self.edges[0] + bins)


def curves_of(data: Counts | Raster, starts: Integers, drift_bins: float) -> Curves:
    size = int(data.lengths.sum())
    last = int(min(BASELINE[1] * drift_bins, data.lengths.max() / 2, size / 4))
    if last < 2:
        raise InputError("The segments are too short to hold a correlation.")
    times = (
        data.time_of(starts),
        data.time_of(np.arange(_bootstrap.BLOCKS) * size // _bootstrap.BLOCKS),
    )
    is_long = last >= _FINE_LAGS + _COARSE_BIN
    fine = _FINE_LAGS - _COARSE_BIN // 2 if is_long else last
    summed, own, pairs = lagged_products(data, *times, fine)
    edges: Floats = np.arange(fine + 1, dtype=np.float64) + 0.5
    if is_long:
        wide = _COARSE_BIN * data.spacing
        merged = data.raster(wide) if isinstance(data, Raster) else data.counts(wide)
        coarse = lagged_products(merged, *times, last // _COARSE_BIN)
        later = [part[:, _FINE_LAGS // _COARSE_BIN :] for part in coarse]
        # A product of merged bins is the sum of 16² products of single ones.
        summed = np.hstack([summed, later[0] / _COARSE_BIN])
        own = np.hstack([own, later[1] / _COARSE_BIN])
        pairs = np.hstack([pairs, later[2] * _COARSE_BIN])
        edges = np.append(edges, edges[-1] + _COARSE_BIN * np.arange(1, later[0].shape[1] + 1))
    all_pairs = np.maximum(_bootstrap.resampled(pairs), 1)
    total, alone = (_bootstrap.resampled(each) / all_pairs for each in (summed, own))
    by_block = (summed - own)[:, 1:] * len(pairs) / all_pairs[0, 1:]
    raw = Curves((total - alone)[:, 1:], total[:, 1:], total[:, 0], by_block, edges)
    has_pairs = all_pairs[0, 1:] >= _LEAST_BASELINE_PAIRS * size
    window, near = size / starts.size, BASELINE[0] * drift_bins
    far = (raw.lags >= near) & has_pairs
    near = min(near, window / 8, edges[-1])
    of_summed = _baseline(raw, raw.summed, near, far, window)
    return raw._replace(
        collective=raw.collective - _baseline(raw, raw.collective, near, far, window),
        summed=raw.summed - of_summed,
        variance=raw.variance - of_summed[:, 0],
    )


def _baseline(
    curves: Curves, rows: Floats, near: float, far: NDArray[np.bool_], window: float
) -> Floats:
    """What a covariance would be without any fast correlation.

    Taking out a window's mean lowers it by that mean's variance, 2 ∫C / window. Slow change that is
    left inside the windows raises it: that shows as a level, or a fall, at the `far` lags.
    """
    lowered = -2 * curves.area(rows, np.array([near])) / (window - 2 * near)
    if np.count_nonzero(far) < 3:
        return lowered
    weights = np.diff(curves.edges) * far
    level = np.average(rows - lowered, axis=1, weights=weights)
    slope = _bootstrap.slopes(curves.lags, rows, weights)
    if slope[0] < -_SURE_SLOPE * _bootstrap.standard_error(slope):
        from_centre = curves.lags - np.average(curves.lags, weights=weights)
        return np.asarray(lowered + level[:, None] + slope[:, None] * from_centre)
    # Where the level is within its noise, taking it off would only add that noise.
    noise = _SURE_LEVEL * _bootstrap.standard_error(level)
    trust = 1 - (noise / level[0]) ** 2 if abs(level[0]) > noise else 0
    return np.asarray(lowered + trust * level[:, None])
