"""One data object from parts: trains of units, segments of time, or rows with their times."""

from collections.abc import Iterable, Sequence
from functools import reduce

import numpy as np
from numpy.typing import ArrayLike

from poise.core.arrays import Floats, Integers, Numbers, finite
from poise.core.errors import InputError
from poise.data.binned import Counts, Raster
from poise.data.clocks import in_seconds, shifts_apart
from poise.data.observed import common
from poise.data.signal import Signal
from poise.data.spikes import Spikes

ROUNDED_STEPS = 0.4
"""How much the steps between samples may differ, where their times were rounded."""
_LEAST_EVEN_SHARE = 0.9
_LAID_END_TO_END = "Its {:,} segments each have their own clock, and were laid end to end."


def from_trains(trains: Iterable[ArrayLike], names: ArrayLike | None = None) -> Spikes:
    """Spikes from each unit's times. Units are numbered unless their `names` all differ."""
    each = [finite("A spike train", np.ravel(in_seconds(own)), empty=True) for own in trains]
    labels = np.asarray(() if names is None else names)
    if labels.shape != (len(each),) or np.unique(labels.astype(str)).size < len(each):
        labels = np.arange(len(each))
    index = np.repeat(np.arange(len(each)), [own.size for own in each])
    labels = labels.astype(str) if labels.dtype == object else labels
    return Spikes.indexed(np.concatenate([np.empty(0), *each]), labels, index)


def while_all_observed(
    spikes: Spikes, stated: Sequence[Floats], *, to_the_end: bool = True
) -> Spikes:
    """The spikes in the time that lies in each of some sets of intervals."""
    observed = reduce(lambda one, other: common(one, other)[0], stated)
    if not observed.size:
        raise InputError("There is no valid time in which all of the units were observed.")
    kept = spikes.observed_in(observed, to_the_end=to_the_end)
    if lost := spikes.times.size - kept.times.size:
        note = (
            f"{lost:,} spikes were left out, in invalid times or while some unit was not observed."
        )
        return kept.noted(*kept.notes, note)
    return kept


def in_segments(
    times: Floats,
    names: Numbers,
    index: Integers,
    segment: Integers,
    windows: Floats | None = None,
    wells: Numbers | None = None,
) -> Spikes:
    """Spikes that each lie in a numbered segment, whose clocks may start again.

    A segment lasts from its first spike to its last, unless `windows` has a row for it.
    """
    if windows is None:
        segment = np.unique(segment, return_inverse=True)[1]
        windows = np.tile([np.inf, -np.inf], (segment.max() + 1, 1))
        np.minimum.at(windows[:, 0], segment, times)
        np.maximum.at(windows[:, 1], segment, times)
    shifts = shifts_apart(windows)
    notes = [_LAID_END_TO_END.format(len(windows))] if shifts.any() else []
    shifted = windows + shifts[:, None]
    spikes = Spikes.indexed(times + shifts[segment], names, index, notes, wells)
    return spikes.observed_in(shifted[np.argsort(shifted[:, 0])])


def end_to_end(parts: Sequence[Spikes]) -> Spikes:
    """Recordings of the same units, as the segments of one."""
    if len(parts) == 1:
        return parts[0]
    names = np.unique(np.concatenate([part.unit_names for part in parts]))
    index = [names.searchsorted(part.unit_names)[part.unit_index] for part in parts]
    plates = [part for part in parts if part.unit_wells is not None]
    wells = {n: w for part in plates for n, w in zip(part.unit_names, part.unit_wells, strict=True)}  # type: ignore[arg-type]
    whole = in_segments(
        np.concatenate([part.times for part in parts]),
        names,
        np.concatenate(index),
        np.repeat(np.arange(len(parts)), [part.times.size for part in parts]),
        np.array([(part.start, part.stop) for part in parts]),
        np.array([wells[name] for name in names]) if wells else None,
    )
    return whole.noted(*dict.fromkeys(note for part in (*parts, whole) for note in part.notes))


def signal_in_segments(
    parts: Sequence[Numbers], rate: float, starts: ArrayLike, names: ArrayLike | None
) -> Signal:
    """Arrays of channels × samples, each with the time at which it starts on its own clock."""
    if len({part.shape[0] for part in parts}) > 1:
        raise InputError("Its segments differ in their channels. Give: one at a time.")
    windows = np.asarray(starts)[:, None] + np.outer([p.shape[1] / rate for p in parts], [0, 1])
    shifts = shifts_apart(windows)
    order = np.argsort(windows[:, 0] + shifts)
    values = parts[0] if len(parts) == 1 else np.hstack([parts[place] for place in order])
    notes = [_LAID_END_TO_END.format(len(parts))] if shifts.any() else []
    return Signal(values, rate, notes, units=names, intervals=windows + shifts[:, None])


def even_step(times: Floats, tolerance: float = 0.1) -> float | None:
    """The step of times that are evenly spaced but for some gaps; None for any others."""
    steps = np.diff(times)
    usual = np.median(steps) if steps.size > 1 else 0
    is_even = np.abs(steps - usual) < tolerance * usual
    if usual > 0 and is_even.mean() >= _LEAST_EVEN_SHARE and (is_even | (steps > usual)).all():
        return float(f"{steps[is_even].mean():.12g}")
    return None


def sampled_intervals(starts: Floats, step: float) -> Floats:
    """The stretches of evenly spaced bins that begin at these times."""
    first = np.flatnonzero(np.diff(starts, prepend=-np.inf) > 1.5 * step)
    return np.asarray(
        starts[first, None] + step * np.outer(np.diff(first, append=starts.size), [0, 1])
    )


def from_samples(
    times: Floats, values: Numbers, names: ArrayLike | None
) -> Counts | Raster | Signal:
    """Rows of values at even times. Whole numbers from 0 are counts, and others a signal."""
    if (step := even_step(times, ROUNDED_STEPS)) is None:
        raise InputError("The times of these values are not evenly spaced. Resample them first.")
    intervals = sampled_intervals(times, step)
    if values.min() != 0 or any((row % 1).any() for row in values):
        return Signal(values, 1 / step, units=names, intervals=intervals)
    if len(values) == 1:
        return Counts(values[0], step, intervals=intervals)
    return Raster(values, step, units=names, intervals=intervals)
