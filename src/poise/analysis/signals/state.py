"""All that is measured on a continuous signal."""

from functools import cached_property
from typing import Literal

from poise.analysis.distance import Distance, d2
from poise.analysis.fluctuations import Spectrum, power_spectrum
from poise.analysis.signals.envelopes import BANDS, EnvelopeFluctuations, in_bands, windows_for
from poise.analysis.signals.events import SWEPT_THRESHOLDS, Events, clustering, threshold_events
from poise.analysis.signals.memory import memory_of, without_hum
from poise.analysis.steps import nearest_bin
from poise.core.arrays import Range, number
from poise.core.errors import if_possible
from poise.data import Signal, Spikes

USUAL_THRESHOLD = 3.0
_USUAL_BAND, _LEAST_RATE_TO_FILTER = (1.0, 40.0), 100
Band = Range | Literal["none"] | None


def _chosen(signal: Signal, threshold: float | None, band: Band) -> tuple[float, Range | None]:
    level = USUAL_THRESHOLD if threshold is None else number("event_threshold", threshold)
    if band is None:
        return level, _USUAL_BAND if signal.rate >= _LEAST_RATE_TO_FILTER else None
    return level, None if isinstance(band, str) and band == "none" else band


def usual_events(signal: Signal, threshold: float | None, band: Band) -> Spikes:
    """Those of `SignalState` alone."""
    return signal.events(*_chosen(signal, threshold, band))


class SignalState:
    """What the signal does not allow is None. Events are filtered to `band`; the signal's own
    correlation only if the caller chose one, since a filter would set its timescale.
    """

    def __init__(
        self, signal: Signal, threshold: float | None, band: Band, step: float, drift: float | None
    ) -> None:
        self.signal, self.width = signal, nearest_bin(signal, step)
        self.threshold, self.band = _chosen(signal, threshold, band)
        self.by_threshold = threshold_events(
            signal, sorted({self.threshold, *SWEPT_THRESHOLDS}), self.band
        )
        self.clustering = clustering(self.events, self.width)
        own_band = without_hum(signal) if band is None else self.band
        self.memory = if_possible(memory_of, signal, self.width, drift, own_band)

    @property
    def events(self) -> Events:
        return self.by_threshold[self.threshold]

    @cached_property
    def envelopes(self) -> dict[str, EnvelopeFluctuations]:
        """For those of the usual bands that the rate and the length allow."""
        windows = {
            name: if_possible(windows_for, self.signal, band) for name, band in BANDS.items()
        }
        usable = {name: (BANDS[name], own) for name, own in windows.items() if own is not None}
        found = if_possible(in_bands, self.signal, list(usable.values())) if usable else None
        return dict(zip(usable, found, strict=True)) if found else {}

    @cached_property
    def spectrum(self) -> Spectrum | None:
        """Its exponent is fitted over the band of the events."""
        fitted = self.band if self.band and self.band[0] else None
        return if_possible(lambda: power_spectrum(self.signal, frequency_range=fitted))

    @cached_property
    def d2(self) -> Distance | None:
        """None for smoothing, which would pass for closeness to criticality."""
        is_smoothing = self.memory and self.memory.is_smoothing and not self.memory.period
        return None if is_smoothing else if_possible(d2, self.signal)
