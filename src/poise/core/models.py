"""The models by the names that run folders, commands and TOML files use."""

from collections.abc import Mapping
from importlib import import_module
from typing import Any

from poise.core.errors import unknown_name
from poise.core.model import Model

_CLASSES = {"sorn": "Sorn", "rewiring": "Rewiring", "hopfield": "ThermalHopfield"}
_FROM_PARAMETERS = {"sorn": "SornParams", "rewiring": "RewiringParams"}


def model_class(kind: str) -> Any:
    if kind not in _CLASSES:
        raise unknown_name("model", kind, _CLASSES)
    return getattr(import_module(f"poise.{kind}"), _CLASSES[kind])


def parameter_class(kind: str) -> Any:
    """The parameters of a model that they alone define."""
    if kind not in _FROM_PARAMETERS:
        raise unknown_name("model", kind, _FROM_PARAMETERS)
    return getattr(import_module(f"poise.{kind}"), _FROM_PARAMETERS[kind])


def build(kind: str, seed: int | None, values: Mapping[str, Any]) -> Model[Any]:
    model: Model[Any] = model_class(kind)(seed=seed, **dict(parameter_class(kind)(**values)))
    return model
