"""From a sheet to a folder with its table, its figures and its page."""

import dataclasses
import itertools
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from poise.core.errors import InputError, unknown_name
from poise.core.files import StrPath, exclusive
from poise.core.outputs import REPORT_FILES, TABLE_NAME, Outputs
from poise.core.progress import Progress
from poise.readers.hints import Hints
from poise.report.page import Panels, Report, jsonable, to_json, write_report
from poise.report.recordings import Time
from poise.report.spreadsheet import frame_as_csv
from poise.studies import figures, findings, options, report, tabling
from poise.studies.design import Design
from poise.studies.differences import Difference, differences_in
from poise.studies.parts import Request
from poise.studies.rows import OnTheRunner, Plan, Row, failed, measured
from poise.studies.shared import Shared, choose
from poise.studies.sheet import Sheet, read_sheet

if TYPE_CHECKING:
    import pandas as pd

SETTINGS_NAME, DIFFERENCES_NAME, FIGURES = "settings.json", "differences.csv", "figures"
_PAGES_AT_ONCE = 16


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

    def __repr__(self) -> str:
        return repr(self.report)


def _kept(folder: Path) -> Shared:
    if not (path := folder / SETTINGS_NAME).is_file():
        return Shared()
    try:
        stored = json.loads(path.read_bytes())
        fields: dict[str, Any] = {
            k: tuple(v) if isinstance(v, list) else v for k, v in stored.items()
        }
        return Shared(**fields)
    except (ValueError, TypeError, AttributeError):
        raise InputError(
            f"{path} is not a study's. Choose another folder, or move it away."
        ) from None


def _replace_files(folder: Path, files: Iterator[tuple[str, bytes]]) -> None:
    """A few at a time, since they may be many. Those of an earlier call that are left over go."""
    outputs, written = Outputs(folder, "study"), set[str]()
    while some := dict(itertools.islice(files, _PAGES_AT_ONCE)):
        written |= some.keys()
        paths = {name: folder / name for name in some}
        outputs.write(
            {n: c for n, c in some.items() if not paths[n].is_file() or paths[n].read_bytes() != c}
        )
    outputs.discard(*(path.name for path in folder.glob("*") if path.name not in written))


def _pages(
    runner: OnTheRunner, requests: Sequence[Request], results: Sequence[Any]
) -> Iterator[tuple[str, bytes]]:
    for number, (request, rows) in enumerate(zip(requests, results, strict=True)):
        own = (
            {row.page: row for row in rows if row.page is not None}
            if isinstance(rows, list)
            else {}
        )
        for page, row in own.items():
            yield tabling.page_of(request, row), runner.page(number, page)


def _design(table: "pd.DataFrame", sheet: Sheet, columns: dict[str, str | None]) -> Design:
    """Epochs are groups, and windows an axis, unless others are named."""
    renamed = {name: f"sheet_{name}" for name in sheet.cells if f"sheet_{name}" in table}
    by, along, subject = (name and renamed.get(name, name) for name in columns.values())
    for name in filter(None, (by, along, subject)):
        if name not in table:
            raise InputError(f"No row has a {name}.")
    by = by or ("epoch" if "epoch" in table and along != "epoch" else None)
    along = along or ("window_start" if "window_start" in table and not by else None)
    return Design(table, by, along, subject or "_source")


def _written(
    folder: Path, design: Design, title: str, about: dict[str, Any], suffix: str
) -> tuple[Report, list[Difference]]:
    import pandas as pd

    differences, table = differences_in(design), design.table
    in_seconds = bool(table["bin_width_s"].notna().any())
    panels = figures.panels(design, in_seconds)
    drawn = (
        (f"{name}.{suffix}", Panels("", [draw], height=3, width=4.2).image(suffix))
        for name, draw in panels.items()
    )
    _replace_files(folder / FIGURES, drawn)
    said = [*findings.findings(differences, design), *about["notes"]]
    sections = report.sections(
        design, differences, said, panels, about["failures"], about["methods"], in_seconds
    )
    tidy = table[[name for name in table if not str(name).startswith("_")]]
    regimes = table["regime"].groupby(design.keys["group"], sort=False).value_counts(normalize=True)
    summary = jsonable(
        {"findings": said + about["failures"][:20], "differences": differences}
        | {
            "regimes": {
                group: own.droplevel(0).to_dict() for group, own in regimes.groupby(level=0)
            }
        }
        | {key: about[key] for key in ("settings", "methods")}
        | {"rows": len(table), "failed": len(about["failures"])}
    )
    listed = pd.DataFrame(
        summary["differences"], columns=[f.name for f in dataclasses.fields(Difference)]
    )
    listed = listed.map(
        lambda value: " ".join(map(str, value)) if isinstance(value, list) else value
    )
    Outputs(folder, "study").write({DIFFERENCES_NAME: frame_as_csv(listed)})
    subtitle = f"{len(table):,} rows of {design.keys['subject'].nunique():,} subject(s)"
    path = write_report(
        folder, title, sections, summary, subtitle, owner="study", table=frame_as_csv(tidy)
    )
    return Report(path, summary), differences


