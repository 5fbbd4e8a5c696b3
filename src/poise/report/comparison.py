"""Several recordings, or the wells of a plate, side by side."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from poise.analysis import Avalanches
from poise.core.files import StrPath
from poise.core.outputs import TABLE_NAME
from poise.core.spreadsheet import as_csv
from poise.plots import style
from poise.report import measures
from poise.report.overlays import sizes_and_durations
from poise.report.page import Block, Bullets, Folded, Panels, Section, Table, write_report

_FACTS = {"units": "units", "spikes": "spikes", "bins": "steps", "bin_width_s": "bin_width"}
"""The columns that describe the data, and their keys in a summary."""
_LABELS = ("well", "epoch", "window_start", "window_stop")
_MOST_UNFOLDED = 40


@dataclass(frozen=True)
class Entry:
    """One row: a recording's summary, and its avalanches unless it could not be read."""

    summary: Mapping[str, Any]
    avalanches: Avalanches | None = None


def overview(entries: Sequence[Entry]) -> Table:
    values = [entry.summary.get("measures", {}) for entry in entries]
    shown = measures.brief(values)
    leading, others = shown[:1], shown[1:]
    facts = {"Verdict": "verdict", "Units": "units", "Spikes": "spikes", "Bin (s)": "bin_width"}
    return Table(
        [
            "Recording",
            "Regime",
            *map(measures.heading, leading),
            *facts,
            *(m.label for m in others),
        ],
        [
            [
                *map(entry.summary.get, ("name", "regime")),
                *(own.get(each.name) for each in leading),
                *map(entry.summary.get, facts.values()),
                *(own.get(each.name) for each in others),
            ]
            for entry, own in zip(entries, values, strict=True)
        ],
        f"{measures.glossary(shown)} {TABLE_NAME} has all measures, with their intervals.",
    )


def _csv(summaries: Sequence[Mapping[str, Any]]) -> bytes:
    columns = measures.columns()
    labels = [name for name in _LABELS if any(name in each for each in summaries)]
    rows = [
        [
            each["name"],
            *map(each.get, labels),
            each["regime"],
            each["verdict"],
            *map(each.get, _FACTS.values()),
            *map(each.get("measures", {}).get, columns),
            each["reasons"][0],
        ]
        for each in summaries
    ]
    return as_csv(["name", *labels, "regime", "verdict", *_FACTS, *columns, "reason"], rows)


def _overlay(entries: Sequence[Entry]) -> list[Block]:
    """The distributions of the recordings that have most avalanches, one for each colour."""
    found = [(e.summary["name"], e.avalanches) for e in entries if e.avalanches is not None]
    richest = sorted(found, key=lambda pair: -pair[1].size.size)[: len(style.CYCLE)]
    richest = [
        (name if len(name) <= 20 else f"{name[:8]}…{name[-11:]}", own)
        for name, own in richest
        if len(own) > 1
    ]
    which = (
        "each recording" if len(richest) == len(found) else f"the {len(richest)} richest recordings"
    )
    panels = sizes_and_durations(richest)
    return [Panels(f"Avalanches of {which}.", panels, height=3.6)] if richest else []


def summary(entries: Sequence[Entry], settings: object) -> dict[str, Any]:
    tallies = {
        f"{key}s": dict(Counter(entry.summary[key] or "failed" for entry in entries).most_common())
        for key in ("regime", "verdict")
    }
    return {**tallies, "settings": settings, "recordings": [entry.summary for entry in entries]}


def write_comparison(
    folder: StrPath,
    title: str,
    entries: Sequence[Entry],
    settings: object,
    figures: Sequence[Block],
) -> Path:
    """Write the page, its numbers as JSON and its table as CSV, and return the page's path."""
    numbers, summaries = summary(entries, settings), [entry.summary for entry in entries]
    regimes, verdicts = (
        ", ".join(f"{count} {name}" for name, count in numbers[key].items())
        for key in ("regimes", "verdicts")
    )
    reasons = [
        [each["name"], " ".join(each.get("regime_reasons", ())), " ".join(each["reasons"])]
        for each in summaries
    ]
    notes = list(dict.fromkeys(note for each in summaries for note in each.get("reading", ())))
    parts: dict[str, list[Block]] = {
        "Regimes and verdicts": [
            f"Of {len(entries)} rows: {regimes}. The verdicts: {verdicts}.",
            *figures,
            Folded("The table", [overview(entries)], len(entries) <= _MOST_UNFOLDED),
        ],
        "Avalanches": _overlay(entries),
        "Reasons": [
            Folded(
                "For each row", [Table(["Recording", "For the regime", "For the verdict"], reasons)]
            )
        ],
        "Methods": [
            f"{settings} summary.json holds the numbers of each. For a report with all figures, "
            "give `poise analyze` one file, and for a plate also --well. `poise study` compares "
            "groups, and writes each recording's report.",
            Bullets(notes),
        ],
    }
    sections = [Section(heading, blocks) for heading, blocks in parts.items() if blocks]
    return write_report(folder, title, sections, numbers, table=_csv(summaries))
