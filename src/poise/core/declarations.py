"""Tables of declarations by name, such as the measures and the layouts."""

import contextlib
from collections.abc import Iterable, Iterator
from typing import Any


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
