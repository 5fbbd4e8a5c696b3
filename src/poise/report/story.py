"""What a model's own part of a run report consists of."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from poise.analysis import Scaling
from poise.report.page import Notice, Section


@dataclass(frozen=True)
class Story:
    title: str
    findings: Sequence[str] = ()
    warnings: Sequence[Notice] = ()
    sections: Sequence[Section] = ()
    numbers: dict[str, Any] = field(default_factory=dict)
    """For summary.json."""
    conclusion: str = ""
    """Of an experiment, in words."""


def exponents_in_words(scaling: Scaling) -> str | None:
    size, duration, growth = scaling.size_fit, scaling.duration_fit, scaling.growth
    if not (size and duration and growth):
        return None
    text = (
        f"Power-law fits give an exponent of {size.exponent:.2f} for size (from {size.xmin:,.0f} "
        f"to {size.xmax:,.0f}) and {duration.exponent:.2f} for duration ({duration.xmin:,.0f} to "
        f"{duration.xmax:,.0f}). Mean size grows as duration to the power {growth.exponent:.2f}"
    )
    if scaling.crackling:
        text += (
            f"; at a critical point those exponents would give {scaling.crackling.predicted:.2f}"
        )
    return text + "."
