"""A weight matrix with lazy normalisation.

Invariant: a synapse weighs `raw[pre, slot] / scale[post]`, with `raw > 0`, and `total[post]` is the
running sum of the raw values that reach `post`. Normalising a unit's inputs is then one assignment.

In a *packed* matrix, a row's first `degree[pre]` slots hold its synapses, in rising order of their
`targets`. In any other, slot and target are one, and a zero stands for no synapse.
"""

import math
import mmap
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from poise.core._jit import inline, kernel
from poise.core.bitsets import bit_of, count_bits, lowest_bit, pack, without_lowest, words_for
from poise.draws import uniform
from poise.sorn.spikes import Firing

u8 = np.uint64
_BLOCK = 8
"""Packed rows are read in whole blocks: where a loop over single slots ends is unpredictable."""
GUESSES = 32
"""Random pairs that `connect_at_random` tries before it counts the free ones."""


class Weights(NamedTuple):
    raw: NDArray[np.float64]
    """[pre, slot], with a last row of zeros for the padding unit, and rows on cache lines."""
    targets: NDArray[np.uint32]
    """[pre, slot], if packed. A row has room for all, so it never moves; see `lazy_zeros`."""
    links: NDArray[np.uint64]
    """[pre, word]: each unit's targets as a set."""
    degree: NDArray[np.int64]
    scale: NDArray[np.float64]
    total: NDArray[np.float64]
    least: NDArray[np.float64]
    """No more than the smallest raw value that reaches a unit; kept up for EE only."""
    summed: NDArray[np.float64]
    inputs: NDArray[np.int64]
    """Working space: see `sum_inputs` and `_list_inputs`."""
    n_synapses: NDArray[np.int64]
    allowed: NDArray[np.uint64]
    """[pre, word]: the targets that a unit may have. `links` lies within it."""
    n_allowed: NDArray[np.int64]
    n_changes: NDArray[np.int64]
    """Births and deaths since a journal last looked."""
    recurrent: bool
    packed: bool


def aligned_zeros(*shape: int, dtype: Any = np.float64) -> NDArray[Any]:
    """Zeros that start on a cache line, so that no vector load straddles two."""
    n_bytes = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.zeros(n_bytes + 64, np.uint8)
    start = -memory.ctypes.data % 64
    return np.ndarray(shape, dtype, memory, start)


def lazy_zeros(*shape: int, dtype: Any) -> NDArray[Any]:
    """Zeros whose pages take memory once written to. NumPy would ask for pages of 2 MB."""
    n_bytes = math.prod(shape) * np.dtype(dtype).itemsize
    return np.ndarray(shape, dtype, mmap.mmap(-1, n_bytes, access=mmap.ACCESS_COPY))


