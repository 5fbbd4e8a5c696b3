"""From a file or a run folder to its assessment, and the content of its report."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from poise.analysis import Assessment, assess
from poise.core.errors import InputError
from poise.data import Data, Spikes
from poise.readers import finding, is_recording, read_recording
from poise.readers.hints import Hints, as_seconds
from poise.report import criticality
from poise.report.page import Bullets, Notice, Section
from poise.running.assessing import Assessor
from poise.running.folders import is_run, read_folder

SUBTITLE = "What state is this network in, and is it critical?"
Source = Data | Path
"""What a reader gave, or a run folder."""
Time = str | float
_TIMES = ("start", "stop", "bin_width", "step", "drift", "max_lag", "window", "every")
_NO_UNIT = (
    "The file does not say how long its own bins are. State that with --data-bin, as in "
    "--data-bin 4ms."
)
_A_RUN = "A run counts steps: give a plain number."


@dataclass(frozen=True, eq=False)
class Analysed:
    name: str
    assessment: Assessment
    facts: dict[str, Any]
    """What the summary says about the source."""
    warnings: Sequence[Notice] = ()

    @property
    def notes(self) -> list[str]:
        """How the source was read."""
        size = "{spikes:,} spikes of {units:,} unit(s) in {seconds:,.1f} s."
        counted = [size.format(**self.facts)] if "spikes" in self.facts else []
        return [*counted, *self.facts.get("reading", ())]

    def summary(self) -> dict[str, Any]:
        warnings = {"warnings": [f"{each.headline} {each.text}" for each in self.warnings]}
        return {"name": self.name} | criticality.summary(self.assessment) | self.facts | warnings

    def sections(self) -> list[Section]:
        reading = [Section("How the file was read", [Bullets(self.notes)])] if self.notes else []
        warnings = [Section("Warnings", self.warnings)] if self.warnings else []
        return warnings + criticality.sections(self.assessment) + reading


def recordings_at(path: Path) -> list[Path]:
    """A recording or a run, or else those directly inside a folder."""
    if not path.is_dir() or is_recording(path) or is_run(path):
        return [path]
    if not (inside := finding.inside(path, is_run)):
        raise InputError(f"{path} is no run folder, and holds no recording.")
    return inside


def networks(path: Path, hints: Hints) -> dict[str, Source]:
    """What there is to assess: a plate's wells by name, or one nameless recording or run."""
    if is_run(path):
        return {"": path}
    recording = read_recording(path, **dict(hints))
    wells = recording.wells() if isinstance(recording, Spikes) else {}
    return {**wells} or {(hints.well or "").upper(): recording}


def analyse(
    name: str,
    source: Source,
    *,
    start: Time | None = None,
    stop: Time | None = None,
    units: Sequence[str] | None = None,
    **settings: Any,
) -> Analysed:
    """`settings` are those of `assess`. A time may be text with a unit, as in "4ms"."""
    if isinstance(source, Path):
        if settings.get("bin_width") or units:
            flag = "--units" if units else "--bin-width"
            raise InputError(f"{flag} does not apply to a run, which stores counts for each step.")
        timed = _on_clock({"start": start, "stop": stop, **settings}, False, _A_RUN)
        return _of_run(name, Assessor(read_folder(source)), **timed)
    if settings.get("bin_width") and not source.in_seconds:
        raise InputError(f"--bin-width merges bins. {_NO_UNIT}")
    timed = on_clock_of(source, {"start": start, "stop": stop, **settings})
    chosen = source.select(timed.pop("start"), timed.pop("stop"), units=units)
    facts: dict[str, Any] = {"reading": source.notes}
    if isinstance(chosen, Spikes):
        facts = {"spikes": chosen.times.size, "seconds": chosen.duration, **facts}
    if chosen.unit_names.size:
        facts = {"units": chosen.unit_names.size, **facts}
    if units:
        facts["units_selected"] = chosen.unit_names.tolist()
    if chosen is not source:
        limits = {"--start": start, "--stop": stop, "--units": units and ",".join(map(str, units))}
        flags = " ".join(f"{flag} {value}" for flag, value in limits.items() if value is not None)
        facts["reading"] = (f"That is the part of the file chosen with {flags}.", *source.notes)
    return Analysed(name, assess(chosen, **timed), facts)


def _as_band(text: str) -> tuple[float, float] | str:
    if text.strip().lower() == "none":
        return "none"
    if not (
        edges := re.fullmatch(r"(?i) *(\d+\.?\d*) *(?:[-–,: ]|to) *(\d+\.?\d*) *(?:hz)? *", text)
    ):
        raise InputError(f"--band must be two frequencies, such as 1-40, or none; not {text!r}.")
    return float(edges[1]), float(edges[2])


def on_clock_of(data: Data, settings: dict[str, Any]) -> dict[str, Any]:
    return _on_clock(settings, data.in_seconds, _NO_UNIT)


def _on_clock(settings: dict[str, Any], in_seconds: bool, otherwise: str) -> dict[str, Any]:
    """With each time as a number of seconds; or of steps, where the data know no unit."""
    timed = dict(settings)
    if isinstance(band := settings.get("band"), str):
        timed["band"] = _as_band(band)
    for name in (name for name in _TIMES if settings.get(name) is not None):
        flag, time = "--" + name.replace("_", "-"), settings[name]
        timed[name] = as_seconds(flag, time, signed=name in ("start", "stop"))
        if not in_seconds and str(time).strip()[-1].isalpha():
            raise InputError(f"{flag} {time} has a unit of time. {otherwise}")
    return timed


def _of_run(
    name: str, assessor: Assessor, start: float | None, stop: float | None, **settings: Any
) -> Analysed:
    from poise.report.runs import story_of

    if start is not None or stop is not None:
        found = assessor.of_part(start, stop, **settings)
        notes = [
            f"Steps {found.data.start:,.0f} to {found.data.stop:,.0f} of the run, judged by their "
            "activity alone: flips are made only at its end."
        ]
        changes = [each.start for each in assessor.stretches[1:]]
        if inside := [step for step in changes if found.data.start < step < found.data.stop]:
            notes.append(f"The input or the parameters changed at step {inside[0]:,}.")
        return Analysed(name, found, {"reading": notes}, story_of(assessor, found).warnings)
    found, (*earlier, last) = assessor.of_end(**settings), assessor.stretches
    notes = [
        f"Steps {found.counts.start:,.0f} to {last.stop:,} of the run, with {last.conditions}."
    ]
    if earlier:
        notes.append(
            f"Conditions were different before step {last.start:,}. poise report sets the "
            "stretches side by side."
        )
    return Analysed(name, found, {"reading": notes}, story_of(assessor, found).warnings)
