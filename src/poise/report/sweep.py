"""The report of a sweep."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from matplotlib.axes import Axes

from poise.analysis.measures import declared
from poise.core.outputs import TABLE_NAME
from poise.core.seedwise import over_seeds
from poise.core.spreadsheet import frame_as_csv
from poise.plots import style, sweeps
from poise.report.page import Block, Bullets, Notice, Panels, Report, Section, Table, write_report

if TYPE_CHECKING:
    import pandas as pd

_LEVEL = {"mean_activity", "activity_sd"}
_MOST_ROWS = 200
_MOST_PANELS = 24
_MOST_FAILURES = 20


def against(
    table: "pd.DataFrame",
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


def report_sweep(
    table: "pd.DataFrame", axes: Sequence[str], failures: Sequence[str], title: str, folder: Path
) -> Report:
    numeric = table.select_dtypes("number").dropna(axis=1, how="all")
    details = {name for each in declared() for name in each.columns[each.brief :]} - _LEVEL
    measures = [str(name) for name in numeric if name not in {*axes, "seed", *details}][
        :_MOST_PANELS
    ]
    findings = [
        f"{len(table) - len(failures):,} of {len(table):,} jobs finished: "
        f"{table['seed'].nunique():,} seed(s) at each point of the grid. The table is "
        f"{folder / TABLE_NAME}."
    ]
    sections = [Section("Findings", [*findings, *failure_notices(failures)])]
    x, *lines = axes or ["seed"]
    if measures:
        panel = partial(against, table, x, lines=lines)
        caption = "Means over seeds, with 95% intervals."
        sections.append(Section("Measures", [Panels(caption, [panel(y) for y in measures])]))
    shown = (
        table.drop(columns=list(details), errors="ignore")
        .dropna(axis=1, how="all")
        .head(_MOST_ROWS)
    )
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
