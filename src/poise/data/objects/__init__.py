"""Other libraries' objects as poise's data. They are known by their class, and never imported."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from poise.core.errors import InputError
from poise.data import Data, Spikes
from poise.data.clocks import holds_times, in_seconds
from poise.data.joining import from_trains
from poise.data.names import counted_in, says_trials
from poise.data.objects import of_columns, of_mne, of_neo, of_pynapple, of_spikeinterface

_BY_LIBRARY: dict[str, Callable[[Any], Data | None]] = {
    "neo": of_neo.converted,
    "quantities": lambda given: Spikes(given),
    "pynapple": of_pynapple.converted,
    "spikeinterface": of_spikeinterface.converted,
    "mne": of_mne.converted,
    "pandas": of_columns.of_pandas,
}


def _library(given: object) -> str | None:
    names = (each.__module__.partition(".")[0] for each in type(given).__mro__)
    return next((name for name in names if name in _BY_LIBRARY), None)


def converted(given: Any) -> Data | None:
    """None for what is to be taken as plain numbers. Those are checked where they are used."""
    if isinstance(given, Data):
        return given
    if library := _library(given):
        return _BY_LIBRARY[library](given)
    if isinstance(given, Mapping) and of_columns.are_columns(given):
        return of_columns.of_columns(given)
    if isinstance(given, Mapping):
        return _of_trains(list(given.values()), list(given))
    if isinstance(given, list | tuple) and given and _is_timed_train(given[0]):
        return _of_trains(given, None)
    return Spikes(given) if holds_times(given) else None


def _is_timed_train(given: Any) -> bool:
    has_unit = holds_times(given) or _library(given) in ("neo", "quantities", "pynapple")
    return has_unit and getattr(given, "ndim", 1) == 1


def _of_trains(trains: Any, names: list[Any] | None) -> Spikes:
    keys = [*map(str, names or ())]
    if counted_in(keys) or any(map(says_trials, keys)):
        raise InputError(
            f"Its keys, such as {keys[0]!r:.60}, speak of trials or recordings, which would be "
            "laid over each other as units. Give: a DataFrame of time, unit and trial."
        )
    if trains and _library(trains[0]) == "neo":
        return of_neo.spikes(trains, names)
    if any(np.ndim(in_seconds(train)) != 1 for train in trains):
        raise InputError("Each unit needs one list of spike times, as in {'a': [0.1, 0.5]}.")
    return from_trains(trains, names)


def as_data(given: Any) -> Data:
    """An object of neo, pynapple, SpikeInterface, MNE or pandas, or a dict of spike trains."""
    if (data := converted(given)) is None:
        raise InputError(
            f"A {type(given).__name__} does not say what it holds. Give: poise.Spikes(times, "
            "units), poise.Counts(activity), poise.Raster(...) or poise.Signal(samples, rate)."
        )
    return data


def as_spikes(times: Any, units: ArrayLike | None = None) -> Spikes:
    """As `as_data`; or from plain times in seconds with their units, or a list for each unit."""
    data = None if isinstance(times, np.ndarray) and units is not None else converted(times)
    if data is not None and not isinstance(data, Spikes):
        raise InputError(f"This is a {type(data).__name__}, and no spike times. Give it to assess.")
    if data is not None:
        return data if units is None else Spikes(times, units).observed_in(data.intervals)
    if units is None and isinstance(times, list | tuple) and times and np.ndim(times[0]) == 1:
        is_pair = len(times) == 2 and len(times[0]) == len(times[1])
        if is_pair and any(np.unique(each).size < len(each) for each in times):
            raise InputError("These look like times and their units. Give them as two arguments.")
        return _of_trains(times, None)
    return Spikes(times, units)
