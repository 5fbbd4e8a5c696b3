"""`poise run`, `poise resume` and `poise report`."""

import logging
import shlex
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from cyclopts import App, Parameter

import poise
from poise.cli.flags import Switch, Whole, flags_for, given
from poise.cli.results import report_text
from poise.cli.streams import print_result
from poise.core.errors import InputError
from poise.core.files import unused_path
from poise.core.forks import standing_by
from poise.core.models import ModelClass, kinds, model_class
from poise.core.outputs import REPORT_FILES, Outputs
from poise.running.recording import Record

_SNAPSHOTS = 6
_REHEARSED_STEPS = 2000

app = App(
    name="run",
    help="Simulate a network, and write its run folder and report. --import adds your own.",
)


@Parameter(name="*", group="Run")
@dataclass(kw_only=True)
class Options:
    steps: Whole = None
    """Steps to simulate. Default: enough to reach the steady state and measure it."""
    seed: Whole = None
    """The same seed gives the same run. Default: a fresh one, which the run stores."""
    out: Path | None = None
    """The run folder. Default: a new one under runs/."""
    config: Path | None = None
    """A TOML file of parameters, steps, seed, stimulus, record and phases. Flags override it."""
    stimulus: str | None = None
    """uniform, gaussian, a text file, or an NPY file of shape (steps, units)."""
    onset: Whole = None
    """First step of the stimulus."""
    overwrite: Switch = False
    """Replace a run that is already in the folder."""
    json: Switch = False
    """Print the summary as JSON, and nothing else."""


def _add_command(model: ModelClass) -> None:
    def command(*, options: Options | None = None, network: Any = None, record: Any = None) -> None:
        _run(model, options or Options(), given(network), given(record))

    command.__annotations__["network"] = flags_for(
        model.parameter_class, "Network", model.matrix_keywords
    )
    command.__annotations__["record"] = flags_for(Record, "Recording")
    if model.kind in app:
        del app[model.kind]
    app.command(command, name=model.kind, help=(model.__doc__ or "").partition("\n")[0])


def add_commands() -> None:
    """One for each model that is known by now."""
    for kind in kinds():
        _add_command(model_class(kind))


add_commands()


def _stimulus(options: Options, configured: Any) -> Any:
    spec = {"kind": configured} if isinstance(configured, str) else configured
    if options.stimulus is not None:
        path = Path(options.stimulus)
        kind = "array" if path.suffix.lower() == ".npy" else "text"
        is_file = path.suffix or path.is_file()
        spec = {"kind": kind, "path": path.absolute()} if is_file else {"kind": options.stimulus}
    if options.onset is not None:
        if not isinstance(spec, dict):
            raise InputError(f"--onset {options.onset} needs a --stimulus.")
        spec = spec | {"onset": options.onset}
    return spec


def _run(
    cls: ModelClass, options: Options, network: dict[str, Any], record: dict[str, Any]
) -> None:
    out = options.out or unused_path(f"runs/{cls.kind}-{datetime.now():%Y%m%d-%H%M%S}")
    reporting = partial(_reported, out, options.json)
    with standing_by(_rehearse_report, reporting) as reported:
        _simulate(cls, options, network, record, out)
        print_result(reported())


