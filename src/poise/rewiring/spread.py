"""How a single flip spreads, with the noise off and the links fixed."""

import numpy as np
from numpy.typing import NDArray

from poise.core._jit import jit, kernel
from poise.rewiring.links import Links
from poise.rewiring.state import Nodes


@kernel
def count_passed_on(links: Links, nodes: Nodes, off_up_to: int) -> int:
    """The links, summed over the batch, whose target's next state a flip of the source changes."""
    count = 0
    for row in range(nodes.on.shape[0]):
        for source in range(nodes.on.shape[1]):
            sign = 1 - 2 * np.int64(nodes.on[row, source])
            for place in range(links.first[source], links.first[source + 1]):
                field = nodes.field[row, links.target[place]]
                count += (field + sign * links.weight[place] > off_up_to) != (field > off_up_to)
    return count


@jit
def follow_flips(
    links: Links,
    start: NDArray[np.uint8],
    fields: NDArray[np.int64],
    off_up_to: int,
    flipped: NDArray[np.int64],
) -> NDArray[np.int32]:
    """Hamming distances from the unflipped copy, whose field at each step is given.

    Only the difference is simulated, so a flip costs as much as its avalanche is large.
    """
    horizon, n = fields.shape
    distances = np.zeros((flipped.size, horizon + 1), np.int32)
    shift, differing = np.zeros(n, np.int64), np.empty(n + 1, np.uint32)
    signs, touched = np.empty(n + 1, np.int64), np.empty(links.target.size, np.uint32)
    for trial in range(flipped.size):
        differing[0], signs[0] = flipped[trial], 1 - 2 * np.int64(start[flipped[trial]])
        distances[trial, 0] = count = 1
        for step in range(horizon):
            n_touched = 0
            for index in range(count):
                source = differing[index]
                for place in range(links.first[source], links.first[source + 1]):
                    shift[links.target[place]] += signs[index] * links.weight[place]
                    touched[n_touched] = links.target[place]
                    n_touched += 1
            count = 0
            for node in touched[:n_touched]:
                field = fields[step, node]
                sign = int(field + shift[node] > off_up_to) - int(field > off_up_to)
                differing[count], signs[count], shift[node] = node, sign, 0
                count += sign != 0
            distances[trial, step + 1] = count
            if count == 0:
                break
    return distances
