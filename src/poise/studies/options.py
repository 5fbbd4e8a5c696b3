"""What a user may set for a batch or a study, checked before any work."""

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

from poise.analysis.avalanche import checked_threshold
from poise.core.arrays import bounds
from poise.core.errors import InputError, unknown_name
from poise.core.files import StrPath
from poise.core.parameters import whole_number
from poise.readers import read_recording
from poise.readers.hints import as_seconds
from poise.readers.sheets import Epochs, read_epochs
from poise.report.recordings import Time
from poise.studies.shared import LEAST

_OF_EACH = ("step", "drift", "max_lag", "find_gaps", "event_threshold", "band")
_SHARED = ("bin_width", "threshold", "size_range", "duration_range", "match_units", "match_length")


@contextlib.contextmanager
def flags_as_keywords() -> Iterator[None]:
    """The readers' errors name flags. A note shows in a traceback, and not on the command line."""
    try:
        yield
    except InputError as error:
        if flags := dict.fromkeys(re.findall(r"(?<![\w(])--([a-z][a-z-]+)", str(error))):
            pairs = (f"--{flag} is {flag.replace('-', '_')}=" for flag in flags)
            error.add_note(f"In Python, {', '.join(pairs)}.")
        raise


def _seconds(name: str, time: Time) -> float:
    return as_seconds(f"{name} (--{name.replace('_', '-')})", time)


def _checked(name: str, value: Any) -> Any:
    if name.startswith("match") and (value is True or str(value).lower() == LEAST):
        return LEAST
    if name == "match_units":
        return whole_number(name, int(value) if str(value).isdigit() else value, 1)
    if name == "threshold":
        return checked_threshold(value)
    return tuple(map(float, bounds(name, value))) if "range" in name else _seconds(name, value)


def split(settings: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Those that all rows share, and those that go to each analysis as they are."""
    for name in settings.keys() - {*_OF_EACH, *_SHARED}:
        raise unknown_name("setting", name, (*_OF_EACH, *_SHARED))
    given = {name: value for name, value in settings.items() if value is not None}
    for name in {"step", "drift", "max_lag"} & given.keys():
        _seconds(name, given[name])
    shared = {
        name: _checked(name, given[name]) for name in _SHARED if given.get(name, False) is not False
    }
    return shared, {"find_gaps": True} | {name: given[name] for name in _OF_EACH if name in given}


def check_windows(window: Time | None, every: Time | None) -> None:
    if every is not None and window is None:
        raise InputError(
            "every (--every) is the step from one window to the next. Give window (--window) too."
        )
    for name, time in {"window": window, "every": every}.items():
        if time is not None:
            _seconds(name, time)


def epochs_in(given: StrPath | None, folder: Path = Path()) -> Epochs | Literal["own"] | None:
    """From a table or an NWB file; "own" stands for those of each recording."""
    if given is None or str(given).lower() == "own":
        return None if given is None else "own"
    if (path := folder / given).suffix.lower() != ".nwb":
        return read_epochs(path)
    if not (epochs := dict(read_recording(path).epochs)):
        raise InputError(f"{path}: It has no epochs.")
    return epochs
