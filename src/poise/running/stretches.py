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
    """The parameters that differ from those at the start of the run, and the units lesioned."""

    @property
    def steps(self) -> int:
        return self.stop - self.start

    @property
    def conditions(self) -> str:
        """Such as "gaussian input (sd = 0.1), stdp = False"."""
        changes = [f"{name} = {value}" for name, value in self.changes.items()]
        return ", ".join([self.stimulus.description if self.stimulus else "no stimulus", *changes])


def _pieces(recording: Recording) -> Iterator[Stretch]:
    """Each phase, cut where its input starts and ends. The last lasts until the run stops."""
    phases, at_start = recording.info["phases"], recording.info["start_params"]
    begin = recording.start
    values: dict[str, Any] = {}
    lesioned: set[int] = set()
    for place, phase in enumerate(map(Phase.from_spec, phases), 1):
        end = recording.stop if place == len(phases) else min(begin + phase.steps, recording.stop)
        values |= phase.changes
        changes = {name: value for name, value in values.items() if value != at_start.get(name)}
        lesioned.update(phase.lesion)
        changes |= {"units lesioned": len(lesioned)} if lesioned else {}
        given = phase.own_stimulus
        switches = given.switches if given else ()
        cuts = sorted({begin, end, *(step for step in switches if begin < step < end)})
        for start, stop in itertools.pairwise(cuts):
            yield Stretch(start, stop, given and given.at(start), changes)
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
