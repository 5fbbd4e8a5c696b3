"""Numbers in sentences."""

import math
from collections.abc import Iterable

import numpy as np

from poise.core.arrays import Numbers, Range

_MOST_DIGITS = 12


def digits_for(
    values: float | Iterable[float], limits: float | Iterable[float], least: int, kind: str = "f"
) -> int:
    """Enough digits that no value is rounded onto, or across, a limit that it is tested against."""
    pairs = [
        (value, limit)
        for value in (values if isinstance(values, Iterable) else [values])
        for limit in (limits if isinstance(limits, Iterable) else [limits])
    ]

    def side(value: float, limit: float) -> int:
        return 0 if math.isclose(value, limit, rel_tol=1e-13) else 1 if value > limit else -1

    def is_faithful(digits: int) -> bool:
        return all(
            side(float(f"{x:.{digits}{kind}}"), limit) == side(x, limit) for x, limit in pairs
        )

    return next(filter(is_faithful, range(least, _MOST_DIGITS)), _MOST_DIGITS)


def shown(value: float, limits: float | Iterable[float], digits: int) -> str:
    return f"{value:z.{digits_for(value, limits, digits)}f}"


def stated(value: float, interval: Range, digits: int = 3, limits: Iterable[float] = ()) -> str:
    digits = digits_for((value, *interval), list(limits), digits)
    return f"{value:z.{digits}f} (95%: {interval[0]:z.{digits}f} to {interval[1]:z.{digits}f})"


def shortfall(counts: Numbers, least: int, least_active: int, what: str, length: str = "") -> str:
    """How many more steps `what` takes; empty if there are enough."""
    steps, active = counts.size, int(np.count_nonzero(counts))
    if steps >= least and active >= least_active:
        return ""
    factor = max(least / max(steps, 1), least_active / max(active, 1))
    return (
        f"There are {steps:,} steps{length}, {active:,} of them with activity. {what} takes "
        f"{least:,} steps, {least_active:,} of them with activity"
        + (f": {math.ceil(10 * factor) / 10:g} times as much." if active else ".")
    )


def lasting(time: float, in_seconds: bool, digits: int = 3) -> str:
    """Such as "48 ms", "2.1 s" or "12 steps"."""
    if math.isinf(time):
        return "any length"
    scale, unit = (1000, "ms") if time < 1 else (1, "s")
    if not in_seconds:
        scale, unit = 1, "step" if time == 1 else "steps"
    return f"{float(f'{time * scale:.{digits}g}'):,.12g} {unit}"
