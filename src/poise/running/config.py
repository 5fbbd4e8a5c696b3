"""TOML files that describe a run. Sweep files add a grid and seeds to the same keys."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from poise import stimuli
from poise.core.errors import InputError, unknown_name
from poise.core.files import StrPath
from poise.core.model import Model
from poise.core.models import ModelClass
from poise.running.phases import Phase
from poise.running.restoring import code_keywords

MAX_BYTES = 10_000_000
_PHASE_KEYS = ("steps", "stimulus", "changes", "lesion")


def _plain_keys(value: Any) -> Any:
    """Keys as Python spells them, so that the spelling of a flag works too."""
    if isinstance(value, list):
        return [_plain_keys(item) for item in value]
    if not isinstance(value, dict):
        return value
    plain = {key.lower().replace("-", "_"): _plain_keys(item) for key, item in value.items()}
    if len(plain) < len(value):
        raise InputError(f"One key is given twice, in two spellings, among: {', '.join(value)}.")
    return plain


def read_settings(path: StrPath) -> dict[str, Any]:
    file = Path(path)
    if (size := file.stat().st_size) > MAX_BYTES:
        raise InputError(f"{file} has {size:,} bytes. Give: a TOML file of {MAX_BYTES:,} at most.")
    try:
        return dict(_plain_keys(tomllib.loads(file.read_text(encoding="utf-8-sig"))))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file} is not valid TOML in UTF-8: {error}") from None


def as_table(name: str, value: Any) -> dict[str, Any]:
    if not isinstance(value, Mapping):
        raise InputError(f"{name} = {value!r:.60} is not allowed. Give: a table, as in [{name}].")
    return dict(value)


def as_stimulus(value: Any, folder: StrPath) -> Any:
    if isinstance(value, str):
        value = {"kind": value}
    return stimuli.from_spec(value, folder) if isinstance(value, Mapping) else value


def _phase(value: Any, folder: StrPath) -> Phase:
    if isinstance(value, Phase):
        return value
    table = as_table("[phases]", value)
    for key in table.keys() - _PHASE_KEYS:
        raise unknown_name("key of a phase", key, _PHASE_KEYS)
    if "steps" not in table:
        raise InputError("steps is required, for the run or for each of its phases.")
    changes = as_table("phases.changes", table.get("changes", {}))
    return Phase(
        table["steps"], as_stimulus(table.get("stimulus"), folder), changes, table.get("lesion", ())
    )


def take_phases(settings: dict[str, Any], folder: StrPath = ".") -> list[Phase]:
    """Remove `phases`, or `steps` and `stimulus`, from the settings.

    Paths of input files start from `folder`.
    """
    single = {key: settings.pop(key) for key in ("steps", "stimulus") if key in settings}
    if "phases" not in settings:
        return [_phase(single, folder)]
    phases = settings.pop("phases")
    if single or not isinstance(phases, list | tuple):
        raise InputError(
            "Give either steps and a stimulus, or [[phases]] that each have their own."
        )
    return [_phase(phase, folder) for phase in phases]


def split_keywords(cls: ModelClass, settings: Mapping[str, Any]) -> tuple[dict[str, Any], ...]:
    """A model's parameters, and its other keywords: matrices, and the user's functions."""
    others = {*cls.matrix_keywords, *code_keywords(cls)}
    return tuple(
        {name: value for name, value in settings.items() if (name in others) == wanted}
        for wanted in (False, True)
    )


def built(cls: ModelClass, seed: int | None, settings: Mapping[str, Any]) -> Model[Any]:
    params, others = split_keywords(cls, settings)
    for name in params.keys() - cls.parameter_class.declarations().keys():
        raise unknown_name(
            f"{cls.kind} parameter",
            name,
            [*cls.parameter_class.declarations(), *cls.matrix_keywords],
        )
    return cls(seed=seed, **params, **others)
