"""Parameters, each declared once with its default, bounds, unit and description.

Command-line flags, TOML keys, run metadata, sliders and the reference tables all come from these
declarations.
"""

import functools
import numbers
import typing
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, Self

import pydantic

from poise.core.errors import InputError, unknown_name

_BOUNDS = {"ge": "≥", "gt": ">", "le": "≤", "lt": "<"}
_KINDS = {int: "a whole number", float: "a finite number", bool: "true or false", str: "text"}


def parameter(
    default: Any,
    description: str,
    *,
    unit: str = "",
    fixed: bool = False,
    usual: tuple[float, float] | None = None,
    **bounds: Any,
) -> Any:
    """Declare a field of a `Parameters` class; a default of `...` makes it required.

    `bounds` are `ge`, `gt`, `le` and `lt`. A `fixed` parameter cannot change once a network is
    built. `usual` is the range worth exploring, for sliders.
    """
    extra: Any = {"unit": unit, "fixed": fixed, "usual": usual, "bounds": bounds}
    return pydantic.Field(default, description=description, json_schema_extra=extra, **bounds)


@dataclass(frozen=True)
class Declaration:
    """What `parameter` was told about one field."""

    name: str
    annotation: Any
    default: Any
    description: str
    unit: str
    fixed: bool
    usual: tuple[float, float] | None
    bounds: dict[str, float]

    @property
    def allowed(self) -> str:
        """The valid values in words, such as "a finite number ≥ 0 and ≤ 1"."""
        for option in (self.annotation, *typing.get_args(self.annotation)):
            if typing.get_origin(option) is Literal:
                return "one of " + ", ".join(map(repr, typing.get_args(option)))
        is_list = typing.get_origin(self.annotation) is tuple
        options = () if is_list else (self.annotation, *typing.get_args(self.annotation))
        kinds = [_KINDS[option] for option in options if option in _KINDS]
        kind = " or ".join(kinds) or self.description
        limits = (f"{_BOUNDS[name]} {value:,}" for name, value in self.bounds.items())
        return f"{kind} {' and '.join(limits)}".strip().rstrip(".")


class Parameters(pydantic.BaseModel):
    """Frozen, validated settings. A validator that raises `InputError` keeps its message."""

    model_config = pydantic.ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True
    )

    def __init__(self, /, **values: Any) -> None:
        try:
            super().__init__(**values)
        except pydantic.ValidationError as error:
            messages = dict.fromkeys(self._reword(detail, values) for detail in error.errors())
            raise InputError("\n".join(messages)) from None

    def __setattr__(self, name: str, value: Any) -> None:
        raise InputError(
            f"{name} cannot be assigned, since settings are frozen. Use .replace({name}=...) for a "
            "changed copy, or a network's .change(...)."
        )

    @classmethod
    def _reword(cls, detail: Any, values: dict[str, Any]) -> str:
        if isinstance(own := detail.get("ctx", {}).get("error"), InputError):
            return str(own)
        name, declared = detail["loc"][0], cls.declarations()
        if name not in declared:
            return str(unknown_name("parameter", name, declared))
        if name not in values:
            return f"{name} is required: {declared[name].description}"
        return f"{name} = {values[name]!r:.80} is not allowed. Give: {declared[name].allowed}."

    @classmethod
    @functools.cache
    def declarations(cls) -> Mapping[str, Declaration]:
        return {
            name: Declaration(
                name,
                field.annotation,
                ... if field.is_required() else field.default,
                field.description or "",
                **typing.cast(dict[str, Any], field.json_schema_extra),
            )
            for name, field in cls.model_fields.items()
        }

    def replace(self, **changes: Any) -> Self:
        """A validated copy with some values changed."""
        values = {name: getattr(self, name) for name in self.declarations()}
        return type(self)(**(values | changes))

    def changed(self, **changes: Any) -> Self:
        """Like `replace`, for a network that exists: fixed parameters are refused."""
        new = self.replace(**changes)
        for name, declared in self.declarations().items():
            if declared.fixed and getattr(new, name) != getattr(self, name):
                raise InputError(
                    f"{name} cannot change from {getattr(self, name)!r} to "
                    f"{getattr(new, name)!r}: it is fixed once the network is built."
                )
        return new


def whole_number(name: str, value: Any, least: int = 0, most: int | None = None) -> int:
    """An argument as an int (1e6 counts as one), or an error that names it."""
    whole = isinstance(value, numbers.Integral) or (isinstance(value, float) and value.is_integer())
    if isinstance(value, bool) or not whole or value < least or (most is not None and value > most):
        limits = f"≥ {least:,}" + ("" if most is None else f" and ≤ {most:,}")
        raise InputError(f"{name} = {value!r:.80} is not allowed. Give: a whole number {limits}.")
    return int(value)
