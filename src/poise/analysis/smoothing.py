"""Telling a filter's correlation from a process's own.

The correlation of a branching process is an exponential, and that of a mixture falls ever more
slowly. A filter's falls ever faster: its rate of decay, −ln r(k) / k, rises with the lag.
"""

from typing import NamedTuple

import numpy as np

from poise.analysis.fourier import Fourier
from poise.core.arrays import Floats, Numbers

_LEAST_RISE = 1.2
"""Of the rate, from half a lag to the whole. A moving average has 1.3, and a Gaussian kernel 2."""
_LAGS_SHARE, _EARLY_LAGS_SHARE = 1 / 50, 1 / 1000
_VALUES_SAMPLED = 2**20


class Smoothing(NamedTuple):
    width: int
    """The lags that it reaches."""
    dominates: bool
    """Whether it is still at work where the correlation has fallen to 1/e."""


def smoothing_in(correlation: Floats, size: int) -> Smoothing | None:
    """From the correlations at lags 1, 2, … of a series of some size."""
    lags = np.arange(1, correlation.size + 1)
    rate = -np.log(correlation.clip(1e-3, 1 - 1e-12)) / lags
    halves = lags[: lags.size // 2]
    rises = rate[2 * halves - 1] / rate[halves - 1] >= _LEAST_RISE + np.sqrt(8 * halves / size)
    if not rises.size or correlation[0] < 1 / np.e:
        return None
    faded = np.flatnonzero(correlation[: 2 * halves.size] < 1 / np.e)
    if faded.size and rises[faded[0] // 2]:
        return Smoothing(int(faded[0]) + 1, True)
    # A rise that never ends is a long memory of the process's own.
    width = 2 * int(rises.argmin())
    return Smoothing(width, False) if 0 < width <= _EARLY_LAGS_SHARE * size else None


def smoothing_of(values: Numbers) -> Smoothing | None:
    """Whole counts are never smoothed."""
    if values.dtype.kind != "f":
        return None
    centred = values[:_VALUES_SAMPLED] - values[:_VALUES_SAMPLED].mean()
    last = int(_LAGS_SHARE * centred.size)
    if last < 2 or not centred.any():
        return None
    fourier = Fourier(centred.size + last, centred.dtype)
    products = fourier.lagged_products(fourier.power(centred[None]))[: last + 1]
    # Differences within the series, since its ends would roughen a smooth one.
    lost = np.cumsum(centred[:last] ** 2 + centred[: -last - 1 : -1] ** 2) / 2
    return smoothing_in(products[1:] / (products[0] - lost), centred.size)
