"""Stimuli from the tables that describe them in TOML files and run folders."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from poise.core.errors import InputError, unknown_name
from poise.core.files import StrPath
from poise.stimuli.arrays import Array, Patterns
from poise.stimuli.base import Stimulus
from poise.stimuli.functions import Function
from poise.stimuli.noise import Gaussian, Uniform
from poise.stimuli.sums import Sum
from poise.stimuli.symbols import RandomWords, Symbols, text_file
from poise.stimuli.trials import Trials

KINDS: dict[str, type[Stimulus]] = {
    kind.kind: kind
    for kind in (Uniform, Gaussian, Patterns, Array, Symbols, RandomWords, Trials, Function, Sum)
}


def from_spec(spec: Mapping[str, Any], folder: StrPath = ".") -> Stimulus | None:
    """The stimulus that a TOML table describes: its `kind`, and that kind's parameters.

    "text" takes the `path` of a text file, and "array" and "patterns" may take that of an NPY file;
    paths start from `folder`.
    """
    values = dict(spec)
    kind = str(values.pop("kind", "")).lower()
    if kind == "none":
        if values:
            raise InputError(
                f"The stimulus 'none' takes no parameters, and got {', '.join(values)}."
            )
        return None
    if kind == "text":
        if "path" not in values:
            raise InputError("The stimulus 'text' needs the path of a text file.")
        return text_file(Path(folder, str(values.pop("path"))), **values)
    if kind not in KINDS:
        raise unknown_name("kind of stimulus", kind, ["none", *KINDS, "text"])
    if kind == "sum" and isinstance(parts := values.get("parts"), list):
        values["parts"] = [
            from_spec(one, folder) if isinstance(one, Mapping) else one for one in parts
        ]
    for name in values.keys() & {"values", "patterns"}:
        if isinstance(values[name], str):
            values["path"] = values.pop(name)
    if kind in ("array", "patterns") and "path" in values:
        path = Path(folder, str(values.pop("path")))
        try:
            table = np.load(path)
        except (ValueError, EOFError):
            raise InputError(f"{path} is not an NPY file of numbers. Use numpy.save.") from None
        return KINDS[kind](table, **values)
    return KINDS[kind](**values)
