"""Settings that hold for a while."""

import contextlib
from collections.abc import Iterable, Iterator
from contextvars import ContextVar
from typing import Any, TypeVar

Value = TypeVar("Value")


@contextlib.contextmanager
def set_to(variable: ContextVar[Value], value: Value) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


@contextlib.contextmanager
def in_place_of(table: dict[str, Any], declarations: Iterable[Any]) -> Iterator[None]:
    """For a while, the table holds these alone. Of two with one name, the later counts."""
    before, new = dict(table), {each.name: each for each in declarations}
    table.clear()
    table.update(new)
    try:
        yield
    finally:
        table.clear()
        table.update(before)
