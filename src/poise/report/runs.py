"""The report of a run: the parts that every model shares."""

from typing import Any

from poise.errors import InputError
from poise.files import StrPath
from poise.models import model_class
from poise.protocols import assess_run, final_model, transient
from poise.recording import Recording
from poise.report import criticality, rewiring, sorn
from poise.report.page import Block, Bullets, Notice, Report, Section, Table, write_report
from poise.report.story import Story

_STORIES = {"sorn": sorn.story, "rewiring": rewiring.story}


def report_run(recording: Recording, to: StrPath | None = None, **user_code: Any) -> Report:
    """Write `report.html` and `summary.json`, by default into the run's own folder.

    A run with its own `rules` or `activation` needs them again for the parts that use its network.
    """
    folder, info = to or recording.folder, recording.info
    if folder is None:
        raise InputError("This recording is in memory. Give: to=, a folder for its report.")
    assessment = assess_run(recording, **user_code)
    told = Story(model_class(info["kind"]).__name__)
    if story := _STORIES.get(info["kind"]):
        told = story(recording, assessment, final_model(recording, **user_code))
    warnings = list(told.warnings)
    if not recording.finished:
        text = f"It has reached step {recording.stop:,} of {info['until']:,}; poise resume goes on."
        warnings.insert(0, Notice("This run is not finished.", text))
    verdict = f"Verdict: {assessment.verdict}. " + " ".join(assessment.reasons)
    findings = [*told.findings, verdict]
    summary = {
        "model": info["kind"],
        "seed": info["seed"],
        "start": recording.start,
        "stop": recording.stop,
        "finished": recording.finished,
        "transient": transient(recording),
        **told.numbers,
        **criticality.summary(assessment),
        "findings": [f"{notice.headline} {notice.text}" for notice in warnings] + findings,
        "params": recording.params,
    }
    sections = [
        Section("Findings", [*warnings, Bullets(findings)]),
        *told.sections,
        *criticality.sections(assessment),
        Section("Settings", _settings(recording)),
    ]
    subtitle = f"Steps {recording.start:,} to {recording.stop:,}, seed {info['seed']}"
    return Report(write_report(folder, told.title, sections, summary, subtitle), summary)


def _in_words(values: dict[str, Any] | None) -> str:
    shown = (
        f"{name} = {value!r:.40}" for name, value in (values or {}).items() if value is not None
    )
    return ", ".join(shown) or "none"


def _settings(recording: Recording) -> list[Block]:
    info = recording.info
    phases = [
        (phase["steps"], _in_words(phase["stimulus"]), _in_words(phase["changes"]))
        for phase in info["phases"]
    ]
    phases[-1] = (
        info["until"] - info["start"] - sum(row[0] for row in phases[:-1]),
        *phases[-1][1:],
    )
    blocks: list[Block] = [
        Table(("Steps", "Stimulus", "Parameter changes"), phases),
        f"Parameters at the start: {_in_words(info['start_params'])}.",
    ]
    if info["user_code"]:
        blocks.append(f"Own code: {', '.join(info['user_code'].values())}.")
    if "versions" in info:
        blocks.append(
            ", ".join(f"{name} {value}" for name, value in info["versions"].items()) + "."
        )
    return blocks
