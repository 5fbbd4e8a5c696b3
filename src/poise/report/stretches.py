"""The stretches of a run under different conditions, side by side."""

from collections.abc import Sequence
from typing import Any

from poise.analysis import Assessment
from poise.analysis.measures import declared
from poise.plots import style
from poise.report import measures
from poise.report.overlays import sizes_and_durations
from poise.report.page import Block, Panels, Section, Table
from poise.running.stretches import Stretch

Assessed = Sequence[tuple[Stretch, Assessment]]
_MOST_IN_WORDS = 4
_MOST_ROWS = 200


def numbers(stretch: Stretch, found: Assessment) -> dict[str, Any]:
    return {
        "start": stretch.start,
        "stop": stretch.stop,
        "conditions": stretch.conditions,
        "analysed_from": round(found.counts.start),
        "regime": found.regime,
        **found.measures,
    }


def _span(stretch: Stretch) -> str:
    return f"{stretch.start:,} to {stretch.stop:,}"


def findings(assessed: Assessed) -> list[str]:
    """The conditions of a run; and if they changed, what each stretch showed."""
    last = assessed[-1][0]
    if len(assessed) == 1:
        return (
            [f"The run had {last.conditions} throughout."] if last.stimulus or last.changes else []
        )
    said = [
        f"The input or the parameters changed during the run, so its {len(assessed):,} stretches "
        f"are analysed apart. The verdict and the other findings are for the last: steps "
        f"{_span(last)}, with {last.conditions}."
    ]
    for stretch, found in assessed if len(assessed) <= _MOST_IN_WORDS else ():
        text = (
            f"Steps {_span(stretch)}, with {stretch.conditions}: mean activity "
            f"{found.counts.values.mean():.2f}, and {found.scaling.count:,} avalanches"
        )
        if found.size_fit and found.duration_fit:
            text += (
                f", with exponents of {found.size_fit.exponent:.2f} for size and "
                f"{found.duration_fit.exponent:.2f} for duration"
            )
        said.append(f"{text}.")
    return said


def sections(assessed: Assessed) -> list[Section]:
    if len(assessed) == 1:
        return []
    values = [found.measures for _, found in assessed[-_MOST_ROWS:]]
    level = [each for each in declared() if each.name in ("mean_activity", "activity_sd")]
    shown = [*level, *measures.brief(values)]
    rows = [
        [
            _span(stretch),
            stretch.conditions,
            round(found.counts.start),
            found.regime,
            *(own[each.name] for each in shown),
        ]
        for (stretch, found), own in zip(assessed[-_MOST_ROWS:], values, strict=True)
    ]
    caption = (
        "Each stretch is analysed as a run of its own would be, without its own transient. Flips "
        "are made at the end of the run alone. The section on measures explains the columns."
    )
    if len(rows) < len(assessed):
        caption += f" These are the last {_MOST_ROWS}; summary.json has all."
    header = ("Steps", "Conditions", "Analysed from", "Regime", *(each.label for each in shown))
    blocks: list[Block] = [Table(header, rows, caption)]
    rich = [
        (f"steps {_span(each)}", found.avalanches) for each, found in assessed if found.size_fit
    ]
    if len(rich) > 1:
        panels = sizes_and_durations(rich[-len(style.CYCLE) :], "density", "steps")
        blocks.append(Panels("Avalanches, stretch by stretch.", panels, height=3.4))
    return [Section("Before and after each change", blocks)]
