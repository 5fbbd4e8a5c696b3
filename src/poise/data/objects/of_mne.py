"""MNE: Raw or Epochs, less bad channels and bad segments."""

from typing import Any

import numpy as np

from poise.core.arrays import Integers
from poise.core.errors import InputError, require_memory
from poise.data import Signal
from poise.data.joining import signal_in_segments
from poise.data.names import is_not_of_the_brain
from poise.data.observed import cut_at, joined, outside

_OF_THE_BRAIN = ("eeg", "mag", "grad", "seeg", "ecog", "dbs", "csd", "hbo", "hbr")
_CUTS = ("bad", "edge", "boundary", "new segment")
_VALUES_AT_ONCE = 2**22


def _picks(given: Any) -> list[int]:
    """Channels without a type are taken only where there are no others."""
    bad, kinds = given.info["bads"], given.get_channel_types()
    # EDF and others state no types, so a name counts for a channel without a place on the head.
    is_placed = [np.nan_to_num(channel["loc"][:3]).any() for channel in given.info["chs"]]
    good = [
        place
        for place, name in enumerate(given.ch_names)
        if name not in bad and (is_placed[place] or not is_not_of_the_brain(name))
    ]
    for wanted in (_OF_THE_BRAIN, ("misc",)):
        if picks := [place for place in good if kinds[place] in wanted]:
            return picks
    raise InputError("It has no EEG, MEG or intracranial channel that is not marked bad.")


def _good_samples(raw: Any) -> Integers:
    """Rows (first, last). Where recordings were joined or data cut out, there is a boundary."""
    marks, rate = raw.annotations, raw.info["sfreq"]
    names = np.strings.lower(np.array(list(marks.description), str))
    edges = np.column_stack([marks.onset, marks.onset + marks.duration]) - raw.first_time
    edges = np.rint(edges * rate).clip(0, raw.n_times)
    is_bad = np.strings.startswith(names, "bad")
    is_cut = np.array([name.startswith(_CUTS) for name in names], bool)
    gaps = joined(edges[is_bad]) if is_bad.any() else edges[:0]
    if not (good := outside(gaps, 0, raw.n_times)).size:
        raise InputError("All of it is marked bad.")
    return cut_at(good, edges[is_cut, 0]).astype(np.int64)


def _of_raw(raw: Any, picks: list[int], names: list[str]) -> Signal:
    good, rate, place = _good_samples(raw), raw.info["sfreq"], 0
    shape, length = (len(picks), int(np.diff(good).sum())), _VALUES_AT_ONCE // len(raw.ch_names)
    require_memory(6 * shape[0] * shape[1], "This recording", "Crop or resample it first.")
    values = np.empty(shape, np.float32)  # which holds any converter's 24 bits
    for first, last in good.tolist():
        for start in range(first, last, length):
            part = raw.get_data(picks, start, min(start + length, last), verbose="error")
            values[:, place : (place := place + part.shape[1])] = part
    lost = (raw.n_times - shape[1]) / rate
    notes = [f"{lost:,.1f} s that are marked bad were left out."] if lost else []
    marks = raw.annotations
    starts = marks.onset - raw.first_time
    return Signal(values, rate, notes, units=names, intervals=good / rate).with_epochs(
        (label, start, start + length)
        for label, start, length in zip(marks.description, starts, marks.duration, strict=True)
        if not label.lower().startswith(_CUTS)
    )


def converted(given: Any) -> Signal:
    if not (hasattr(given, "first_time") or hasattr(given, "drop_bad")):
        raise InputError(f"MNE's {type(given).__name__} is not read. Give: Raw or Epochs.")
    picks = _picks(given)
    names = [given.ch_names[place] for place in picks]
    if hasattr(given, "first_time"):
        signal = _of_raw(given, picks, names)
    else:
        if not len(parts := given.get_data(picks, verbose="error")):
            raise InputError("All of its epochs were dropped.")
        rate = given.info["sfreq"]
        signal = signal_in_segments(
            list(parts), rate, given.events[:, 0] / rate + given.tmin, names
        )
    if others := [name for name in given.ch_names if name not in names]:
        shown = ", ".join(others[:8]) + (", …" if others[8:] else "")
        note = (
            f"{len(others):,} channel(s) that are bad or not of the brain were left out: {shown}."
        )
        return signal.noted(*signal.notes, note)
    return signal
