"""`poise sweep` and `poise experiment`."""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from poise.cli.flags import Switch, Whole
from poise.cli.results import report_text
from poise.cli.streams import print_result
from poise.core.errors import InputError


@Parameter(name="*")
@dataclass(kw_only=True)
class Where:
    out: Path | None = None
    """The folder for the results; finished jobs in it are skipped. Default: one under runs/."""
    workers: Whole = None
    """Processes on this computer. Default: one for each core."""
    scheduler: str | None = None
    """The address of a Dask scheduler to send the jobs to."""
    json: Switch = False
    """Print the summary as JSON, and nothing else."""


def sweep(file: Path, /, *, where: Where | None = None) -> None:
    """Run a model over a grid of parameters and seeds.

    Parameters
    ----------
    file
        A TOML file with model, steps or phases, grid, seeds and parameters.
    """
    from poise.sweeps import sweep_file

    where = where or Where()
    out = where.out or Path("runs", f"sweep-{file.stem}")
    results = sweep_file(file, out, workers=where.workers, scheduler=where.scheduler, progress=True)
    assert results.report is not None
    print_result(report_text(results.report, where.json))
    if results.failures:
        sys.exit(1)


def experiment(
    name: str | None = None,
    /,
    *,
    list_all: Annotated[Switch, Parameter(name="--list")] = False,
    full: Switch = False,
    quick: Switch = False,
    n_exc: Whole = None,
    text: Path | None = None,
    where: Where | None = None,
) -> None:
    """Run an experiment, and set its numbers beside the published ones.

    Parameters
    ----------
    name
        The experiment.
    list_all
        List the experiments.
    full
        The paper's size. The default takes a few minutes at most.
    quick
        A tiny size, for tests; its numbers mean little.
    n_exc
        For avalanches: this network size alone.
    text
        For text: a UTF-8 text file.
    """
    from poise import experiments

    if list_all or name is None:
        for known, about in experiments.EXPERIMENTS.items():
            print(f"{known:<18}{about}")
        return
    if full and quick:
        raise InputError("Give --full or --quick, not both.")
    where, size = where or Where(), "full" if full else "quick" if quick else "default"
    options = {
        key: value for key, value in {"n_exc": n_exc, "text": text}.items() if value is not None
    }
    report = experiments.run_experiment(
        name,
        where.out or Path("runs", f"experiment-{name}"),
        size=size,
        workers=where.workers,
        scheduler=where.scheduler,
        progress=True,
        **options,
    )
    print_result(report_text(report, where.json))
    if report.summary["failed"]:
        sys.exit(1)
