"""SpikeInterface: a sorting, its analyzer, or a recording. Each segment has a clock of its own."""

from typing import Any

import numpy as np

from poise.core.arrays import Numbers
from poise.core.errors import InputError, require_memory
from poise.data import Signal, Spikes
from poise.data.joining import in_segments, signal_in_segments
from poise.data.names import is_noise


def of_spike_vector(vector: Numbers, rate: float, names: Numbers) -> Spikes:
    if not vector.size:
        raise InputError("It holds no spikes.")
    times = vector["sample_index"] / rate
    return in_segments(times, names, vector["unit_index"], vector["segment_index"])


def converted(given: Any) -> Spikes | Signal:
    given = getattr(given, "sorting", given)
    if hasattr(given, "to_spike_vector"):
        names = np.asarray(given.unit_ids)
        spikes = of_spike_vector(given.to_spike_vector(), given.sampling_frequency, names)
        labels = (given.get_property(key) for key in given.get_property_keys())
        noisy = {place for own in labels for place, label in enumerate(own) if is_noise(label)}
        if not noisy:
            return spikes
        kept = spikes.select(units=np.delete(names, list(noisy)))
        return kept.noted(*kept.notes, f"{len(noisy):,} units labelled noise were left out.")
    if not hasattr(given, "get_traces"):
        raise InputError(f"A {type(given).__name__} is not read. Give: a sorting or a recording.")
    require_memory(2 * given.get_total_memory_size(), "This recording", "Resample or slice it.")
    segments = range(given.get_num_segments())
    parts = [np.asarray(given.get_traces(segment_index=each)).T for each in segments]
    starts = [given.get_start_time(each) for each in segments]
    return signal_in_segments(parts, given.sampling_frequency, starts, given.channel_ids)
