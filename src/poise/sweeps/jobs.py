"""Jobs, and the folder that keeps each one's result so that a rerun skips it."""

import contextlib
import functools
import json
import logging
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from poise._version import __version__
from poise.analysis import measures
from poise.analysis.measures import Measure
from poise.core.archive import DamagedError, Format
from poise.core.errors import InputError, unknown_name
from poise.core.files import StrPath, exclusive, unused_path, write_whole
from poise.core.identity import Fingerprints, NoFingerprintError
from poise.core.parameters import whole_number
from poise.core.progress import Progress, following
from poise.core.sources import package_checksum
from poise.plots.style import axis_or_new
from poise.report.page import Report
from poise.report.sweep import against
from poise.running import folders
from poise.running.recording import Recording
from poise.sweeps import workers as pools
from poise.sweeps.plans import Plan, StoredRuns, standard_measures

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_FILE = Format("job's result", 2, "format_version", "values.json", compressed=True)
_ONCE = "once-"
"""Starts the name of a job that has no fingerprint. No worker would know what it uses either."""
_log = logging.getLogger("poise")


@dataclass(frozen=True)
class Job:
    """A call of `function(**arguments)`, whose result depends on nothing else.

    The function returns a dict, or a list of dicts for several rows. Its numbers and text become
    columns beside the `labels`, its arrays are kept, and a `Recording` becomes a run folder.
    With a `plan`, the function first gets the recording of that simulation.
    """

    function: Callable[..., Any]
    arguments: Mapping[str, Any]
    labels: Mapping[str, Any]
    plan: Plan | None = None


def _names(jobs: Sequence[Job], fingerprints: Fingerprints) -> list[str]:
    """Jobs share a name if they share their result. One that cannot be told gets a new name."""
    names, reasons, own_measures = [], set(), measures.own()
    shared: dict[int, str] = {}

    def of_shared(value: Any) -> str:
        return shared.get(id(value)) or shared.setdefault(id(value), fingerprints.of(value))

    for job in jobs:
        try:
            for code in job.plan.code if job.plan else ():
                of_shared(code)  # so that its module goes to the workers
            if job.plan and not job.plan.is_known:
                raise NoFingerprintError("functions without a checksum")
            if job.plan and job.function is standard_measures and not own_measures:
                names.append(job.plan.name)
                continue
            call = (of_shared(job.function), of_shared(own_measures), sorted(job.arguments.items()))
            names.append(fingerprints.of((call, job.plan and job.plan.name))[:16])
        except NoFingerprintError as unreadable:
            names.append(f"{_ONCE}{uuid.uuid4().hex[:16]}")
            reasons.add(str(unreadable))
    for reason in sorted(reasons):
        _log.warning("No stored result is reused for jobs that use %s, as it may differ.", reason)
    return names


def _perform(
    job: Job, stored_run: bytes | None, own_measures: list[Measure]
) -> tuple[list[dict[str, Any]], dict[str, Any], bytes]:
    """A job's rows, its arrays, and the bytes of any new run: a worker needs no shared disk."""
    run, recordings = b"", []
    if job.plan and stored_run:
        recordings = [job.plan.reopened(stored_run)]
    elif job.plan:
        recordings = [job.plan.simulate()]
        run = folders.as_one_part(recordings[0])  # before the function can write to its arrays
    with measures.with_own(own_measures):
        result = job.function(*recordings, **job.arguments)
        results = list(result) if isinstance(result, Iterator | list | tuple) else [result]
    rows: list[dict[str, Any]] = []
    arrays: dict[str, Any] = {}
    for index, row in enumerate(results):
        if not hasattr(row, "items"):
            raise InputError(
                f"The function returned {row!r:.60}. Give: a dict of columns, or a list of such."
            )
        rows.append({})
        for name, value in row.items():
            if isinstance(value, Recording):
                run = run if job.plan else folders.as_one_part(value)
            elif np.ndim(value):
                arrays[f"{index}.{name}"] = np.asarray(value)
            else:
                rows[-1][name] = np.asarray(value).item()
    for name in (name for name, array in arrays.items() if array.dtype.hasobject):
        raise InputError(f"{name.partition('.')[2]} holds Python objects. Give: numbers or text.")
    return json.loads(json.dumps(rows)), arrays, run


def _stored(path: Path) -> dict[str, Any] | None:
    """The values of a finished job. A damaged one is named, and counts as not finished."""
    try:
        return _FILE.read(path)[0] if path.exists() else None
    except DamagedError:
        _log.warning("%s is damaged, so its job is done again.", path)
        return None


def _result_path(folder: Path, name: str) -> Path:
    return folder / "jobs" / f"{name}.npz"


