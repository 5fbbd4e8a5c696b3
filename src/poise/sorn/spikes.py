"""Which units of a population are active, in the three forms that the kernels read."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from poise.core._jit import inline
from poise.core.bitsets import list_members, words_for

u8 = np.uint64


class Firing(NamedTuple):
    on: NDArray[np.uint8]
    """1 for an active unit, else 0. The other fields follow from it by `index_spikes`."""
    octets: NDArray[np.uint64]
    """The memory of `on`, eight units to an element."""
    words: NDArray[np.uint64]
    units: NDArray[np.uint32]
    """The active units in rising order, then the index of the silent padding unit."""
    length: NDArray[np.int64]


def silence(n_units: int) -> Firing:
    n_words = words_for(n_units)
    octets = np.zeros(8 * n_words, u8)
    units = np.full(n_units + 8, n_units, np.uint32)
    on = octets.view(np.uint8)[:n_units]
    return Firing(on, octets, np.zeros(n_words, u8), units, np.zeros(1, np.int64))


@inline
def index_spikes(spikes: Firing) -> None:
    for index in range(spikes.words.size):
        word = u8(0)
        for octet in range(8):  # the product gathers eight bytes' low bits in its top byte
            gathered = spikes.octets[u8(8 * index + octet)] * u8(0x0102040810204080)
            word |= (gathered >> u8(56)) << u8(8 * octet)
        spikes.words[index] = word
    count = list_members(spikes.words, spikes.units)
    spikes.length[0] = count
    for offset in range(4):
        spikes.units[u8(count + offset)] = spikes.on.size
