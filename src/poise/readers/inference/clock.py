"""From a file's times to seconds. A flag comes first, then their name, then the file's facts."""

import math
import re

import numpy as np

from poise.core.arrays import Floats, Numbers
from poise.core.errors import InputError
from poise.core.passes import is_whole
from poise.data.clocks import PER_SECOND, doubt_about_seconds
from poise.data.names import TIME_UNITS, role, time_unit, words
from poise.readers.containers.table import Table
from poise.readers.hints import Hints

REMEDY = "Give --time-unit (s, ms, us, ns or min), or --sampling-rate for sample numbers."
_OTHER_UNIT = re.compile(r"(?i)\b(in|units?\W+)\s*(ms|msec|[µμu]s|(milli|micro)seconds|samples)\b")
_NAMES_A_UNIT = re.compile(r"(?i)((spike)?[ _]?time(stamp)?s?[ _]?)?units?")
_NUMBER_AND_UNIT = re.compile(r"(?i)(\d+\.?\d*(?:e[-+]?\d+)?) ?([a-zµμ]*)")


def _only(found: set[float] | set[str], what: str) -> None:
    if len(found) > 1:
        shown = " and ".join(
            sorted(f"{each:g}" if isinstance(each, float) else each for each in found)
        )
        raise InputError(f"It states more than one {what}: {shown}. {REMEDY}")


def stated_unit(table: Table) -> str | None:
    named = (
        value.strip("[]() ").lower() for key, value in table.facts if _NAMES_A_UNIT.fullmatch(key)
    )
    units = {TIME_UNITS[each] for each in named if each in TIME_UNITS}
    _only(units, "unit of time")
    return min(units, default=None)


def stated_rate(table: Table) -> float | None:
    """Samples a second."""
    rates = {
        float(found[1]) * (1000 if "khz" in f"{key} {found[2]}".lower() else 1)
        for key, value in table.facts
        if role(key) == "rate" and (found := _NUMBER_AND_UNIT.fullmatch(value))
    } - {0}
    _only(rates, "sampling rate")
    return min(rates, default=None)


def stated_bin(table: Table) -> float | None:
    """Seconds, from a fact such as `bin_size_ms` = 4. Without its unit, it says too little."""
    for key, value in table.facts:
        if "".join(words(key)).startswith(("binsize", "binwidth")) and (
            found := _NUMBER_AND_UNIT.fullmatch(value)
        ):
            unit = TIME_UNITS.get(found[2].lower()) or time_unit(key)
            if unit in PER_SECOND and 0 < float(found[1]) < math.inf:
                return float(found[1]) / PER_SECOND[unit]
    return None


def per_second(times: Numbers, name: str, table: Table, hints: Hints) -> tuple[float, str] | None:
    """How many of the file's units make a second, and their name, if anything says."""
    named = time_unit(name)
    given = "samples" if hints.sampling_rate else hints.time_unit
    if given and named in (*PER_SECOND, "samples") and named != given:
        raise InputError(
            f"The name {name!r} says that times are in {named}, and the flag says {given}."
        )
    unit = given or named or stated_unit(table)
    if unit in PER_SECOND:
        return PER_SECOND[unit], unit
    are_samples = unit == "samples" or (unit is None and is_whole(times))
    rate = hints.sampling_rate or (stated_rate(table) if are_samples else None)
    return (rate, f"samples at {rate:g} Hz") if rate else None


def to_seconds(
    times: Numbers, unit_index: Numbers, name: str, table: Table, hints: Hints
) -> tuple[Floats, str]:
    """Spike times in seconds, and a note on their unit.

    Where nothing gives the unit, they are seconds only if no other reading is plausible.
    """
    if known := per_second(times, name, table, hints):
        seconds = times.astype(np.float64, copy=False) if known[0] == 1 else times / known[0]
        return seconds, f"Times are in {known[1]}."
    if stated := time_unit(name) or stated_unit(table):
        remedy = "Give --sampling-rate." if stated == "samples" else REMEDY
        raise InputError(f"The spike times are in {stated}, of unknown length. {remedy}")
    if other := _OTHER_UNIT.search(table.title):
        raise InputError(
            f"The header has no unit of time, and the title says {other[0]!r}. {REMEDY}"
        )
    if doubt := doubt_about_seconds(times, unit_index):
        raise InputError(f"The spike times have no unit, and {doubt}. {REMEDY}")
    note = "The file gives no unit of time, so times were taken as seconds."
    return times.astype(np.float64, copy=False), note
