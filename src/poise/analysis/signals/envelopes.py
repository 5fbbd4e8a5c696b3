"""Detrended fluctuation analysis of a band's amplitude (Hardstone and others 2012)."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from poise.analysis.fluctuations import residuals
from poise.analysis.pieces import usual_length
from poise.core.arrays import Floats, Numbers, Range, bounds
from poise.core.errors import InputError
from poise.core.showing import Plottable, Tabled
from poise.data import Signal, filters
from poise.data.objects import as_data

BANDS: dict[str, Range] = {
    "delta": (1, 4),
    "theta": (4, 8),
    "alpha": (8, 13),
    "beta": (13, 30),
    "gamma": (30, 45),
}
_CUT_SECONDS, _LONGEST_WINDOW = 1.0, 30.0
_LEAST_WINDOWS, _LEAST_SPAN = 6, 2
_WINDOWS_PER_DECADE, _POINTS_IN_A_WINDOW = 10, 32
_MOST_NOISE_SLOPE = 0.55
_OVERSAMPLING = 2


@dataclass(frozen=True, eq=False)
class EnvelopeFluctuations(Tabled, Plottable):
    """Exponents are 0.5 without memory, and 1 for 1/f. A flat channel has NaN."""

    band: Range
    window_range: Range
    """Seconds."""
    exponent: float
    """The median of the channels'."""
    exponents: Floats = field(repr=False)
    channels: Numbers = field(repr=False)
    window: Floats = field(repr=False)
    fluctuation: Floats = field(repr=False)
    """[channel, window], over the envelope's mean."""

    _curve = ("channels", "exponents")


def _beyond_the_filter(band: Range, rate: float) -> float:
    """The window, in seconds, from which filtered white noise has a slope of 0.55 or less.

    Its envelope is correlated as |ρ|², with ρ the correlation of its analytic signal. With λ the
    mean lag under that curve, F² ∝ n − 7.5 λ, so that the slope is 0.5 / (1 − 7.5 λ / n).
    """
    taps = filters.band_pass(band, rate)
    padded = 4 * taps.size
    curve = np.abs(np.fft.ifft(np.abs(np.fft.rfft(taps, padded)) ** 2, padded)[: taps.size]) ** 2
    mean_lag = curve @ np.arange(taps.size) / (curve.sum() - curve[0] / 2) / rate
    return float(f"{7.5 * mean_lag / (1 - 0.5 / _MOST_NOISE_SLOPE):.2g}")


def windows_for(signal: Signal, band: Range, window_range: Range | None = None) -> Floats:
    """Their lengths in seconds."""
    shortest = _beyond_the_filter(band, signal.rate)
    usual = usual_length(signal.lengths) / signal.rate - 2 * _CUT_SECONDS
    longest = min(usual - 0.1, signal.duration / _LEAST_WINDOWS)
    if window_range is None:
        low, high = shortest, min(max(_LONGEST_WINDOW, 3 * shortest), math.floor(longest))
        if high < (needed := math.ceil(_LEAST_SPAN * low)):
            raise InputError(
                f"The filter for {band[0]:g} to {band[1]:g} Hz has a memory of its own up to "
                f"windows of {low:g} s. It takes {_LEAST_WINDOWS * needed} s, in segments of "
                f"over {needed + 2} s."
            )
    else:
        low, high = bounds("window_range", window_range)
        if high > signal.lengths.max() / signal.rate - 2.1 * _CUT_SECONDS or low * signal.rate < 8:
            raise InputError("window_range must span from 8 samples to 2 s less than a segment.")
    return np.geomspace(low, high, 2 + int(_WINDOWS_PER_DECADE * math.log10(high / low)))


