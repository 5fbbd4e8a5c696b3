"""A virtual electrode: the spikes of a few units, kept as events."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from poise.core.arrays import Integers
from poise.core.errors import InputError
from poise.core.model import Arrays
from poise.draws import stream_key

_RASTER_BYTES = 4_000_000


def chosen_units(wanted: int | Sequence[int], n_units: int, seed: int) -> tuple[int, ...]:
    """In order. For one seed, a smaller number of random units is a part of a larger one."""
    if isinstance(wanted, int):
        if not 1 <= wanted <= n_units:
            raise InputError(f"observe = {wanted} is not allowed. Give: 1 to {n_units:,} units.")
        order = np.random.default_rng(stream_key(seed, "electrode")).permutation(n_units)
        return tuple(sorted(order[:wanted].tolist()))
    if not wanted or min(wanted) < 0 or max(wanted) >= n_units:
        raise InputError(
            f"observe = {wanted!r:.60} is not allowed. Give: units from 0 to {n_units - 1:,}."
        )
    return tuple(sorted(set(wanted)))


def events(raster: NDArray[np.uint8]) -> tuple[Integers, Integers]:
    """The row and the unit of each spike in a packed raster."""
    octets = raster.ravel()
    whole = octets.size // 8
    # Eight bytes at a time, and as truth values, which NumPy finds far faster than numbers.
    places = np.flatnonzero(octets[: 8 * whole].view(np.uint64) != 0)
    kept = np.append(
        octets[: 8 * whole].view(np.uint64)[places].view(np.uint8), octets[8 * whole :]
    )
    bits = np.flatnonzero(np.unpackbits(kept, bitorder="little").view(np.bool_))
    return np.divmod(64 * np.append(places, whole)[bits >> 6] + (bits & 63), 8 * raster.shape[1])


class Electrode:
    def __init__(self, units: Sequence[int], n_units: int) -> None:
        self._mask = np.packbits(np.isin(np.arange(n_units), units), bitorder="little")
        self.most_steps = 1 + _RASTER_BYTES // self._mask.size
        self._seen = np.empty((self.most_steps, self._mask.size), np.uint8)

    def channels(self, raster: NDArray[np.uint8], first_step: int) -> Arrays:
        """For up to `most_steps` rows of a packed raster."""
        rows, units = events(np.bitwise_and(raster, self._mask, out=self._seen[: len(raster)]))
        return {"observed_steps": first_step + rows, "observed_units": units.astype(np.int32)}
