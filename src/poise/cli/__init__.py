"""The command line: parse, call, show. Each command loads only when it is used."""

import argparse
import atexit
import contextlib
import gc
import logging
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from cyclopts import App, Parameter

from poise._version import __version__
from poise.cli.streams import forgiving_streams, results_alone
from poise.core.errors import InputError, MissingExtraError
from poise.core.forks import forks_allowed

_COMMANDS = {
    "run": ("run:app", "Simulate a network, and write its run folder and report."),
    "resume": ("run:resume", "Continue a run that was stopped, or make one longer."),
    "report": ("run:report", "Write the report of a run folder."),
    "export": ("run:export", "Write the spikes of a run's virtual electrode as CSV or NWB."),
    "analyze": (
        "analyze:analyze",
        "Find the state of a recording or a run, and whether it is critical.",
    ),
    "study": ("study:study", "Compare many recordings by group, age, state or time."),
    "fit": ("fit:fit", "Fit a power law to a column of numbers."),
    "hopfield": ("hopfield:app", "Learn and recall images, and measure capacity."),
    "draw": ("draw:draw", "Draw patterns for a Hopfield memory in a window."),
    "experiment": ("sweep:experiment", "Repeat an experiment, beside the published numbers."),
    "sweep": ("sweep:sweep", "Run a grid of parameters and seeds, here or on a cluster."),
    "lab": ("lab:lab", "Open the lab in a browser."),
}

app = App(
    name="poise",
    help="Binary recurrent networks that learn by local rules, and tests of criticality.",
    help_epilogue="Any command takes --import FILE.py, for your own models, measures and layouts.",
    version=__version__,
    help_format="plaintext",
    default_parameter=Parameter(negative_iterable=()),
    suppress_keyboard_interrupt=False,
)
for _order, (_name, (_target, _help)) in enumerate(_COMMANDS.items()):
    app.command(f"poise.cli.{_target}", name=_name, help=_help, sort_key=_order)


class _ToStandardError(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(record.getMessage(), file=sys.stderr)  # looked up late: a progress bar wraps it


def _split_imports(arguments: Sequence[str] | None) -> tuple[list[str], list[str]]:
    """What --import names, which the commands' flags depend on; and the other arguments."""
    parser = argparse.ArgumentParser("poise", add_help=False, allow_abbrev=False)
    parser.add_argument("--import", dest="modules", action="append", default=[])
    found, rest = parser.parse_known_args(arguments)
    return found.modules, rest


def _import_own(modules: Sequence[str]) -> None:
    for given in modules:
        path = Path(given)
        folder, name = (path.parent, path.stem) if path.suffix == ".py" else (Path(), given)
        sys.path.insert(0, str(folder.absolute()))
        try:
            module = import_module(name)
        except ModuleNotFoundError as error:
            if not name.startswith(error.name or ""):
                raise
            raise InputError(f"--import {given}: there is no such file or module.") from None
        if path.suffix == ".py" and Path(module.__file__ or "").resolve() != path.resolve():
            raise InputError(f"--import {given}: another module is called {name}. Rename the file.")
    if modules and (commands := sys.modules.get("poise.cli.run")):
        commands.add_commands()


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command. What a user can put right ends in one message, without a traceback."""
    # numba and matplotlib make millions of objects. Sweeping them often, and once more on the way
    # out, takes a fifth of a short command's time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    logger = logging.getLogger("poise")
    logger.setLevel(logging.INFO)
    logger.handlers = [_ToStandardError()]
    try:
        modules, rest = _split_imports(arguments)
        is_mixed = modules and "--json" in rest
        with forgiving_streams(), results_alone() if is_mixed else contextlib.nullcontext():
            _import_own(modules)
            # A user's libraries may run threads that Python does not see, and hang in a copy.
            with forks_allowed(not modules):
                app(rest)
    except (InputError, MissingExtraError, OSError) as error:
        sys.exit("\n".join([f"poise: {error}", *getattr(error, "__notes__", [])]))
    except KeyboardInterrupt as stop:
        print("poise: stopped.", *getattr(stop, "__notes__", []), file=sys.stderr)
        sys.exit(130)
