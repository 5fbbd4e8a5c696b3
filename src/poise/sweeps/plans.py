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
from poise.core.identity import Fingerprints, NoFingerprintError
from poise.core.matrices import as_sparse
from poise.core.model import Model, Synapse
from poise.core.models import ModelClass, revision, stored_class
from poise.running import folders
from poise.running.assessing import Assessor
from poise.running.config import built
from poise.running.loop import run
from poise.running.phases import Phase
from poise.running.recording import Record, Recording
from poise.running.restoring import describe_code


def _checksum(settings: Any) -> str:
    def plain(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            return [value.shape, hashlib.sha256(value.tobytes()).hexdigest()]
        return value.spec()

    text = json.dumps(settings, sort_keys=True, default=plain)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def class_of(model: ModelClass | Model[Any]) -> ModelClass:
    return type(model) if isinstance(model, Model) else model


@dataclass(frozen=True)
class Origin:
    """Where a job's network comes from: a class and its keywords, or a network to go on from."""

    model: ModelClass
    revision: int | str
    keywords: dict[str, Any] = dataclasses.field(default_factory=dict)
    """Those that are no parameters: matrices, and the user's functions."""
    start: Model[Any] | None = None
    checksum: str | None = None
    """Of the keywords and the start, if there are any. It has a `?` if they cannot be told."""

    @classmethod
    def of(cls, model: ModelClass | Model[Any], keywords: dict[str, Any]) -> "Origin":
        kind, start = class_of(model), model.copy() if isinstance(model, Model) else None
        if start and (matrices := keywords.keys() & kind.matrix_keywords):
            raise InputError(f"{min(matrices)} is not allowed with a network to start from.")
        content: list[Any] = sorted(keywords.items())
        for place, (name, value) in enumerate(content):
            if name in kind.matrix_keywords and value is not None:
                matrix = as_sparse(name, value, ...)
                content[place] = name, matrix.shape, matrix.data, *matrix.nonzero()
        code = describe_code(start) if start else None
        if start:
            content += [start.seed, start.step, start.stored_state(), dict(start.pools), code]
        try:
            checksum = Fingerprints().of(content) if content else None
        except NoFingerprintError:
            checksum = "?"
        if "#?" in str(code):
            checksum = "?"
        return cls(kind, revision(kind), keywords, start, checksum)

    def network(self, seed: int, params: dict[str, Any]) -> Model[Any]:
        if self.start is None:
            return built(self.model, seed, params | self.keywords)
        net = self.start.reseeded(seed, **self.keywords)
        if dict(net.params) != params:
            net.change(**params)
        return net


@dataclass(frozen=True)
class Plan:
    """All that decides a run."""

    origin: Origin
    params: dict[str, Any]
    seed: int
    phases: list[Phase]
    record: Record

    @functools.cached_property
    def name(self) -> str:
        origin = self.origin
        source = [origin.model.kind, origin.revision, origin.checksum]
        return _checksum([source, self.params, self.seed, self.phases, dict(self.record)])

    @property
    def code(self) -> list[Any]:
        """All that may hold code of the user's, which a worker will need."""
        origin = self.origin
        keywords = [
            own for name, own in origin.keywords.items() if name not in origin.model.matrix_keywords
        ]
        return [origin.model, *keywords, *self._functions]

    @property
    def _functions(self) -> list[Any]:
        stimuli = (phase.own_stimulus for phase in self.phases)
        return [function for own in stimuli if own for function in own.functions]

    @property
    def is_known(self) -> bool:
        """Whether its name tells it from every other plan, given that its `code` has checksums."""
        return "?" not in f"{self.origin.revision}{self.origin.checksum}"

    def following(self, synapses: Sequence[Synapse] | None) -> "Plan":
        return dataclasses.replace(self, record=self.record.replace(synapses=synapses))

    def network(self) -> Model[Any]:
        return self.origin.network(self.seed, self.params)

    def simulate(self) -> Recording:
        recording = run(self.network(), self.phases, record=self.record)
        # A worker may not find the source of the user's code, so these are the sweep's own.
        recording.info |= {"revision": self.origin.revision, "origin": self.origin.checksum}
        return recording

    def reopened(self, content: bytes) -> Recording:
        """A stored run of this plan."""
        code = self.network().user_code() if self.origin.checksum else {}
        return folders.from_one_part(content, self.origin.model, code)

    @classmethod
    def of_stored(cls, folder: Path) -> "Plan":
        """Good for its name alone."""
        info = folders.first_info(folder)
        origin = Origin(stored_class(info), info["revision"], checksum=info.get("origin"))
        params = dict(origin.model.parameter_class(**info["start_params"]))
        phases, record = list(map(Phase.from_spec, info["phases"])), Record(**info["record"])
        return cls(origin, params, info["seed"], phases, record)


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
    susceptibility = values["activity_sd"] ** 2 / recording.info["raster_widths"]["spikes"]
    answers = {"regime": found.regime, "verdict": found.verdict}
    return {**answers, **means, "susceptibility": susceptibility, **values}
