"""The rewiring rule."""

import numpy as np
from numpy.typing import NDArray

from poise.core._jit import inline, kernel
from poise.draws import bits, uniform
from poise.rewiring.links import ONE, Links, find_inputs, set_link, source_of
from poise.rewiring.state import Constants, History, Nodes


@inline
def update_average(nodes: Nodes, history: History, rate: float, counts: NDArray[np.int32]) -> None:
    """ā ← α a + (1 − α) ā, where a is the node's mean state over the batch"""
    batch, n = nodes.on.shape
    for node in range(n):
        counts[node] = nodes.on[0, node]
    for row in range(1, batch):
        for node in range(n):
            counts[node] += nodes.on[row, node]
    for node in range(n):
        average = rate / batch * counts[node] + (1 - rate) * history.average[node]
        history.average[node] = average if average > 1e-300 else 0.0  # subnormals are slow


@inline
def new_weight(nodes: Nodes, history: History, constants: Constants, node: int, step: int) -> int:
    """+1 for a silent node, −1 for a saturated one, and otherwise 0: the loss of a link."""
    if constants.average_rate:
        average = history.average[node]
        return int(average < constants.margin) - int(average > 1 - constants.margin)
    if step - history.changed_at[node] + 1 < constants.wait:
        return 0
    return -1 if nodes.on[0, node] else 1


@kernel
def choose_source(
    links: Links, node: int, gain: bool, draw: float, places: NDArray[np.uint32]
) -> int:
    """A random free source for a gain, if there is one; else a random input's, or −1 for none."""
    count = find_inputs(links, node, places)
    if gain:
        others = 0
        for index in range(count):
            source = source_of(links, places[index])
            if source != node:  # sources are numbered here as if the node itself were not there
                places[count + others] = source - (source > node)
                others += 1
        free = links.first.size - 2 - others
        if free:
            source = int(draw * free)
            for index in range(others):
                source += places[count + index] <= source
            return source + (source >= node)
    return source_of(links, places[int(draw * count)]) if count else -1


@kernel
def rewire(
    links: Links,
    nodes: Nodes,
    history: History,
    constants: Constants,
    step: int,
    places: NDArray[np.uint32],
) -> None:
    """One random node gains or loses one input, by its own recent activity."""
    key = bits(constants.rewiring_key, step)
    node = int(uniform(key, 0) * nodes.on.shape[1])
    weight = ONE * new_weight(nodes, history, constants, node, step)
    source = choose_source(links, node, weight != 0, uniform(key, 1), places)
    if source < 0:
        return
    change = weight - set_link(links, node, source, weight)
    for row in range(nodes.on.shape[0]):
        nodes.field[row, node] += change * nodes.on[row, source]
        nodes.wanted[row, node] = nodes.field[row, node] > constants.off_up_to
        nodes.due[row, nodes.n_due[row]] = node
        nodes.n_due[row] += 1
