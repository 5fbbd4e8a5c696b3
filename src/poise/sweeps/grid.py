"""A sweep of one model over a grid of parameters and seeds."""

import contextlib
import dataclasses
import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from poise.core.errors import InputError
from poise.core.files import StrPath
from poise.core.model import Model
from poise.core.models import ModelClass, kinds, model_class
from poise.core.outputs import REPORT_FILES, TABLE_NAME, Outputs
from poise.core.progress import Progress
from poise.readers.matrices import with_matrices_read
from poise.report.sweep import report_sweep
from poise.running import config
from poise.running.folders import is_run, read_folder
from poise.running.phases import Phase, checked_phases
from poise.running.recording import Record, Recording
from poise.stimuli import Stimulus
from poise.sweeps.axes import MAX_JOBS, axes_of, seeds_of
from poise.sweeps.jobs import Job, Results, run_jobs
from poise.sweeps.plans import Origin, Plan, class_of, standard_measures

Measuring = Callable[[Recording], Mapping[str, Any]]
_PLAN_KEYS = ("steps", "stimulus", "phases")


def _with_stimulus_values(phases: list[Phase], point: dict[str, Any]) -> list[Phase]:
    """The phases with a point's `stimulus.*` values, which are removed from it."""
    names = [name for name in point if name.startswith("stimulus.")]
    inner = {name.removeprefix("stimulus."): point.pop(name) for name in names}
    if inner and not any(isinstance(phase.stimulus, Stimulus) for phase in phases):
        raise InputError(f"The grid varies {names[0]}, and there is no stimulus.")
    return [
        dataclasses.replace(phase, stimulus=phase.stimulus.replace(**inner))
        if inner and isinstance(phase.stimulus, Stimulus)
        else phase
        for phase in phases
    ]


class _Planner:
    """Checks each point as far as it can without running it. What points share is made once."""

    def __init__(self, folder: StrPath) -> None:
        self._folder = folder
        self._made: dict[tuple[Any, ...], Any] = {}
        self._examples: dict[type, tuple[Origin, Model[Any]]] = {}

    def _once(self, make: Callable[..., Any], **given: Any) -> Any:
        key = (make.__name__, *((name, id(value)) for name, value in given.items()))
        if key not in self._made:
            self._made[key] = make(**given), given  # held, so that no other gets their ids
        return self._made[key][0]

    def _model(self, model: Any) -> ModelClass | Model[Any]:
        if isinstance(model, Model):
            return model
        is_path = isinstance(model, str | Path) and model not in kinds()
        if is_path and is_run(path := Path(self._folder, model)):
            return read_folder(path).model()
        return model_class(model)

    def _origin(self, model: Any, **keywords: Any) -> Origin:
        return Origin.of(model, with_matrices_read(class_of(model), keywords, self._folder))

    def _phases(self, **settings: Any) -> list[Phase]:
        return config.take_phases(settings, self._folder)

    def _example(self, origin: Origin, values: dict[str, Any]) -> Model[Any]:
        """A network of this point. The last one serves again if it can change into it."""
        start, parameters = origin.start, origin.model.parameter_class
        known, example = self._examples.get(origin.model, (None, None))
        if known is origin and example and (start or not origin.checksum):
            params = start.params.changed(**values) if start else parameters(**values)
            with contextlib.suppress(InputError):  # a fixed parameter differs
                example.change(**dict(params))
                return example
        example = origin.network(0, dict(start.params.changed(**values)) if start else values)
        example.advance(0)  # compile once here, not once in each worker
        self._examples[origin.model] = origin, example
        return example

    def plan(self, point: dict[str, Any]) -> Plan:
        model = self._once(self._model, model=point.pop("model", ""))
        record = point.pop("record", {})
        if not isinstance(record, Record):
            record = Record(**config.as_table("record", record))
        timeline = {key: point.pop(key) for key in _PLAN_KEYS if key in point}
        phases = _with_stimulus_values(self._once(self._phases, **timeline), point)
        values, keywords = config.split_keywords(class_of(model), point)
        origin = self._once(self._origin, model=model, **keywords)
        example = self._example(origin, values)
        record.for_model(example)
        phases = checked_phases(example, phases)
        if not sum(phase.steps for phase in phases):
            raise InputError("steps = 0 is not allowed in a sweep. Give: a whole number ≥ 1.")
        return Plan(origin, dict(example.params), 0, phases, record.replace())


