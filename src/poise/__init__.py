"""Binary recurrent networks that learn by local rules, and tests of criticality.

Names load on first use, so that `import poise` does not wait for numba, pandas or matplotlib.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from poise._version import __version__ as __version__

if TYPE_CHECKING:
    from poise.errors import InputError as InputError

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
    "InputError": "errors",
    "Phase": "phases",
    "Record": "recording",
    "Recording": "recording",
    "Rewiring": "rewiring",
    "Sorn": "sorn",
    "load": "runfile",
    "perturb": "perturbation",
    "read_spikes": "readers",
    "report_run": "report.runs",
    "resume": "running",
    "run": "running",
    "save": "runfile",
    "stream": "running",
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
