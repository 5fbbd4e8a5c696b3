"""The one way in which poise compiles a function."""

import functools
import inspect
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


@functools.cache
def _fingerprint(folder: Path) -> str:
    """A checksum of the compiled sources that a kernel in `folder` may call."""
    paths = sorted({*folder.glob("*.py"), Path(__file__).with_name("draws.py"), Path(__file__)})
    sources = (path.read_bytes() for path in paths)
    return f"{zlib.crc32(b''.join(text for text in sources if b'_jit' in text)):08x}"


def _compile(function: Function, **options: Any) -> Function:
    # numba's cache does not notice an edit to a callee in another file, and would return wrong
    # numbers. It files code under the function's name, so the name carries all the sources.
    function.__qualname__ += f"_{_fingerprint(Path(inspect.getfile(function)).parent)}"
    options |= {"nogil": True, "error_model": "numpy"}
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # a read-only install with no writable home has nowhere to cache
        return cast(Function, numba.njit(**options)(function))


def jit(function: Function) -> Function:
    """Compile a function. It releases the GIL, and division by zero follows NumPy."""
    return _compile(function, _nrt=True)


def kernel(function: Function) -> Function:
    """Like `jit`, without reference counting: it may not allocate or return an array."""
    return _compile(function, _nrt=False)


def inline(function: Function) -> Function:
    """Like `kernel`, and always merged into its caller, so that a call costs nothing."""
    return _compile(function, _nrt=False, forceinline=True)
