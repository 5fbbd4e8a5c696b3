"""The simulation behind a sweep's job, and finding a stored run of it."""

import contextlib
import functools
import hashlib
import json
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from poise.core.errors import InputError
from poise.core.models import build, parameter_class
from poise.running import folders
from poise.running.assessing import assess_run, exponents
from poise.running.loop import run
from poise.running.phases import Phase
from poise.running.recording import Record, Recording

_NAME_PREFIX = "poise.sweeps.grid._simulate"
"""Only a label, but part of every stored job's name."""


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

    kind: str
    revision: int
    params: dict[str, Any]
    seed: int
    phases: list[Phase]
    record: Record

    @functools.cached_property
    def name(self) -> str:
        settings = {"kind": self.kind, "params": self.params, "seed": self.seed, "measure": None}
        settings |= {"phases": self.phases, "record": dict(self.record)}
        if self.revision != 1:
            settings["revision"] = self.revision
        return _checksum([_NAME_PREFIX, settings])

    def following(self, synapses: Any) -> "Plan":
        record = self.record.replace(synapses=synapses)
        return Plan(self.kind, self.revision, self.params, self.seed, self.phases, record)

    def simulate(self) -> Recording:
        return run(build(self.kind, self.seed, self.params), self.phases, record=self.record)

    @classmethod
    def of_stored(cls, folder: Path) -> "Plan":
        info = folders.first_info(folder)
        params = dict(parameter_class(info["kind"])(**info["start_params"]))
        phases, record = list(map(Phase.from_spec, info["phases"])), Record(**info["record"])
        return cls(info["kind"], info["revision"], params, info["seed"], phases, record)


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
        paths = [self._folder / plan.name]
        if self._others and (alike := self._others.get(plan.following(None).name)):
            # A run stores the synapses that it followed, also where the model chose them.
            wanted = plan.record.for_model(build(plan.kind, plan.seed, plan.params)).synapses
            paths += [path for path, synapses in alike if synapses == wanted]
        for path in paths:
            with contextlib.suppress(InputError, FileNotFoundError):
                folders.verify(folders.part_path(path, 0))
                return path
        return None


def standard_measures(recording: Recording) -> dict[str, Any]:
    """Activity, slow quantities and exponents at the end of a run; flips; and the verdict."""
    found = assess_run(recording)
    values = {"mean_activity": found.activity.mean(), "activity_sd": found.activity.std()}
    late = recording.sample_steps > found.start
    for name in ("connection_fraction", "degree_exc", "degree_inh"):
        if name in recording.channels and late.any():
            values[name] = getattr(recording, name)[late].mean()
    scaling, flips = found.scaling, found.perturbation
    values |= exponents(scaling)
    if flips is not None:
        values |= {"branching": flips.branching, "unhealed": flips.unhealed}
    return values | {"avalanches": scaling.count, "verdict": found.verdict}
