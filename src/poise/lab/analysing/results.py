"""Analysing what was opened, with one choice of settings."""

import shutil
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from poise.analysis import Assessment
from poise.analysis.measures import declared
from poise.analysis.verdict import MEANINGS as VERDICTS
from poise.lab.analysing.material import EXAMPLE_STEPS, EXAMPLES, Material, is_zip
from poise.lab.analysing.questions import in_plain_words
from poise.lab.live.simulation import keywords
from poise.report import comparison, recordings
from poise.report.measures import heading
from poise.report.page import cell, render, write_report
from poise.studies import batch, study

ALL_WELLS = "All wells"


@dataclass(frozen=True, eq=False)
class Result:
    headline: str
    lines: Sequence[str]
    html: Callable[[], str]
    write: Callable[[Path], object]
    script: str
    warnings: Sequence[str] = ()
    row: dict[str, str] = field(default_factory=dict)
    assessment: Assessment | None = None


def table_row(found: Assessment) -> dict[str, str]:
    values: dict[str, Any] = {
        "Bin (ms)": found.bin_width and 1000 * found.bin_width,
        "Threshold": found.avalanches.threshold,
        "Regime": found.regime,
        "Verdict": found.verdict,
    }
    for each in (each for each in declared() if each.brief):
        label = heading(each, found.data.in_seconds) if each.name == "timescale" else each.label
        values[label] = found.measures[each.name]
    brief = {
        name: float(f"{own:.3g}") if isinstance(own, float) and own < 100 else own
        for name, own in values.items()
    }
    return {name: cell(value) for name, value in brief.items() if value is not None}


def _named(material: Material, path: Path) -> str:
    """For a script, which finds an upload in its working folder."""
    inside = path.is_relative_to(material.folder)
    return str(path.relative_to(material.folder)).replace("-unzipped", "") if inside else str(path)


def _source_in_python(material: Material, part: str) -> str:
    if not material.paths:
        name, given = EXAMPLES[material.name]
        made = f"poise.analysis.controls.{name}({EXAMPLE_STEPS}, {keywords(given)})"
        return f"poise.Counts({made}, 0.001)"
    path = _named(material, material.requests[0].path)
    if isinstance(material.parts[part], Path):
        return f"Path({path!r})"
    hints = material.answers | ({"well": part} if part else {})
    return f"poise.readers.read_recording({path!r}, {keywords(hints)})"


def _of_one(material: Material, part: str, settings: dict[str, Any]) -> Result:
    name = f"{material.name} {part}".strip()
    found = recordings.analyse(name, material.parts[part], **settings)
    state = found.assessment
    lines = [
        state.regime_reasons[0] if state.regime == "undetermined" else state.meaning,
        f"Verdict: {state.verdict}. {VERDICTS[state.verdict]}",
        in_plain_words(" ".join(found.notes)),
    ]
    script = (
        "from pathlib import Path\n\nimport poise\nfrom poise.report.recordings import analyse\n\n"
        f"source = {_source_in_python(material, part)}\n"
        f"found = analyse({name!r}, source, {keywords(settings)})\nprint(found.assessment)\n"
    )
    return Result(
        state.headline.capitalize(),
        lines,
        cache(lambda: render(name, found.sections(), recordings.SUBTITLE)),
        lambda folder: write_report(folder, name, found.sections(), found.summary()),
        script,
        found.summary()["warnings"] if found.warnings else (),
        table_row(state),
        state,
    )


def _written(
    page: Path, headline: str, lines: Sequence[str], script: str, failures: Sequence[str]
) -> Result:
    hidden = shutil.ignore_patterns(".*")
    copy = partial(shutil.copytree, page.parent, ignore=hidden, dirs_exist_ok=True)
    return Result(headline, lines, partial(page.read_text, "utf-8"), copy, script, failures)


def _of_several(material: Material, settings: dict[str, Any]) -> Result:
    part = {name: settings[name] for name in ("start", "stop") if name in settings}
    others = {name: value for name, value in settings.items() if name not in part}
    requests = [replace(each, **part) for each in material.requests]
    entries, shared = batch.analyse_alike(requests, None, None, **others)
    folder = tempfile.mkdtemp(prefix=".", dir=material.folder)
    page = comparison.write_comparison(folder, material.name, entries, shared, [])
    regimes = comparison.summary(entries, shared)["regimes"]
    rows = [{"file": _named(material, each.path), **each.hints} for each in requests]
    script = (
        f"import pandas as pd\n\nimport poise\n\nsheet = pd.DataFrame({rows!r})\n"
        f"found = poise.study(sheet, out='comparison', afresh=True, {keywords(settings)})\n"
        "print(found.table[['name', 'regime', 'verdict', 'error']])\n"
    )
    failures = [each.summary["reasons"][0] for each in entries if not each.summary["verdict"]]
    headline = ", ".join(f"{count} of {len(entries)} {name}" for name, count in regimes.items())
    return _written(page, f"Regimes: {headline}", [str(shared)], script, failures)


def _of_study(material: Material, settings: dict[str, Any]) -> Result:
    assert material.sheet is not None
    path = material.sheet.folder / material.sheet.name
    out = material.folder / ".study"
    found = study(material.sheet, out=out, reports=False, afresh=True, **settings)
    script = (
        f"import poise\n\nfound = poise.study({_named(material, path)!r}, out='study', "
        f"afresh=True, {keywords(settings)})\nprint(found.report)\n"
    )
    headline = f"A study of {len(found.table):,} recordings"
    lines = [in_plain_words(line) for line in found.report.findings[:3]]
    return _written(found.report.path, headline, lines, script, found.failures)


def _preamble(material: Material) -> str:
    """What a script must say, and unpack, before it can read the files."""
    lines = []
    if material.is_upload:
        lines.append(f"# Run this beside the files {[path.name for path in material.paths]!r}.")
    for path in filter(is_zip, material.paths):
        lines += [
            "import shutil",
            f"shutil.unpack_archive({_named(material, path)!r}, {path.stem!r}, 'zip')",
        ]
    return "".join(f"{line}\n" for line in lines)


def result_of(material: Material, part: str, settings: dict[str, Any]) -> Result:
    if material.sheet:
        result = _of_study(material, settings)
    elif part in material.parts:
        result = _of_one(material, part, settings)
    else:
        result = _of_several(material, settings)
    return replace(result, script=_preamble(material) + result.script)
