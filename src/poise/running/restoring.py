"""From a run's stored state back to its model, provided that the code is the same."""

import inspect
from collections.abc import Mapping
from typing import Any

from poise.core.errors import InputError, MissingCodeError
from poise.core.model import Arrays, Model
from poise.core.models import ModelClass, revision, stored_class


def describe_code(model: Model[Any]) -> dict[str, str]:
    return {name: repr(code) for name, code in model.user_code().items()}


def code_keywords(cls: ModelClass) -> list[str]:
    """Those under which a model takes the user's functions."""
    return list(inspect.signature(cls.restore).parameters)[4:]


def require_keywords(cls: ModelClass, user_code: Mapping[str, Any]) -> None:
    """Refuse a keyword that is not for the user's functions, since nothing else would read it."""
    allowed = code_keywords(cls)
    for name in user_code.keys() - allowed:
        raise InputError(
            f"{name} is not allowed here. A stored run takes only its own functions again "
            f"({', '.join(allowed) or 'this model has none'}). To make it longer, give until=, the "
            "step to stop at. To change it, take recording.model() and start a new run."
        )


def _has_same_code(model: Model[Any], info: Mapping[str, Any]) -> bool:
    if info.get("format_version") != 1:
        return describe_code(model) == info["user_code"] and "#?" not in str(info["user_code"])
    from poise.running import format1

    return all(
        format1.has_checksums(info["user_code"][name], code if isinstance(code, tuple) else (code,))
        for name, code in model.user_code().items()
    )


def _unchanged_class(info: Mapping[str, Any], insist: bool) -> ModelClass:
    cls, then = stored_class(info), str(info["revision"])
    if "#" in then and not insist and (then != revision(cls) or "?" in then):
        raise InputError(
            f"{cls.__name__}, or something that it uses, may have changed since this run. To go "
            "on with it as it is now, add insist=True, or --insist on the command line."
        )
    return cls


def restore_model(
    info: Mapping[str, Any],
    state: Arrays,
    held_class: ModelClass | None = None,
    held_code: Mapping[str, Any] | None = None,
    *,
    insist: bool = False,
    without_code: bool = False,
    **user_code: Any,
) -> Model[Any]:
    """The model that `info` and `state` describe, given the user's code that it ran with.

    A recording in memory still holds that very class and code. A model `without_code` is good for
    looking at, and not for running.
    """
    cls = held_class or _unchanged_class(info, insist)
    require_keywords(cls, user_code)
    code = {**(held_code or {}), **user_code}
    model = cls.from_stored(info["params"], info["seed"], info["stop"], state, **code)
    model.pools = {symbol: tuple(units) for symbol, units in info["pools"]}
    then, now = (
        ", ".join(own.values()) or "none" for own in (info["user_code"], describe_code(model))
    )
    if model.user_code().keys() != info["user_code"].keys() and not without_code:
        raise MissingCodeError(
            f"The run's own code was {then}, and is now {now}. A folder does not store code: in "
            "Python, pass the same functions again, as in poise.resume(folder, rules=[...])."
        )
    if user_code and not insist and not _has_same_code(model, info):
        raise InputError(
            f"The run's own code was {then}, and is now {now}, which may not be the same. Pass "
            "the functions that it had, or add insist=True to go on with these."
        )
    return model