def _jobs(
    settings: dict[str, Any], folder: StrPath, measure: Measuring | None
) -> tuple[list[Job], list[str]]:
    """Every job, and the grid's axes."""
    axes, seeds = axes_of(settings.pop("grid", {})), seeds_of(settings.pop("seeds", 1))
    if (count := len(seeds) * math.prod(map(len, axes.values()))) > MAX_JOBS:
        raise InputError(f"The grid and seeds make {count:,} jobs. Give: {MAX_JOBS:,} at most.")
    if twice := sorted(axes.keys() & settings.keys()):
        raise InputError(f"{twice[0]} is both set and in the grid. Give: one of the two.")
    if "seed" in settings or "seed" in axes:
        raise InputError("seed is not allowed in a sweep. Give: seeds, a count or a list.")
    planner, jobs = _Planner(folder), []
    for pairs in itertools.product(*axes.values()):
        labels = {name: label for name, (label, _) in zip(axes, pairs, strict=True)}
        point = {name: value for name, (_, value) in zip(axes, pairs, strict=True)}
        plan = planner.plan(settings | point)
        for seed in seeds:
            own = dataclasses.replace(plan, seed=seed)
            jobs.append(Job(measure or standard_measures, {}, {**labels, "seed": seed}, own))
    return jobs, list(axes)


def _sweep(
    settings: dict[str, Any], folder: StrPath, out: StrPath, measure: Measuring | None, **where: Any
) -> Results:
    if measure is not None and not callable(measure):
        raise InputError(f"measure = {measure!r:.60} is not allowed. Give: a function.")
    jobs, axes = _jobs(settings, folder, measure)
    title = "Sweep of " + ", ".join({job.plan.origin.model.kind: None for job in jobs if job.plan})
    Outputs(out, "sweep").check(*REPORT_FILES, TABLE_NAME)
    results = run_jobs(jobs, out, **where)
    report = report_sweep(results.table, axes, len(jobs), results.failures, title, results.folder)
    return dataclasses.replace(results, report=report, axes=axes)


def sweep(
    model: StrPath | ModelClass | Model[Any] | None = None,
    *,
    out: StrPath,
    grid: Mapping[str, Sequence[Any] | Mapping[Any, Any]] | None = None,
    seeds: int | Sequence[int] = 1,
    measure: Measuring | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress = None,
    **settings: Any,
) -> Results:
    """Run a model at every point of a grid with every seed.

    `model` is a name or a class; or a network or a run folder, from whose state every job goes on.

    >>> poise.sweep("sorn", steps=1000, grid={"gain": [1, 2]}, seeds=2, out="gain").table

    Other keywords are `steps` and `stimulus`, or `phases`; `record`; and the model's own. The grid
    may vary any of those, and `model`, by a list of values or a dict of them by label.
    `measure(recording)` returns a dict of columns, in place of the standard ones. `out` gets
    table.csv, report.html and the runs, and a second call skips the jobs that are finished.
    """
    settings |= {"grid": grid or {}, "seeds": seeds} | ({} if model is None else {"model": model})
    return _sweep(
        settings, ".", out, measure, workers=workers, scheduler=scheduler, progress=progress
    )


def sweep_file(path: StrPath, out: StrPath, **where: Any) -> Results:
    """`sweep` from a TOML file with the same keys. Takes `workers`, `scheduler` and `progress`."""
    return _sweep(config.read_settings(path), Path(path).parent, out, None, **where)
