"""Telling whether a user's function is the one that made a stored result."""

import inspect
import zlib
from collections.abc import Callable
from types import CodeType
from typing import Any

_PLAIN = (bool, int, float, str)


def _checksum(code: CodeType) -> int:
    constants = [
        _checksum(value) if isinstance(value, CodeType) else value
        for value in code.co_consts
        if not isinstance(value, frozenset)  # its order changes from process to process
    ]
    return zlib.crc32(code.co_code + repr((constants, code.co_names)).encode())


def describe_function(function: Callable[..., Any]) -> str:
    """Its name, the numbers that it takes from outside, and a checksum of its own code."""
    seen = inspect.getclosurevars(function)
    parameters = inspect.signature(function).parameters.values()
    outer = {**seen.globals, **seen.nonlocals, **{each.name: each.default for each in parameters}}
    plain = (f"{name}={outer[name]}" for name in sorted(outer) if isinstance(outer[name], _PLAIN))
    return f"{function.__name__}({', '.join(plain)}) #{_checksum(function.__code__):08x}"
