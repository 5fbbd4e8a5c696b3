"""One step of the rewiring network, and the loop over steps.

P(on) = 1 / (1 + exp(−2β(f + u − θ))). A node wants the state [f > θ], and noise or input may
overrule it. Only the nodes that change, and their targets, are visited.
"""

import math

import numpy as np
from numpy.typing import NDArray

from poise.core._jit import inline, kernel
from poise.core.bitsets import lowest_bit, without_lowest
from poise.draws import bits, fill_logistic, uniform
from poise.rewiring.links import BLOCK, ONE, Links, copy_block
from poise.rewiring.rule import rewire, update_average
from poise.rewiring.state import LESIONED, Constants, History, Nodes, Scratch

u8 = np.uint64
RARE = 0.02
"""Below this chance of a flip, skipping from one to the next beats a draw for every node."""
FEW = 0.125
"""Up to this share of the nodes, only those with input get a draw of their own."""
_DRIVEN_DRAWS = 2**40
"""A counter that `rare_flips` never reaches."""


@inline
def rare_flips(
    field: NDArray[np.int64], constants: Constants, key: np.uint64, out: NDArray[np.uint32]
) -> int:
    """List the overruled nodes: candidates at the greatest rate, each thinned to its own."""
    bound, count, node, draw = constants.likeliest_flip, 0, -1, 0
    while True:
        gap = uniform(key, draw)
        if gap >= bound * field.size:  # cheap proof that the skip passes the last node
            return count
        skip = math.log1p(-gap) / math.log1p(-bound)
        if node + 1 + skip >= field.size:
            return count
        node += 1 + int(skip)
        distance = abs(field[node] - constants.threshold) / ONE
        if uniform(key, draw + 1) * bound * (1 + math.exp(2 * constants.beta * distance)) < 1:
            out[count] = node
            count += 1
        draw += 2


@inline
def _is_overruled(field: int, stimulus: float, noise: float, constants: Constants) -> bool:
    """on = [2β(f + u − θ) + logistic noise > 0]"""
    drive = (field - constants.threshold) / ONE + stimulus
    fires = 2 * constants.beta * drive + noise > 0
    return (fires != (field > constants.off_up_to)) & (field != LESIONED)


@inline
def _list_driven(stimulus: NDArray[np.float64], most: float, out: NDArray[np.uint32]) -> int:
    count = 0
    for first in range(0, stimulus.size, 64):
        part, word = stimulus[first : first + 64], u8(0)
        for bit in range(part.size):
            word |= u8(part[bit] != 0) << u8(bit)
        while word:
            out[u8(count)], word = first + lowest_bit(word), without_lowest(word)
            count += 1
        if count > most:
            break
    return count


@kernel
def driven_flips(
    field: NDArray[np.int64],
    stimulus: NDArray[np.float64],
    n_driven: int,
    constants: Constants,
    key: np.uint64,
    scratch: Scratch,
) -> int:
    """List the overruled nodes: a draw for each of the few with input, and rare flips elsewhere."""
    out, count = scratch.target, 0
    for index in range(rare_flips(field, constants, key, out)):
        out[count] = out[index]
        count += stimulus[out[index]] == 0
    fill_logistic(bits(key, _DRIVEN_DRAWS), 0, scratch.noise[:n_driven])
    for index in range(n_driven):
        out[u8(count)] = node = scratch.driven[index]
        count += _is_overruled(field[node], stimulus[node], scratch.noise[index], constants)
    return count


@kernel
def frequent_flips(
    field: NDArray[np.int64],
    stimulus: NDArray[np.float64],
    constants: Constants,
    key: np.uint64,
    scratch: Scratch,
) -> int:
    """List the overruled nodes from a draw for each."""
    fill_logistic(key, 0, scratch.noise)
    for node in range(field.size):
        own = stimulus[node] if stimulus.size else 0.0
        scratch.counts[node] = _is_overruled(field[node], own, scratch.noise[node], constants)
    count = 0
    for node in range(field.size):
        scratch.target[u8(count)] = node
        count += scratch.counts[node]
    return count


