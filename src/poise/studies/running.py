"""From a sheet to a folder with its table, its figures and its page."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from poise.core.errors import InputError, unknown_name
from poise.core.files import StrPath, exclusive
from poise.core.progress import Progress
from poise.plots.style import axis_or_new
from poise.readers.hints import Hints
from poise.report.page import Report
from poise.report.recordings import Time
from poise.studies import findings, options, tabling, writing
from poise.studies.design import Design
from poise.studies.differences import Difference, differences_in
from poise.studies.figures import panels
from poise.studies.parts import Request
from poise.studies.rows import OnTheRunner, Plan, Row, failed, measured
from poise.studies.shared import Shared, choose
from poise.studies.sheet import Sheet, read_sheet

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


@dataclass(frozen=True, repr=False)
class Study:
    table: "pd.DataFrame"
    """As table.csv."""
    differences: list[Difference]
    settings: Shared
    failures: list[str]
    skipped: int
    """Rows of the sheet that an earlier call had finished."""
    report: Report
    _panels: Mapping[str, Callable[[Any], object]]

    def __repr__(self) -> str:
        return repr(self.report)

    def _repr_html_(self) -> str:
        return self.report._repr_html_()

    def to_dataframe(self) -> "pd.DataFrame":
        return self.table.copy()

    def plot(self, measure: str | None = None, ax: "Axes | None" = None) -> "Axes":
        """A measure, by default the leading one, or "regime": by group, or along the axis."""
        if (name := measure or next(iter(self._panels), "")) not in self._panels:
            raise unknown_name("measure", name, self._panels)
        self._panels[name](ax := axis_or_new(ax))
        return ax


def _pages(
    runner: OnTheRunner, requests: Sequence[Request], results: Sequence[Any]
) -> Iterator[tuple[str, bytes]]:
    for number, (request, rows) in enumerate(zip(requests, results, strict=True)):
        if isinstance(rows, list):
            for page, row in {row.page: row for row in rows if row.page is not None}.items():
                yield tabling.page_of(request, row), runner.page(number, page)


def _subjects(
    table: "pd.DataFrame", column: str | None, by: str | None, plate: str | None
) -> "pd.Series[Any]":
    """Without a column, each file. A well may be followed over several files of its plate."""
    if column and column.lower() != "well":
        return table[column]
    wells = table["_well"] + (" " + table[plate].astype(str) if plate else "")
    if by and not (column or plate):  # where wells of one name may be of different plates
        is_one_group = table[by].groupby([table["_file"], table["_well"]]).transform("nunique") < 2
        wells += (" " + table[by].astype(str)).where(is_one_group, "")
    return wells.where(table["_well"] != "", table[column] if column else table["_file"])


def _design(table: "pd.DataFrame", sheet: Sheet, columns: dict[str, str | None]) -> Design:
    """Epochs are groups, and windows an axis, unless others are named."""
    renamed = {name: f"sheet_{name}" for name in sheet.cells if f"sheet_{name}" in table}
    by, along, subject = (name and renamed.get(name, name) for name in columns.values())
    for name in filter(None, (by, along, subject)):
        if name not in table:
            raise InputError(f"No row has a {name}.")
    by = by or ("epoch" if "epoch" in table and along != "epoch" else None)
    along = along or ("window_start" if "window_start" in table and not by else None)
    plate = sheet.find("plate", "plate_id")
    subjects = _subjects(table, subject, by, plate and renamed.get(plate, plate))
    listed = subjects.groupby(table["_data"]).nunique()
    if (listed > 1).any():
        twice = table["name"][table["_data"] == listed.idxmax()].iloc[0]
        raise InputError(f"{twice} is listed for several subjects, and would count as often.")
    return Design(
        table.assign(_subject=subjects),
        by,
        along,
        "_subject" if not subject or subject.lower() == "well" else subject,
    )


def _notes(design: Design, shared: Shared, kept: Shared, guessed_subject: str | None) -> list[str]:
    notes = [str(shared)] if str(shared) else []
    if notes and kept != Shared():
        which = "These" if kept == shared else "Any that you did not change"
        notes[0] += (
            f" {which} are kept from this folder's last run; afresh=True (--afresh) chooses anew."
        )
    if guessed_subject and (design.by or design.along):
        notes.append(
            f"The subject is taken to be {guessed_subject}; subject= (--subject) names another."
        )
    if left_out := len(design.table) - len(design.keys):
        names = ", ".join(design.table["name"].drop(design.keys.index)[:5])
        notes.append(f"{left_out:,} row(s) with an empty cell are not compared, such as {names}.")
    return notes


def _table(
    sheet: Sheet, asked: Sequence[Request | InputError], done: Sequence[Any]
) -> "pd.DataFrame":
    """`done` has the rows, or the error, of each request among those `asked`."""
    in_order = iter(done)
    outcomes = (next(in_order) if isinstance(each, Request) else each for each in asked)
    results = [
        [Row({}, failed(each))] if isinstance(each, InputError) else each for each in outcomes
    ]
    analysed = [row for rows in results for row in rows if row.summary["verdict"]]
    if any(row.summary["bin_width"] for row in analysed):
        for row in (row for row in analysed if not row.summary["bin_width"]):
            row.summary = failed("It counts steps, and other rows seconds. Give its data_bin.")
    requests = [each if isinstance(each, Request) else None for each in asked]
    return tabling.tidy(sheet, requests, results)


@options.flags_as_keywords()
def study(
    sheet: "StrPath | pd.DataFrame | Sheet",
    *,
    out: StrPath,
    by: str | None = None,
    along: str | None = None,
    subject: str | None = None,
    epochs: StrPath | None = None,
    window: Time | None = None,
    every: Time | None = None,
    start: Time | None = None,
    stop: Time | None = None,
    afresh: bool = False,
    reports: bool = True,
    figures: Literal["pdf", "svg"] = "pdf",
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress = None,
    **settings: Any,
) -> Study:
    """Analyse the recordings in a sheet alike, and compare them `by` group and `along` an axis.

    The sheet is a CSV or xlsx file, or a DataFrame, with a column `file`. Other keywords are
    `match_units` and `match_length`, each a number or "least"; the settings of `assess`; and the
    hints of `read_recording`. A second call keeps the folder's bin and ranges unless `afresh`,
    and analyses only what is new or changed.

    subject: the column of what counts as one sample, such as an animal or a culture.
    epochs: a table of named stretches of time, each of which gets a row.
    window: cut each recording into stretches of this length, each of which gets a row.
    every: the time from one window's start to the next.
    reports: write a page for each recording too.
    figures: the format of the figures that are saved beside the report.
    """
    hints = {name: settings.pop(name) for name in Hints.declarations() if name in settings}
    Hints(**hints)
    given, of_each = options.split(settings)
    options.check_windows(window, every)
    if figures not in ("pdf", "svg"):
        raise unknown_name("format of figures", figures, ("pdf", "svg"))
    rows, folder = read_sheet(sheet), Path(out)
    wanted = {"by": by, "along": along, "subject": subject or rows.likely_subject}
    coming = {"well": True, "epoch": epochs or rows.find("epochs"), "window_start": window}
    added = tuple(name for name, is_coming in coming.items() if is_coming)
    columns = {key: name and rows.column(name, added) for key, name in wanted.items()}
    writing.check_free(folder)
    asked = rows.requests(
        Request(Path(), hints, start=start, stop=stop, epochs=options.epochs_in(epochs))
    )
    requests = [each for each in asked if isinstance(each, Request)]

    with exclusive(folder):
        where = {"workers": workers, "scheduler": scheduler, "progress": progress}
        runner = OnTheRunner(requests, folder / ".stored", **where)
        kept = Shared() if afresh else writing.kept_settings(folder)
        shared = choose(runner, given, kept, of_each)
        writing.keep_settings(folder, shared)
        done = runner(measured, plan=Plan(shared, of_each, given, window, every, pages=reports))
        table = _table(rows, asked, done)
        failures = [
            f"{name}: {error}" for name, error in table[["name", "error"]].dropna().to_numpy()
        ]
        if len(failures) == len(table):
            raise InputError("\n".join(["No row could be analysed.", *failures[:10]]))
        if reports:
            writing.replace_files(folder / tabling.PAGES, _pages(runner, requests, done))
        design = _design(table, rows, columns)
        sample = (
            f"the column {columns['subject']}"
            if columns["subject"]
            else "each file, or each well over all files of its group or plate"
        )
        notes = _notes(design, shared, kept, None if subject else sample)
        methods = findings.methods(design, shared, sample, window, every)
        account = writing.Account(rows.name, shared, notes, failures, methods)
        differences = differences_in(design)
        drawn = panels(design, tabling.is_in_seconds(table))
        page = writing.write_results(folder, design, differences, account, drawn, figures)
    return Study(
        tabling.for_users(table), differences, shared, failures, runner.last.skipped, page, drawn
    )
