"""d2 (Sooter, Shew and others, 2025): how far an autoregressive fit lies from a unit root."""

from dataclasses import dataclass
from typing import cast

import numpy as np
from numpy.typing import ArrayLike

from poise.analysis import _bootstrap
from poise.analysis.steps import USUAL_STEP, nearest_bin
from poise.core.arrays import Floats, Range
from poise.core.errors import InputError
from poise.core.parameters import whole_number
from poise.core.passes import dot, repeated
from poise.core.showing import Tabled
from poise.data import Counts, Data, Signal
from poise.data.binned import Binned
from poise.data.objects import converted

USUAL_BIN = 0.04
_LEAST_BINS_PER_LAG = 20


@dataclass(frozen=True)
class Distance(Tabled):
    distance: float
    """In bits a second, or a step where no unit of time is known. Smaller is closer to critical."""
    interval: Range
    """95%, by block bootstrap."""
    bin_width: float
    order: int


def _mean_products(series: Counts | Signal, order: int) -> Floats:
    """r_0 … r_p of the standardised rows within segments, for the data and each resample."""
    rows = np.atleast_2d(series.values)
    centred = rows[np.ptp(rows, axis=1) > 0].astype(np.float64)
    if not centred.size:
        raise InputError("The activity never changes, so it has no d2.")
    centred -= centred.mean(axis=1, keepdims=True)
    centred /= centred.std(axis=1, keepdims=True)
    size, edges = centred.shape[1], np.append(series.offsets, centred.shape[1])
    by_block = np.zeros((_bootstrap.BLOCKS, 2, order + 1))
    for block, own in zip(by_block, _bootstrap.stretches(size), strict=False):
        ahead = repeated(edges[1:], edges, own) - np.arange(own.start, own.stop)
        for lag in range(order + 1):
            later = centred[:, own.start + lag : own.stop + lag]
            inside = ahead[: later.shape[1]] > lag
            products = np.einsum("ct,ct->t", centred[:, own][:, : inside.size], later)
            block[:, lag] = dot(products, inside), np.count_nonzero(inside)
    sums, pairs = _bootstrap.resampled(by_block).transpose(1, 2, 0)
    if pairs[-1, 0] < _LEAST_BINS_PER_LAG * order:
        raise InputError(f"d2 of order {order} takes {_LEAST_BINS_PER_LAG * order} bins or more.")
    means = sums / pairs
    r = np.transpose(means / means[0]) * (1 - 1 / size)  # by the sample's own SD
    r[:, 0] = 1
    return np.asarray(r)


def usual_bin(data: Data) -> float:
    if isinstance(data, Binned) and not data.in_seconds:
        return USUAL_BIN / USUAL_STEP * data.spacing
    return USUAL_BIN


def d2(activity: Data | ArrayLike, bin_width: float | None = None, order: int = 5) -> Distance:
    """How far the activity's autoregressive fit lies from a critical one; smaller is closer.

    d2 = log2(1 + (1 − Σφ)² / (v · 1ᵀR⁻¹1)) / (2 · bin_width)

    R is the Toeplitz matrix of r_0 … r_(p−1), φ = R⁻¹(r_1 … r_p), and v = 1 − φ·(r_1 … r_p). For a
    data object `bin_width` is the bin of the analysis; for an array it states the array's bin. A
    signal is averaged in the nearest whole number of samples, and r is the mean over its channels.
    By default the bin is 40 ms, or ten steps for a data object without a unit of time.
    """
    order = whole_number("order", order, 1, 1000)
    data = converted(activity)
    if bin_width is None:
        bin_width = usual_bin(data) if data else USUAL_BIN
    if isinstance(data, Signal):
        counts: Counts | Signal = data.averaged(nearest_bin(data, bin_width))
    else:
        counts = data.counts(bin_width) if data else Counts(cast(ArrayLike, activity), bin_width)
    if not counts.values.size:
        raise InputError("There is no activity, so it has no d2.")
    with np.errstate(invalid="ignore", divide="ignore"):
        r = np.nan_to_num(_mean_products(counts, order))
        places = np.arange(order)
        inverse = np.linalg.pinv(r[:, np.abs(places - places[:, None])], hermitian=True)
        phi = np.einsum("sij,sj->si", inverse, r[:, 1:])
        innovation = 1 - np.einsum("si,si->s", phi, r[:, 1:])
        # Its root is nearly linear in the products, so that is what gets a symmetric interval.
        root = (1 - phi.sum(axis=1)) / np.sqrt(innovation * inverse.sum(axis=(1, 2)))
    if not np.isfinite(root[0]):
        raise InputError("The activity is exactly predictable, so it has no d2.")
    roots = np.maximum([root[0], *_bootstrap.interval(root)], 0)
    distance, low, high = (np.log2(1 + roots**2) / (2 * counts.spacing)).tolist()
    return Distance(distance, (low, high), counts.spacing, order)
