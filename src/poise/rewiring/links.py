"""The links, sorted by source and then by target in one flat buffer.

Weights are whole multiples of 1 / ONE, so a field that is updated link by link stays exact.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from poise.core._jit import inline, kernel

ONE = 2**30
BLOCK = 8
"""Links that are copied at a time. Buffers have this many places to spare."""


class Links(NamedTuple):
    first: NDArray[np.uint32]
    """The links from node j have the places first[j] up to first[j + 1]."""
    target: NDArray[np.uint32]
    weight: NDArray[np.int32]
    fractional: NDArray[np.int64]
    """How many weights are not ±1."""


def from_sparse(fixed: Any, room: int) -> Links:
    """From a SciPy CSC array of fixed-point weights, with space for `room` more links."""
    target, weight = (np.pad(part, (0, room + BLOCK)) for part in (fixed.indices, fixed.data))
    fractional = np.array([np.count_nonzero(np.abs(fixed.data) != ONE)], np.int64)
    return Links(fixed.indptr.astype("u4"), target.astype("u4"), weight.astype("i4"), fractional)


def to_sparse(links: Links) -> Any:
    """The inverse of `from_sparse`, as a copy."""
    from scipy.sparse import csc_array

    count, n = links.first[-1], links.first.size - 1
    index = (links.target[:count].astype(np.int32), links.first.astype(np.int32))
    return csc_array((links.weight[:count].astype(np.int64), *index), shape=(n, n))


@intrinsic  # type: ignore[untyped-decorator]
def copy_block(_context: Any, source: Any, start: Any, out: Any, at: Any, factor: Any) -> Any:
    """`out[at : at + BLOCK] = factor * source[start : start + BLOCK]`, on 32-bit integers.

    Written as one vector operation, which the compiler will not dare: the arrays might overlap.
    """

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        block = ir.VectorType(ir.IntType(32), BLOCK)

        def pointer(which: int) -> Any:
            array = context.make_array(signature.args[which])(context, builder, values[which])
            return builder.bitcast(builder.gep(array.data, [values[which + 1]]), block.as_pointer())

        factors = block(None)
        for lane in range(BLOCK):
            factors = builder.insert_element(factors, values[4], ir.IntType(32)(lane))
        builder.store(builder.mul(builder.load(pointer(0), align=4), factors), pointer(2), align=4)

    return types.void(source, types.int64, out, types.int64, types.int32), emit


@kernel
def find_inputs(links: Links, node: int, places: NDArray[np.uint32]) -> int:
    """List the places of a node's inputs, in the order of their sources, and count them."""
    count, total = 0, np.int64(links.first[-1])
    for start in range(0, total, 64):
        block = links.target[start : min(start + 64, total)]
        hits = np.uint32(0)
        for index in range(block.size):  # a vector pass rules out nearly every block
            hits |= block[index] == np.uint32(node)
        if hits:
            for index in range(block.size):
                if block[index] == node:
                    places[count] = start + index
                    count += 1
    return count


@inline
def source_of(links: Links, place: int) -> int:
    return int(np.searchsorted(links.first, place, side="right")) - 1


@kernel
def set_link(links: Links, post: int, pre: int, weight: int) -> int:
    """Create, change or, with a weight of 0, delete a link. Returns its former weight."""
    start, stop, total = np.int64(links.first[pre]), links.first[pre + 1], links.first[-1]
    place = start + np.searchsorted(links.target[start:stop], post)
    exists = place < stop and links.target[place] == post
    former = np.int64(links.weight[place]) if exists else 0
    growth = int(weight != 0) - int(exists)
    _shift(links.target[place : total + 1], growth)
    _shift(links.weight[place : total + 1].view(np.uint32), growth)
    later = links.first[pre + 1 :]
    for index in range(later.size):
        later[index] += growth
    if weight:
        links.target[place], links.weight[place] = post, weight
    links.fractional[0] += int(weight % ONE != 0) - int(former % ONE != 0)
    return int(former)


@kernel
def _shift(values: NDArray[np.uint32], by: int) -> None:
    """Move all values one place up, one place down, or not at all."""
    lower, upper = values[:-1], values[1:]
    if by > 0:
        for index in range(lower.size - 1, -1, -1):
            upper[np.uint64(index)] = lower[np.uint64(index)]
    elif by < 0:
        for index in range(lower.size):
            lower[index] = upper[index]
