"""Times that carry a unit, and clocks that start again."""

from typing import Any

import numpy as np

from poise.core.arrays import Floats
from poise.core.errors import InputError

PER_SECOND = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9, "min": 1 / 60}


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


def shifts_apart(windows: Floats) -> Floats:
    """What to add to each of some (start, stop) so that none overlaps: 0, if none does.

    They then follow each other in the order given. Whole seconds keep times on their clock's ticks.
    """
    starts, stops = windows[np.argsort(windows[:, 0])].T
    if (starts[1:] >= stops[:-1]).all():
        return np.zeros(len(windows))
    return np.append(0, np.cumsum(np.ceil(windows[:-1, 1] - windows[1:, 0]) + 1))
