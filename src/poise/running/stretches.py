"""The stretches of a run in which neither the input nor any parameter changed."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from poise.core.identity import Fingerprints
from poise.running.phases import Phase
from poise.running.recording import Recording
from poise.stimuli import Stimulus


@dataclass(frozen=True)
class Stretch:
    start: int
    stop: int
    stimulus: Stimulus | None
    """The input, which is on throughout; or None."""
    changes: dict[str, Any]
    """The parameters that differ from those at the start of the run."""

    @property
    def steps(self) -> int:
        return self.stop - self.start

    @property
    def conditions(self) -> str:
        """Such as "gaussian input (sd = 0.1), stdp = False"."""
        changes = [f"{name} = {value}" for name, value in self.changes.items()]
        if self.stimulus is None:
            return ", ".join(["no input", *changes])
        declared = self.stimulus.declarations()
        given = ", ".join(
            f"{name} = {_brief(value)}"
            for name, value in self.stimulus
            if name not in ("onset", "end", "units", "blank")
            and not hasattr(value, "shape")
            and value != declared[name].default
        )
        named = f"{self.stimulus.kind} input"
        return ", ".join([f"{named} ({given})" if given else named, *changes])


def _brief(value: Any) -> str:
    text = repr(value[:40] if isinstance(value, str | tuple) else value)
    return text if len(text) <= 30 else f"{text[:29]}…"


def _pieces(recording: Recording) -> Iterator[Stretch]:
    """Each phase, cut where its input starts and ends. The last lasts until the run stops."""
    phases, at_start = recording.info["phases"], recording.info["start_params"]
    begin = recording.start
    values: dict[str, Any] = {}
    for place, phase in enumerate(map(Phase.from_spec, phases), 1):
        end = recording.stop if place == len(phases) else min(begin + phase.steps, recording.stop)
        values |= phase.changes
        changes = {name: value for name, value in values.items() if value != at_start.get(name)}
        given = phase.own_stimulus
        on, off = (given.onset, given.end or end + 1) if given else (end, end)
        cuts = sorted({begin, end, *(step for step in (on, off) if begin < step < end)})
        for start, stop in itertools.pairwise(cuts):
            yield Stretch(start, stop, given if on <= start < off else None, changes)
        begin = end


def stretches(recording: Recording) -> list[Stretch]:
    """In order of time; at least one. Phases that change nothing are joined."""
    fingerprints, found = Fingerprints(), []

    def setting(piece: Stretch) -> str:
        return fingerprints.of([piece.stimulus and piece.stimulus.spec(), {*piece.changes.items()}])

    pieces = list(_pieces(recording))
    if len(pieces) < 2:
        return pieces or [Stretch(recording.start, recording.stop, None, {})]
    for _, alike in itertools.groupby(pieces, setting):
        first, *others = alike
        found.append(replace(first, stop=others[-1].stop) if others else first)
    return found
