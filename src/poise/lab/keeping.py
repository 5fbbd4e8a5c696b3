"""The work of each page in each browser tab, which outlives the page itself."""

import time
from dataclasses import dataclass
from typing import Any, Protocol

KEPT_HOURS, KEPT_BYTES = 2, 10**9
Key = tuple[str, str]
"""A tab, and a page."""


class Work(Protocol):
    @property
    def n_bytes(self) -> int: ...

    def pause(self) -> None: ...

    def close(self) -> None: ...


@dataclass
class _Slot:
    work: Work
    visitor: Any
    left_at: float | None = None


class Keeper:
    """Work that no page shows is closed when it is too old, or takes too much: the oldest first."""

    def __init__(self, seconds: float = 3600 * KEPT_HOURS, n_bytes: int = KEPT_BYTES) -> None:
        self._seconds, self._n_bytes = seconds, n_bytes
        self._slots: dict[Key, _Slot] = {}

    def find(self, key: Key, former: Key) -> Work | None:
        """A tab that was restored has a new name. So has a copy, whose original keeps its work."""
        slot = self._slots.get(former)
        is_in_use = slot and slot.visitor and slot.visitor.has_socket_connection
        if key not in self._slots and slot and not is_in_use:
            self._slots[key] = self._slots.pop(former)
        return self._slots[key].work if key in self._slots else None

    def show(self, key: Key, work: Work, visitor: Any) -> None:
        self._slots[key] = _Slot(work, visitor)

    def is_shown(self, key: Key, visitor: Any) -> bool:
        return key in self._slots and self._slots[key].visitor is visitor

    def pause(self, key: Key, visitor: Any) -> None:
        if self.is_shown(key, visitor):
            self._slots[key].work.pause()

    def leave(self, key: Key, visitor: Any) -> None:
        if self.is_shown(key, visitor):
            self.pause(key, visitor)
            self._slots[key].visitor, self._slots[key].left_at = None, time.monotonic()
            self.tidy()

    def tidy(self) -> None:
        left = [(slot.left_at, key) for key, slot in self._slots.items() if slot.left_at]
        room = self._n_bytes
        for left_at, key in sorted(left, reverse=True):
            size = self._slots[key].work.n_bytes
            if size > room or time.monotonic() - left_at > self._seconds:
                self._slots.pop(key).work.close()
            else:
                room -= size


KEEPER = Keeper()
