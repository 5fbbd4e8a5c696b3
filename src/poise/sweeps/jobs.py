"""Jobs, and the folder that keeps each one's result so that a rerun skips it."""

import functools
import hashlib
import inspect
import io
import json
import logging
import zipfile
import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from poise import runfile
from poise._version import __version__
from poise.errors import InputError
from poise.files import REPORT_FILES, TABLE_NAME, StrPath, exclusive, write_whole
from poise.identity import describe_function
from poise.parameters import whole_number
from poise.recording import Recording
from poise.report.page import Report
from poise.report.spreadsheet import write_csv
from poise.sweeps import workers as pools

if TYPE_CHECKING:
    import pandas as pd

FORMAT_VERSION = 1
_VALUES = "values.json"


def _identifiable(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return [value.shape, hashlib.sha256(value.tobytes()).hexdigest()]
    if isinstance(value, np.generic):
        return value.item()
    return describe_function(value) if inspect.isfunction(value) else value.spec()


@dataclass(frozen=True)
class Job:
    """A call of `function(**arguments)`, whose result depends on nothing else.

    The function returns a dict, or a list of dicts for several rows. Its numbers and text become
    columns beside the `labels`, its arrays are kept, and a `Recording` becomes a run folder.
    """

    function: Callable[..., Any]
    arguments: Mapping[str, Any]
    labels: Mapping[str, Any]

    @functools.cached_property
    def name(self) -> str:
        function = self.function
        own = function.__module__.startswith("poise.")
        called = f"{function.__module__}.{function.__name__}" if own else function
        text = json.dumps([called, dict(self.arguments)], sort_keys=True, default=_identifiable)
        return hashlib.sha256(text.encode()).hexdigest()[:16]


def _perform(function: Callable[..., Any], arguments: Mapping[str, Any]) -> tuple[bytes, bytes]:
    """A job's result file, and its run if it has one, as bytes: a worker needs no shared disk."""
    result = function(**arguments)
    rows: list[dict[str, Any]] = []
    arrays: dict[str, Any] = {}
    run = b""
    for index, row in enumerate([result] if isinstance(result, Mapping) else result):
        rows.append({})
        for name, value in row.items():
            if isinstance(value, Recording):
                run = runfile.as_one_part(value)
            elif np.ndim(value):
                arrays[f"{index}.{name}"] = np.asarray(value)
            else:
                rows[-1][name] = np.asarray(value).item()
    provenance = {"format_version": FORMAT_VERSION, "poise": __version__}
    text = json.dumps({**provenance, "rows": rows, "run": bool(run)})
    file = io.BytesIO()
    np.savez_compressed(file, allow_pickle=False, **arrays)
    with zipfile.ZipFile(file, "a") as archive:
        archive.writestr(_VALUES, text)
    return file.getvalue(), run


def _stored(folder: Path, job: Job) -> list[dict[str, Any]] | None:
    """The rows of a finished job. A damaged one is named, and counts as not finished."""
    path, run = folder / "jobs" / f"{job.name}.npz", Path("runs", job.name)
    if not path.exists():
        return None
    try:
        with zipfile.ZipFile(path) as archive:
            if archive.testzip():
                raise zipfile.BadZipFile
            values = json.loads(archive.read(_VALUES))
    except (zipfile.BadZipFile, zlib.error, KeyError, OSError, RuntimeError, EOFError, ValueError):
        logging.getLogger("poise").warning("%s is damaged, so its job is run again.", path)
        return None
    if values["format_version"] > FORMAT_VERSION:
        raise InputError(f"{path} has format {values['format_version']}. Upgrade poise to read it.")
    return [row | {"run": run.as_posix()} if values["run"] else row for row in values["rows"]]


@dataclass(frozen=True)
class Results:
    table: "pd.DataFrame"
    """A row for each result: its labels, its values, and an `error` column if any job failed."""
    folder: Path
    failures: list[str]
    skipped: int
    """Jobs that an earlier call had finished."""
    _places: list[tuple[str, int]] = field(repr=False)
    report: Report | None = None

    def array(self, row: Any, name: str) -> NDArray[Any]:
        """An array that was returned with the row of this index."""
        job, index = self._places[row]
        with np.load(self.folder / "jobs" / f"{job}.npz") as file:
            return np.asarray(file[f"{index}.{name}"])


def write_table(table: "pd.DataFrame", path: StrPath) -> Path:
    return write_csv(path, list(table.columns), table.astype(object).to_numpy().tolist())


def run_jobs(
    jobs: Sequence[Job],
    out: StrPath,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> Results:
    """Run the jobs that `out` does not hold yet, on all cores or at a Dask scheduler.

    Each result is stored as it arrives. `progress` is called with the jobs done and their number.
    """
    import pandas as pd

    workers = None if workers is None else whole_number("workers", workers, 1)
    reports = [Path(out, name) for name in (*REPORT_FILES, TABLE_NAME)]
    if not Path(out, "jobs").is_dir() and any(path.exists() for path in reports):
        raise InputError(f"{out} holds a report or table of something else. Choose another folder.")
    with exclusive(out) as folder:
        (folder / "jobs").mkdir(exist_ok=True)
        rows = {job.name: _stored(folder, job) for job in jobs}
        due = list({job.name: job for job in jobs if rows[job.name] is None}.values())
        calls = [functools.partial(_perform, job.function, job.arguments) for job in due]
        errors: dict[str, str] = {}
        skipped = len(rows) - len(due)
        if progress:
            progress(skipped, len(rows))
        outcomes = (
            pools.on_cluster(calls, scheduler) if scheduler else pools.locally(calls, workers)
        )
        for done, (place, result, error) in enumerate(outcomes, skipped + 1):
            job = due[place]
            if error is not None:
                errors[job.name] = error
            else:
                if result[1]:  # the run first: a result file means that the job is finished
                    write_whole(runfile.part_path(folder / "runs" / job.name, 0), result[1])
                write_whole(folder / "jobs" / f"{job.name}.npz", result[0])
                rows[job.name] = _stored(folder, job)
            if progress:
                progress(done, len(rows))
    table, places, failures = [], [], []
    for job in jobs:
        if job.name in errors:
            labels = ", ".join(f"{name} = {value}" for name, value in job.labels.items())
            failures.append(f"The job with {labels} failed. {errors[job.name]}")
        for index, row in enumerate(rows[job.name] or [{"error": errors.get(job.name)}]):
            table.append({**job.labels, **row, **job.labels})
            places.append((job.name, index))
    return Results(pd.DataFrame(table), folder, failures, skipped, places)