def _notes(design: Design, shared: Shared, kept: Shared, subject_said: str) -> list[str]:
    notes = [str(shared)] if str(shared) else []
    if notes and kept != Shared():
        which = "These" if kept == shared else "Any that you did not change"
        notes[0] += f" {which} are kept from this folder's last run; --afresh chooses them anew."
    if subject_said:
        notes.append(subject_said)
    if left_out := len(design.table) - len(design.keys):
        notes.append(
            f"{left_out:,} row(s) lack a group, a place or a subject, and are not compared."
        )
    return notes


def _in_one_unit(results: list[list[Row]]) -> None:
    """Steps must not be compared with seconds."""
    analysed = [row for rows in results for row in rows if row.summary["verdict"]]
    if any(row.summary["bin_width"] for row in analysed):
        for row in (row for row in analysed if not row.summary["bin_width"]):
            row.summary = failed("It counts steps, and other rows seconds. Give its data_bin.")


def study(
    sheet: "StrPath | pd.DataFrame",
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
    """
    hints = {name: settings.pop(name) for name in Hints.declarations() if name in settings}
    Hints(**hints)
    given, of_each = options.split(settings)
    options.check_windows(window, every)
    if figures not in ("pdf", "svg"):
        raise unknown_name("format of figures", figures, ("pdf", "svg"))
    rows, folder = read_sheet(sheet), Path(out)
    wanted = {"by": by, "along": along, "subject": subject or rows.likely_subject}
    added = (
        "well",
        *["epoch"] * bool(epochs or rows.find("epochs")),
        *["window_start"] * bool(window),
    )
    columns = {key: name and rows.column(name, added) for key, name in wanted.items()}
    usual = Request(Path(), hints, start=start, stop=stop, epochs=options.epochs_in(epochs))
    outputs = Outputs(folder, "study")
    outputs.check(*REPORT_FILES, TABLE_NAME, DIFFERENCES_NAME, SETTINGS_NAME)
    asked = rows.requests(usual)
    requests = [each for each in asked if isinstance(each, Request)]

    with exclusive(folder):
        runner = OnTheRunner(
            requests, folder / ".stored", workers=workers, scheduler=scheduler, progress=progress
        )
        kept = Shared() if afresh else _kept(folder)
        shared = choose(runner, given, kept, of_each)
        outputs.write({SETTINGS_NAME: to_json(shared).encode()})
        plan = Plan(
            dataclasses.replace(shared, power_laws=None), of_each, window, every, pages=reports
        )
        done = runner(measured, plan=plan)
        _replace_files(folder / tabling.PAGES, _pages(runner, requests, done))
        in_order = iter(done)
        outcomes = [next(in_order) if isinstance(each, Request) else each for each in asked]
        results = [
            [Row({}, failed(each))] if isinstance(each, InputError) else each for each in outcomes
        ]
        _in_one_unit(results)
        table = tabling.tidy(
            rows, [each if isinstance(each, Request) else None for each in asked], results
        )
        failures = [
            f"{row['name']}: {row['error']}" for _, row in table.dropna(subset="error").iterrows()
        ]
        if len(failures) == len(table):
            raise InputError("\n".join(["No row could be analysed.", *failures[:10]]))
        design = _design(table, rows, columns)
        sample = f"the column {columns['subject']}" if columns["subject"] else "each file, or well"
        said = (
            f"The subject is taken to be {sample}; --subject names another."
            if not subject and (design.by or design.along)
            else ""
        )
        windows = (
            f"Measures were taken in windows of {window}, every {every or window}."
            if window
            else ""
        )
        about = {
            "notes": _notes(design, shared, kept, said),
            "failures": failures,
            "settings": shared,
            "methods": findings.methods(design, shared, sample, windows),
        }
        page, differences = _written(folder, design, rows.name, about, figures)
    tidy = table[[name for name in table if not str(name).startswith("_")]]
    return Study(tidy, differences, shared, failures, runner.last.skipped, page)
