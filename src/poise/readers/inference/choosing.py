"""Which of a file's arrays is the recording, and what the rest of the file says about it."""

import math
import re
from collections.abc import Iterable, Iterator
from typing import Any

from poise.core.errors import InputError
from poise.data.joining import even_step
from poise.data.names import is_plainly_time, role, says_trials
from poise.readers.containers.arrays import Variables, as_text, loaded
from poise.readers.containers.matlab import Matrices
from poise.readers.containers.table import Facts
from poise.readers.inference.trials import says_units

_MOST_LISTED = 15


def shape(value: Any) -> tuple[int, ...]:
    return (len(value),) if isinstance(value, list) else tuple(n for n in value.shape if n != 1)


def candidates(variables: Variables) -> list[str]:
    """The names of the arrays that hold several numbers."""
    return [
        name
        for name, value in variables.items()
        if not isinstance(value, Matrices)
        if isinstance(value, list) or (math.prod(value.shape) > 1 and value.dtype.kind in "biufV")
    ]


def listing(variables: Variables) -> str:
    names = candidates(variables)
    shown = [f"{n:.60} ({' × '.join(map(str, shape(variables[n])))})" for n in names[:_MOST_LISTED]]
    more = f" and {len(names) - len(shown):,} more" if len(names) > len(shown) else ""
    return ", ".join(shown) + more


def _by_role(variables: Variables, names: list[str]) -> list[str]:
    activity = [name for name in names if role(name) in ("counts", "spikes")]
    signals = [name for name in names if role(name) == "signal"]
    times = [name for name in names if is_plainly_time(name)]
    lists = [n for n in names if isinstance(variables[n], list) and role(n) != "amplitude"]
    if lists:  # which are likelier to be the spikes than any one vector
        named = [name for name in lists if name in times + activity]
        is_alone = len(lists) == 1 and all(role(n) == "amplitude" for n in names if n not in lists)
        return named or (lists if is_alone else [])
    if not times and len({shape(variables[name]) for name in names}) == 1:
        times = [name for name in names if role(name) == "time"]  # such as peak_time
    # Counts and signals come with their rows' times, and spike times with their units' counts.
    if len(times) == 1 and len(length := shape(variables[times[0]])) == 1:
        beside = [
            name for name in names if name != times[0] and length[0] in shape(variables[name])
        ]
        if named := [name for name in beside if name in activity + signals]:
            return named
        unlabelled = [name for name in beside if role(name) != "unit"]
        if unlabelled == beside != [] and even_step(loaded(variables[times[0]])):
            return beside
    return times + activity + signals


def choose(variables: Variables, wanted: str | None, by_role: bool = True) -> str:
    """The name of the array to read: the one asked for, the only one, or the one so named."""
    names = candidates(variables)
    if not names:
        raise InputError(
            "It is empty, or holds no array of several numbers. (A MATLAB table or object must "
            "first be converted to an array, or written to CSV.)"
        )
    if wanted is not None:
        text = wanted.lower().replace(".", "/").strip("/")
        exact = [name for name in names if name == wanted]
        names = exact or [n for n in names if text in (n.lower(), n.lower().split("/")[-1])]
    elif len(names) > 1 and by_role:
        names = _by_role(variables, names)
    if len(names) != 1:
        raise InputError(f"It holds {listing(variables)}. Choose one with --variable.")
    return names[0]


def sign_of_trials(variables: Variables, name: str, count: int, stem: str) -> str:
    """What suggests that an array's `count` lists are trials, and not units; or nothing."""
    if says_trials(name):
        return f"the name {name!r} speaks of trials"
    if says_units(name):
        return ""
    for other, value in variables.items():
        if says_trials(other) and not isinstance(value, list):
            if count in shape(value):
                return f"{other!r} has as many entries"
            if not shape(value) and as_text(loaded(value)) in (f"{count}", f"{count}.0"):
                return f"{other!r} is {count} too"
    return "the file's name speaks of trials" if says_trials(stem) else ""


def _attributes(item: Any) -> Iterator[tuple[str, Any]]:
    """Those of an HDF5 dataset, and of the groups around it."""
    while hasattr(item, "attrs"):
        for key, value in item.attrs.items():
            unit = re.fullmatch(r"unit__(\w+)", key)  # as neo wrote it
            yield ("unit", unit[1]) if unit else (key, value)
        item = None if item.name == "/" else item.parent


def facts_about(variables: Variables, names: Iterable[str]) -> Facts:
    """The attributes of some arrays, and the file's single values; those beside them come first."""
    chosen = list(names)
    facts = {
        (key, as_text(value)) for name in chosen for key, value in _attributes(variables[name])
    }
    singles = [
        name
        for name, value in variables.items()
        if not shape(value) and value.dtype.kind in "iufUSO"
    ]
    folder = chosen[0].rpartition("/")[0]
    near = {role(name) for name in singles if name.rpartition("/")[0] == folder} - {None}
    for name in singles:
        own_folder, _, key = name.rpartition("/")
        if own_folder == folder or role(name) not in near:
            facts.add((key, as_text(loaded(variables[name]))))
    return tuple(facts)
