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
    fits = {"size": scaling.size_fit, "duration": scaling.duration_fit}
    given = [
        f"{fit.exponent:.2f} for {name} (from {fit.xmin:,.0f} to {fit.xmax:,.0f})"
        for name, fit in fits.items()
        if fit
    ]
    if not given:
        return None
    text = f"Power-law fits give an exponent of {' and '.join(given)}"
    text += "".join(f", and none for {name}" for name, fit in fits.items() if not fit)
    if scaling.growth and scaling.duration_fit:
        text += f". Mean size grows as duration to the power {scaling.growth.exponent:.2f}"
    if scaling.crackling:
        text += (
            f"; at a critical point those exponents would give {scaling.crackling.predicted:.2f}"
        )
    return text + "."