@dataclass(frozen=True)
class Results:
    table: "pd.DataFrame"
    """A row for each result: its labels, its values, and an `error` column if any job failed."""
    folder: Path
    failures: list[str]
    skipped: int
    """Jobs that an earlier call had finished, and that were not simulated again."""
    remeasured: int
    """Jobs that were measured from a stored run."""
    _places: list[tuple[str, int]] = field(repr=False)
    report: Report | None = None
    axes: Sequence[str] = ()

    def __repr__(self) -> str:
        return (
            f"<Results: {len(self.table):,} rows in {self.folder}, {len(self.failures):,} failed>"
        )

    def _repr_html_(self) -> str:
        return str(self.table.to_html(max_rows=20, max_cols=12))

    def to_dataframe(self) -> "pd.DataFrame":
        return self.table.copy()

    def plot(self, column: str | None = None, ax: "Axes | None" = None) -> "Axes":
        """A column's mean over seeds against the grid's first axis, with a line for the others.

        By default that is the mean activity, or else the first of the user's own measures.
        """
        own = [
            name for name in self.table.select_dtypes("number") if name not in (*self.axes, "seed")
        ]
        column = column or ("mean_activity" if "mean_activity" in own or not own else str(own[0]))
        numeric = self.table.select_dtypes(["number", "bool"])
        if column not in self.table or (column not in numeric and self.table[column].notna().any()):
            raise unknown_name("column of numbers", column, map(str, numeric))
        x, *lines = self.axes or ["seed"]
        against(self.table, x, column, lines)(ax := axis_or_new(ax))
        return ax

    def array(self, row: Any, name: str) -> NDArray[Any]:
        """An array that was returned with the row of this index."""
        job, index = self._places[row]
        with np.load(_result_path(self.folder, job)) as file:
            return np.asarray(file[f"{index}.{name}"])


class _Batch:
    """Some jobs by name, and what a folder that this process holds has of them."""

    def __init__(self, jobs: dict[str, Job], folder: Path) -> None:
        self.jobs, self.folder = jobs, folder
        stored = {name: _stored(_result_path(folder, name)) for name in jobs}
        self.earlier = {name for name, values in stored.items() if values}
        self._made_by = {"poise": __version__, "source": package_checksum("poise")}
        current = self._made_by.items()
        self.values = {name: own for name, own in stored.items() if own and current <= own.items()}
        self.skipped = len(self.values)
        self.reused: dict[str, Path] = {}
        self.errors: dict[str, str] = {}

    def due(self) -> Iterator[tuple[str, pools.Call]]:
        plans = {job.plan.name for job in self.jobs.values() if job.plan}
        runs = StoredRuns(self.folder / "runs", plans)
        for name in [name for name in self.jobs if name not in self.values]:
            job, content = self.jobs[name], None
            if found := job.plan and not name.startswith(_ONCE) and runs.find(job.plan):
                self.reused[name], content = found, folders.part_path(found, 0).read_bytes()
                former = _result_path(self.folder, found.name)
                if name == job.plan.name != found.name and former.exists():
                    former.replace(_result_path(self.folder, name))  # an earlier version's name
                    self.earlier.add(name)
                self.skipped += name in self.earlier
            yield name, functools.partial(_perform, job, content, measures.own())

    def keep(
        self, name: str, rows: list[dict[str, Any]], arrays: dict[str, Any], new_run: bytes
    ) -> None:
        plan, run = self.jobs[name].plan, self.reused.get(name)
        if new_run:  # the run first: a result file means that the job is finished
            run = self.folder / "runs" / (plan.name if plan else name)
            run = unused_path(run) if folders.is_run(run) else run
            write_whole(folders.part_path(run, 0), new_run)
        place = run.relative_to(self.folder).as_posix() if run else None
        self.values[name] = values = {**self._made_by, "rows": rows, "run": place}
        write_whole(_result_path(self.folder, name), _FILE.packed(values, arrays))

    def rows(self, name: str) -> list[dict[str, Any]]:
        if name in self.errors:
            return [{"error": self.errors[name]}]
        values = self.values[name]
        return [row | {"run": values["run"]} if values["run"] else row for row in values["rows"]]


def _labelled(rows: Sequence[tuple[Mapping[str, Any], dict[str, Any]]]) -> list[dict[str, Any]]:
    """Labels and values. A value that shares a label's name, and differs, gets its own column."""
    clashing = {
        key for labels, row in rows for key in row.keys() & labels if row[key] != labels[key]
    }
    return [
        {**labels, **{f"measured_{key}" if key in clashing else key: row[key] for key in row}}
        for labels, row in rows
    ]


def run_jobs(
    jobs: Sequence[Job],
    out: StrPath,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress = None,
) -> Results:
    """Run the jobs that `out` does not hold yet, on all cores or at a Dask scheduler.

    Each result is stored as it arrives. `progress` is True for a bar, or a function that is called
    with the jobs done and their number.
    """
    import pandas as pd

    workers = None if workers is None else whole_number("workers", workers, 1)
    fingerprints = Fingerprints()
    names = _names(jobs, fingerprints)
    with exclusive(out) as folder:
        batch = _Batch(dict(zip(names, jobs, strict=True)), folder)
        done, total = len(batch.values), len(batch.jobs)
        if scheduler:
            outcomes = pools.on_cluster(batch.due(), fingerprints.modules, scheduler)
        else:
            here = {name for name in names if name.startswith(_ONCE)}
            outcomes = pools.locally(batch.due(), fingerprints.modules, workers, here)
        with contextlib.closing(outcomes), following(progress, "jobs", total, done) as reached:
            reached(done, total)
            for name, result, error in outcomes:
                if error is None:
                    batch.keep(name, *result)
                else:
                    batch.errors[name] = error
                reached(done := done + 1, total)
    if batch.reused:
        _log.info("%s of the jobs were measured from their stored runs.", f"{len(batch.reused):,}")
    rows, places, failures = [], [], []
    for name, job in zip(names, jobs, strict=True):
        if name in batch.errors:
            labels = ", ".join(f"{label} = {value}" for label, value in job.labels.items())
            failures.append(f"The job with {labels} failed. {batch.errors[name]}")
        for index, row in enumerate(batch.rows(name)):
            rows.append((job.labels, row))
            places.append((name, index))
    table = pd.DataFrame(_labelled(rows))
    return Results(table, folder, failures, batch.skipped, len(batch.reused), places)
