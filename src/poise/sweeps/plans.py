"""The simulation behind a sweep's job, and finding a stored run of it."""

import contextlib
import dataclasses
import functools
import hashlib
import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from poise.core.errors import InputError
from poise.core.model import Model, Synapse
from poise.core.models import ModelClass, stored_class
from poise.running import folders
from poise.running.assessing import Assessor
from poise.running.loop import run
from poise.running.phases import Phase
from poise.running.recording import Record, Recording

_NAME_PREFIX = "poise.sweeps.grid._simulate"
"""Only a label, but part of every stored job's name."""
_ALWAYS_NAMED = ("spikes", "every", "synapses", "weights_every")
"""A record's other settings count only where given, so that stored jobs keep their names."""


def _checksum(settings: Any) -> str:
    def plain(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            return [value.shape, hashlib.sha256(value.tobytes()).hexdigest()]
        return value.spec()

    text = json.dumps(settings, sort_keys=True, default=plain)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Plan:
    """All that decides a run."""

    model: ModelClass
    revision: int | str
    params: dict[str, Any]
    seed: int
    phases: list[Phase]
    record: Record

    @functools.cached_property
    def name(self) -> str:
        settings = {"kind": self.model.kind, "params": self.params, "seed": self.seed}
        record = {key: value for key, value in self.record if key in _ALWAYS_NAMED or value}
        settings |= {"phases": self.phases, "record": record, "measure": None}
        if self.revision != 1:
            settings["revision"] = self.revision
        return _checksum([_NAME_PREFIX, settings])

    def following(self, synapses: Sequence[Synapse] | None) -> "Plan":
        return dataclasses.replace(self, record=self.record.replace(synapses=synapses))

    def network(self) -> Model[Any]:
        return self.model(seed=self.seed, **self.params)

    def simulate(self) -> Recording:
        recording = run(self.network(), self.phases, record=self.record)
        recording.info["revision"] = self.revision  # a worker may not find the class's source
        return recording

    @classmethod
    def of_stored(cls, folder: Path) -> "Plan":
        info = folders.first_info(folder)
        model = stored_class(info)
        params = dict(model.parameter_class(**info["start_params"]))
        phases, record = list(map(Phase.from_spec, info["phases"])), Record(**info["record"])
        return cls(model, info["revision"], params, info["seed"], phases, record)


class StoredRuns:
    """The runs of a sweep's folder. One that is stored under another name is known by its plan."""

    def __init__(self, folder: Path, expected: set[str]) -> None:
        self._folder, self._expected = folder, expected

    @functools.cached_property
    def _others(self) -> dict[str, list[tuple[Path, Any]]]:
        others = defaultdict(list)
        for path in sorted(self._folder.glob("*")):
            if path.name not in self._expected:
                with contextlib.suppress(InputError, OSError, KeyError):  # then it is run again
                    plan = Plan.of_stored(path)
                    others[plan.following(None).name].append((path, plan.record.synapses))
        return others

    def find(self, plan: Plan) -> Path | None:
        """The folder of a sound run of this plan."""
        if "?" in str(plan.revision):
            return None
        paths = [self._folder / plan.name]
        if self._others and (alike := self._others.get(plan.following(None).name)):
            # A run stores the synapses that it followed, also where the model chose them.
            wanted = plan.record.for_model(plan.network()).synapses
            paths += [path for path, synapses in alike if synapses == wanted]
        for path in paths:
            with contextlib.suppress(InputError, FileNotFoundError):
                folders.verify(folders.part_path(path, 0))
                return path
        return None


def standard_measures(recording: Recording) -> dict[str, Any]:
    """At the end of a run: regime, verdict, every declared measure, and mean slow quantities."""
    assessor = Assessor(recording)
    found = assessor.of_end()
    late = recording.sample_steps > found.counts.start
    slow = assessor.model.sample() if late.any() else {}
    means = {name: getattr(recording, name)[late].mean(axis=0) for name in slow}
    values = {name: np.nan if value is None else value for name, value in found.measures.items()}
    return {"regime": found.regime, "verdict": found.verdict, **means, **values}
