"""Fixing the constants of a user's function. numba would read them only when it compiles."""

import copy
from types import CellType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np

from poise.core import sources
from poise.core.identity import outer_values


def frozen(function: FunctionType) -> FunctionType:
    """A twin with its own copies of the numbers, arrays, helpers and modules that it uses."""
    twin = _blank_twin(function)
    _fill(twin, function, {})
    return twin


def _blank_twin(function: FunctionType) -> FunctionType:
    scope = {name: function.__globals__.get(name) for name in ("__name__", "__package__")}
    cells = tuple(CellType() for _ in function.__code__.co_freevars)
    return FunctionType(function.__code__, scope, function.__name__, None, cells)


def _fill(twin: FunctionType, function: FunctionType, made: dict[Any, Any]) -> None:
    names, enclosed = sources.names_used(function), function.__code__.co_freevars
    for name in names & function.__globals__.keys():
        twin.__globals__[name] = _copy(function.__globals__[name], names, made)
    outer = outer_values(function)
    for name, cell in zip(enclosed, twin.__closure__ or (), strict=True):
        if name in outer:
            cell.cell_contents = _copy(outer[name], names, made)
    twin.__defaults__ = _copy(function.__defaults__, names, made)


def _copy(value: Any, names: set[str], made: dict[Any, Any]) -> Any:
    """`names` are the attributes that may be read, and `made` holds the twins so far."""
    if isinstance(value, np.ndarray | np.void):
        return copy.copy(value)
    if isinstance(value, tuple):
        return getattr(type(value), "_make", tuple)(_copy(item, names, made) for item in value)
    if isinstance(value, ModuleType) and not sources.is_library(value.__name__):
        if (key := (value, frozenset(names))) not in made:
            made[key] = ModuleType(f"frozen {value.__name__}")
            for name in names & vars(value).keys():
                setattr(made[key], name, _copy(getattr(value, name), names, made))
        return made[key]
    helper = getattr(value, "py_func", value)
    is_users = isinstance(helper, FunctionType) and not sources.is_library(helper.__module__)
    if not (is_users and outer_values(helper)):
        return value
    # A helper that was compiled before would keep the constants of that time.
    if helper not in made:
        twin = _blank_twin(helper)
        options = getattr(value, "targetoptions", {"nopython": True})
        made[helper] = numba.jit(locals=getattr(value, "locals", {}), **options)(twin)
        _fill(twin, helper, made)
        if not getattr(value, "_can_compile", True):  # it was declared with its signatures
            for signature in value.nopython_signatures:
                made[helper].compile(signature)
            made[helper].disable_compile()
    return made[helper]
