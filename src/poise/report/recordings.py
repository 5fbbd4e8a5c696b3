"""From a file or a run folder to its assessment, and the content of its report."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from poise.analysis import Assessment, assess, assess_spikes
from poise.core.errors import InputError
from poise.readers import Counts, Spikes, read_recording
from poise.readers.data import Hints
from poise.report import criticality
from poise.report.page import Bullets, Section
from poise.running.assessing import assess_run
from poise.running.folders import is_run, load
from poise.running.stretches import stretches

SUBTITLE = "Is it critical?"
Source = Spikes | Counts | Path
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
    recording = read_recording(path, **vars(hints))
    wells = recording.wells() if isinstance(recording, Spikes) else {}
    return {**wells} or {(hints.well or "").upper(): recording}


def analyse(
    name: str, source: Source, *, bin_width: float | None = None, threshold: float | None = None
) -> Analysed:
    if isinstance(source, Path):
        if bin_width:
            raise InputError("--bin-width does not apply to a run, whose bins are its steps.")
        recording = load(source)
        found, (*earlier, last) = assess_run(recording, threshold=threshold), stretches(recording)
        notes = [
            f"Steps {found.start:,} to {recording.stop:,} of the run, with {last.conditions}; the "
            "transient is left out."
        ]
        if earlier:
            notes.append(
                f"Conditions were different before step {last.start:,}. poise report sets the "
                "stretches side by side."
            )
        return Analysed(name, found, {"reading": notes})
    if isinstance(source, Counts):
        counts = source if bin_width is None else source.rebinned(bin_width)
        found = assess(counts.activity, threshold=threshold, bin_width=counts.bin_width)
        return Analysed(name, found, {"reading": counts.notes})
    facts = {
        "units": source.unit_names.size,
        "spikes": source.times.size,
        "seconds": float(source.times[-1] - source.times[0]),
        "reading": source.notes,
    }
    found = assess_spikes(source.times, source.unit_index, bin_width=bin_width, threshold=threshold)
    return Analysed(name, found, facts)
