"""neo: a SpikeTrain, a list of them, an AnalogSignal, a Segment or a Block."""

from typing import Any

import numpy as np

from poise.core.errors import InputError
from poise.data import Signal, Spikes
from poise.data.clocks import in_seconds
from poise.data.joining import end_to_end, from_trains, signal_in_segments, while_all_observed
from poise.data.names import counted_in, is_noise, role


def _loaded(given: Any) -> Any:
    return given.load() if hasattr(given, "load") else given


def _are_of_several_trials(trains: list[Any]) -> bool:
    stated = {
        (k, str(v)) for each in trains for k, v in each.annotations.items() if role(k) == "trial"
    }
    return len(stated) > len(dict(stated)) or bool(counted_in(str(each.name) for each in trains))


def spikes(trains: Any, names: list[Any] | None = None) -> Spikes:
    """While all were observed. Trains with an annotation that says noise are left out."""
    trains = [_loaded(train) for train in trains]
    if not all(hasattr(train, "waveforms") for train in trains):
        raise InputError("A list of neo's objects must hold SpikeTrains alone.")
    if _are_of_several_trials(trains):
        raise InputError(
            "By their names or annotations its trains are of several trials, which would be laid "
            "over each other as units. Give: a Block with a Segment for each trial."
        )
    kept = [not any(map(is_noise, train.annotations.values())) for train in trains]
    labels = np.array(names or [str(train.name) for train in trains])[kept]
    trains = [train for train, is_kept in zip(trains, kept, strict=True) if is_kept]
    if not trains:
        raise InputError("It holds no spike train that is not labelled noise.")
    found = from_trains(trains, None if "None" in labels.tolist() else labels)
    if not all(kept):
        found = found.noted(f"{kept.count(False):,} trains labelled noise were left out.")
    windows = [np.array([[in_seconds(each.t_start), in_seconds(each.t_stop)]]) for each in trains]
    return while_all_observed(found, windows)


def signal(by_segment: list[list[Any]]) -> Signal:
    """The AnalogSignals of each segment, as channels of one."""
    by_segment = [[_loaded(each) for each in own] for own in by_segment]
    rates = {1 / float(in_seconds(each.sampling_period)) for own in by_segment for each in own}
    if len(rates) > 1 or any(len({len(each) for each in own}) > 1 for own in by_segment):
        raise InputError("Its signals differ in rate or length. Give: one AnalogSignal.")
    parts = [
        own[0].magnitude.T if len(own) == 1 else np.vstack([each.magnitude.T for each in own])
        for own in by_segment
    ]
    starts = [float(in_seconds(own[0].t_start)) for own in by_segment]
    names = [n for each in by_segment[0] for n in each.array_annotations.get("channel_names", ())]
    return signal_in_segments(
        parts, rates.pop(), starts, names if len(names) == len(parts[0]) else None
    )


def of_segments(segments: list[Any], prefer_signal: bool = False) -> Spikes | Signal:
    trains = [each.spiketrains for each in segments if len(each.spiketrains)]
    signals = [list(each.analogsignals) for each in segments if len(each.analogsignals)]
    if signals and (prefer_signal or not trains):
        return signal(signals)
    if not trains:
        raise InputError("It holds neither spike trains nor analog signals.")
    return end_to_end([spikes(each) for each in trains])


def converted(given: Any) -> Spikes | Signal:
    match type(given).__name__.removesuffix("Proxy"):
        case "Block":
            return of_segments(list(given.segments))
        case "Segment":
            return of_segments([given])
        case "SpikeTrainList":
            return spikes(given)
        case "SpikeTrain":
            return spikes([given])
        case "AnalogSignal":
            return signal([[given]])
    raise InputError(
        f"neo's {type(given).__name__} is not read. Give: spike trains, an AnalogSignal, a Segment "
        "or a Block."
    )
