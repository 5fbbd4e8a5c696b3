"""The one way in which poise compiles a function."""

import functools
import logging
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])
_ROOT = Path(__file__).parents[1]


class _SayOnce(event.Listener):  # type: ignore[misc]
    """Explains the wait, the first time that numba has to compile part of poise."""

    said = False

    def on_start(self, started: Any) -> None:
        if not self.said and str(started.data["dispatcher"].__module__).startswith("poise."):
            self.said = True
            logging.getLogger("poise").info("Compiling for this computer. Later runs skip this.")

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _SayOnce())


@functools.cache
def _fingerprint(package: str) -> str:
    """A checksum of the compiled sources that a kernel in one of poise's packages may call."""
    shared = [_ROOT / "draws.py", _ROOT / "core" / "_jit.py", _ROOT / "core" / "bitsets.py"]
    checksum = 0
    for path in sorted({*(_ROOT / package).rglob("*.py"), *shared}):
        if b"_jit" in (source := path.read_bytes()) or path.name == "params.py":
            checksum = zlib.crc32(source, checksum)
    return f"{checksum:08x}"


def _compile(function: Function, **options: Any) -> Function:
    # numba's cache does not notice an edit to a callee in another file, and would return wrong
    # numbers. It files code under the function's name, so the name carries all the sources.
    function.__qualname__ += f"_{_fingerprint(function.__module__.split('.')[1])}"
    options |= {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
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
    """Like `kernel`, and always merged into its caller, so that a call costs nothing.

    It is compiled only as part of a caller; called from Python, it runs as plain Python.
    """
    options = {"_nrt": False, "forceinline": True, "error_model": "numpy"}
    return cast(Function, register_jitable(**options)(function))
