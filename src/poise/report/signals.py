"""What a report, its summary and its methods say about a continuous signal."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from poise.analysis import Assessment, avalanche_scaling, avalanches
from poise.analysis.signals import BANDS, SignalState
from poise.analysis.wording import lasting
from poise.data import Spikes
from poise.plots import dynamics, signals, style
from poise.report.overlays import sizes_and_durations
from poise.report.page import Block, Panels, Table

_EXCERPT_SECONDS = 5
_COLUMNS = {
    "events": "Events",
    "avalanches": "Avalanches",
    "largest_size": "Largest",
    "size_exponent": "τ",
}


def figures(found: SignalState) -> list[Block]:
    signal, spectrum = found.signal, found.spectrum
    middle = signal.time_of(np.array([signal.values.shape[1] // 2]))[0]
    reach = max(_EXCERPT_SECONDS, 300 * signal.spacing)
    excerpt = signal.select(middle - reach, middle + reach)
    blocks: list[Block] = [
        Panels("The middle of the signal, unfiltered.", [partial(signals.traces, excerpt)])
    ]
    if found.memory and spectrum:
        draw: list[Callable[[Axes], object]] = [
            partial(signals.memory, found.memory),
            partial(dynamics.spectrum, spectrum),
        ]
        caption = "The means over the standardised channels. A rhythm's peak biases the exponent."
        blocks.append(Panels(caption, draw))
    return blocks


def envelopes(found: SignalState) -> list[Block]:
    by_band = found.envelopes
    missing = [name for name in BANDS if name not in by_band]
    blocks: list[Block] = []
    if by_band:
        draw = [
            partial(f, by_band) for f in (signals.envelope_fluctuations, signals.envelope_exponents)
        ]
        caption = (
            "DFA of each band's amplitude. Noise gives a level line, and an exponent near 0.5."
        )
        rows = [
            [
                name,
                "{:g} to {:g}".format(*own.band),
                "{:g} to {:g}".format(*own.window_range),
                f"{own.exponent:.2f}",
                "{:.2f} to {:.2f}".format(*np.nanquantile(own.exponents, [0.25, 0.75])),
            ]
            for name, own in by_band.items()
        ]
        header = ("Band", "Hz", "Windows (s)", "Median exponent", "Half of the channels")
        blocks += [Panels(caption, draw), Table(header, rows, "summary.json has each channel's.")]
    if missing:
        blocks.append(f"The signal is too short, or sampled too slowly, for: {', '.join(missing)}.")
    return blocks


def _of_events(events: Spikes, assessment: Assessment) -> dict[str, Any]:
    found = avalanches(events.counts(assessment.counts.spacing), assessment.avalanches.threshold)
    fit = avalanche_scaling(found.size, found.duration).size_fit
    values = (events.times.size, len(found), found.size.max(initial=0), fit and fit.exponent)
    return dict(zip(_COLUMNS, values, strict=True))


def _sweep(found: SignalState, assessment: Assessment) -> list[dict[str, Any]]:
    return [
        {"event_threshold": threshold}
        | {kind: _of_events(own, assessment) for kind, own in events._asdict().items()}
        for threshold, events in found.by_threshold.items()
    ]


def beside_surrogate(found: SignalState, assessment: Assessment) -> list[Block]:
    recorded, twin = assessment.avalanches, assessment.shifted
    if twin is None or not len(recorded):
        return []

    both = [("recorded", recorded), ("surrogate", twin)]
    rows = [
        [row["event_threshold"], *row["recorded"].values(), *row["surrogate"].values()]
        for row in _sweep(found, assessment)
    ]
    header = ["Threshold (SD)", *_COLUMNS.values(), *(f"{n}, surrogate" for n in _COLUMNS.values())]
    caption = (
        "The surrogate is Gaussian noise with the signal's spectra and correlations between "
        "channels. Whatever it shows too needs no coupling, and no criticality."
    )
    return [
        Panels(caption, sizes_and_durations(both, colors=(style.BLUE, style.GREY))),
        Table(header, rows, "An exponent that moves with the threshold describes the threshold."),
    ]


def summary(found: SignalState, assessment: Assessment) -> dict[str, Any]:
    shown = ("band", "window_range", "exponent", "exponents")
    return {
        "rate": found.signal.rate,
        "channels": found.signal.unit_names,
        "event_threshold": found.threshold,
        "band": found.band,
        "period": found.memory and found.memory.period,
        "clustering": found.clustering,
        "threshold_sweep": _sweep(found, assessment),
        "envelopes": {
            name: {key: getattr(own, key) for key in shown} for name, own in found.envelopes.items()
        },
    }


def methods(found: SignalState) -> list[str]:
    band = (
        " after a zero-phase FIR filter from {:g} to {:g} Hz".format(*found.band)
        if found.band
        else ""
    )
    text = [
        f"The signal was sampled at {found.signal.rate:g} Hz. In each channel{band}, an excursion "
        f"beyond {found.threshold:g} SD from the mean is one event, at its extreme. The surrogate "
        "has the same random phases in all channels, and as many samples beyond its thresholds."
    ]
    if memory := found.memory:
        filtered = (
            "filtered from {:g} to {:g} Hz".format(*memory.band) if memory.band else "unfiltered"
        )
        text.append(
            f"The timescale is the time in which the mean autocorrelation of the channels, "
            f"{filtered}, falls to 1/e of its value at "
            f"{lasting(memory.bin_width, True)}, without changes slower than "
            f"{lasting(memory.drift, True)}."
        )
    if found.envelopes:
        text.append(
            "DFA of each band's envelope follows Hardstone and others (2012), with windows that "
            "overlap by half and begin where filtered white noise has a slope of 0.55."
        )
    return text
