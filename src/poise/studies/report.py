"""A study's page: what was found on the first screen, and the long lists folded."""

import itertools
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from poise.analysis.measures import declared
from poise.report import measures
from poise.report.page import Block, Bullets, Folded, Link, Notice, Panels, Section, Table, cell
from poise.studies import findings
from poise.studies.design import BURSTING, Design
from poise.studies.differences import Difference
from poise.studies.figures import Draw

if TYPE_CHECKING:
    import pandas as pd

_MOST_FAILURES, _MOST_GROUP_COLUMNS = 10, 12


def _differences(found: Sequence[Difference], design: Design) -> list[Block]:
    blocks: list[Block] = []
    header = (
        "Measure",
        "Difference or ratio (95%)",
        "p",
        "Corrected p",
        "Established",
        "Subjects",
        "Goes with",
    )
    for (kind, first, second), own in itertools.groupby(
        found, lambda d: (d.kind, d.first, d.second)
    ):
        rows = [
            [
                findings.label_of(each.measure),
                findings.amount(each),
                *map(findings.shown_p, (each.p, each.corrected_p)),
                each.established,
                " and ".join(map(str, each.subjects)),
                findings.confounds(each),
            ]
            for each in own
        ]
        title = (
            f"From {design.along} {first} to {second}"
            if kind == "trend"
            else f"{second} against {first}"
        )
        count = sum(row[4] is True for row in rows)
        blocks.append(
            Folded(
                f"{title}: {count} of {len(rows)} established", [Table(header, rows)], not blocks
            )
        )
    if any(each.goes_with for each in found):
        blocks.append(
            "A difference goes with the rate, the units or the length if that differs by a fifth "
            "or more too, and is correlated with the measure (Spearman's ρ of 0.5 or more). "
            "match_units= (--match-units) and match_length= (--match-length) remove the last two."
        )
    return blocks


def _by_group(design: Design) -> list[Block]:
    """Each group's typical values, and what it lacks."""
    groups, keys = design.groups[:_MOST_GROUP_COLUMNS], design.keys
    tables = [design.table.loc[keys.index[keys["group"] == group]] for group in groups]

    def quartiles(values: "pd.Series[float]") -> str:
        if not values.count():
            return "–"
        low, middle, high = np.nanquantile(values.astype(float), [0.25, 0.5, 0.75])
        return f"{middle:.3g} ({low:.3g} to {high:.3g})"

    names = [name for name in design.measures if name != BURSTING]
    sizes = [
        ["Rows", *map(len, tables)],
        ["Subjects", *(keys["subject"][keys["group"] == group].nunique() for group in groups)],
    ]
    typical = [[findings.label_of(n), *(quartiles(own[n]) for own in tables)] for n in names]
    counts = {"Not analysed": [int(own["regime"].isna().sum()) for own in tables]} | {
        findings.label_of(n): [int((own[n].isna() & own["regime"].notna()).sum()) for own in tables]
        for n in names
    }
    missing = [
        [label, *(f"{count} of {len(own)}" for count, own in zip(row, tables, strict=True))]
        for label, row in counts.items()
        if any(row)
    ]
    lacking = "A measure that one group lacks more often is compared only where it exists."
    return [
        Folded(
            "Medians and quartiles of the rows",
            [Table(("", *groups), [*sizes, *typical])],
            not design.along,
        ),
        Table(("Missing", *groups), missing, lacking) if missing else "No value is missing.",
    ]


def _recordings(design: Design, in_seconds: bool) -> Table:
    """A row for each report; the windows are in table.csv."""
    table, leading = design.table, declared()[0]
    own = [
        name
        for name in (design.by, design.along, design.subject)
        if name and not name.startswith(("_", "window"))
    ]
    rows = []
    for _, part in table.groupby("_part", sort=False):
        first, regimes = part.iloc[0], part["regime"].value_counts()
        name = (
            Link(first["name"], first["report"])
            if isinstance(first["report"], str)
            else first["name"]
        )
        state = (
            ", ".join(f"{n} {regime}" for regime, n in regimes.items())
            if len(part) > 1
            else first["_headline"]
        )
        state = state if len(regimes) else first["error"]
        middle = (
            part[key].dropna().astype(float).median() for key in (leading.name, "units", "rate")
        )
        rows.append([name, *(first[key] for key in own), state, *map(cell, middle)])
    header = [
        "Recording",
        *own,
        "Regime",
        measures.heading(leading, in_seconds),
        "Units",
        "Rate of a unit",
    ]
    return Table(header, rows, "table.csv has every measure, with its interval.")


def sections(
    design: Design,
    differences: Sequence[Difference],
    said: Sequence[str],
    panels: Mapping[str, Draw],
    failures: Sequence[str],
    methods: str,
    in_seconds: bool,
) -> list[Section]:
    draw, listed = list(panels.values()), _recordings(design, in_seconds)
    how = (
        "Thin lines are subjects, and thick ones their means."
        if design.along
        else "Dots are subjects, and bars their means; faint dots are single rows."
    )
    lead: list[Block] = [Panels(how, draw[:3], height=2.9)] if draw else []
    trouble: list[Block] = []
    if failures:
        notice = Notice(f"{len(failures):,} of {len(design.table):,} rows could not be analysed.")
        trouble = [notice, Bullets(failures[:_MOST_FAILURES])]
    parts: dict[str, list[Block]] = {
        "Findings": [*lead, Bullets(said), *trouble],
        "Differences": _differences(differences, design),
        "Groups": _by_group(design),
        "Other measures": [Panels(f"{how} The folder “figures” has each.", draw[3:], height=2.3)]
        if draw[3:]
        else [],
        "Recordings": [
            Folded(f"{len(listed.rows):,} recordings", [listed], len(listed.rows) <= 40)
        ],
        "Methods": [methods],
    }
    return [Section(title, blocks) for title, blocks in parts.items() if blocks]