class _Band:
    """What all channels share. The envelope is taken at a low rate that just holds the band."""

    def __init__(self, signal: Signal, band: Range, windows: Floats) -> None:
        self.rate, self.taps = signal.rate, filters.band_pass(band, signal.rate)
        self.edges = filters.stop_edges(band, signal.rate)
        needed = max(_OVERSAMPLING * np.diff(self.edges)[0], _POINTS_IN_A_WINDOW / windows[0])
        self.thinning = 2 ** max(int(math.log2(self.rate / needed)), 0)
        per_second = self.rate / self.thinning
        self.stride = max(int(windows[0] * per_second / _POINTS_IN_A_WINDOW), 1)
        self.points = np.unique((windows * per_second / self.stride).astype(int))
        self.seconds = self.points * self.stride / per_second
        self.gain = functools.cache(self._gain)

    def _gain(self, padded: int) -> tuple[int, Floats]:
        """The first frequency in the band, and the filter's response from there."""
        first, last = (int(edge * padded / self.rate) for edge in self.edges)
        return first, np.abs(np.fft.rfft(self.taps, padded)[first : last + 1])

    def envelope(self, spectrum: Numbers, size: int) -> tuple[Floats, float]:
        """A segment's envelope less its mean, summed over each stride; and that mean."""
        from scipy import fft

        padded = 2 * (spectrum.size - 1)
        first, gain = self.gain(padded)
        analytic = fft.ifft(spectrum[first : first + gain.size] * gain, padded // self.thinning)
        cut = _CUT_SECONDS * self.rate
        envelope = np.abs(
            analytic[round(cut / self.thinning) : round((size - cut) / self.thinning)]
        )
        envelope /= padded
        summed = np.cumsum(envelope - envelope.mean())[:: self.stride]
        return np.diff(summed, prepend=0), float(envelope.mean())

    def fluctuation(self, parts: list[tuple[Floats, float]]) -> Floats:
        """The mean RMS in windows that overlap by half."""
        segments, level = [each[0] for each in parts], np.mean([each[1] for each in parts])
        found = residuals(segments, 0.0, self.points, overlap=True)[0]
        return np.asarray(found * self.thinning / self.rate / (level or np.nan))


def in_bands(signal: Signal, bands: Sequence[tuple[Range, Floats]]) -> list[EnvelopeFluctuations]:
    """For each band with its windows. A channel is transformed once for all."""
    from scipy import fft

    prepared = [_Band(signal, *each) for each in bands]
    unit, reach = 2 * max(b.thinning for b in prepared), max(b.taps.size for b in prepared)
    shortest = (2 * _CUT_SECONDS + min(windows[0] for _, windows in bands) / 2) * signal.rate

    def of(channel: Signal) -> list[Floats]:
        parts: list[list[tuple[Floats, float]]] = [[] for _ in prepared]
        for (samples,) in (each for each in channel.segments if each.size > shortest):
            extra = unit * fft.next_fast_len(-(-(samples.size + reach) // unit)) - samples.size
            # Mirrored at both ends, which meet in the transform.
            mirrored = np.pad(samples, (extra // 2, extra - extra // 2), "reflect")
            spectrum = fft.rfft(np.roll(mirrored, -(extra // 2)))
            for band, own in zip(prepared, parts, strict=True):
                own.append(band.envelope(spectrum, samples.size))
        return [band.fluctuation(own) for band, own in zip(prepared, parts, strict=True)]

    found = []
    by_band = zip(*signal.each_channel(of), strict=True)
    for (band, windows), own, rows in zip(bands, prepared, by_band, strict=True):
        log_window = np.log(own.seconds) - np.log(own.seconds).mean()
        exponents = np.log(rows) @ log_window / (log_window @ log_window)
        if np.isnan(exponents).all():
            raise InputError("All channels are flat.")
        span, median = (float(windows[0]), float(windows[-1])), float(np.nanmedian(exponents))
        names = signal.unit_names
        found.append(
            EnvelopeFluctuations(band, span, median, exponents, names, own.seconds, np.array(rows))
        )
    return found


def envelope_dfa(
    signal: Any, band: Range = BANDS["alpha"], window_range: Range | None = None
) -> EnvelopeFluctuations:
    """For each channel of a `Signal`, or of MNE's or another library's, in a `band` in Hz.

    The envelope is the modulus of the band-passed analytic signal, less 1 s at each end of each
    segment. Windows run from beyond the filter's own correlation to 30 s, or over `window_range`.
    """
    if not isinstance(data := as_data(signal), Signal):
        raise InputError("Envelopes take a continuous signal, as in poise.Signal(samples, rate).")
    data = data.without_dropouts()
    return in_bands(data, [(band, windows_for(data, band, window_range))])[0]
