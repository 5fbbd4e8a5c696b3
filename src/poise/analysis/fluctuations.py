"""Long-range correlation in time: detrended fluctuation analysis and the power spectrum."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from poise.analysis.smoothing import smoothing_of
from poise.core.arrays import Floats, Integers, Range, bounds, finite, number
from poise.core.errors import InputError
from poise.core.showing import Plottable, Tabled
from poise.data import Counts, Signal

_LEAST_STEPS = 512
_SHORTEST_WINDOW = 16
_POINTS_PER_DECADE = 6
_SMOOTHINGS_IN_A_WINDOW = 40
"""In shorter windows, smoothed white noise has a slope above 0.55."""
_CACHED_STEPS = 1 << 16
_WIDEST_NARROW_SPAN = 1 << 14
"""Below it, float32 rounds a thousand times less than whole numbers do."""


@dataclass(frozen=True, eq=False)
class Fluctuations(Tabled, Plottable):
    """The fit of F(n) = prefactor · n^exponent: 0.5 for white noise, 1 for 1/f, 1.5 for a walk."""

    exponent: float
    prefactor: float
    misfit: float
    """The points' root-mean-square distance from the fit, in decades."""
    window: Integers = field(repr=False)
    fluctuation: Floats = field(repr=False)

    _curve = ("window", "fluctuation")


@dataclass(frozen=True, eq=False)
class Spectrum(Tabled, Plottable):
    """The fit of power = prefactor · frequency^−exponent."""

    exponent: float
    prefactor: float
    misfit: float
    """The points' root-mean-square distance from the fit, in decades."""
    frequency_range: Range
    frequency: Floats = field(repr=False)
    power: Floats = field(repr=False)
    """One-sided density, averaged in bands of equal width on a log scale."""

    _curve = ("frequency", "power")


