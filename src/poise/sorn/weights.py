"""A weight matrix with lazy normalisation.

Invariant: `weight[post, pre] = raw[pre, post] / scale[post]`, and `total[post]` is the running sum
of `raw[:, post]`. Normalising a unit's inputs is then one assignment, and the outgoing synapses of
an active unit lie side by side. A synapse exists exactly where `raw > 0`.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from poise.core._jit import inline, kernel
from poise.core.bitsets import (
    bit_of,
    count_bits,
    lowest_bit,
    pack,
    unpack,
    without_lowest,
    words_for,
)
from poise.draws import uniform
from poise.sorn.spikes import Firing

u8 = np.uint64
_AT_ONCE = 6
GUESSES = 32
"""Random pairs that `connect_at_random` tries before it counts the free ones."""


class Weights(NamedTuple):
    raw: NDArray[np.float64]
    """[pre, post], with a last row of zeros for the padding unit, and rows on cache lines."""
    links: NDArray[np.uint64]
    """[pre, word]: the set of each unit's targets."""
    scale: NDArray[np.float64]
    total: NDArray[np.float64]
    least: NDArray[np.float64]
    """No more than the smallest positive entry of `raw[:, post]`; kept up for EE only."""
    summed: NDArray[np.float64]
    """Working space: see `sum_inputs`."""
    n_synapses: NDArray[np.int64]
    """The number of synapses."""
    allowed: NDArray[np.uint64]
    """[pre, word]: the targets that a unit may have. `links` lies within it."""
    n_allowed: NDArray[np.int64]
    n_changes: NDArray[np.int64]
    """Births and deaths since a journal last looked."""
    recurrent: bool


class Found(NamedTuple):
    """Working space for `find_synapses`, and its result. Only the pages in use take memory."""

    post: NDArray[np.uint32]
    pre: NDArray[np.uint32]
    word: NDArray[np.uint64]
    place: NDArray[np.int64]
    everyone: NDArray[np.uint64]
    """The set of all units."""


def room_to_find(n_units: int) -> Found:
    pairs, words = n_units * n_units + _AT_ONCE, n_units * words_for(n_units) + 1
    post, pre = np.empty((2, pairs), np.uint32)
    return Found(
        post, pre, np.empty(words, u8), np.empty(words, np.int64), pack(np.ones(n_units, bool))
    )


def aligned_zeros(*shape: int, dtype: Any = np.float64) -> NDArray[Any]:
    """Zeros that start on a cache line, so that no vector load straddles two."""
    n_bytes = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.zeros(n_bytes + 64, np.uint8)
    start = -memory.ctypes.data % 64
    return np.ndarray(shape, dtype, memory, start)


