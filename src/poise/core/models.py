"""The models by the names that run folders, commands and TOML files use."""

import sys
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from poise.core.errors import InputError, MissingModelError, unknown_name
from poise.core.identity import Fingerprints, NoFingerprintError

if TYPE_CHECKING:
    from poise.core.model import Model

ModelClass = type["Model[Any]"]

_ROOT = Path(__file__).parents[1]
_registered: list[ModelClass] = []


def register(cls: ModelClass) -> None:
    _registered.append(cls)


def is_built_in(cls: type) -> bool:
    return cls.__module__.startswith("poise.")


def _has_package(kind: str) -> bool:
    return kind.isidentifier() and (_ROOT / kind / "__init__.py").is_file()


def kinds() -> list[str]:
    """The models that their parameters alone define: poise's packages, and the user's classes."""
    own = sorted(path.parent.name for path in _ROOT.glob("*/params.py"))
    return list(dict.fromkeys([*own, *(cls.kind for cls in _registered if not is_built_in(cls))]))


def _classes(kind: str) -> list[ModelClass]:
    """poise's own first; then the latest, since a notebook may have defined one again."""
    if _has_package(kind):
        import_module(f"poise.{kind}")
    return sorted((cls for cls in _registered if cls.kind == kind), key=is_built_in)[::-1]


def model_class(model: str | ModelClass) -> ModelClass:
    """The class that the user names, for building networks from parameters."""
    if isinstance(model, type) and model in _registered:
        return model
    known = {kind.lower(): kind for kind in kinds()}
    if str(model).lower() not in known:
        raise unknown_name("model", model, known.values())
    return _classes(known[str(model).lower()])[0]


def require_own_kind(cls: ModelClass) -> None:
    if not is_built_in(cls) and is_built_in(_classes(cls.kind)[0]):
        raise InputError(
            f"kind = {cls.kind!r} is one of poise's own models. Give {cls.__name__} another."
        )


def revision(cls: ModelClass) -> int | str:
    """What tells this class's dynamics from another's. It has a `?` if nothing does."""
    if is_built_in(cls):
        return cls.revision
    try:
        return f"{cls.revision}#{Fingerprints().of(cls)[:12]}"
    except NoFingerprintError:
        return f"{cls.revision}#?"


def home(cls: ModelClass) -> dict[str, str]:
    """Where a class is defined, for a run folder. A script counts by its file's name."""
    module = cls.__module__
    if module == "__main__":
        module = Path(getattr(sys.modules[module], "__file__", module)).stem
    return {"module": "poise" if is_built_in(cls) else module, "name": cls.__name__}


def stored_class(info: Mapping[str, Any]) -> ModelClass:
    """The class of a stored run."""
    kind, stored = info["kind"], info.get("class")
    if found := _classes(kind):
        return next((cls for cls in found if home(cls) == stored), found[0])
    if stored is None or stored["module"] == "__main__":
        remedy = f"First define or import {stored['name'] if stored else 'its class'}."
    elif stored["module"] == "poise":
        remedy = "Upgrade poise."
    else:
        remedy = (
            f"First import {stored['name']} from {stored['module']}; on the command line, add "
            f"--import {stored['module']}."
        )
    raise MissingModelError(
        f"The run is of the model {kind!r}, and a folder holds no code. {remedy}"
    )
