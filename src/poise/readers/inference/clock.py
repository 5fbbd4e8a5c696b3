"""From a file's times to seconds."""

import re

import numpy as np

from poise.core.arrays import Floats, Numbers
from poise.core.errors import InputError
from poise.readers.containers.names import time_unit
from poise.readers.containers.table import is_whole
from poise.readers.hints import PER_SECOND, Hints

LONGEST_UNLABELLED = 6 * 3600
"""Seconds. Times without a unit that span more are likelier to be milliseconds."""

_REMEDY = "Give --time-unit (s, ms, us, ns or min), or --sampling-rate for sample numbers."
_OTHER_UNIT = re.compile(r"(?i)\b(in|units?\W+)\s*(ms|msec|[µμu]s|(milli|micro)seconds|samples)\b")


def stated_rate(name: str, hints: Hints) -> tuple[float, str] | None:
    """How many of the file's units make a second, and their name, if a flag or the header says."""
    stated = time_unit(name)
    given = "samples" if hints.sampling_rate else hints.time_unit
    if given and stated in (*PER_SECOND, "samples") and stated != given:
        raise InputError(
            f"The name {name!r} says that times are in {stated}, and the flag says {given}."
        )
    if hints.sampling_rate:
        return hints.sampling_rate, f"samples at {hints.sampling_rate:g} Hz"
    unit = given or stated
    return (PER_SECOND[unit], unit) if unit in PER_SECOND else None


def to_seconds(times: Numbers, name: str, hints: Hints, title: str = "") -> tuple[Floats, str]:
    """Spike times in seconds, and a note on their unit.

    Where nothing gives the unit, times are seconds only if they have fractions and a likely span.
    """
    if known := stated_rate(name, hints):
        return times / known[0], f"Times are in {known[1]}."
    if stated := time_unit(name):
        raise InputError(f"The times in {name!r} are in {stated}, of unknown length. {_REMEDY}")
    if other := _OTHER_UNIT.search(title):
        raise InputError(
            f"The header has no unit of time, and the title says {other[0]!r}. {_REMEDY}"
        )
    if times.size:
        first, last = np.quantile(times, [0.02, 0.98], method="nearest")  # without stray times
        if is_whole(times):
            raise InputError(f"The spike times are whole numbers, and have no unit. {_REMEDY}")
        if last - first > LONGEST_UNLABELLED:
            raise InputError(
                f"The spike times have no unit, and as seconds they would last "
                f"{(last - first) / 3600:,.0f} hours. {_REMEDY}"
            )
    return times.astype(
        np.float64
    ), "The file gives no unit of time, so times were taken as seconds."
