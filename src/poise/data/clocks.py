"""Times that carry a unit, and clocks that start again."""

from typing import Any

import numpy as np

from poise.core.arrays import Floats, Numbers
from poise.core.errors import InputError
from poise.core.passes import is_whole

PER_SECOND = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9, "min": 1 / 60, "h": 1 / 3600}
_LONGEST_UNLABELLED = 6 * 3600
_LEAST_INTERVALS, _LEAST_SHARE_UNDER_A_SECOND = 10, 0.05
_SPIKES_SAMPLED = 100_000


def holds_times(values: Any) -> bool:
    """Whether an array of NumPy or pandas holds durations or dates."""
    return getattr(getattr(values, "dtype", None), "kind", "") in ("m", "M")


def in_seconds(times: Any) -> Any:
    """Times that carry a unit as plain seconds; others as they are. Dates count from the first."""
    if holds_times(times):
        since = times - times.min() if times.dtype.kind == "M" and len(times) else times
        return np.asarray(since) / np.timedelta64(1, "s")
    if hasattr(type(times), "rescale"):  # neo's and Elephant's quantities
        unit = times.units.simplified
        if unit.dimensionality.string != "s":
            raise InputError(f"The times are in {times.dimensionality}, which is no unit of time.")
        return np.asarray(times.magnitude, np.float64) * float(unit.magnitude)
    return times.t if hasattr(times, "time_support") and hasattr(times, "t") else times


def doubt_about_seconds(times: Numbers, trains: Numbers) -> str | None:
    """Why times without a unit may well not be seconds, given a number for each one's train."""
    if not times.size:
        return None
    if is_whole(times):
        return "they are whole numbers"
    first, last = np.quantile(times, [0.02, 0.98], method="nearest")  # without stray times
    if last - first > _LONGEST_UNLABELLED:
        return f"as seconds they would last {(last - first) / 3600:,.0f} hours"
    # In a large list out of order, a part would be thinned.
    some = slice(_SPIKES_SAMPLED) if (np.diff(times[:100]) < 0).sum() < 10 else slice(None)
    order = np.lexsort((times[some], trains[some]))
    waits = np.diff(times[order])[np.diff(trains[order]) == 0]
    if waits.size >= _LEAST_INTERVALS and np.mean(waits < 1) < _LEAST_SHARE_UNDER_A_SECOND:
        return "as seconds they would hardly ever follow each other within a second"
    return None


def shifts_apart(windows: Floats) -> Floats:
    """What to add to each of some (start, stop) so that none overlaps: 0, if none does.

    They then follow each other in the order given. Whole seconds keep times on their clock's ticks.
    """
    starts, stops = windows[np.argsort(windows[:, 0])].T
    if (starts[1:] >= stops[:-1]).all():
        return np.zeros(len(windows))
    return np.append(0, np.cumsum(np.ceil(windows[:-1, 1] - windows[1:, 0]) + 1))
