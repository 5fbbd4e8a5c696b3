"""What the binary and the continuous memory share: named patterns of one shape, and their file."""

import copy
import functools
import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self, cast

import numpy as np

from poise.core.archive import Format
from poise.core.arrays import Numbers
from poise.core.errors import InputError, unknown_name
from poise.core.files import StrPath, write_whole
from poise.core.guards import refuse_new_attribute
from poise.core.model import Arrays
from poise.core.parameters import whole_number
from poise.hopfield.coding import Shape, checked_names, checked_shape

if TYPE_CHECKING:
    from poise.hopfield import Hopfield, ModernHopfield

_FORMAT_NAME = "poise-hopfield"
_FILE = Format("saved memory", 1, "version", "header.npy")


class Collection(ABC):
    """Arrays are replaced and never changed, so copies and results can share them."""

    _kinds: ClassVar[dict[str, type["Collection"]]] = {}
    _kind: ClassVar[str]
    _derived: ClassVar[tuple[str, ...]] = ("_rows", "_names")
    _batches: list[Numbers]

    def __init_subclass__(cls, kind: str | None = None) -> None:
        if kind:
            cls._kind, Collection._kinds[kind] = kind, cls

    def __init__(self, size: int | Sequence[int], dtype: type) -> None:
        self._shape = checked_shape(size)
        self._hold(np.empty((0, self.n), dtype), ())

    def __setattr__(self, name: str, value: Any) -> None:
        refuse_new_attribute(self, name)
        super().__setattr__(name, value)

    @functools.cached_property
    def _rows(self) -> Numbers:
        """Batches are joined on first use, so that learning one at a time takes linear time."""
        if len(self._batches) > 1:
            self._batches = [np.concatenate(self._batches)]
        return self._batches[0]

    @functools.cached_property
    def _names(self) -> tuple[str, ...]:
        return tuple(self._labels)

    @property
    def shape(self) -> Shape:
        """(rows, columns) once that is known, and (n,) until then."""
        return self._shape

    @property
    def n(self) -> int:
        """The number of units."""
        return math.prod(self._shape)

    @property
    def names(self) -> tuple[str, ...]:
        return self._names

    def __len__(self) -> int:
        return len(self._labels)

    def index(self, memory: int | str) -> int:
        """The place of a memory that is given by its place or its name."""
        if not self._places:
            raise InputError(f"There is no memory {memory!r}: nothing has been learnt.")
        if not isinstance(memory, str):
            if len(self._places.get(str(memory), ())) > 1:
                raise InputError(
                    f"{memory} could be a place, or the name that several memories share. Give: "
                    f'"{memory}" for the name, or {memory - len(self)} for the place.'
                )
            return whole_number("memory", memory, -len(self), len(self) - 1) % len(self)
        if memory not in self._places:
            raise unknown_name("memory", memory, self._names)
        if len(places := self._places[memory]) > 1:
            raise InputError(
                f"{len(places)} memories are named {memory!r}. Give: one's place, such as "
                f"{places[0]} or {places[1]}."
            )
        return places[0]

    def _add(self, rows: Numbers, item: Shape, names: str | Sequence[str] | None) -> None:
        if len(rows) == 0:
            raise InputError("patterns is empty. Give: at least one pattern.")
        new_names = checked_names(names, len(rows), self._places)
        self._batches = self._batches if self._places else []
        self._batches.append(rows)
        self._label(new_names)
        self._changed()
        self._shape = max(self._shape, item, key=len)

    def forget(self, memory: int | str) -> Self:
        """Drop the memory at a place, or all of a name, as if they had never been learnt."""
        places = (isinstance(memory, str) and self._places.get(memory)) or [self.index(memory)]
        names = tuple(np.delete(np.array(self._names, object), places))
        self._hold(np.delete(self._rows, places, 0), names)
        return self

    def rename(self, memory: int | str, name: str) -> Self:
        place = self.index(memory)
        self._hold(self._rows, (*self._names[:place], str(name), *self._names[place + 1 :]))
        return self

    def _label(self, names: Sequence[str]) -> None:
        for place, name in enumerate(names, len(self._labels)):
            self._places.setdefault(name, []).append(place)
        self._labels += names

    def _hold(self, rows: Numbers, names: tuple[str, ...]) -> None:
        self._batches = [rows]
        self._labels: list[str] = []
        self._places: dict[str, list[int]] = {}
        self._label(names)
        self._changed()

    def _changed(self) -> None:
        """Drop all that was worked out from the patterns."""
        for name in self._derived:
            vars(self).pop(name, None)

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), _batches=[*self._batches], _labels=[], _places={})
        twin._label(self._labels)
        return twin

    def copy(self) -> Self:
        """An independent memory with the same content."""
        return copy.copy(self)

    def save(self, path: StrPath, *, overwrite: bool = False) -> Path:
        """Write the memory to one file, which `load` reads."""
        if Path(path).exists() and not overwrite:
            raise InputError(f"{path} exists. Give: another name, or overwrite=True.")
        settings, arrays = self._saved()
        header = {
            "format": _FORMAT_NAME,
            "kind": self._kind,
            "shape": self._shape,
            "names": self._names,
        }
        return write_whole(path, _FILE.packed(header | settings, {"patterns": self._rows} | arrays))

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """The memory that `save` wrote."""
        header, arrays = _FILE.read(path)
        with _FILE.naming_damage(path):
            if header["format"] != _FORMAT_NAME:
                raise ValueError(f"its format is {header['format']!r}.")
            memory = Collection._kinds[header["kind"]]._from_saved(header, arrays)
        if not isinstance(memory, cls):
            found = type(memory).__name__
            raise InputError(f"{path} holds a {found}, and a {cls.__name__} is needed here.")
        return memory

    @abstractmethod
    def _saved(self) -> tuple[dict[str, Any], Arrays]:
        """The settings and arrays to save besides the patterns."""

    @classmethod
    @abstractmethod
    def _from_saved(cls, header: dict[str, Any], arrays: Arrays) -> Self:
        """The inverse of `save`, which checks what it is given."""


def load_memory(path: StrPath) -> "Hopfield | ModernHopfield":
    """The `Hopfield` or `ModernHopfield` in a file."""
    return cast("Hopfield | ModernHopfield", Collection.load(path))
