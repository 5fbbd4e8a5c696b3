"""Several recordings, or the wells of a plate, side by side."""

import functools
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from matplotlib.axes import Axes

from poise.analysis import Avalanches
from poise.core.files import StrPath
from poise.core.outputs import TABLE_NAME
from poise.plots import style
from poise.plots.distributions import distribution
from poise.report.page import Block, Bullets, Panels, Section, Table, write_report
from poise.report.spreadsheet import as_csv

# Each column: its name in the CSV file, its heading on the page, and its place in a summary.
_COLUMNS = (
    ("name", "Recording", ("name",)),
    ("verdict", "Verdict", ("verdict",)),
    ("units", "Units", ("units",)),
    ("spikes", "Spikes", ("spikes",)),
    ("bins", None, ("steps",)),
    ("bin_width_s", "Bin (s)", ("bin_width",)),
    ("threshold", None, ("threshold",)),
    ("avalanches", "Avalanches", ("avalanches",)),
    ("size_exponent", "τ", ("size", "exponent")),
    ("size_exponent_low", None, ("size", "interval", 0)),
    ("size_exponent_high", None, ("size", "interval", 1)),
    ("size_min", None, ("size", "xmin")),
    ("size_max", None, ("size", "xmax")),
    ("duration_exponent", "α", ("duration", "exponent")),
    ("duration_exponent_low", None, ("duration", "interval", 0)),
    ("duration_exponent_high", None, ("duration", "interval", 1)),
    ("duration_min", None, ("duration", "xmin")),
    ("duration_max", None, ("duration", "xmax")),
    ("gamma", "γ", ("size_against_duration", "exponent")),
    ("crackling_deviation", "γ − (α−1)/(τ−1)", ("crackling", "deviation")),
    ("m", "m", ("branching_ratio", "m")),
    ("m_low", None, ("branching_ratio", "interval", 0)),
    ("m_high", None, ("branching_ratio", "interval", 1)),
    ("reason", None, ("reasons", 0)),
)


@dataclass(frozen=True)
class Entry:
    """One row: a recording's summary, and its avalanches unless it could not be read."""

    summary: Mapping[str, Any]
    avalanches: Avalanches | None = None


def _value(summary: Mapping[str, Any], place: Sequence[str | int]) -> Any:
    value: Any = summary.get(str(place[0]))
    for key in place[1:]:
        value = value[key] if value else None
    return value


def overview(entries: Sequence[Entry]) -> Table:
    shown = [(heading, place) for _, heading, place in _COLUMNS if heading]
    return Table(
        [heading for heading, _ in shown],
        [[_value(entry.summary, place) for _, place in shown] for entry in entries],
        "τ and α are the exponents of avalanche size and duration, γ that of mean size against "
        "duration, and m the branching ratio per bin. Compare them only between similar bin "
        f"widths. {TABLE_NAME} adds the intervals and the fit ranges.",
    )


def _overlay(entries: Sequence[Entry]) -> list[Block]:
    """The distributions of the recordings that have most avalanches, one for each colour."""
    found = [(e.summary["name"], e.avalanches) for e in entries if e.avalanches is not None]
    richest = sorted(found, key=lambda pair: -pair[1].size.size)[: len(style.CYCLE)]
    richest = [pair for pair in richest if pair[1].size.size > 1]

    def draw(quantity: str, label: str, ax: Axes) -> None:
        for (name, avalanches), color in zip(richest, style.CYCLE, strict=False):
            short = name if len(name) <= 20 else f"{name[:8]}…{name[-11:]}"
            distribution(
                getattr(avalanches, quantity), kind="ccdf", label=short, color=color, ax=ax
            )
        ax.set_xlabel(label)

    which = (
        "each recording" if len(richest) == len(found) else f"the {len(richest)} richest recordings"
    )
    panels = [
        functools.partial(draw, "size", "Size"),
        functools.partial(draw, "duration", "Duration (bins)"),
    ]
    return [Panels(f"Avalanches of {which}.", panels, height=3.6)] if richest else []


def summary(entries: Sequence[Entry]) -> dict[str, Any]:
    verdicts = Counter(entry.summary["verdict"] or "failed" for entry in entries)
    return {"verdicts": dict(verdicts.most_common()), "recordings": [e.summary for e in entries]}


def write_comparison(folder: StrPath, title: str, entries: Sequence[Entry]) -> Path:
    """Write the page, its numbers as JSON and its table as CSV, and return the page's path."""
    numbers, summaries = summary(entries), [entry.summary for entry in entries]
    tally = ", ".join(f"{count} {verdict}" for verdict, count in numbers["verdicts"].items())
    reasons = [[each["name"], each["verdict"], " ".join(each["reasons"])] for each in summaries]
    notes = list(dict.fromkeys(note for each in summaries for note in each.get("reading", ())))
    parts: dict[str, list[Block]] = {
        "Verdicts": [f"Of {len(entries)} recordings: {tally}.", overview(entries)],
        "Avalanches": _overlay(entries),
        "Reasons": [Table(["Recording", "Verdict", "Why"], reasons)],
        "Methods": [
            "Each recording was analysed on its own, and summary.json holds the methods and all "
            "numbers of each. For a report with all figures, give `poise analyze` one file, and "
            "for a plate also --well.",
            Bullets(notes),
        ],
    }
    sections = [Section(heading, blocks) for heading, blocks in parts.items() if blocks]
    rows = [[_value(each, place) for _, _, place in _COLUMNS] for each in summaries]
    table = as_csv([name for name, _, _ in _COLUMNS], rows)
    return write_report(folder, title, sections, numbers, table=table)
