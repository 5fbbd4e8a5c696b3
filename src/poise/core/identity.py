"""Telling whether a user's code and data are those that made a stored result."""

import collections
import contextlib
import copyreg
import dis
import functools
import hashlib
import importlib
import inspect
import sys
from collections.abc import Iterator
from types import FunctionType, MappingProxyType, ModuleType
from typing import Any

import numpy as np

from poise.core import sources

_PLAIN = (type(None), type(...), bool, int, float, complex, str, bytes)
_SHOWN = (bool, int, float, str, np.generic)
_MADE_BY_NAMEDTUPLE = vars(collections.namedtuple("Empty", "")).keys()


class NoFingerprintError(Exception):
    """A value's content cannot be read: an open file, say, or a generator."""


def _globals_read(function: FunctionType) -> set[str]:
    codes = sources.nested_codes(function.__code__)
    instructions = (each for code in codes for each in dis.get_instructions(code))
    return {each.argval for each in instructions if each.opname in ("LOAD_GLOBAL", "LOAD_NAME")}


def _looks_up_by_text(function: FunctionType) -> bool:
    """Whether it reaches code or variables through strings, as pandas's `query("@limit")` does."""
    names, codes = sources.names_used(function), sources.nested_codes(function.__code__)
    has_at = any("@" in text for code in codes for text in code.co_consts if isinstance(text, str))
    return bool(
        _globals_read(function) & {"globals", "eval", "exec", "__import__"}
        or names & {"import_module", "run_path", "spec_from_file_location"}
        or (has_at and names & {"query", "eval"})
    )


def outer_values(function: FunctionType) -> dict[str, Any]:
    """The globals, enclosed values and defaults that a function reads."""
    code, scope = function.__code__, function.__globals__
    values = {name: scope[name] for name in _globals_read(function) & scope.keys()}
    for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        with contextlib.suppress(ValueError):  # not assigned yet
            values[name] = cell.cell_contents
    arguments = reversed(code.co_varnames[: code.co_argcount])
    values |= zip(arguments, reversed(function.__defaults__ or ()), strict=False)
    return dict(sorted((values | (function.__kwdefaults__ or {})).items()))


def _imported_inside(function: FunctionType) -> Iterator[ModuleType]:
    for code in sources.nested_codes(function.__code__):
        steps = [each for each in dis.get_instructions(code) if each.opname != "EXTENDED_ARG"]
        for level, members, step in zip(steps, steps[1:], steps[2:], strict=False):
            if step.opname == "IMPORT_NAME":
                with contextlib.suppress(ImportError):
                    arguments = (function.__globals__, None, members.argval, level.argval)
                    yield importlib.__import__(step.argval, *arguments)


def _library_name(value: Any) -> tuple[str, ...] | None:
    """The name under which a library exports a value, if it does."""
    module, name = getattr(value, "__module__", None), getattr(value, "__qualname__", None)
    if not (isinstance(module, str) and isinstance(name, str) and sources.is_library(module)):
        return None
    exported: Any = sys.modules[module]
    for part in name.split("."):
        exported = getattr(exported, part, None)
    if exported is not value and not isinstance(value, type):
        return None
    package = module.partition(".")[0]
    if package == "poise":  # where in poise it lives makes no difference
        return package, module.rpartition(".")[2], name
    if package in sys.stdlib_module_names and isinstance(value, type):
        return package.lstrip("_"), name  # classes move in and out of Python's private modules
    return module, name, sources.library_release(module)


