"""Where the values of a column stand on an axis."""

import contextlib
import datetime
import re
from typing import Any, NamedTuple

_AMOUNT = re.compile(r"(\D*?)(\d+(?:[.,]\d+)?) *(\D*)")
_DOSE = re.compile(r"([pnuµμmk]?)(M|g|mol|[lL])(/\w+)?")
_PREFIXES = {"p": 1e-12, "n": 1e-9, "u": 1e-6, "µ": 1e-6, "μ": 1e-6, "m": 1e-3, "": 1, "k": 1e3}
_NOTHING = ("vehicle", "veh", "control", "ctrl", "saline", "sham", "baseline", "none", "dmso")
_MOST_STEPS, _LEAST_RATIO_FOR_STEPS = 12, 50


class Axis(NamedTuple):
    places: dict[Any, float]
    in_steps: bool
    """Whether the values stand at equal steps, and not at their own numbers."""


def _amounts(levels: list[Any]) -> dict[Any, float] | None:
    """Of labels such as DIV7 or 100 nM, if all have one kind of unit."""
    amounts, kinds = {}, set()
    for level in levels:
        if str(level).lower() in _NOTHING or level == "0":
            amounts[level] = 0.0
        elif found := _AMOUNT.fullmatch(str(level)):
            dose = _DOSE.fullmatch(found[3])
            kinds.add((found[1].strip().lower(), dose.groups()[1:] if dose else found[3].lower()))
            amounts[level] = float(found[2].replace(",", ".")) * _PREFIXES[dose[1] if dose else ""]
    return amounts if len(amounts) == len(levels) and len(kinds) == 1 else None


def _days(levels: list[Any]) -> dict[Any, float] | None:
    with contextlib.suppress(ValueError, TypeError):
        dates = {level: datetime.datetime.fromisoformat(str(level)) for level in levels}
        first = min(dates.values())
        return {level: (date - first) / datetime.timedelta(1) for level, date in dates.items()}
    return None


def axis_of(levels: list[Any]) -> Axis:
    """Numbers that span decades, as doses do, and plain text, in its order, get equal steps."""
    are_numbers = all(isinstance(level, int | float) for level in levels)
    dates = None if are_numbers else _days(levels)
    amounts = {each: float(each) for each in levels} if are_numbers else dates or _amounts(levels)
    if amounts is None:
        return Axis({level: float(place) for place, level in enumerate(levels)}, True)
    ordered = sorted(set(amounts.values()))
    positive = [amount for amount in ordered if amount > 0]
    spans_decades = len(positive) > 2 and positive[-1] >= _LEAST_RATIO_FOR_STEPS * positive[0]
    is_skewed = spans_decades and positive[-1] > 4 * positive[len(positive) // 2 - 1]
    if is_skewed and len(ordered) <= _MOST_STEPS and not dates:
        return Axis({level: float(ordered.index(own)) for level, own in amounts.items()}, True)
    return Axis(amounts, False)
