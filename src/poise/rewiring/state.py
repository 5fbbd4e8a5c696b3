"""The arrays and constants that the rewiring network's kernels work on."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from poise.draws import stream_key
from poise.rewiring.links import ONE, Links, to_sparse
from poise.rewiring.params import RewiringParams

LESIONED = -(2**62)
"""The field of a lesioned node, which has no links to change it."""


class Constants(NamedTuple):
    beta: float
    threshold: float
    """θ in fixed point."""
    off_up_to: int
    """The greatest field at which a node is off without noise."""
    likeliest_flip: float
    """The greatest chance that noise overrules a field, while all weights are ±1."""
    interval: int
    """0 if links are fixed."""
    wait: int
    average_rate: float
    """0 in the window form."""
    margin: float
    any_source: bool
    """The notebook's rule: a source is drawn among all nodes, linked or not."""
    noise_key: np.uint64
    rewiring_key: np.uint64


class Nodes(NamedTuple):
    """Arrays with a row for each state vector of the batch.

    Between steps, `field = W on` and `wanted = field > θ`, and the first `n_due` entries of `due`
    include every node where `wanted` and `on` differ.
    """

    on: NDArray[np.uint8]
    field: NDArray[np.int64]
    wanted: NDArray[np.uint8]
    due: NDArray[np.uint32]
    n_due: NDArray[np.int64]
    n_on: NDArray[np.int64]


class History(NamedTuple):
    """What the rule knows of each node."""

    changed_at: NDArray[np.int64]
    """The last step that changed the node."""
    average: NDArray[np.float64]
    """The moving average of its activity: one row for the whole batch, or one for each of its."""


def blank_history(params: RewiringParams) -> History:
    return History(np.full(params.n, -1), np.zeros((params.separate_rows, params.n)))


class Scratch(NamedTuple):
    target: NDArray[np.uint32]
    change: NDArray[np.int32]
    """With `target`: the changes to fields that one step causes."""
    noise: NDArray[np.float32]
    counts: NDArray[np.int32]
    driven: NDArray[np.uint32]
    inputs: NDArray[np.float64]
    """Zeros, but within a step of a narrow drive."""


def constants(params: RewiringParams, seed: int) -> Constants:
    nearest_field = abs(params.threshold - round(params.threshold))
    odds = math.exp(-2 * params.beta * nearest_field)
    return Constants(
        params.beta,
        params.threshold * ONE,
        math.floor(params.threshold * ONE),
        odds / (1 + odds),
        params.interval * params.rewiring,
        params.wait,
        params.average_rate * (params.form == "average"),
        params.margin,
        params.preset == "notebook",
        stream_key(seed, "noise"),
        stream_key(seed, "rewiring"),
    )


def nodes_for(
    on: NDArray[np.uint8], links: Links, rewirings: int, off_up_to: int, lesioned: NDArray[np.int64]
) -> Nodes:
    batch, n = on.shape
    field = np.ascontiguousarray((to_sparse(links) @ on.T).T, np.int64)
    field[:, lesioned] = LESIONED
    due = np.zeros((batch, 2 * n + 1 + rewirings), np.uint32)  # every node, noise, and rewirings
    due[:, :n] = np.arange(n)
    wanted = (field > off_up_to).view(np.uint8)
    return Nodes(on, field, wanted, due, np.full(batch, n), on.sum(axis=1, dtype=np.int64))


def scratch_for(links: Links) -> Scratch:
    n = links.first.size - 1
    events = links.target.size + n
    arrays: Any = (
        np.empty(events, "u4"),
        np.empty(events, "i4"),
        np.empty(n, "f4"),
        np.empty(n, "i4"),
        np.empty(n, "u4"),
        np.zeros(n),
    )
    return Scratch(*arrays)


def bytes_needed(n: int, batch: int, n_links: float) -> float:
    return n * (30 * batch + 48) + 80 * n_links
