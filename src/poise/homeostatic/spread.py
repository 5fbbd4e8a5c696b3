"""How a single flip spreads, with every α fixed.

Twins must agree on what each spike causes, whatever else fires. So here the draws of a spike
depend on its unit and its step, and not on its place among the others.
"""

import numpy as np
from numpy.typing import NDArray

from poise.core._jit import jit, kernel
from poise.draws import bits
from poise.homeostatic.dynamics import Constants, Scratch, gap_scale, pass_on, receive_input
from poise.homeostatic.graph import Graph

_Units = NDArray[np.uint32]


@kernel
def _add_causes(
    graph: Graph,
    alpha: NDArray[np.float64],
    bound: float,
    key: np.uint64,
    sources: _Units,
    causes: NDArray[np.int32],
    reached: _Units,
    scratch: Scratch,
) -> int:
    """Count for each unit the sources that make it fire, and list those that had no cause yet."""
    count, scale = 0, gap_scale(bound)
    for index in range(sources.size if graph.target.size else 0):
        source, own_key = sources[index : index + 1], bits(key, sources[index])
        for hit in range(pass_on(graph, alpha, source, own_key, 0.0, bound, scale, scratch)):
            reached[count] = target = scratch.hits[hit]
            count += causes[target] == 0
            causes[target] += 1
    return count


@jit
def follow_flips(
    graph: Graph,
    alpha: NDArray[np.float64],
    bound: float,
    active: _Units,
    constants: Constants,
    scratch: Scratch,
    first_step: int,
    drive: NDArray[np.float64],
    flipped: _Units,
) -> NDArray[np.int32]:
    """Hamming distances from the unflipped twin. Only the differences are simulated.

    A twin with one more spike only ever has more, and a twin with one less has fewer.
    """
    n, horizon = alpha.size, len(drive)
    distances = np.zeros((flipped.size, horizon + 1), np.int32)
    plain, own = np.zeros(n, np.int32), np.zeros(n, np.int32)
    reached, differing = np.empty(n + 1, np.uint32), flipped.copy()
    for unit in active:
        plain[unit] = 1
    has_fewer = np.empty(flipped.size, np.bool_)
    for trial in range(flipped.size):
        has_fewer[trial], distances[trial, 0] = plain[flipped[trial]], 1
    for step in range(horizon):
        for unit in active:
            plain[unit] = 0
        key = bits(constants.spread_key, first_step + step)
        count = _add_causes(graph, alpha, bound, key, active, plain, reached, scratch)
        driven = receive_input(
            constants, first_step + step, drive[step], np.empty(0, np.int64), 0, scratch
        )
        for unit in scratch.fired[:driven]:
            reached[count], scratch.fires[unit] = unit, 0
            count += plain[unit] == 0
            plain[unit] += 1
        active, read, written = reached[:count].copy(), 0, 0
        following = np.empty(2 * differing.size + n, np.uint32)
        for trial in range(flipped.size):
            if not distances[trial, step]:
                continue
            sources = differing[read : read + distances[trial, step]]
            count = _add_causes(graph, alpha, bound, key, sources, own, reached, scratch)
            if written + count >= following.size:
                following = np.concatenate((following, following))
            for unit in reached[:count]:
                differs = plain[unit] == (own[unit] if has_fewer[trial] else 0)
                following[written], own[unit] = unit, 0
                written += differs
                distances[trial, step + 1] += differs
            read += sources.size
        if not written:
            break
        differing = following[:written]
    return distances
