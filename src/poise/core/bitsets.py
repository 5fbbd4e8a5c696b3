"""Sets of units as bits in 64-bit words, for kernels. Unit k is bit k % 64 of word k // 64."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from poise.core._jit import inline

u8 = np.uint64

if TYPE_CHECKING:

    def count_bits(word: np.uint64) -> int: ...
    def lowest_bit(word: np.uint64) -> int: ...

else:

    @intrinsic
    def count_bits(_context: Any, word: Any) -> Any:
        """The number of set bits, in one instruction."""
        return types.int64(types.uint64), lambda _, builder, __, args: builder.ctpop(args[0])

    @intrinsic
    def lowest_bit(_context: Any, word: Any) -> Any:
        """The place of the lowest set bit, or 64 if there is none, in one instruction."""

        def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
            return builder.cttz(args[0], context.get_constant(types.boolean, False))

        return types.int64(types.uint64), emit


def words_for(n_units: int) -> int:
    return -(-n_units // 64)


@inline
def without_lowest(word: np.uint64) -> np.uint64:
    return u8(word & (word - u8(1)))


@inline
def bit_of(unit: int) -> np.uint64:
    """The unit's bit within its word."""
    return u8(u8(1) << (u8(unit) & u8(63)))


@inline
def list_members(words: NDArray[np.uint64], out: NDArray[np.uint32]) -> int:
    """Write the members in rising order to `out`, which has 8 spare places, and count them."""
    count = 0
    for index in range(words.size):
        word, place = words[index], count
        count += count_bits(word)
        while True:  # eight at a time, wanted or not: a branch for each member costs more
            for offset in range(8):
                out[u8(place + offset)] = 64 * index + lowest_bit(word)
                word = without_lowest(word)
            if word == 0:
                break
            place += 8
    return count


def unpack(words: NDArray[Any], n_units: int) -> NDArray[np.bool_]:
    """One truth value for each unit, along the last axis."""
    return np.unpackbits(words.view(np.uint8), -1, n_units, "little").view(np.bool_)


def pack(members: NDArray[Any]) -> NDArray[np.uint64]:
    """The inverse of `unpack`."""
    octets = np.packbits(members, axis=-1, bitorder="little")
    padded = np.zeros((*members.shape[:-1], 8 * words_for(members.shape[-1])), np.uint8)
    padded[..., : octets.shape[-1]] = octets
    return padded.view(u8)
