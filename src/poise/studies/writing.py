"""The files of a study's folder."""

import dataclasses
import itertools
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from poise.core.outputs import REPORT_FILES, TABLE_NAME, Outputs
from poise.core.spreadsheet import as_csv, frame_as_csv
from poise.report.page import Panels, Report, jsonable, to_json, write_report
from poise.studies import figures, findings, report, tabling
from poise.studies.design import Design
from poise.studies.differences import Difference
from poise.studies.shared import Shared

_SETTINGS, _DIFFERENCES, _FIGURES = "settings.json", "differences.csv", "figures"
_FILES_AT_ONCE, _MOST_FAILURES = 16, 20


@dataclass(frozen=True)
class Account:
    """What a report says beside the numbers."""

    title: str
    settings: Shared
    notes: list[str]
    failures: list[str]
    methods: str


def check_free(folder: Path) -> None:
    Outputs(folder, "study").check(*REPORT_FILES, TABLE_NAME, _DIFFERENCES, _SETTINGS)


def kept_settings(folder: Path) -> Shared:
    """`check_free` has made sure that poise wrote them."""
    path = folder / _SETTINGS
    stored = json.loads(path.read_bytes()) if path.is_file() else {}
    fields: dict[str, Any] = {k: tuple(v) if isinstance(v, list) else v for k, v in stored.items()}
    return Shared(**fields)


def keep_settings(folder: Path, settings: Shared) -> None:
    Outputs(folder, "study").write({_SETTINGS: to_json(settings).encode()})


def replace_files(folder: Path, files: Iterator[tuple[str, bytes]]) -> None:
    """A few at a time, since they may be many. Those of an earlier call that are left over go."""
    outputs, written = Outputs(folder, "study"), set[str]()

    def is_new(name: str, content: bytes) -> bool:
        return not (folder / name).is_file() or (folder / name).read_bytes() != content

    while some := dict(itertools.islice(files, _FILES_AT_ONCE)):
        written |= some.keys()
        outputs.write({name: content for name, content in some.items() if is_new(name, content)})
    outputs.discard(*(path.name for path in folder.glob("*") if path.name not in written))


def _differences_as_csv(differences: Sequence[Difference]) -> bytes:
    def cell(value: object) -> object:
        return " ".join(map(str, value)) if isinstance(value, tuple) else value

    header = [field.name for field in dataclasses.fields(Difference)]
    return as_csv(header, ([*map(cell, dataclasses.astuple(each))] for each in differences))


def write_results(
    folder: Path,
    design: Design,
    differences: Sequence[Difference],
    account: Account,
    panels: dict[str, figures.Draw],
    kind: str,
) -> Report:
    """`kind` is the format of the figures."""
    table = design.table
    in_seconds = tabling.is_in_seconds(table)
    alone = {name: Panels("", [draw], height=3, width=4.2) for name, draw in panels.items()}
    replace_files(folder / _FIGURES, ((f"{n}.{kind}", own.image(kind)) for n, own in alone.items()))
    Outputs(folder, "study").write({_DIFFERENCES: _differences_as_csv(differences)})

    said = [*findings.findings(differences, design), *account.notes]
    by_group = table["regime"].groupby(design.keys["group"], sort=False)
    summary = {
        "findings": said + account.failures[:_MOST_FAILURES],
        "differences": differences,
        "regimes": {group: own.value_counts(normalize=True).to_dict() for group, own in by_group},
        "settings": account.settings,
        "methods": account.methods,
        "rows": len(table),
        "failed": len(account.failures),
    }
    sections = report.sections(
        design, differences, said, panels, account.failures, account.methods, in_seconds
    )
    subtitle = f"{len(table):,} rows of {design.keys['subject'].nunique():,} subject(s)"
    tidy = frame_as_csv(tabling.for_users(table))
    path = write_report(
        folder, account.title, sections, summary, subtitle, owner="study", table=tidy
    )
    return Report(path, jsonable(summary))
