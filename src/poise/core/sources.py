"""Whose code a module is, and the source of a function in a form that every Python spells alike."""

import ast
import functools
import hashlib
import linecache
import site
import sys
import sysconfig
import warnings
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

_FOUNDATIONS = {"poise", "numpy", "numba", "scipy", *sys.stdlib_module_names}
_LIBRARY_FOLDERS = tuple(
    {*site.getsitepackages(), site.getusersitepackages(), sysconfig.get_path("stdlib")}
)


def is_library(module_name: str | None) -> bool:
    """Whether a module is installed, and so not the user's to edit."""
    module = sys.modules.get(module_name or "")
    if module is None or module_name == "__main__":
        return False
    if module.__name__.partition(".")[0] == "poise":
        return True
    places = [vars(module).get("__file__"), *vars(module).get("__path__", ())]
    place = next(filter(None, places), None)
    if place is None:
        return module.__name__.partition(".")[0] in _FOUNDATIONS
    return str(place).startswith(_LIBRARY_FOLDERS)


@functools.cache
def package_checksum(name: str) -> str:
    """Of all the source of an imported package. Version numbers miss installs from a repository."""
    module, digest = sys.modules[name], hashlib.sha256()
    folders = map(Path, getattr(module, "__path__", ()))
    files = sorted(file for folder in folders for file in folder.rglob("*.py"))
    for file in files or filter(None, [getattr(module, "__file__", None)]):
        digest.update(Path(file).read_bytes())
    return digest.hexdigest()[:16]


def library_release(module_name: str) -> str:
    """Empty for what poise itself stands on, so that a run outlasts an upgrade of those."""
    package = module_name.partition(".")[0]
    return "" if package in _FOUNDATIONS else package_checksum(package)


def nested_codes(code: CodeType) -> Iterator[CodeType]:
    """A function's code, and that of the comprehensions and functions inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested_codes(constant)


def names_used(function: FunctionType) -> set[str]:
    """The globals and attributes that a function names."""
    return {name for code in nested_codes(function.__code__) for name in code.co_names}


def _bytecode(code: CodeType) -> str:
    def spelled(constant: Any) -> Any:
        if isinstance(constant, CodeType):
            return _bytecode(constant)
        return sorted(map(repr, constant)) if isinstance(constant, frozenset) else constant

    names = (code.co_name, code.co_names, code.co_varnames, code.co_freevars)
    return repr((code.co_code, code.co_exceptiontable, names, list(map(spelled, code.co_consts))))


def _spelled_out(node: Any) -> Any:
    """A syntax tree without its layout, and without the empty fields that newer Pythons add."""
    if isinstance(node, list):
        return [_spelled_out(item) for item in node]
    if not isinstance(node, ast.AST):
        return node
    fields = [(name, value) for name, value in ast.iter_fields(node) if value not in (None, [])]
    return type(node).__name__, [(name, _spelled_out(value)) for name, value in fields]


def _text_of(file: str) -> str:
    linecache.checkcache(file)
    return "".join(linecache.getlines(file))


@functools.lru_cache(maxsize=32)
def _definitions(text: str) -> dict[str, ast.AST]:
    """The definitions in a source file, by the bytecode that each compiles to."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text)
            # A notebook compiles each statement alone, which can give other bytecode.
            modules = [tree, *(ast.Module([statement], []) for statement in tree.body)]
            compiled = [compile(module, "", "exec", dont_inherit=True) for module in modules]
    except (SyntaxError, ValueError):
        return {}
    beginning: dict[tuple[int, str], list[ast.AST]] = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.Lambda):
            line = min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
            beginning.setdefault((line, getattr(node, "name", "<lambda>")), []).append(node)
    return {
        _bytecode(code): nodes[0]
        for module_code in compiled
        for code in nested_codes(module_code)
        if len(nodes := beginning.get((code.co_firstlineno, code.co_name), [])) == 1
    }


def function_source(function: FunctionType) -> str:
    """Its source without comments and layout; or its bytecode, if no file holds what it runs.

    The file may have been edited since it was imported, so the source is found by compiling it.
    """
    bytecode = _bytecode(function.__code__)
    definition = _definitions(_text_of(function.__code__.co_filename)).get(bytecode)
    return ascii(_spelled_out(definition)) if definition else bytecode


def module_source(module: ModuleType) -> str:
    """Its file without comments and layout."""
    text = _text_of(vars(module).get("__file__") or "")
    try:
        return ascii(_spelled_out(ast.parse(text)))
    except (SyntaxError, ValueError):
        return text
