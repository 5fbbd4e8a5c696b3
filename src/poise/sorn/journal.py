"""Noting which synapses are born and die, by comparing the links with those of the step before."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from poise.core._jit import inline
from poise.core.bitsets import lowest_bit, without_lowest
from poise.core.turnover import events
from poise.sorn.weights import Weights, is_linked

_SPARE_ROWS = 65_536


class Journal(NamedTuple):
    """Of one matrix. One without rows notes nothing."""

    links: NDArray[np.uint64]
    rows: NDArray[np.int32]
    """The step within this call, post, pre, and 1 for a birth. Only pages in use take memory."""
    length: NDArray[np.int64]


CLOSED = Journal(np.empty((0, 0), np.uint64), np.empty((0, 4), np.int32), np.zeros(1, np.int64))


def opened(weights: Weights) -> Journal:
    rows = np.empty((weights.n_allowed[0] + _SPARE_ROWS, 4), np.int32)
    return Journal(weights.links.copy(), rows, np.zeros(1, np.int64))


def taken(journal: Journal, first_step: int) -> NDArray[np.void]:
    """The events so far, which the journal then forgets."""
    row, post, pre, born = journal.rows[: journal.length[0]].T
    journal.length[0] = 0
    return events(first_step + row.astype(np.int64), post, pre, born)


@inline
def note(journal: Journal, weights: Weights, row: int) -> bool:
    """Returns whether the next step's events are sure to fit too."""
    if not (journal.rows.size and weights.n_changes[0]):
        return True
    weights.n_changes[0] = 0
    seen, links = journal.links.reshape(-1), weights.links.reshape(-1)
    for place in range(links.size):
        changed, seen[place] = seen[place] ^ links[place], links[place]
        while changed:
            pre, index = divmod(place, weights.links.shape[1])
            post, event = 64 * index + lowest_bit(changed), journal.rows[journal.length[0]]
            event[0], event[1], event[2], event[3] = row, post, pre, is_linked(weights, post, pre)
            journal.length[0] += 1
            changed = without_lowest(changed)
    return bool(journal.length[0] <= _SPARE_ROWS)
