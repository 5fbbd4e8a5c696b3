"""The papers' experiments and our own, each a short definition on top of `poise.sweeps`."""

import inspect
from importlib import import_module
from typing import TYPE_CHECKING, Any

from poise.core.errors import InputError, unknown_name
from poise.core.files import StrPath
from poise.core.progress import Progress

if TYPE_CHECKING:
    from poise.report.page import Report

EXPERIMENTS = {
    "avalanches": "SORN's pooled power laws; their spread, thresholds and network sizes.",
    "frozen": "Do the power laws need the plasticity rules to go on?",
    "noise": "Weak, middling and strong noise.",
    "input-onset": "Avalanches in the first steps of a strong input.",
    "inputs": "Perturbations and avalanches under four kinds of input.",
    "counting": "Counting the letters of ABⁿC and DEⁿF.",
    "random-sequence": "Learning a repeated string.",
    "text": "Predicting and writing the characters of a text.",
    "rewiring": "Convergence, finite-size scaling, and the roles of β and the window.",
    "growth": "Does a flip die out or grow? Each model, and the rewiring network by size.",
    "measures": "Which measures can a lab trust, with how many units and minutes?",
    "capacity": "Hopfield capacity by rule, and the load–temperature phase diagram.",
    "edge-of-learning": "Is learning best at the edge of criticality?",
}


def run_experiment(
    name: str,
    out: StrPath,
    *,
    size: str = "default",
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress = None,
    **options: Any,
) -> "Report":
    """Run an experiment at size "quick", "default" or "full", and write its report into `out`."""
    from poise.experiments.study import Study

    if name not in EXPERIMENTS:
        raise unknown_name("experiment", name, EXPERIMENTS)
    module = import_module(f"poise.experiments.{name.replace('-', '_')}")
    definition = module.experiment
    for option in options.keys() - inspect.signature(definition).parameters.keys():
        raise InputError(f"The experiment {name} has no option {option}.")
    study = Study(out, size, workers=workers, scheduler=scheduler, progress=progress)
    flags = [] if size == "default" else [f"--{size}"]
    flags += [f"--{option.replace('_', '-')} {value}" for option, value in options.items()]
    return study.report(name, flags, module.TASK, definition(study, **options))
