"""pandas: times, or a table with a row for each spike or for each sample."""

from typing import Any

import numpy as np

from poise.core.arrays import Floats, finite
from poise.core.errors import InputError
from poise.data import Data, Spikes
from poise.data.clocks import PER_SECOND, holds_times, in_seconds
from poise.data.joining import even_step, from_samples, in_segments
from poise.data.names import role, time_unit
from poise.data.spikes import numbered


def _seconds(column: Any) -> Floats:
    if holds_times(column):
        return finite(f"Column {column.name!r}", in_seconds(column)).astype(np.float64)
    times, unit = finite(f"Column {column.name!r}", column), time_unit(str(column.name))
    if unit not in PER_SECOND and (unit or times.dtype.kind == "i"):
        raise InputError(
            f"The unit of the times in column {column.name!r} is not clear. Name it time_s or "
            "time_ms, or make it a column of timedeltas."
        )
    return times / PER_SECOND[unit or "s"]


def _of_frame(frame: Any) -> Data:
    roles = {name: role(str(name)) for name in frame.columns}
    clocks = [name for name in roles if holds_times(frame[name])]
    clocks = clocks or [name for name in roles if roles[name] == "time"]
    if len(clocks) != 1:
        raise InputError(
            f"A DataFrame needs one column or index of times, and has {len(clocks)}. Or give: "
            "assess_spikes(times, units), or poise.Raster(frame.to_numpy().T, bin_width)."
        )
    times, others = _seconds(frame[clocks[0]]), frame.drop(columns=clocks)
    units = [name for name in others if roles[name] == "unit"]
    if not units and len(others.columns) and even_step(times):
        values = finite("The DataFrame", others.to_numpy().T, dimensions=2)
        return from_samples(times, values, list(map(str, others.columns)))
    for name in others:
        if roles[name] in ("well", "recording", "counts") and others[name].nunique() > 1:
            raise InputError(f"With its column {name!r}, this is not one list of spikes.")
    labels = frame[units[0]].to_numpy() if units else np.zeros(times.size, int)
    for name in units[1:]:
        labels = labels.astype(str) + "/" + frame[name].to_numpy().astype(str)
    if not (trials := [name for name in others if roles[name] == "trial"]):
        return Spikes(times, labels)
    return in_segments(
        times, *numbered(labels, times.size), frame.groupby(trials).ngroup().to_numpy()
    )


def converted(given: Any) -> Data | None:
    """A Series of numbers is plain, unless its index holds times. Its own name says nothing, since
    arithmetic keeps it.
    """
    if given.ndim == 1 and holds_times(given):
        return Spikes(given)
    index = getattr(given, "index", None)
    name = str(getattr(index, "name", ""))
    is_clock = role(name) == "time" and (given.ndim == 2 or time_unit(name) in PER_SECOND)
    if holds_times(index) or is_clock:
        return _of_frame(given.reset_index())
    return _of_frame(given) if given.ndim == 2 else None