def unconnected(n_post: int, n_pre: int, *, packed: bool, recurrent: bool = False) -> Weights:
    width = 16 * (-(-n_post // 16) | 1)  # an odd number of lines spreads the rows over the cache
    allowed = np.tile(pack(np.ones(n_post, bool)), (n_pre, 1))
    if recurrent:
        own = np.arange(n_pre)
        allowed[own, own // 64] ^= u8(1) << (own % 64).astype(u8)
    scale, total, least, summed = (aligned_zeros(n_post) for _ in range(4))
    n_synapses, n_allowed, n_changes = np.array([[0], [n_pre * (n_post - recurrent)], [0]])
    return Weights(
        raw=(lazy_zeros if packed else aligned_zeros)(n_pre + 1, width, dtype=np.float64),
        targets=lazy_zeros(n_pre, width, dtype=np.uint32),
        degree=np.zeros(n_pre, np.int64),
        links=np.zeros((n_pre, words_for(n_post)), u8),
        scale=scale,
        total=total,
        least=least,
        summed=summed,
        inputs=np.empty((n_pre, 2), np.int64),
        n_synapses=n_synapses,
        allowed=allowed,
        n_allowed=n_allowed,
        n_changes=n_changes,
        recurrent=recurrent,
        packed=packed,
    )


@inline
def is_allowed(weights: Weights, post: int, pre: int) -> bool:
    return bool(weights.allowed[pre, u8(post) >> u8(6)] & bit_of(post))


@inline
def is_linked(weights: Weights, post: int, pre: int) -> bool:
    return bool(weights.links[pre, u8(post) >> u8(6)] & bit_of(post))


@inline
def slot_of(weights: Weights, post: int, pre: int) -> int:
    """Where a synapse lies, or would."""
    if not weights.packed:
        return int(post)
    links, index = weights.links[pre], post >> 6
    slot = count_bits(links[index] & (bit_of(post) - u8(1)))
    for earlier in range(index):
        slot += count_bits(links[earlier])
    return slot


@inline
def weight(weights: Weights, post: int, pre: int) -> float:
    if not is_linked(weights, post, pre):
        return 0.0
    return float(weights.raw[pre, slot_of(weights, post, pre)] / weights.scale[post])


@inline
def pad(weights: Weights, pre: int, degree: int) -> None:
    """Fill up a packed row's last block with zeros. Their targets differ, so that no sum waits."""
    for slot in range(degree, degree + -degree % _BLOCK):
        weights.raw[pre, slot], weights.targets[pre, slot] = 0.0, min(slot, weights.scale.size - 1)


@inline
def _shift(row: NDArray[Any], slot: int, end: int, change: int) -> None:
    if change > 0:
        for later in range(end, slot, -1):
            row[u8(later)] = row[u8(later - 1)]
    else:
        for later in range(slot + 1, end):
            row[u8(later - 1)] = row[u8(later)]


@kernel
def _relink(weights: Weights, post: int, pre: int, change: int) -> None:
    """Open an empty slot for a pair if `change` is 1, and close its slot if it is −1."""
    if weights.packed:
        slot, degree = slot_of(weights, post, pre), weights.degree[pre]
        _shift(weights.raw[pre], slot, degree, change)
        _shift(weights.targets[pre], slot, degree, change)
        if change > 0:
            weights.raw[pre, slot], weights.targets[pre, slot] = 0.0, post
        pad(weights, pre, degree + change)
    weights.links[pre, u8(post) >> u8(6)] ^= bit_of(post)
    weights.degree[pre] += change
    weights.n_synapses[0] += change
    weights.n_changes[0] += 1


@inline
def replace_raw(weights: Weights, post: int, pre: int, slot: int, raw: float) -> None:
    """Change the synapse in a slot, and keep the invariant; 0 deletes it."""
    weights.total[post] += raw - weights.raw[pre, u8(slot)]
    weights.raw[pre, u8(slot)] = raw
    if raw > 0:
        weights.least[post] = min(weights.least[post], raw)
    else:
        _relink(weights, post, pre, -1)


@inline
def put_raw(weights: Weights, post: int, pre: int, raw: float) -> None:
    """Like `replace_raw`, for a pair that may have no synapse."""
    if raw > 0 and not is_linked(weights, post, pre):
        _relink(weights, post, pre, 1)
    if is_linked(weights, post, pre):
        replace_raw(weights, post, pre, slot_of(weights, post, pre), raw)


@inline
def sum_inputs(weights: Weights, spikes: Firing) -> None:
    """Leave in `summed` each unit's raw input from the active units, which alone are visited."""
    raw, summed, units = weights.raw, weights.summed, spikes.units
    for post in range(summed.size):
        summed[post] = 0.0
    if weights.packed:
        for at in range(spikes.length[0]):
            values, targets = raw[units[at]], weights.targets[units[at]]
            for block in range(0, weights.degree[units[at]], _BLOCK):
                for offset in range(_BLOCK):
                    summed[targets[u8(block + offset)]] += values[u8(block + offset)]
        return
    for at in range(0, spikes.length[0], 4):  # four rows a pass, to load and store the sum less
        one, two = raw[units[u8(at)]], raw[units[u8(at + 1)]]
        three, four = raw[units[u8(at + 2)]], raw[units[u8(at + 3)]]
        for post in range(summed.size):
            summed[post] = summed[post] + one[post] + two[post] + three[post] + four[post]


@inline
def find_synapses(weights: Weights, pre: Firing, post: Firing, found: NDArray[np.uint64]) -> int:
    """List the synapses between two sets of active units, as `pre << 32 | slot`, and count them.

    A packed row's slots come in falling order, so that deleting one moves none that is yet to come.
    Which slots are wanted is unpredictable, so each is written, and only the count depends on it.
    """
    count = u8(0)
    for at in range(pre.length[0]):
        source = pre.units[at]
        targets, row = weights.targets[source], u8(source) << u8(32)
        if weights.packed:
            for slot in range(weights.degree[source] - 1, -1, -1):
                found[count] = row | u8(slot)
                count += u8(post.on[targets[u8(slot)]])
        else:
            values = weights.raw[source].view(u8)  # whole numbers compare faster
            for index in range(post.length[0]):
                found[count] = row | u8(post.units[index])
                count += u8(values[post.units[index]] != 0)
    return int(count)


@inline
def _list_inputs(weights: Weights, post: int) -> int:
    """Leave in `inputs` the source and slot of each synapse to a unit, and count them."""
    count, inputs = u8(0), weights.inputs
    for pre in range(len(weights.links)):
        inputs[count, 0] = pre
        count += u8(is_linked(weights, post, pre))
    for at in range(count):
        inputs[at, 1] = slot_of(weights, post, inputs[at, 0])
    return int(count)


@kernel
def prune_inputs(weights: Weights, post: int, limit: float) -> None:
    """Delete a unit's inputs that weigh less than `limit`."""
    weights.least[post] = np.inf
    for pre, slot in weights.inputs[: _list_inputs(weights, post)]:
        raw = weights.raw[pre, slot]
        replace_raw(weights, post, pre, slot, raw if raw >= limit * weights.scale[post] else 0.0)


@kernel
def refresh(weights: Weights, post: int) -> None:
    """Normalise a unit's inputs in fact, from an exact sum, so that rounding cannot build up."""
    inputs, total = weights.inputs[: _list_inputs(weights, post)], 0.0
    for pre, slot in inputs:
        total += weights.raw[pre, slot]
    factor = 1 / total if total > 0 else 0.0
    for pre, slot in inputs:
        weights.raw[pre, slot] *= factor
    weights.least[post] = weights.least[post] * factor if total > 0 else np.inf
    weights.total[post] = 1.0 if total > 0 else 0.0


@kernel
def connect_at_random(weights: Weights, value: float, key: np.uint64) -> bool:
    """Join one free pair among those allowed, each as likely. Returns False if there is none."""
    n_pre, n_post = len(weights.links), weights.scale.size
    for guess in range(GUESSES):
        pre, post = divmod(int(uniform(key, guess) * n_pre * n_post), n_post)
        if is_allowed(weights, post, pre) and not is_linked(weights, post, pre):
            put_raw(weights, post, pre, value * weights.scale[post])
            return True
    n_free = weights.n_allowed[0] - weights.n_synapses[0]
    to_skip = int(uniform(key, GUESSES) * n_free)
    for pre in range(n_pre if n_free else 0):
        for index in range(weights.links.shape[1]):
            free = weights.allowed[pre, index] & ~weights.links[pre, index]
            if to_skip < count_bits(free):
                for _ in range(to_skip):
                    free = without_lowest(free)
                post = 64 * index + lowest_bit(free)
                put_raw(weights, post, pre, value * weights.scale[post])
                return True
            to_skip -= count_bits(free)
    return False
