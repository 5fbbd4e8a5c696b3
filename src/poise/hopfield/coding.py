"""Between the caller's arrays, in any coding and shape, and rows of ±1."""

import itertools
import math
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from poise.core.errors import InputError
from poise.core.guards import unmasked
from poise.core.parameters import whole_number
from poise.hopfield.fields import Spins

Shape = tuple[int, ...]
MOST_UNITS = 2**22


def checked_shape(size: int | Sequence[int]) -> Shape:
    """A number of units, or (rows, columns), as a shape."""
    sides = tuple(size) if isinstance(size, tuple | list) else (size,)
    shape = tuple(whole_number("size", side, 1) for side in sides)
    if len(shape) not in (1, 2) or math.prod(shape) > MOST_UNITS:
        raise InputError(
            f"size = {size!r:.80} is not allowed. Give: a number of units or (rows, columns), "
            f"with at most {MOST_UNITS:,} units."
        )
    return shape


def numbers(name: str, values: ArrayLike) -> NDArray[Any]:
    """The values as an array of real numbers or booleans."""
    unmasked(name, values)
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError(f"{name} holds items of different sizes. Give: one size.") from None
    if array.dtype.kind not in "biuf":
        raise InputError(f"{name} holds {array.dtype.name} values. Give: an array of numbers.")
    return array


def item_shape(name: str, given: Shape, own: Shape) -> Shape:
    """The shape of one pattern in an array that holds one or a batch, flat or as images."""
    n = math.prod(own)
    if len(given) in (1, 2) and given[-1] == n and given != own:
        return (n,)
    item = given[-2:]
    if 1 <= len(given) <= 3 and math.prod(item) == n and (len(own) == 1 or item == own):
        return item
    image = f"{own[0]}×{own[1]}" if len(own) == 2 else f"{n}-cell"
    raise InputError(
        f"{name} has shape {given}, and the memory has {n} units. "
        f"Give: ({n},), (count, {n}), one {image} image, or a stack of such images."
    )


class Coding(NamedTuple):
    """How the caller writes a pattern."""

    item: Shape
    single: bool
    dtype: np.dtype[Any]
    off: int
    """The value of a unit that is off: −1 or 0."""

    def decode(self, spins: Spins) -> NDArray[Any]:
        """Rows of ±1 as a new stack of patterns."""
        values = spins if self.off else spins > 0
        return values.astype(self.dtype).reshape(-1, *self.item)

    def decode_like_input(self, spins: Spins) -> NDArray[Any]:
        stack = self.decode(spins)
        return stack.reshape(self.item) if self.single else stack


def encode(name: str, values: ArrayLike, shape: Shape, usual_off: int = -1) -> tuple[Spins, Coding]:
    """New rows of ±1, and the way back. An input of only ones is taken to use `usual_off`."""
    array = numbers(name, values)
    item = item_shape(name, array.shape, shape)
    on = array == 1
    others = array.size - np.count_nonzero(on)
    signed = array.dtype.kind in "if"
    if others == 0:
        off = usual_off if signed else 0
    elif signed and np.count_nonzero(array == -1) == others:
        off = -1
    elif np.count_nonzero(array == 0) == others:
        off = 0
    else:
        found = [f"{value:g}" for value in np.unique(array)]
        shown = found if len(found) <= 5 else [*found[:3], "...", found[-1]]
        raise InputError(
            f"{name} holds the values {', '.join(shown)}. Give: −1 and 1, 0 and 1, or booleans. "
            "Threshold grey levels first, or use ModernHopfield; mark missing cells with known=."
        )
    spins = np.ascontiguousarray(on).view(np.int8).reshape(-1, math.prod(shape))
    spins += spins
    spins -= 1
    return spins, Coding(item, array.ndim == len(item), array.dtype, off)


def known_cells(known: ArrayLike, shape: Shape, count: int) -> NDArray[np.bool_]:
    """One mask for all of `count` cues, or one for each, as a row for each."""
    masks = encode("known", known, shape)[0] > 0
    if len(masks) not in (1, count):
        raise InputError(f"known holds {len(masks)} masks for {count} cues. Give: 1 or {count}.")
    return np.broadcast_to(masks, (count, masks.shape[1]))


def check_clamp(clamp: bool, known: ArrayLike | None) -> None:
    if not isinstance(clamp, bool | np.bool_) or (clamp and known is None):
        raise InputError("clamp holds the known cells fixed. Give: known=mask, clamp=True.")


def checked_names(
    names: str | Sequence[str] | None, count: int, taken: Collection[str]
) -> list[str]:
    """A name for each of `count` new memories; by default, free numbers that count on."""
    if names is None:
        candidates = map(str, itertools.count(len(taken)))
        return list(itertools.islice((name for name in candidates if name not in taken), count))
    is_one = not np.iterable(names) or (isinstance(names, str) and count == 1)
    new = [str(names)] if is_one else [str(name) for name in names]
    if len(new) != count:
        raise InputError(f"names holds {len(new)} names for {count} patterns. Give: one for each.")
    return new


def free_names(wanted: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """The names, with a number added to any that is taken, also in another letter case."""
    used, names = {name.casefold() for name in taken}, []
    for name in wanted:
        candidates = itertools.chain([name], (f"{name}-{count}" for count in itertools.count(2)))
        names.append(next(free for free in candidates if free.casefold() not in used))
        used.add(names[-1].casefold())
    return names
