"""The report of a run: the parts that every model shares."""

import dataclasses
from pathlib import Path
from typing import Any

from poise.analysis import Assessment
from poise.analysis.direct import CONDITIONS
from poise.core.errors import InputError
from poise.core.files import StrPath
from poise.core.model import Model
from poise.core.outputs import REPORT_FILES, Outputs, Owner
from poise.report import any_model, criticality, electrode, rewiring, sorn
from poise.report import stretches as side_by_side
from poise.report.page import Block, Bullets, Notice, Report, Section, Table, write_report
from poise.report.story import Story
from poise.rewiring import Rewiring
from poise.running.assessing import Assessor
from poise.running.folders import first_info, is_run
from poise.running.recording import Recording
from poise.sorn import Sorn

_STORIES: dict[type, Any] = {Sorn: sorn.story, Rewiring: rewiring.story, Model: any_model.story}


def story_of(assessor: Assessor, assessment: Assessment) -> Story:
    """What the model says of its run, with every warning that the run deserves."""
    recording, model = assessor.recording, assessor.model
    story = next(_STORIES[cls] for cls in type(model).__mro__ if cls in _STORIES)
    told: Story = story(recording, assessment, model)
    caveats = model.caveats(assessor.for_model(assessment.counts))
    if condition := assessment.perturbation and assessment.perturbation.condition:
        caveats[f"The network is {condition}."] = CONDITIONS[condition]
    warnings = [*told.warnings, *(Notice(*each) for each in caveats.items())]
    if not recording.finished:
        reached = f"It has reached step {recording.stop:,} of {recording.info['until']:,}"
        warnings.insert(0, Notice("This run is not finished.", f"{reached}; poise resume goes on."))
    return dataclasses.replace(told, warnings=warnings)


def report_run(recording: Recording, to: StrPath | None = None, **user_code: Any) -> Report:
    """Write `report.html` and `summary.json`, by default into the run's own folder.

    A run with its own `rules` or `activation` needs them again for the parts that use its network.
    """
    folder, info = to or recording.folder, recording.info
    if folder is None:
        raise InputError("This recording is in memory. Give: to=, a folder for its report.")
    owner: Owner = "run" if _holds(folder, recording) else "analysis"
    Outputs(folder, owner).check(*REPORT_FILES)
    assessor = Assessor(recording, **user_code)
    (*earlier, last), assessment = assessor.stretches, assessor.of_end()
    assessed = [*((each, assessor.of_stretch(each)) for each in earlier), (last, assessment)]
    numbers = criticality.summary(assessment)  # before a story takes memory for its own channels
    told, seen = story_of(assessor, assessment), electrode.story(recording, assessment)
    warnings = told.warnings
    regime = f"Regime: {assessment.headline}. {assessment.meaning}"
    verdict = f"Verdict: {assessment.verdict}. " + " ".join(assessment.reasons)
    findings = [*side_by_side.findings(assessed), *told.findings, regime, verdict, *seen.findings]
    summary = {
        "model": info["kind"],
        "seed": info["seed"],
        "start": recording.start,
        "stop": recording.stop,
        "finished": recording.finished,
        "transient": round(assessment.counts.start) - recording.start,
        "stretches": [side_by_side.numbers(*each) for each in assessed],
        **told.numbers,
        **seen.numbers,
        **numbers,
        "findings": [f"{notice.headline} {notice.text}" for notice in warnings] + findings,
        "params": recording.params,
    }
    sections = [
        Section("Findings", [*warnings, Bullets(findings)]),
        *side_by_side.sections(assessed),
        *told.sections,
        *criticality.sections(assessment),
        *seen.sections,
        Section("Settings", _settings(recording)),
    ]
    subtitle = f"Steps {recording.start:,} to {recording.stop:,}, seed {info['seed']}"
    path = write_report(folder, told.title, sections, summary, subtitle, owner=owner)
    return Report(path, summary)


def _holds(folder: StrPath, recording: Recording) -> bool:
    """Whether a folder is that of this very run, so that its report belongs to the run."""
    return is_run(folder) and first_info(Path(folder))["run_id"] == recording.info["run_id"]


def _in_words(values: dict[str, Any] | None) -> str:
    shown = (
        f"{name} = {value!r:.40}" for name, value in (values or {}).items() if value is not None
    )
    return ", ".join(shown) or "none"


def _settings(recording: Recording) -> list[Block]:
    info = recording.info
    phases = [
        (
            phase["steps"],
            _in_words(phase["stimulus"]),
            _in_words(phase["changes"] | {"lesion": phase.get("lesion")}),
        )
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