def dfa(signal: Counts | ArrayLike, window_range: Range | None = None) -> Fluctuations:
    """Detrended fluctuation analysis (Peng et al. 1994).

    F(n) is the root mean square of the summed signal about a straight line in each window of n
    steps. Unless a range is given, windows run to a tenth of the signal, from 16 steps or from
    beyond the reach of any smoothing.
    """
    profiles = [np.cumsum(segment, out=segment) for segment in _centred(signal)]
    sizes = [profile.size for profile in profiles]
    if window_range is None:
        window_range = _usual_windows(signal, min(sum(sizes) // 10, usual_length(sizes)))
    low, high = bounds("window_range", window_range)
    if low < 4 or high > max(sizes) or high < low + 1:
        raise InputError(f"window_range must span whole steps from 4 to at most {max(sizes):,}.")
    points = 2 + int(_POINTS_PER_DECADE * np.log10(high / low))
    windows = np.unique(np.rint(np.geomspace(low, high, points)).astype(np.int64))
    fluctuation = np.array([mean_squares(profiles, n, n).mean() ** 0.5 for n in windows])
    return Fluctuations(*_straight_line(windows, fluctuation), windows, fluctuation)


def _usual_windows(signal: Counts | ArrayLike, longest: int) -> Range:
    smoothing = smoothing_of(
        signal.activity if isinstance(signal, Counts) else finite("signal", signal)
    )
    shortest = _SMOOTHINGS_IN_A_WINDOW * smoothing.width if smoothing else _SHORTEST_WINDOW
    if longest < (2 if smoothing else 1) * shortest + 1:
        raise InputError(
            f"The signal, or its segments, are too short for windows of {shortest} steps."
        )
    return shortest, longest


def mean_squares(profiles: list[Floats], window: int, stride: int) -> Floats:
    """About a straight line, in each window of some summed signals."""
    time = np.arange(window) - (window - 1) / 2
    line = np.array([np.full(window, window**-0.5), time / np.linalg.norm(time)])
    residuals, rows = [], max(_CACHED_STEPS // window, 1)
    for profile in (each for each in profiles if each.size >= window):
        pieces = np.lib.stride_tricks.sliding_window_view(profile, window)[::stride]
        for first in range(0, len(pieces), rows):
            # Starting each piece at 0 keeps the subtraction from losing digits.
            part = pieces[first : first + rows] - pieces[first : first + rows, :1]
            along = part @ line.T
            residuals.append(np.vecdot(part, part) - np.vecdot(along, along))
    return np.asarray(np.maximum(np.concatenate(residuals), 0) / window)


def usual_length(sizes: list[int]) -> int:
    """Half of the steps lie in segments of this length or more."""
    ordered = np.sort(sizes)
    return int(ordered[np.searchsorted(ordered.cumsum(), ordered.sum() / 2)])


def _density(segments: list[Floats], width: float) -> tuple[Floats, Floats]:
    from scipy.signal import spectrogram

    sizes = [segment.size for segment in segments]
    length = 1 << (max(min(sum(sizes) // 8, usual_length(sizes)), 1).bit_length() - 1)
    if length < _SHORTEST_WINDOW:
        raise InputError(f"The segments are too short: it takes {_SHORTEST_WINDOW} steps.")
    usable = [segment for segment in segments if segment.size >= length]
    # The mean of these periodograms is what `scipy.signal.welch` gives, in half of its time.
    powers = [
        spectrogram(segment, 1 / width, "hann", length, length // 2, detrend=False)[2].mean(axis=1)
        for segment in usable
    ]
    # Each piece's mean leaks into the first frequency, and the last has no mirror image.
    density = np.average(powers, axis=0, weights=[segment.size for segment in usable])[2:-1]
    return np.fft.rfftfreq(length, width)[2:-1].astype(np.float64), density


def _mean_density(signal: Signal) -> tuple[Floats, Floats]:
    """Of the standardised channels."""

    def of(channel: Signal) -> tuple[Floats, Floats]:
        scale = channel.values.std() or 1
        return _density([each[0] / scale for each in channel.segments], signal.spacing)

    found = signal.each_channel(of)
    frequency, first = next(found)
    return frequency, sum((density for _, density in found), first) / signal.unit_names.size


def power_spectrum(
    signal: Counts | Signal | ArrayLike,
    *,
    bin_width: float = 1.0,
    frequency_range: Range | None = None,
) -> Spectrum:
    """Welch's spectrum, from half-overlapping Hann windows of at most an eighth of the signal.

    Frequencies are in cycles per unit of `bin_width`; for a `Signal`, in Hz. The exponent is fitted
    up to a tenth of the sampling rate unless a range is given.
    """
    if isinstance(signal, Signal):
        width, (frequency, density) = signal.spacing, _mean_density(signal)
    else:
        width = number("bin_width", bin_width)
        frequency, density = _density(_centred(signal, narrow=True), width)
    band = (4 * _POINTS_PER_DECADE * np.log10(frequency / frequency[0])).astype(np.intp)
    firsts = np.unique(band.searchsorted(np.arange(band[-1] + 1)))
    members = np.diff(firsts, append=band.size)
    frequency, density = (np.add.reduceat(each, firsts) / members for each in (frequency, density))
    default = (float(frequency[0]), 0.1 / width)
    low, high = default if frequency_range is None else bounds("frequency_range", frequency_range)
    inside = (frequency >= low) & (frequency <= high)
    slope, prefactor, misfit = _straight_line(frequency[inside], density[inside])
    return Spectrum(-slope, prefactor, misfit, (low, high), frequency, density)


def _centred(signal: Counts | ArrayLike, *, narrow: bool = False) -> list[Floats]:
    """Each segment, less the mean of all. With `narrow`, small whole numbers become float32."""
    values = signal.activity if isinstance(signal, Counts) else finite("signal", signal)
    if values.size < _LEAST_STEPS:
        raise InputError(f"The signal has {values.size} steps; it takes {_LEAST_STEPS}.")
    if not (span := values.max() - values.min()):
        raise InputError(f"The signal is {values[0]:g} throughout, so it has no fluctuations.")
    centred = values - values.mean()
    if narrow and values.dtype.kind == "i" and span < _WIDEST_NARROW_SPAN:
        centred = centred.astype(np.float32)
    return np.split(centred, signal.offsets[1:] if isinstance(signal, Counts) else [])


def _straight_line(x: Floats | Integers, y: Floats) -> tuple[float, float, float]:
    """Exponent, prefactor and misfit of y = prefactor · x^exponent."""
    if np.count_nonzero(y > 0) < 2:
        raise InputError("Fewer than two points in the range fluctuate. Give a wider range.")
    log_x, log_y = np.log10(x[y > 0]), np.log10(y[y > 0])
    slope, intercept = np.polyfit(log_x, log_y, 1)
    return float(slope), float(10**intercept), float(np.std(log_y - slope * log_x))
