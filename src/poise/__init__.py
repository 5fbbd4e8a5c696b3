"""Binary recurrent networks that learn by local rules, and tests of criticality.

Names load on first use, so that `import poise` does not wait for numba, pandas or matplotlib.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from poise._version import __version__ as __version__

if TYPE_CHECKING:
    from poise import analysis as analysis
    from poise import experiments as experiments
    from poise import hopfield as hopfield
    from poise import keras_layer as keras_layer
    from poise import plots as plots
    from poise import readers as readers
    from poise import report as report
    from poise import reservoir as reservoir
    from poise import rewiring as rewiring
    from poise import sorn as sorn
    from poise import stimuli as stimuli
    from poise.core.errors import InputError as InputError
    from poise.hopfield import Hopfield as Hopfield
    from poise.readers import read_spikes as read_spikes
    from poise.report.runs import report_run as report_run
    from poise.rewiring import Rewiring as Rewiring
    from poise.running.folders import load as load
    from poise.running.folders import save as save
    from poise.running.loop import resume as resume
    from poise.running.loop import run as run
    from poise.running.loop import stream as stream
    from poise.running.perturbation import perturb as perturb
    from poise.running.phases import Phase as Phase
    from poise.running.recording import Record as Record
    from poise.running.recording import Recording as Recording
    from poise.sorn import Sorn as Sorn
    from poise.sweeps import sweep as sweep

_SUBMODULES = (
    "analysis",
    "experiments",
    "hopfield",
    "plots",
    "readers",
    "report",
    "reservoir",
    "keras_layer",
    "rewiring",
    "sorn",
    "stimuli",
)
_HOME_OF = {
    "Hopfield": "hopfield",
    "InputError": "core.errors",
    "Phase": "running.phases",
    "Record": "running.recording",
    "Recording": "running.recording",
    "Rewiring": "rewiring",
    "Sorn": "sorn",
    "load": "running.folders",
    "perturb": "running.perturbation",
    "read_spikes": "readers",
    "report_run": "report.runs",
    "resume": "running.loop",
    "run": "running.loop",
    "save": "running.folders",
    "stream": "running.loop",
    "sweep": "sweeps",
}


def __getattr__(name: str) -> Any:
    if name in _SUBMODULES:
        return import_module(f"poise.{name}")
    if name in _HOME_OF:
        return getattr(import_module(f"poise.{_HOME_OF[name]}"), name)
    raise AttributeError(f"module 'poise' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted([*_SUBMODULES, *_HOME_OF, "__version__"])
