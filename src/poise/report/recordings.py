"""From a file or a run folder to its assessment, and the content of its report."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from poise.analysis import Assessment, assess
from poise.core.errors import InputError
from poise.data import Data, Spikes
from poise.readers import read_recording
from poise.readers.hints import Hints
from poise.report import criticality
from poise.report.page import Bullets, Section
from poise.running.assessing import Assessor
from poise.running.folders import is_run, read_folder

SUBTITLE = "Is it critical?"
Source = Data | Path
"""What a reader gave, or a run folder."""


@dataclass(frozen=True, eq=False)
class Analysed:
    name: str
    assessment: Assessment
    facts: dict[str, Any]
    """What the summary says about the source."""

    @property
    def notes(self) -> list[str]:
        """How the source was read."""
        size = "{spikes:,} spikes of {units:,} unit(s) in {seconds:,.1f} s."
        counted = [size.format(**self.facts)] if "spikes" in self.facts else []
        return [*counted, *self.facts.get("reading", ())]

    def summary(self) -> dict[str, Any]:
        return {"name": self.name} | criticality.summary(self.assessment) | self.facts

    def sections(self) -> list[Section]:
        reading = [Section("How the file was read", [Bullets(self.notes)])] if self.notes else []
        return criticality.sections(self.assessment) + reading


def networks(path: Path, hints: Hints) -> dict[str, Source]:
    """What there is to assess: a plate's wells by name, or one nameless recording or run."""
    if is_run(path):
        return {"": path}
    recording = read_recording(path, **dict(hints))
    wells = recording.wells() if isinstance(recording, Spikes) else {}
    return {**wells} or {(hints.well or "").upper(): recording}


def analyse(
    name: str, source: Source, *, bin_width: float | None = None, threshold: float | None = None
) -> Analysed:
    if isinstance(source, Path):
        if bin_width:
            raise InputError("--bin-width does not apply to a run, whose bins are its steps.")
        assessor = Assessor(read_folder(source))
        found, (*earlier, last) = assessor.of_end(threshold), assessor.stretches
        notes = [
            f"Steps {found.counts.start:,.0f} to {last.stop:,} of the run, with {last.conditions}; "
            "the transient is left out."
        ]
        if earlier:
            notes.append(
                f"Conditions were different before step {last.start:,}. poise report sets the "
                "stretches side by side."
            )
        return Analysed(name, found, {"reading": notes})
    facts: dict[str, Any] = {"reading": source.notes}
    if isinstance(source, Spikes):
        seconds = float(np.ptp(source.times))
        facts = {"spikes": source.times.size, "seconds": seconds, **facts}
    elif bin_width and not source.in_seconds:
        source = source.in_bins_of(bin_width)
    if source.unit_names.size:
        facts = {"units": source.unit_names.size, **facts}
    return Analysed(name, assess(source, bin_width=bin_width, threshold=threshold), facts)
