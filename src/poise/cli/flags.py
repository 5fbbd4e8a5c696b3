"""Command-line flags made from parameter declarations."""

import contextlib
import dataclasses
import typing
from collections.abc import Mapping
from pathlib import Path
from types import UnionType
from typing import Annotated, Any

from cyclopts import Parameter, Token

from poise.core.parameters import Parameters

Switch = Annotated[bool, Parameter(negative=())]


def _whole(_type: Any, tokens: list[Token]) -> int:
    text = tokens[0].value
    with contextlib.suppress(ValueError):
        return int(text)
    with contextlib.suppress(ValueError):
        if float(text).is_integer():
            return int(float(text))
    raise ValueError("Give a whole number, such as 5000000 or 5e6.")


Whole = Annotated[int | None, Parameter(converter=_whole)]
"""A flag that takes 5e6 as well as 5000000, and refuses 2.5."""


def flags_for(parameters: type[Parameters], group: str, matrices: Mapping[str, str] = {}) -> Any:
    """The type of an argument that collects a flag for each parameter and matrix; see `given`."""
    fields = []
    for name, declared in parameters.declarations().items():
        unit = f" In {declared.unit}." if declared.unit else ""
        default = "" if declared.default in (None, ...) else f" Default: {declared.default}."
        flag = Parameter(help=declared.description + unit + default, group=group)
        kind = declared.annotation
        options = typing.get_args(kind) if isinstance(kind, UnionType) else (kind,)
        kind = Whole if int in options and str not in options else kind | None
        fields.append((name, Annotated[kind, flag], None))
    for name, description in matrices.items():
        flag = Parameter(help=f"{description} A file of a matrix [post, pre].", group=group)
        fields.append((name, Annotated[Path | None, flag], None))
    flags = dataclasses.make_dataclass("Flags", fields, kw_only=True)
    flags.__module__ = __name__  # cyclopts does not look inside the standard library's classes
    return Parameter(name="*")(flags) | None


def given(flags: Any) -> dict[str, Any]:
    """The flags that the user typed."""
    values = {} if flags is None else dataclasses.asdict(flags)
    return {name: value for name, value in values.items() if value is not None}
