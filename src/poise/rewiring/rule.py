"""The rewiring rule."""

import numpy as np
from numpy.typing import NDArray

from poise.core._jit import inline, kernel
from poise.draws import bits, uniform
from poise.rewiring.links import ONE, Links, find_inputs, set_link, source_of
from poise.rewiring.state import LESIONED, Constants, History, Nodes


@inline
def update_average(nodes: Nodes, history: History, rate: float, counts: NDArray[np.int32]) -> None:
    """ā ← α a + (1 − α) ā, where a is the node's mean state over the rows that share an ā"""
    n, rows = nodes.on.shape[1], len(nodes.on) // len(history.average)
    for group in range(len(history.average)):
        averages = history.average[group]
        for node in range(n):
            counts[node] = nodes.on[group, node]
        for row in range(1, rows):
            for node in range(n):
                counts[node] += nodes.on[row, node]
        for node in range(n):
            average = rate / rows * counts[node] + (1 - rate) * averages[node]
            averages[node] = average if average > 1e-300 else 0.0  # subnormals are slow


@inline
def new_weight(
    nodes: Nodes, history: History, constants: Constants, node: int, step: int, row: int
) -> int:
    """+1 for a silent node, −1 for a saturated one, and otherwise 0: the loss of a link."""
    if constants.average_rate:
        average = history.average[row, node]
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
    judged_row: int,
    places: NDArray[np.uint32],
    entry: NDArray[np.int64],
) -> bool:
    """One random node gains or loses one input, by its own recent activity.

    Returns whether a link changed, which `entry` then describes.
    """
    key, n = bits(constants.rewiring_key, step), nodes.on.shape[1]
    node, draw = int(uniform(key, 2 * judged_row) * n), uniform(key, 2 * judged_row + 1)
    weight = ONE * new_weight(nodes, history, constants, node, step, judged_row)
    if constants.any_source:
        source = int(draw * n)
    else:
        source = choose_source(links, node, weight != 0, draw, places)
    if source < 0 or min(nodes.field[0, node], nodes.field[0, source]) == LESIONED:
        return False
    former = set_link(links, node, source, weight)
    for row in range(nodes.on.shape[0]):
        nodes.field[row, node] += (weight - former) * nodes.on[row, source]
        nodes.wanted[row, node] = nodes.field[row, node] > constants.off_up_to
        nodes.due[row, nodes.n_due[row]] = node
        nodes.n_due[row] += 1
    entry[0], entry[1], entry[2], entry[3], entry[4] = step, node, source, former, weight
    return weight != former