class Fingerprints:
    """Checksums of values, the same in every process. What they share is read once.

    A library's function or class counts by its name. The user's count by their source and by all
    that they use, in any module. Other objects count by what pickling them would store.
    """

    def __init__(self) -> None:
        self.modules: set[str] = set()
        """The user's modules whose code was met."""
        self._known: dict[int, tuple[Any, str]] = {}
        self._open: dict[int, int] = {}
        self._in_cycles: dict[int, tuple[Any, str]] = {}
        """Checksums that leave out a value that encloses theirs, and so hold for one call only."""
        self._cycles_met = 0

    def of(self, value: Any) -> str:
        self._in_cycles.clear()
        try:
            return hashlib.sha256(self._digest(value).encode()).hexdigest()
        except RecursionError:
            raise NoFingerprintError("data that are nested too deeply") from None

    def _digest(self, value: Any) -> str:
        if type(value) in _PLAIN:
            return ascii(value)
        if id(value) in self._known:
            return self._known[id(value)][1]
        if id(value) in self._open:
            self._cycles_met += 1
            return f"enclosing {len(self._open) - self._open[id(value)]}"
        if id(value) in self._in_cycles:
            self._cycles_met += 1
            return self._in_cycles[id(value)][1]
        self._open[id(value)], cycles_before = len(self._open), self._cycles_met
        try:
            parts = list(map(self._digest, self._parts(value)))
        finally:
            del self._open[id(value)]
        if isinstance(value, set | frozenset):
            parts.sort()
        digest = hashlib.sha256(f"{type(value).__name__} {parts}".encode()).hexdigest()
        kept = self._known if self._cycles_met == cycles_before else self._in_cycles
        kept[id(value)] = value, digest  # held, so that its id is not given to another
        return digest

    def _parts(self, value: Any) -> Any:
        if type(value) in (list, tuple, set, frozenset):
            return value
        if type(value) in (dict, MappingProxyType):
            return value.items()
        if type(value) in (np.ndarray, np.memmap) or isinstance(value, np.generic):
            array = np.asarray(value, order="C")
            content = array.tolist() if array.dtype.hasobject else array.tobytes()
            if isinstance(content, bytes):
                content = hashlib.sha256(content).hexdigest()
            return str(array.dtype), array.shape, content
        if isinstance(value, ModuleType):
            return self._module_parts(value, None)
        if name := _library_name(value):
            return name
        if isinstance(value, FunctionType):
            return self._function_parts(value)
        if isinstance(value, type):
            return self._class_parts(value)
        if isinstance(value, property):
            return value.fget, value.fset
        if isinstance(value, functools.cached_property):
            return [value.func]
        if callable(value) or isinstance(value, classmethod):
            # numba's, and the caches' and decorators' of the standard library
            inner = inspect.getattr_static(value, "__wrapped__", None)
            if inner is not None and sources.is_library(type(value).__module__):
                options = getattr(value, "targetoptions", None)
                return value.__wrapped__, options or getattr(value, "otypes", None)
        return self._pickled_parts(value)

    def _function_parts(self, function: FunctionType) -> list[Any]:
        self._note(function.__module__)
        names, outer = sources.names_used(function), outer_values(function)
        if sources.is_library(function.__globals__.get("__name__")):
            # A library made it from the user's values; its own globals are not the user's.
            outer = {name: own for name, own in outer.items() if name not in function.__globals__}
        elif _looks_up_by_text(function):
            raise NoFingerprintError(f"whatever {function.__name__} looks up by name")
        used = [*outer.items(), *((None, module) for module in _imported_inside(function))]
        return [
            sources.function_source(function),
            {name: own for name, own in vars(function).items() if not name.startswith("_")},
            *(
                (name, self._module_parts(own, names) if isinstance(own, ModuleType) else own)
                for name, own in used
            ),
        ]

    def _module_parts(
        self, module: ModuleType, names: set[str] | None, seen: tuple[ModuleType, ...] = ()
    ) -> list[Any]:
        """Of the user's module: its file, and the members that are `names`, or else all."""
        if sources.is_library(module.__name__):
            return [module.__name__, sources.library_release(module.__name__)]
        if module in seen:
            return []
        self._note(module.__name__)
        parts: list[Any] = [sources.module_source(module)]
        every = names is None or bool(names & {"getattr", "vars", "__dict__"})
        for name, own in sorted(vars(module).items()):
            if not name.startswith("__") if every else name in (names or ()):
                inner = isinstance(own, ModuleType)
                parts.append(
                    (name, self._module_parts(own, names, (*seen, module)) if inner else own)
                )
        return parts

    def _class_parts(self, cls: type) -> list[Any]:
        self._note(cls.__module__)

        def written(name: str, member: Any) -> bool:
            if issubclass(cls, tuple) and name in _MADE_BY_NAMEDTUPLE:
                return False
            if name.startswith("__"):
                return isinstance(member, FunctionType)
            return name != "_abc_impl" and not inspect.ismemberdescriptor(member)

        members = [each for each in sorted(vars(cls).items()) if written(*each)]
        return [cls.__name__, cls.__bases__, *members]

    def _pickled_parts(self, value: Any) -> list[Any]:
        try:
            reducer = copyreg.dispatch_table.get(type(value))
            parts = reducer(value) if reducer else value.__reduce_ex__(4)
        except Exception:  # each type refuses in its own way
            raise NoFingerprintError(f"a {type(value).__name__} object") from None
        if isinstance(parts, str):
            return [parts]
        return [list(part) if isinstance(part, Iterator) else part for part in parts]

    def _note(self, module_name: str) -> None:
        if module_name in sys.modules and not sources.is_library(module_name):
            self.modules.add(module_name)


def describe_function(function: FunctionType) -> str:
    """Its name and outer numbers, and the checksum of all that it uses, or `?` if there is none."""
    outer = outer_values(function).items()
    shown = ", ".join(f"{name}={value}" for name, value in outer if isinstance(value, _SHOWN))
    try:
        checksum = Fingerprints().of(function)[:12]
    except NoFingerprintError:
        checksum = "?"
    return f"{function.__name__}({shown}) #{checksum}"
