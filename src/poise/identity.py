"""Telling whether a user's function is the one that made a stored result."""

import inspect
import zlib
from collections.abc import Callable, Iterator
from types import CodeType
from typing import Any

import numpy as np

_PLAIN = (bool, int, float, str, np.generic)


def _codes(code: CodeType) -> Iterator[CodeType]:
    """A function's code, and that of the comprehensions and functions inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)


def _outer_values(function: Callable[..., Any]) -> dict[str, Any]:
    """The globals, enclosed values and defaults that a function reads."""
    names = {name for code in _codes(function.__code__) for name in code.co_names}
    values = {name: function.__globals__[name] for name in names & function.__globals__.keys()}
    values |= inspect.getclosurevars(function).nonlocals
    values |= {name: each.default for name, each in inspect.signature(function).parameters.items()}
    return dict(sorted(values.items()))


def _content(value: Any, inside: tuple[Any, ...]) -> Any:
    """What of a value can be compared between processes. `inside` holds the calling functions."""
    value = getattr(value, "py_func", value)
    if isinstance(value, np.ndarray):
        return value.shape, zlib.crc32(value.tobytes())
    if isinstance(value, set | frozenset):
        return sorted(map(repr, value))
    if isinstance(value, list | tuple | dict):
        items = value.items() if isinstance(value, dict) else value
        return [_content(item, inside) for item in items]
    if inspect.isfunction(value) and value not in inside:
        if inside and value.__module__ != inside[0].__module__:
            return None
        codes = [(code.co_code, code.co_names, code.co_consts) for code in _codes(value.__code__)]
        return _content([codes, _outer_values(value)], (*inside, value))
    return value if isinstance(value, (*_PLAIN, bytes)) else None


def describe_function(function: Callable[..., Any]) -> str:
    """Its name and outer numbers, and a checksum of the code and data it uses in its own module."""
    outer = _outer_values(function).items()
    plain = ", ".join(f"{name}={value}" for name, value in outer if isinstance(value, _PLAIN))
    return f"{function.__name__}({plain}) #{zlib.crc32(repr(_content(function, ())).encode()):08x}"
