"""Whole weight matrices: drawing, assigning, reading and storing them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from poise.core._jit import kernel
from poise.core.bitsets import bit_of, lowest_bit, pack, unpack, without_lowest
from poise.sorn.weights import Weights, pad


@kernel
def _lay_out(weights: Weights, values: NDArray[np.float64], divisor: NDArray[np.float64]) -> None:
    """Fill the rows with the synapses of `links`. Values come by source, and then by target."""
    done = 0
    for pre in range(len(weights.links)):
        first = done
        for index in range(weights.links.shape[1]):
            word = weights.links[pre, index]
            while word:
                post = 64 * index + lowest_bit(word)
                slot = done - first if weights.packed else post
                weights.raw[pre, slot] = values[done] / divisor[post]
                weights.total[post] += weights.raw[pre, slot]
                if weights.packed:
                    weights.targets[pre, slot] = post
                word, done = without_lowest(word), done + 1
        weights.degree[pre] = done - first
        if weights.packed:
            pad(weights, pre, done - first)
    weights.n_synapses[0] = done


def _adopt(weights: Weights, values: NDArray[np.float64], divisor: Any = 1.0) -> None:
    """Take values / divisor[post] as the weights of `links`."""
    divisor = np.full(weights.scale.size, divisor)
    weights.scale[:], weights.total[:], weights.least[:] = 1, 0, 0
    if not weights.packed:
        weights.raw[:] = 0
    _lay_out(weights, np.require(values, np.float64, ["C", "W"]), divisor)


def _pairs(weights: Weights, sets: NDArray[np.uint64]) -> NDArray[np.bool_]:
    """[pre, post]"""
    return unpack(sets, weights.scale.size)


def _raw_values(weights: Weights) -> NDArray[np.float64]:
    """By source, and then by target."""
    slots = np.arange(weights.degree.max())
    used = slots < weights.degree[:, None] if weights.packed else _pairs(weights, weights.links)
    return weights.raw[:-1, : used.shape[1]][used]


def weight_at(weights: Weights, post: int, pre: int) -> float:
    """`weight` for Python, which takes far longer to call a kernel than to search a row."""
    slot = post
    if weights.packed:
        targets = weights.targets[pre, : weights.degree[pre]]
        slot = int(targets.searchsorted(np.uint32(post)))
        if slot == targets.size or targets[slot] != post:
            return 0.0
    return float(weights.raw[pre, slot] / weights.scale[post])


def to_dense(weights: Weights) -> NDArray[np.float64]:
    """[post, pre]"""
    linked = _pairs(weights, weights.links)
    dense = np.zeros(linked.shape)
    dense[linked] = _raw_values(weights)
    dense /= weights.scale
    return dense.T


def assign(weights: Weights, dense: NDArray[np.float64]) -> None:
    """The inverse of `to_dense`."""
    linked = dense.T > 0
    weights.links[:] = pack(linked)
    _adopt(weights, dense.T[linked])


def allowed_pairs(weights: Weights) -> NDArray[np.bool_]:
    """[post, pre]"""
    return _pairs(weights, weights.allowed).T


def confine(weights: Weights, allowed: NDArray[np.uint64]) -> None:
    """Allow no more than these targets of each unit, and delete the synapses with any other."""
    weights.allowed[:] &= allowed
    weights.n_allowed[0] = np.bitwise_count(weights.allowed).sum()
    if (weights.links & ~weights.allowed).any():
        kept = _raw_values(weights)[allowed_pairs(weights).T[_pairs(weights, weights.links)]]
        weights.links[:] &= weights.allowed
        _adopt(weights, kept, weights.scale)


def wire(weights: Weights, density: float, rng: np.random.Generator) -> None:
    """Uniform weights at random allowed places, at least one for each unit, normalised."""
    allowed = allowed_pairs(weights)
    n_post, n_pre = allowed.shape
    density *= n_post * (n_pre - weights.recurrent) / max(1, weights.n_allowed[0])
    rows, total = [], np.zeros(n_post)
    for pre in range(n_pre):
        row = (1 - rng.random(n_post)) * ((rng.random(n_post) < density) & allowed[:, pre])
        weights.links[pre] = pack(linked := row > 0)
        rows.append(row[linked])
        total += row

    lonely = np.flatnonzero((total == 0) & allowed.any(axis=1))
    first = int(weights.recurrent)
    ranks = rng.integers(first, first + allowed[lonely].sum(axis=1))
    for post, rank in zip(lonely, ranks - first, strict=True):
        pre = (post + np.flatnonzero(np.roll(allowed[post], -post))[rank]) % n_pre
        rows[pre] = np.insert(rows[pre], _pairs(weights, weights.links[pre])[:post].sum(), 1)
        weights.links[pre, post >> 6] |= bit_of(int(post))
    _adopt(weights, np.concatenate(rows), np.where(total > 0, total, 1))


def stored(weights: Weights) -> dict[str, NDArray[Any]]:
    """Copies of what `restore` needs; absent synapses take one bit each."""
    kept = {name: getattr(weights, name).copy() for name in ("links", "scale", "total", "least")}
    if weights.n_allowed[0] < len(weights.links) * (weights.scale.size - weights.recurrent):
        kept["allowed"] = weights.allowed.copy()
    return kept | {"raw": _raw_values(weights)}


def restore(weights: Weights, arrays: dict[str, NDArray[Any]]) -> None:
    weights.links[:] = pack(linked := _pairs(weights, arrays["links"]))
    if arrays["raw"].shape != (np.count_nonzero(linked),):  # the kernel checks no index
        raise ValueError("the links and their weights differ in number")
    _adopt(weights, arrays["raw"])
    for name in ("scale", "total", "least"):
        getattr(weights, name)[:] = arrays[name]
    if "allowed" in arrays:
        confine(weights, arrays["allowed"])
