"""Who can make whom fire. A graph never changes, so copies of a network share one."""

import weakref
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from poise.core._jit import jit
from poise.core.errors import require_memory
from poise.draws import bits, stream_key

u8 = np.uint64


class Graph(NamedTuple):
    """The targets of unit i are `target[first[i]:first[i + 1]]`."""

    first: NDArray[np.int64]
    target: NDArray[np.uint32]


_drawn: weakref.WeakValueDictionary[tuple[int, int, int], Any] = weakref.WeakValueDictionary()


@jit
def _draw_targets(key: np.uint64, n: int, degree: int, target: NDArray[np.uint32]) -> None:
    """Floyd's algorithm: each set of `degree` other units is as likely as any."""
    taken = np.zeros(n, np.bool_)
    for source in range(n):
        own = target[source * degree : (source + 1) * degree]
        for slot in range(degree):
            last = n - 1 - degree + slot
            other = int((bits(key, source * degree + slot) >> u8(11)) * 2.0**-53 * (last + 1))
            own[slot] = other = last if taken[other] else other
            taken[other] = True
        for slot in range(degree):
            taken[own[slot]] = False
            own[slot] += own[slot] >= source


def from_sparse(links: Any) -> Graph:
    """From a SciPy CSC array [post, pre]."""
    return Graph(links.indptr.astype(np.int64), links.indices.astype(np.uint32))


def random_graph(n: int, degree: int, seed: int) -> Graph:
    if (target := _drawn.get((n, degree, seed))) is None:
        require_memory(
            4 * n * degree + 100 * n,
            f"A network of n = {n:,} and degree = {degree:,}",
            "Give fewer units or targets.",
        )
        target = _drawn[n, degree, seed] = np.empty(n * degree, np.uint32)
        _draw_targets(stream_key(seed, "graph"), n, degree, target)
    return Graph(np.arange(n + 1) * degree, target)


@jit
def in_degrees(graph: Graph) -> NDArray[np.int32]:
    counts = np.zeros(graph.first.size - 1, np.int32)
    for target in graph.target:
        counts[target] += 1
    return counts
