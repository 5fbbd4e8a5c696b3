"""The report of a sweep."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from poise.analysis.measures import declared
from poise.core.outputs import TABLE_NAME
from poise.core.seedwise import over_seeds
from poise.core.spreadsheet import frame_as_csv
from poise.plots import style, sweeps
from poise.report.page import Block, Bullets, Notice, Panels, Report, Section, Table, write_report

_LEVEL = {"mean_activity", "activity_sd"}
_PHASE_DIAGRAM = ("mean_activity", "susceptibility", "growth")
_CRITICAL_AT_ONE = ("growth", "branching", "flip_spread")
_MOST_LINES = 4
_MOST_ROWS = 200
_MOST_PANELS = 24
_MOST_FAILURES = 20


def against(
    table: pd.DataFrame,
    x: str,
    y: str,
    lines: Sequence[str] = (),
    legend: bool = True,
    **axis: Any,
) -> Any:
    """A panel of the mean of `y` over seeds."""

    def draw(ax: Axes) -> None:
        summary = over_seeds(table, [x, *lines], y)
        sweeps.means(summary, x, lines, ax, legend=legend, **{"ylabel": style.literal(y), **axis})

    return draw


def failure_notices(failures: Sequence[str]) -> list[Block]:
    if not failures:
        return []
    notice = Notice(f"{len(failures):,} of the jobs failed.", "A rerun tries them again.")
    return [notice, Bullets(failures[:_MOST_FAILURES])]


def _majority(words: Any) -> str | None:
    shares = words.value_counts(normalize=True)
    return None if shares.empty else str(shares.index[0]) if shares.iloc[0] > 0.5 else "mixed"


def _heat_maps(table: pd.DataFrame, x: str, y: str, measures: Sequence[str]) -> Panels:
    def in_order(name: str) -> Any:
        labels = table[name].drop_duplicates()
        return pd.Index(labels.sort_values() if labels.dtype.kind in "iuf" else labels)

    def draw(name: str, ax: Axes) -> None:
        how: Any = "mean" if name in measures else _majority
        cells = table.groupby([y, x], dropna=False)[name].agg(how).unstack()
        cells = cells.reindex(in_order(y), columns=in_order(x))
        sweeps.heat_map(cells, ax, title=name, centre=1 if name in _CRITICAL_AT_ONE else None)

    words = [
        name for name in ("verdict", "regime") if name in table and table[name].dtype.kind == "O"
    ]
    leading = [name for name in _PHASE_DIAGRAM if name in measures]
    varying = [name for name in measures if table[name].nunique() > 1]
    names = dict.fromkeys([*leading, *words, *varying])
    caption = "Means over seeds, and what most seeds answered. A grey cell has no value."
    return Panels(caption, [partial(draw, name) for name in names])


def report_sweep(
    table: pd.DataFrame,
    axes: Sequence[str],
    jobs: int,
    failures: Sequence[str],
    title: str,
    folder: Path,
) -> Report:
    numeric = table.select_dtypes("number").dropna(axis=1, how="all")
    details = {name for each in declared() for name in each.columns[each.brief :]} - _LEVEL
    left_out = {*axes, "seed", *details}
    measures = [str(name) for name in numeric if name not in left_out][:_MOST_PANELS]
    findings = [
        f"{jobs - len(failures):,} of {jobs:,} jobs finished: "
        f"{table['seed'].nunique():,} seed(s) at each point of the grid. The table is "
        f"{folder / TABLE_NAME}."
    ]
    sections = [Section("Findings", [*findings, *failure_notices(failures)])]
    x, *lines = axes or ["seed"]
    if measures:
        panel = partial(against, table, x, lines=lines)
        caption = "Means over seeds, with 95% intervals."
        varied = [name for name in axes if table[name].nunique(dropna=False) > 1]
        shapes: list[Block] = []
        if len(varied) == 2:
            shapes.append(_heat_maps(table, varied[0], varied[1], measures))
        if not shapes or len(table.drop_duplicates(lines)) <= _MOST_LINES:
            shapes.append(Panels(caption, [panel(y, legend=y == measures[0]) for y in measures]))
        sections.append(Section("Measures", shapes))
    shown = table.drop(columns=list(details), errors="ignore").dropna(axis=1, how="all")
    shown = shown.head(_MOST_ROWS)
    caption = "" if shown.shape == table.shape else f"{TABLE_NAME} has all rows and columns."
    rows = shown.astype(object).to_numpy().tolist()
    sections.append(Section("Table", [Table(list(shown.columns), rows, caption)]))
    summary = {
        "findings": [*findings, *failures[:_MOST_FAILURES]],
        "failed": len(failures),
        "rows": table.to_dict("records"),
    }
    path = write_report(folder, title, sections, summary, owner="sweep", table=frame_as_csv(table))
    return Report(path, summary)
