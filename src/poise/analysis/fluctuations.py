"""Long-range correlation in time: detrended fluctuation analysis and the power spectrum."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from poise.core.arrays import Floats, Integers, Range, bounds, finite, number
from poise.core.errors import InputError

_LEAST_STEPS = 512
_POINTS_PER_DECADE = 6
_CACHED_STEPS = 1 << 16


@dataclass(frozen=True, eq=False)
class Fluctuations:
    """The fit of F(n) = prefactor · n^exponent: 0.5 for white noise, 1 for 1/f, 1.5 for a walk."""

    exponent: float
    prefactor: float
    misfit: float
    """The points' root-mean-square distance from the fit, in decades."""
    window: Integers = field(repr=False)
    fluctuation: Floats = field(repr=False)


@dataclass(frozen=True, eq=False)
class Spectrum:
    """The fit of power = prefactor · frequency^−exponent."""

    exponent: float
    prefactor: float
    misfit: float
    """The points' root-mean-square distance from the fit, in decades."""
    frequency_range: Range
    frequency: Floats = field(repr=False)
    power: Floats = field(repr=False)
    """One-sided density, averaged in bands of equal width on a log scale."""


def dfa(signal: ArrayLike, window_range: Range | None = None) -> Fluctuations:
    """Detrended fluctuation analysis (Peng et al. 1994).

    F(n) is the root mean square of the summed signal about a straight line in each window of n
    steps. Windows run from 16 steps to a tenth of the signal unless a range is given.
    """
    profile = _centred(signal)
    np.cumsum(profile, out=profile)
    default = (16, profile.size // 10)
    low, high = default if window_range is None else bounds("window_range", window_range)
    if low < 4 or high > profile.size or high < low + 1:
        raise InputError(f"window_range must span whole steps from 4 to at most {profile.size:,}.")
    points = 2 + int(_POINTS_PER_DECADE * np.log10(high / low))
    windows = np.unique(np.rint(np.geomspace(low, high, points)).astype(np.int64))
    fluctuation = np.empty(windows.size)
    for index, window in enumerate(windows):
        pieces = profile[: profile.size // window * window].reshape(-1, window)
        time = np.arange(window) - (window - 1) / 2
        line = np.array([np.full(window, window**-0.5), time / np.linalg.norm(time)])
        residual, rows = 0.0, max(_CACHED_STEPS // window, 1)
        for first in range(0, len(pieces), rows):
            # Starting each piece at 0 keeps the subtraction from losing digits.
            part = pieces[first : first + rows] - pieces[first : first + rows, :1]
            residual += np.vdot(part, part) - np.sum((part @ line.T) ** 2)
        fluctuation[index] = np.sqrt(max(residual, 0) / pieces.size)
    return Fluctuations(*_straight_line(windows, fluctuation), windows, fluctuation)


def power_spectrum(
    signal: ArrayLike, *, bin_width: float = 1.0, frequency_range: Range | None = None
) -> Spectrum:
    """Welch's spectrum, from half-overlapping Hann windows of at most an eighth of the signal.

    Frequencies are in cycles per unit of `bin_width`. The exponent is fitted up to a tenth of the
    sampling rate unless a range is given.
    """
    from scipy.signal import welch

    centred, width = _centred(signal), number("bin_width", bin_width)
    length = 1 << ((centred.size // 8).bit_length() - 1)
    # Taking out each piece's mean dents the first frequency, and the last has no mirror image.
    frequency, density = (each[2:-1] for each in welch(centred, 1 / width, nperseg=length))
    band = (4 * _POINTS_PER_DECADE * np.log10(frequency / frequency[0])).astype(np.intp)
    members = np.bincount(band)
    frequency, density = (
        np.bincount(band, each)[members > 0] / members[members > 0] for each in (frequency, density)
    )
    default = (float(frequency[0]), 0.1 / width)
    low, high = default if frequency_range is None else bounds("frequency_range", frequency_range)
    inside = (frequency >= low) & (frequency <= high)
    slope, prefactor, misfit = _straight_line(frequency[inside], density[inside])
    return Spectrum(-slope, prefactor, misfit, (low, high), frequency, density)


def _centred(signal: ArrayLike) -> Floats:
    values = finite("signal", signal)
    if values.size < _LEAST_STEPS:
        raise InputError(f"The signal has {values.size} steps; it takes {_LEAST_STEPS}.")
    if values.min() == values.max():
        raise InputError(f"The signal is {values[0]:g} throughout, so it has no fluctuations.")
    return np.asarray(values - values.mean())


def _straight_line(x: Floats | Integers, y: Floats) -> tuple[float, float, float]:
    """Exponent, prefactor and misfit of y = prefactor · x^exponent."""
    if np.count_nonzero(y > 0) < 2:
        raise InputError("Fewer than two points in the range fluctuate. Give a wider range.")
    log_x, log_y = np.log10(x[y > 0]), np.log10(y[y > 0])
    slope, intercept = np.polyfit(log_x, log_y, 1)
    return float(slope), float(10**intercept), float(np.std(log_y - slope * log_x))