def _simulate(
    cls: ModelClass, options: Options, network: dict[str, Any], record: dict[str, Any], out: Path
) -> None:
    from poise.readers.matrices import with_matrices_read
    from poise.running import config
    from poise.running.phases import checked_phases

    kind = cls.kind
    settings = config.read_settings(options.config) if options.config else {}
    if (named := str(settings.pop("model", kind)).lower()) != kind.lower():
        raise InputError(f"{options.config} has model = {named!r}, and the command is for {kind}.")
    folder = options.config.parent if options.config else "."
    network = {
        name: value.absolute() if isinstance(value, Path) else value
        for name, value in network.items()
    }
    stimulus = _stimulus(options, settings.get("stimulus"))
    flags = {"steps": options.steps, "seed": options.seed, "stimulus": stimulus}
    settings |= network | {name: value for name, value in flags.items() if value is not None}
    record = config.as_table("record", settings.pop("record", {})) | record
    plan: dict[str, Any] = {
        key: settings.pop(key) for key in ("steps", "stimulus", "phases") if key in settings
    }
    seed = settings.pop("seed", None)
    model = config.built(cls, seed, with_matrices_read(cls, settings, folder))
    if "phases" not in plan:
        plan.setdefault("steps", model.usual_steps())
    phases = config.take_phases(plan, folder)
    phases = checked_phases(model, phases)
    steps = sum(phase.steps for phase in phases)
    defaults = {"every": max(10, 10 ** (len(str(steps)) - 4))}  # 1,000 to 10,000 samples
    if isinstance(model, poise.Rewiring):
        defaults["weights_every"] = max(1, steps // _SNAPSHOTS)
    Outputs(out, "run").check(*REPORT_FILES)
    poise.run(
        model, phases, record=defaults | record, to=out, overwrite=options.overwrite, progress=True
    )


def resume(
    folder: Path, /, *, until: Whole = None, insist: Switch = False, json: Switch = False
) -> None:
    """Continue a run exactly as if it had never stopped, and write its report.

    Parameters
    ----------
    folder
        The run folder.
    until
        The step to stop at. Default: the planned end.
    insist
        Go on although the class of a model of your own has changed.
    json
        Print the summary as JSON, and nothing else.
    """
    from poise.running.folders import is_run

    if is_run(folder):
        Outputs(folder, "run").check(*REPORT_FILES)
    recording = poise.resume(folder, until, progress=True, insist=insist)
    print_result(_reported(folder, json, insist, recording))


def report(folder: Path, /, *, insist: Switch = False, json: Switch = False) -> None:
    """Write report.html and summary.json for the steps that a run folder holds.

    Parameters
    ----------
    folder
        The run folder.
    insist
        Go on although the class of a model of your own has changed.
    json
        Print the summary as JSON, and nothing else.
    """
    print_result(_reported(folder, json, insist))


def export(
    folder: Path,
    file: Path,
    /,
    *,
    step: str = "4ms",
    start: Whole = None,
    overwrite: Switch = False,
) -> None:
    """Write the spikes of a run's virtual electrode as a lab would have them.

    Parameters
    ----------
    folder
        A run that was made with --observe.
    file
        A name that ends in .csv or .nwb.
    step
        How long a step lasts.
    start
        The first step to write, such as the end of the transient. Default: the run's first.
    overwrite
        Replace the file.
    """
    from poise.readers.hints import as_seconds
    from poise.running.folders import read_folder

    seconds = as_seconds("--step", step)
    spikes = read_folder(folder).observed(seconds).select(start and start * seconds)
    path = spikes.save(file, overwrite=overwrite)
    print(f"{spikes.times.size:,} spikes of {spikes.unit_names.size:,} units: {path}")
    print(
        f"To analyse them at that step: poise analyze {shlex.quote(str(path))} --step {seconds:g}"
    )


def _reported(
    folder: Path, json: bool, insist: bool = False, recording: "poise.Recording | None" = None
) -> str:
    from poise.running.folders import read_folder

    recording = recording or read_folder(folder)
    try:
        return report_text(poise.report_run(recording, insist=insist), json)
    except BaseException as error:
        command = f"poise report {shlex.quote(str(folder))}"
        error.add_note(f"The run is safe, and only its report is missing. That takes: {command}")
        raise


def _rehearse_report() -> None:
    """Import, and load or compile, what a report takes."""
    import_module("poise.report.runs")
    logging.disable()  # the run says that it compiles
    poise.analysis.assess(np.random.default_rng(0).poisson(1, _REHEARSED_STEPS))
    logging.disable(logging.NOTSET)
