"""Threshold events, beside those of a surrogate that sensors' shared sources would give.

The surrogate turns the phase of each frequency by a random angle, the same in all channels. That
keeps each spectrum and all correlations between channels, those at lag 0 among them, and makes the
signal Gaussian. Its thresholds are set so that as many samples lie beyond them.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from poise.analysis import _bootstrap
from poise.core.arrays import Floats, Integers, Range
from poise.data import Raster, Signal, Spikes

SWEPT_THRESHOLDS = (2.0, 2.5, 3.0, 3.5, 4.0)
_WINDOWS = (1, 4, 16, 64)
"""In steps."""
_SURE_ERRORS, _LEAST_EXCESS = 4.5, 1.2


class Events(NamedTuple):
    recorded: Spikes
    surrogate: Spikes


def _with_same_tails(samples: Floats, below: list[int], above: list[int]) -> list[Range]:
    """The pairs of thresholds that so many samples lie below and above."""
    last = samples.size - 1
    ordered = np.sort(samples)
    return [(ordered[low], ordered[last - high]) for low, high in zip(below, above, strict=True)]


def threshold_events(
    signal: Signal, thresholds: list[float], band: Range | None
) -> dict[float, Events]:
    """For each threshold, in standard deviations."""
    from scipy import fft

    rng = np.random.default_rng(0)
    padded = [fft.next_fast_len(size, real=True) for size in signal.lengths]
    turns = [np.exp(2j * np.pi * rng.random(size // 2 + 1)).astype(np.complex64) for size in padded]

    def turned(samples: Floats, size: int, turn: Floats) -> Floats:
        spectrum = fft.rfft((samples - samples.mean()).astype(np.float32), size) * turn
        return np.asarray(fft.irfft(spectrum, size)[: samples.size] + np.float32(samples.mean()))

    def of(channel: Signal) -> list[tuple[Integers, Integers]]:
        channel = channel.standardised(band)
        samples = channel.values[0]
        twin = np.concatenate([*map(turned, (each[0] for each in channel.segments), padded, turns)])
        tails = samples[np.abs(samples) > min(thresholds)]
        below, above = (
            [int((side * tails > each).sum()) for each in thresholds] for side in (-1, 1)
        )
        return [
            (signal.extremes(samples, -each, each), signal.extremes(twin, *limits))
            for each, limits in zip(thresholds, _with_same_tails(twin, below, above), strict=True)
        ]

    by_threshold = zip(*signal.each_channel(of), strict=True)
    return {
        threshold: Events(*map(signal.events_at, zip(*pairs, strict=True)))
        for threshold, pairs in zip(thresholds, by_threshold, strict=True)
    }


@dataclass(frozen=True)
class Clustering:
    """For an event, the events of other channels in the same window, beyond chance."""

    window: float
    recorded: float
    surrogate: float
    errors: float
    """The difference, in the standard errors that the surrogate has."""

    @property
    def is_beyond_surrogate(self) -> bool:
        return self.errors > _SURE_ERRORS and self.recorded > _LEAST_EXCESS * self.surrogate


def _partners(raster: Raster) -> Floats:
    """For the data and each resample."""
    total, rows = raster.activity.astype(float), raster.sparse
    pairs = total**2 - np.bincount(rows.indices, rows.data.astype(float) ** 2, total.size)
    rates = rows.sum(axis=1) / total.size
    block = _bootstrap.block_of(total.size)
    excess = np.bincount(block, pairs - (rates.sum() ** 2 - rates @ rates))
    return np.asarray(_bootstrap.resampled(excess) / max(total.sum(), 1))


def clustering(events: Events, width: float) -> Clustering:
    """In the window, of several from one bin of `width`, in which the data differ most."""
    rasters, found = [each.raster(width) for each in events], []
    for factor in (each for each in _WINDOWS if each <= rasters[0].lengths.max()):
        recorded, surrogate = (_partners(each.raster(factor * each.spacing)) for each in rasters)
        # In sparse events, one chance coincidence can be many times the standard error.
        error = max(_bootstrap.standard_error(surrogate), 2 / max(events.recorded.times.size, 1))
        errors = (recorded[0] - surrogate[0]) / (2**0.5 * error)
        found.append(Clustering(factor * width, float(recorded[0]), float(surrogate[0]), errors))
    return max(found, key=lambda each: (each.is_beyond_surrogate, each.errors))