@inline
def settle(
    links: Links,
    nodes: Nodes,
    history: History,
    scratch: Scratch,
    row: int,
    step: int,
    n_overruled: int,
    off_up_to: int,
) -> None:
    """Give every node its next state, and restore the invariant of `Nodes`.

    Which nodes change is unpredictable, so nothing here branches on it: entries are written to a
    list, and kept or not by how far its end moves.
    """
    on, field, wanted, due = nodes.on[row], nodes.field[row], nodes.wanted[row], nodes.due[row]
    n_due, n_events, n_on = nodes.n_due[row], n_overruled, nodes.n_on[row]
    for index in range(n_overruled):  # as events too, so that they are judged afresh below
        node = scratch.target[index]
        wanted[node] ^= 1
        due[u8(n_due + index)] = node
        scratch.change[index] = 0
    for index in range(n_due + n_overruled):
        node = due[index]
        sign = np.int32(wanted[node]) - np.int32(on[node])
        on[node] = wanted[node]
        n_on += sign
        history.changed_at[node] = step if sign else history.changed_at[node]
        place = np.int64(links.first[node])
        left = (np.int64(links.first[u8(node) + u8(1)]) - place) * (sign & 1)
        at, n_events = n_events, n_events + left
        while True:
            copy_block(links.target, place, scratch.target, at, 1)
            copy_block(links.weight, place, scratch.change, at, sign)
            if left <= BLOCK:
                break
            place, at, left = place + BLOCK, at + BLOCK, left - BLOCK
    for index in range(n_events):
        field[scratch.target[index]] += scratch.change[index]
    n_due = 0
    for index in range(n_events):
        node = scratch.target[index]
        wants = np.uint8(field[node] > off_up_to)
        due[u8(n_due)] = node
        n_due += wants != wanted[node]
        wanted[node] = wants
    nodes.n_due[row], nodes.n_on[row] = n_due, n_on


@kernel
def simulate(
    links: Links,
    nodes: Nodes,
    history: History,
    scratch: Scratch,
    constants: Constants,
    start: int,
    stimulus: NDArray[np.float64],
    reached: NDArray[np.int64],
    activity: NDArray[np.int32],
    raster: NDArray[np.uint8],
    journal: NDArray[np.int64],
) -> int:
    """One step for each row of `stimulus`, which with `reached` is from `columns_of`.

    `journal` gets the step, node, source, and former and new weight of each rewiring that changed
    a link. Returns their number.
    """
    batch, noted = nodes.on.shape[0], 0
    for index in range(stimulus.shape[0]):
        step, inputs = start + index, stimulus[index]
        n_driven = _list_driven(inputs, reached.size or FEW * inputs.size, scratch.driven)
        widened = scratch.driven[: n_driven if reached.size else 0]
        for at, column in enumerate(widened):
            widened[at], scratch.inputs[reached[column]] = reached[column], inputs[column]
        inputs = scratch.inputs if reached.size else inputs
        is_frequent = links.fractional[0] or constants.likeliest_flip > RARE
        for row in range(batch):
            key, field = bits(constants.noise_key, step * batch + row), nodes.field[row]
            if is_frequent or n_driven > FEW * field.size:
                overruled = frequent_flips(field, inputs, constants, key, scratch)
            elif n_driven:
                overruled = driven_flips(field, inputs, n_driven, constants, key, scratch)
            else:
                overruled = rare_flips(field, constants, key, scratch.target)
            settle(links, nodes, history, scratch, row, step, overruled, constants.off_up_to)
            activity[index, row] = nodes.n_on[row]
        for node in widened:
            scratch.inputs[node] = 0.0
        if raster.size:
            for node in range(raster.shape[1]):
                raster[index, node] = nodes.on[0, node]
        if constants.average_rate:
            update_average(nodes, history, constants.average_rate, scratch.counts)
        if (
            constants.interval
            and (step + 1) % constants.interval == 0
            and step + 1 >= constants.wait
        ):
            for row in range(len(history.average)):
                noted += rewire(
                    links, nodes, history, constants, step, row, scratch.target, journal[noted]
                )
    return noted