def unconnected(n_post: int, n_pre: int, recurrent: bool = False) -> Weights:
    raw = aligned_zeros(n_pre + 1, -(-n_post // 8) * 8)
    links = np.zeros((n_pre, words_for(n_post)), u8)
    scale, total, least, summed = (aligned_zeros(n_post) for _ in range(4))
    allowed = np.tile(pack(np.ones(n_post, bool)), (n_pre, 1))
    if recurrent:
        own = np.arange(n_pre)
        allowed[own, own // 64] ^= u8(1) << (own % 64).astype(u8)
    n_synapses, n_allowed, n_changes = np.array([[0], [n_pre * (n_post - recurrent)], [0]])
    return Weights(
        raw,
        links,
        scale,
        total,
        least,
        summed,
        n_synapses,
        allowed,
        n_allowed,
        n_changes,
        recurrent,
    )


def allowed_pairs(weights: Weights) -> NDArray[np.bool_]:
    """[pre, post]"""
    return unpack(weights.allowed, weights.scale.size)


def confine(weights: Weights, allowed: NDArray[np.uint64]) -> None:
    """Allow no more than these targets of each unit, and delete the synapses with any other."""
    weights.allowed[:] &= allowed
    weights.n_allowed[0] = np.bitwise_count(weights.allowed).sum()
    if (outside := weights.links & ~weights.allowed).any():
        raw, doomed = unpadded(weights), unpack(outside, weights.scale.size)
        raw[doomed] = 0
        raw /= weights.scale
        adopt_raw(weights)


def unpadded(weights: Weights) -> NDArray[np.float64]:
    return weights.raw[:-1, : weights.scale.size]


def adopt_raw(weights: Weights) -> None:
    """Take `raw` as the weights themselves, and derive the rest from it."""
    raw = unpadded(weights)
    weights.links[:] = pack(raw > 0)
    weights.scale[:] = 1
    weights.total[:] = raw.sum(axis=0)
    weights.least[:] = 0
    weights.n_synapses[0] = np.count_nonzero(raw)


def to_dense(weights: Weights) -> NDArray[np.float64]:
    return (unpadded(weights) / weights.scale).T


def count_synapses(weights: Weights) -> int:
    return int(weights.n_synapses[0])


def stored(weights: Weights) -> dict[str, NDArray[Any]]:
    """Copies of what `restore` needs; absent synapses take one bit each."""
    kept = {name: getattr(weights, name).copy() for name in ("links", "scale", "total", "least")}
    if weights.n_allowed[0] < len(weights.links) * (weights.scale.size - weights.recurrent):
        kept["allowed"] = weights.allowed.copy()
    return kept | {"raw": unpadded(weights)[unpack(weights.links, weights.scale.size)]}


def restore(weights: Weights, arrays: dict[str, NDArray[Any]]) -> None:
    for name in ("links", "scale", "total", "least"):
        getattr(weights, name)[:] = arrays[name]
    unpadded(weights)[unpack(weights.links, weights.scale.size)] = arrays["raw"]
    weights.n_synapses[0] = arrays["raw"].size
    if "allowed" in arrays:
        confine(weights, arrays["allowed"])


@inline
def weight(weights: Weights, post: int, pre: int) -> float:
    return float(weights.raw[pre, post] / weights.scale[post])


@inline
def put_raw(weights: Weights, post: int, pre: int, raw: float) -> None:
    """Set one entry and keep the invariant; 0 deletes the synapse."""
    old = weights.raw[pre, post]
    weights.raw[pre, post] = raw
    weights.total[post] += raw - old
    if raw > 0:
        weights.least[post] = min(weights.least[post], raw)
    if (raw > 0) != (old > 0):
        weights.links[pre, u8(post) >> u8(6)] ^= bit_of(post)
        weights.n_synapses[0] += 1 if raw > 0 else -1
        weights.n_changes[0] += 1


@inline
def is_allowed(weights: Weights, post: int, pre: int) -> bool:
    return bool(weights.allowed[pre, u8(post) >> u8(6)] & bit_of(post))


@inline
def sum_inputs(weights: Weights, spikes: Firing) -> None:
    """Leave in `summed` each unit's raw input from the active units, which alone are visited."""
    raw, summed, units = weights.raw, weights.summed, spikes.units
    for post in range(summed.size):
        summed[post] = 0.0
    for at in range(0, spikes.length[0], 4):  # four rows a pass, to load and store the sum less
        one, two = raw[units[u8(at)]], raw[units[u8(at + 1)]]
        three, four = raw[units[u8(at + 2)]], raw[units[u8(at + 3)]]
        for post in range(summed.size):
            summed[post] = summed[post] + one[post] + two[post] + three[post] + four[post]


@inline
def find_synapses(weights: Weights, pre: Firing, posts: NDArray[np.uint64], found: Found) -> int:
    """List the synapses from the active units to a set of units, and count them.

    Whether a word holds a synapse is unpredictable, so there is seldom a branch on it: entries are
    written whether wanted or not, and the end of the list moves by as many as are.
    """
    n_words = 0
    for at in range(pre.length[0]):
        source = pre.units[at]
        links = weights.links[source]
        for index in range(posts.size):
            word = links[index] & posts[index]
            found.word[u8(n_words)], found.place[u8(n_words)] = word, index << 32 | source
            n_words += word != 0
    count = 0
    for at in range(n_words):
        word, first, source = found.word[at], 64 * (found.place[at] >> 32), found.place[at]
        end, count = count, count + count_bits(word)
        while True:
            for offset in range(_AT_ONCE):
                found.post[u8(end + offset)] = first + lowest_bit(word)
                found.pre[u8(end + offset)] = source
                word = without_lowest(word)
            if word == 0:
                break
            end += _AT_ONCE
    return count


@inline
def sum_sparse_inputs(weights: Weights, spikes: Firing, found: Found) -> None:
    """`sum_inputs` by synapses in place of rows. The terms come in the same order."""
    for post in range(weights.summed.size):
        weights.summed[post] = 0.0
    for at in range(find_synapses(weights, spikes, found.everyone, found)):
        weights.summed[found.post[at]] += weights.raw[found.pre[at], found.post[at]]


@kernel
def prune_inputs(weights: Weights, post: int, limit: float) -> None:
    """Delete a unit's inputs that weigh less than `limit`."""
    weights.least[post] = np.inf
    for pre in range(weights.links.shape[0]):
        raw = weights.raw[pre, post]
        if raw > 0:
            put_raw(weights, post, pre, raw if raw >= limit * weights.scale[post] else 0.0)


@kernel
def refresh(weights: Weights, post: int) -> None:
    """Normalise a unit's inputs in fact, from an exact sum, so that rounding cannot build up."""
    total = 0.0
    for pre in range(weights.links.shape[0]):
        total += weights.raw[pre, post]
    factor = 1 / total if total > 0 else 0.0
    for pre in range(weights.links.shape[0]):
        weights.raw[pre, post] *= factor
    weights.least[post] = weights.least[post] * factor if total > 0 else np.inf
    weights.total[post] = 1.0 if total > 0 else 0.0


@kernel
def connect_at_random(weights: Weights, value: float, key: np.uint64) -> bool:
    """Join one free pair among those allowed, each as likely. Returns False if there is none."""
    n_pre, n_post = weights.links.shape[0], weights.scale.size
    for guess in range(GUESSES):
        pre, post = divmod(int(uniform(key, guess) * n_pre * n_post), n_post)
        if is_allowed(weights, post, pre) and not weights.raw[pre, post]:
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
