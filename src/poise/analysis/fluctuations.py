"""Long-range correlation in time: detrended fluctuation analysis and the power spectrum."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from poise.analysis.fourier import Fourier
from poise.analysis.pieces import usual_length
from poise.analysis.smoothing import smoothing_of
from poise.core._jit import jit
from poise.core.arrays import Floats, Integers, Numbers, Range, bounds, finite, number
from poise.core.errors import InputError
from poise.core.showing import Plottable, Tabled
from poise.core.threads import threads_for_pass
from poise.data import Counts, Signal
from poise.data.observed import spans

_LEAST_STEPS = 512
_SHORTEST_WINDOW = 16
_POINTS_PER_DECADE = 6
_SMOOTHINGS_IN_A_WINDOW = 40
"""In shorter windows, smoothed white noise has a slope above 0.55."""
_SUMMED_AT_ONCE = 128
"""Running sums start afresh after so many steps, before their differences lose digits."""
_TRANSFORMED_AT_ONCE = 1 << 17
_FEWEST_CYCLES = 2
"""In a window. Its mean leaks into the frequency of one cycle."""
_NARROW_BELOW = 1 << 14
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
    unit: str = field(default="per step", repr=False)

    _curve = ("frequency", "power")


def dfa(signal: Counts | ArrayLike, window_range: Range | None = None) -> Fluctuations:
    """Detrended fluctuation analysis (Peng et al. 1994).

    F(n) is the root mean square of the summed signal about a straight line in each window of n
    steps. Unless a range is given, windows run to a tenth of the signal, from 16 steps or from
    beyond the reach of any smoothing.
    """
    segments, mean = _segments(signal)
    sizes = np.array([segment.size for segment in segments])
    if window_range is None:
        window_range = _usual_windows(signal, min(sizes.sum() // 10, usual_length(sizes)))
    low, high = bounds("window_range", window_range)
    if low < 4 or high > max(sizes) or high < low + 1:
        raise InputError(f"window_range must span whole steps from 4 to at most {max(sizes):,}.")
    points = 2 + int(_POINTS_PER_DECADE * np.log10(high / low))
    windows = np.unique(np.rint(np.geomspace(low, high, points)).astype(np.int64))
    fluctuation = residuals(segments, mean, windows)[1] ** 0.5
    return Fluctuations(*_straight_line(windows, fluctuation), windows, fluctuation)


def _usual_windows(signal: Counts | ArrayLike, longest: int) -> Range:
    smoothing = smoothing_of(
        signal.values if isinstance(signal, Counts) else finite("signal", signal)
    )
    shortest = _SMOOTHINGS_IN_A_WINDOW * smoothing.width if smoothing else _SHORTEST_WINDOW
    if longest < (2 if smoothing else 1) * shortest + 1:
        raise InputError(
            f"The signal, or its segments, are too short for windows of {shortest} steps."
        )
    return shortest, longest


@jit
def _add_residuals(
    values: Numbers, mean: float, window: Integers, begin: Integers, period: Integers, sums: Floats
) -> None:
    """For each train of windows: how many fit, and their summed RMS and mean squares.

    With y the summed signal from a window's start, and t the time from its middle, the squares
    about a line are Σy² − (Σy)² / n − (Σty)² / Σt². One pass serves the windows of all lengths.
    """
    of_y, of_ty, of_yy = np.zeros((3, _SUMMED_AT_ONCE + 1))
    moments, levels = np.zeros((window.size, 3)), np.zeros(window.size)
    for start in range(0, values.size, _SUMMED_AT_ONCE):
        stop, y = min(start + _SUMMED_AT_ONCE, values.size), 0.0
        sum_y = sum_ty = sum_yy = 0.0
        for t, value in enumerate(values[start:stop]):
            y += value - mean
            sum_y, sum_ty, sum_yy = sum_y + y, sum_ty + t * y, sum_yy + y * y
            of_y[t + 1], of_ty[t + 1], of_yy[t + 1] = sum_y, sum_ty, sum_yy
        for train in range(window.size):
            n, level, (ys, tys, yys) = window[train], levels[train], moments[train]
            while begin[train] < stop:
                first, last = max(begin[train] - start, 0), min(begin[train] + n, stop) - start
                if begin[train] >= start:
                    ys, tys, yys, level = 0.0, 0.0, 0.0, of_y[first] - of_y[first + 1]
                own, lifted = of_y[last] - of_y[first], (last - first) * level
                shift = start - begin[train] - (n - 1) / 2
                ys += own + lifted
                tys += of_ty[last] - of_ty[first] + shift * own
                tys += lifted * ((first + last - 1) / 2 + shift)
                yys += of_yy[last] - of_yy[first] + level * (2 * own + lifted)
                if begin[train] + n > stop:
                    break
                square = max(yys - ys**2 / n - 12 * tys**2 / (n * (n**2.0 - 1)), 0) / n
                sums[train, 0] += 1
                sums[train, 1] += np.sqrt(square)
                sums[train, 2] += square
                begin[train] += period[train]
            moments[train, 0], moments[train, 1], moments[train, 2] = ys, tys, yys
            levels[train] = level + y


def residuals(
    segments: list[Numbers], mean: float, windows: Integers, *, overlap: bool = False
) -> tuple[Floats, Floats]:
    """The mean RMS and the mean square of the summed signal about a line, by window length.

    With `overlap`, a window begins every half window.
    """
    stride = windows // 2 if overlap else windows
    trains = -(-windows // stride)
    owner = np.repeat(np.arange(windows.size), trains)
    begin = spans(0 * trains, trains) * stride[owner]
    sums = np.zeros((owner.size, 3))
    for segment in segments:
        _add_residuals(segment, mean, windows[owner], begin.copy(), (trains * stride)[owner], sums)
    count, roots, squares = np.add.reduceat(sums, trains.cumsum() - trains).T
    return roots / count, squares / count


def _density(
    segments: list[Numbers], width: float, mean: float, dtype: Any, threads: int = 1
) -> tuple[int, Floats]:
    """The windows' length, and what `scipy.signal.welch` gives from the fewest cycles on."""
    sizes = np.array([segment.size for segment in segments])
    length = 1 << (max(min(int(sizes.sum()) // 8, usual_length(sizes)), 1).bit_length() - 1)
    if length < _SHORTEST_WINDOW:
        raise InputError(f"The segments are too short: it takes {_SHORTEST_WINDOW} steps.")
    fourier, rows = Fourier(length, dtype, threads), max(_TRANSFORMED_AT_ONCE // length, 1)
    hann = np.sin(np.arange(length, dtype=dtype) * (np.pi / length)) ** 2
    power = np.zeros(fourier.shape)
    for segment in (each for each in segments if each.size >= length):
        pieces = np.lib.stride_tricks.sliding_window_view(segment, length)[:: length // 2]
        for first in range(0, len(pieces), rows):
            windowed = np.subtract(pieces[first : first + rows], mean, dtype=dtype)
            windowed *= hann
            power += fourier.power(windowed) * (segment.size / len(pieces))
    power *= 2 * width / (3 / 8 * length * sizes[sizes >= length].sum())  # ⟨hann²⟩ = 3/8
    return length, fourier.by_frequency(power)[_FEWEST_CYCLES:-1]  # the last has no mirror image


def _mean_density(signal: Signal) -> tuple[int, Floats]:
    """Of the standardised channels."""

    def of(channel: Signal) -> tuple[int, Floats]:
        scale = channel.values.std() or 1
        segments = [each[0] / scale for each in channel.segments]
        return _density(segments, signal.spacing, 0.0, segments[0].dtype)

    found = signal.each_channel(of)
    length, first = next(found)
    return length, sum((density for _, density in found), first) / signal.unit_names.size


def _in_bands(density: Floats) -> tuple[Floats, Floats]:
    """The mean cycles in a window, and the mean density, in bands of equal width on a log scale."""
    stop, bands_a_decade = _FEWEST_CYCLES + density.size, 4 * _POINTS_PER_DECADE
    decades = np.arange(0, np.log10(stop / _FEWEST_CYCLES), 1 / bands_a_decade)
    edges = np.ceil((_FEWEST_CYCLES * 10**decades).round(6)).astype(np.int64)
    edges = np.unique([*edges, stop])
    sums = np.add.reduceat(density, edges[:-1] - _FEWEST_CYCLES)
    return (edges[:-1] + edges[1:] - 1) / 2, sums / np.diff(edges)


def power_spectrum(
    signal: Counts | Signal | ArrayLike,
    *,
    bin_width: float | None = None,
    frequency_range: Range | None = None,
) -> Spectrum:
    """Welch's spectrum, from half-overlapping Hann windows of at most an eighth of the signal.

    Frequencies are in cycles per unit of `bin_width`, or of the data's own clock. The exponent is
    fitted up to a tenth of the sampling rate unless a range is given.
    """
    if isinstance(signal, Signal):
        width, (length, density) = signal.spacing, _mean_density(signal)
    else:
        own = signal.spacing if isinstance(signal, Counts) else 1.0
        width = own if bin_width is None else number("bin_width", bin_width)
        segments, mean = _segments(signal)
        is_narrow = segments[0].dtype.kind == "i" and all(
            max(each.max() - mean, mean - each.min()) < _NARROW_BELOW for each in segments
        )
        threads = threads_for_pass(sum(map(len, segments)))
        length, density = _density(segments, width, mean, "f4" if is_narrow else "f8", threads)
    cycles, density = _in_bands(density)
    frequency = cycles / (length * width)
    default = (float(frequency[0]), 0.1 / width)
    low, high = default if frequency_range is None else bounds("frequency_range", frequency_range)
    inside = (frequency >= low) & (frequency <= high)
    slope, prefactor, misfit = _straight_line(frequency[inside], density[inside])
    unit = "Hz" if isinstance(signal, Counts | Signal) and signal.in_seconds else "per step"
    return Spectrum(-slope, prefactor, misfit, (low, high), frequency, density, unit)


def _segments(signal: Counts | ArrayLike) -> tuple[list[Numbers], float]:
    """And the mean of all."""
    values = signal.values if isinstance(signal, Counts) else finite("signal", signal)
    if values.size < _LEAST_STEPS:
        raise InputError(f"The signal has {values.size} steps; it takes {_LEAST_STEPS}.")
    if values.max() == values.min():
        raise InputError(f"The signal is {values[0]:g} throughout, so it has no fluctuations.")
    cuts = signal.offsets[1:] if isinstance(signal, Counts) else np.empty(0, int)
    return np.split(np.ascontiguousarray(values), cuts), float(values.mean())


def _straight_line(x: Floats | Integers, y: Floats) -> tuple[float, float, float]:
    """Exponent, prefactor and misfit of y = prefactor · x^exponent."""
    if np.count_nonzero(y > 0) < 2:
        raise InputError("Fewer than two points in the range fluctuate. Give a wider range.")
    log_x, log_y = np.log10(x[y > 0]), np.log10(y[y > 0])
    slope, intercept = np.polyfit(log_x, log_y, 1)
    return float(slope), float(10**intercept), float(np.std(log_y - slope * log_x))
