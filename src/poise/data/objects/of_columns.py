"""Named columns, in a DataFrame or a dict: a row for each spike, or for each sample."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from poise.core.arrays import Floats, Integers, Numbers, finite
from poise.core.errors import InputError
from poise.data import Data, Spikes
from poise.data.clocks import PER_SECOND, doubt_about_seconds, holds_times, in_seconds
from poise.data.joining import even_step, from_samples, in_segments
from poise.data.names import is_plainly_time, qualifies_units, role, time_unit
from poise.data.spikes import numbered_units


def are_columns(given: Mapping[Any, Any]) -> bool:
    """Whether a dict's keys name times and their units, and not the units themselves."""
    roles = {role(str(name)) for name in given}
    return bool(roles & {"time", "spikes"}) and (len(given) == 1 or bool(roles - {"time", None}))


def _seconds(name: str, column: Any, trains: Integers, unit: str | None) -> Floats:
    times = finite(f"Column {name!r}", in_seconds(column))
    if holds_times(column) or hasattr(type(column), "rescale"):
        return times.astype(np.float64)
    unit = time_unit(name) or unit
    if unit not in PER_SECOND and (unit or doubt_about_seconds(times, trains)):
        raise InputError(
            f"The unit of the times in column {name!r} is not clear. Name it time_s or time_ms, or "
            "make it a column of timedeltas."
        )
    return times / PER_SECOND[unit or "s"]


def _joint_labels(columns: list[Any], size: int) -> Numbers:
    labels = np.asarray(columns[0]) if columns else np.zeros(size, int)
    for column in columns[1:]:
        labels = labels.astype(str) + "/" + np.asarray(column).astype(str)
    return labels


def of_columns(given: Any) -> Data:
    columns = {str(name): given[name] for name in given}
    clocks = (
        [name for name in columns if holds_times(columns[name])]
        or [name for name in columns if is_plainly_time(name)]
        or [name for name in columns if role(name) in ("time", "spikes")]
    )
    if len(clocks) != 1:
        raise InputError(
            f"It needs one column or index of times, and has {', '.join(clocks) or 'none'}. Or "
            "give: assess_spikes(times, units), or poise.Raster(units_by_bins, bin_width)."
        )
    clock, size = columns.pop(clocks[0]), len(given[next(iter(given))])
    by_role = {name: role(name) for name in columns}
    units = [name for name in columns if by_role[name] == "unit" or name.lower() in ("id", "ids")]
    units = [name for name in columns if units and qualifies_units(name)] + units
    names, index = numbered_units(_joint_labels([columns[name] for name in units], size), size)
    is_from_nest = "senders" in columns and clocks == ["times"]
    times = _seconds(clocks[0], clock, index, "ms" if is_from_nest else None)
    if not units and columns and even_step(times):
        values = finite("The columns", np.array([*columns.values()]), dimensions=2)
        return from_samples(times, values, list(columns))
    trials = [name for name in columns if by_role[name] == "trial"]
    for name in (name for name in columns if name not in units):
        splits = ("well", "counts") if trials else ("well", "counts", "recording")
        if by_role[name] in splits and len(set(columns[name])) > 1:
            raise InputError(f"With its column {name!r}, this is not one list of spikes.")
    if not trials:
        return Spikes.indexed(times, names, index)
    trials += [name for name in columns if by_role[name] == "recording"]
    segment = numbered_units(_joint_labels([columns[name] for name in trials], size), size)[1]
    return in_segments(times, names, index, segment)


def of_pandas(given: Any) -> Data | None:
    """A Series of numbers is plain, unless its index holds times. Its own name says nothing, since
    arithmetic keeps it.
    """
    if given.ndim == 1 and holds_times(given):
        return Spikes(given)
    index = getattr(given, "index", None)
    name = str(getattr(index, "name", ""))
    is_clock = role(name) == "time" and (given.ndim == 2 or time_unit(name) in PER_SECOND)
    if holds_times(index) or is_clock:
        return of_columns(given.reset_index())
    return of_columns(given) if given.ndim == 2 else None
