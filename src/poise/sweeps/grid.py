"""A sweep of one model over a grid of parameters and seeds."""

import dataclasses
import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from poise.core.errors import InputError
from poise.core.files import StrPath
from poise.core.model import Model
from poise.core.models import ModelClass, model_class, revision
from poise.core.outputs import REPORT_FILES, TABLE_NAME, Outputs
from poise.core.parameters import whole_number
from poise.core.progress import Progress
from poise.report.sweep import report_sweep
from poise.running import config
from poise.running.phases import Phase, checked_phases
from poise.running.recording import Record, Recording
from poise.stimuli import Stimulus
from poise.sweeps.jobs import Job, Results, run_jobs
from poise.sweeps.plans import Plan, standard_measures

MAX_JOBS = 100_000
Measuring = Callable[[Recording], Mapping[str, Any]]


def _axes(grid: Any) -> dict[str, list[Any]]:
    """The grid with TOML's nesting of `stimulus.sd` undone."""
    axes = config.as_table("grid", grid)
    if "stimulus" in axes:
        inner = config.as_table("grid.stimulus", axes.pop("stimulus"))
        axes |= {f"stimulus.{name}": values for name, values in inner.items()}
    for name, values in axes.items():
        axes[name] = values = values.tolist() if isinstance(values, np.ndarray) else values
        listed = isinstance(values, list | tuple | range) and 0 < len(values) <= MAX_JOBS
        if not listed or len(set(map(repr, values))) < len(values):
            raise InputError(
                f"grid.{name} = {values!r:.60} is not allowed. Give: a list of different values."
            )
    return axes


def _seeds(seeds: Any) -> list[int]:
    if not isinstance(seeds, list | tuple | range | np.ndarray):
        return list(range(whole_number("seeds", seeds, 1, MAX_JOBS)))
    if not 0 < len(seeds) <= MAX_JOBS or len(set(map(repr, seeds))) < len(seeds):
        raise InputError(
            f"seeds = {seeds!r:.60} is not allowed. Give: a count, or different seeds."
        )
    return [whole_number("seed", seed, most=2**63 - 1) for seed in seeds]


def _phases_at(point: dict[str, Any], phases: list[Phase]) -> list[Phase]:
    """The phases with a point's `steps` and `stimulus.*` values, which are removed from it."""
    if "steps" in point:
        if len(phases) > 1:
            raise InputError("grid.steps is not allowed with several phases.")
        phases = [dataclasses.replace(phases[0], steps=point.pop("steps"))]
    inner = {name[9:]: point.pop(name) for name in list(point) if name.startswith("stimulus.")}
    if inner and not any(isinstance(phase.stimulus, Stimulus) for phase in phases):
        raise InputError(f"The grid varies stimulus.{next(iter(inner))}, and there is no stimulus.")
    return [
        dataclasses.replace(phase, stimulus=phase.stimulus.replace(**inner))
        if inner and isinstance(phase.stimulus, Stimulus)
        else phase
        for phase in phases
    ]


def _jobs(
    settings: dict[str, Any], folder: StrPath, measure: Measuring | None
) -> tuple[list[Job], list[str]]:
    """Every job, each checked as far as it can be without running it; and the grid's axes."""
    model = model_class(settings.pop("model", ""))
    parameters, dynamics = model.parameter_class, revision(model)
    axes, seeds = _axes(settings.pop("grid", {})), _seeds(settings.pop("seeds", 1))
    if (count := len(seeds) * math.prod(map(len, axes.values()))) > MAX_JOBS:
        raise InputError(f"The grid and seeds make {count:,} jobs. Give: {MAX_JOBS:,} at most.")
    if twice := sorted(axes.keys() & settings.keys()):
        raise InputError(f"{twice[0]} is both set and in the grid. Give: one of the two.")
    if "seed" in settings or "seed" in axes:
        raise InputError("seed is not allowed in a sweep. Give: seeds, a count or a list.")
    if "steps" in axes and "phases" not in settings:
        settings["steps"] = 0
    record = settings.pop("record", {})
    record = record if isinstance(record, Record) else Record(**config.as_table("record", record))
    phases, jobs = config.take_phases(settings, folder), []
    fixed = [name for name, declared in parameters.declarations().items() if declared.fixed]
    example: Model[Any] | None = None
    for values in itertools.product(*axes.values()):
        labels = dict(zip(axes, values, strict=True))
        point = dict(labels)
        own_phases, params = _phases_at(point, phases), dict(parameters(**settings, **point))
        if example is None or any(getattr(example.params, name) != params[name] for name in fixed):
            example = model(seed=0, **params)
        example.change(**params)
        record.for_model(example)
        own_phases = checked_phases(example, own_phases)
        if not sum(phase.steps for phase in own_phases):
            raise InputError("steps = 0 is not allowed in a sweep. Give: a whole number ≥ 1.")
        for seed in seeds:
            plan = Plan(model, dynamics, params, seed, own_phases, record)
            jobs.append(Job(measure or standard_measures, {}, {**labels, "seed": seed}, plan))
    assert example is not None, "every axis has a value"
    example.advance(0)  # compile once here, not once in each worker
    return jobs, list(axes)


def _sweep(
    settings: dict[str, Any], folder: StrPath, out: StrPath, measure: Measuring | None, **where: Any
) -> Results:
    if measure is not None and not callable(measure):
        raise InputError(f"measure = {measure!r:.60} is not allowed. Give: a function.")
    title = f"Sweep of {model_class(settings.get('model', '')).kind}"
    jobs, axes = _jobs(settings, folder, measure)
    Outputs(out, "sweep").check(*REPORT_FILES, TABLE_NAME)
    results = run_jobs(jobs, out, **where)
    report = report_sweep(results.table, axes, results.failures, title, results.folder)
    return dataclasses.replace(results, report=report)


def sweep(
    model: str | ModelClass,
    *,
    out: StrPath,
    grid: Mapping[str, Sequence[Any]] | None = None,
    seeds: int | Sequence[int] = 1,
    measure: Measuring | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress = None,
    **settings: Any,
) -> Results:
    """Run a model, given by its name or its class, at every point of a grid with every seed.

    >>> poise.sweep("sorn", steps=1000, grid={"gain": [1, 2]}, seeds=2, out="gain").table

    Other keywords are `steps` and `stimulus`, or `phases`; `record`; and the model's parameters.
    `measure(recording)` returns a dict of columns, in place of the standard ones. `out` gets
    table.csv, report.html and the runs, and a second call skips the jobs that are finished.
    """
    settings |= {"model": model, "grid": grid or {}, "seeds": seeds}
    return _sweep(
        settings, ".", out, measure, workers=workers, scheduler=scheduler, progress=progress
    )


def sweep_file(path: StrPath, out: StrPath, **where: Any) -> Results:
    """`sweep` from a TOML file with the same keys. Takes `workers`, `scheduler` and `progress`."""
    return _sweep(config.read_settings(path), Path(path).parent, out, None, **where)
