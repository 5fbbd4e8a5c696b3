"""Surrogate spike trains, which keep some of a recording's structure and destroy the rest.

Each returns a new time for every spike, in the order given, so unit labels still match.
"""

import numpy as np
from numpy.typing import ArrayLike

from poise.core.arrays import Floats, Integers, finite, number
from poise.core.errors import InputError
from poise.core.parameters import whole_number
from poise.core.passes import add_at
from poise.data import Counts, Raster, Spikes
from poise.data.spikes import numbered_units


def shift_units(times: ArrayLike, units: ArrayLike, *, seed: int = 0) -> Floats:
    """Rotate each unit's train around the recording by its own random amount.

    Each unit keeps its rate and its bursts; all coordination between units is lost.
    """
    spikes, first, span = _spanned(times)
    unit = numbered_units(units, spikes.size)[1]
    shifts = np.random.default_rng(whole_number("seed", seed)).uniform(0, span, unit.max() + 1)
    return np.asarray(first + (spikes - first + shifts[unit]) % span)


def jitter(times: ArrayLike, width: float, *, seed: int = 0) -> Floats:
    """Move each spike by up to ± `width`, uniformly, reflecting at the recording's ends.

    Slow shared changes of rate are kept; order and timing finer than `width` are lost.
    """
    spikes, first, span = _spanned(times)
    width, random = number("width", width), np.random.default_rng(whole_number("seed", seed))
    moved = spikes - first + random.uniform(-width, width, spikes.size)
    return np.asarray(first + span - np.abs(moved % (2 * span) - span))


def _spanned(times: ArrayLike) -> tuple[Floats, float, float]:
    spikes = finite("times", times).astype(np.float64)
    if spikes.min() == spikes.max():
        raise InputError(f"All spike times are {spikes[0]:g}, so they cannot be rearranged.")
    return spikes, float(spikes.min()), float(np.ptp(spikes))


def _shifts(units: int, bins: int, seed: int) -> Integers:
    return np.random.default_rng(whole_number("seed", seed)).integers(bins, size=units)


def shifted_raster(raster: Raster, *, seed: int = 0) -> Raster:
    """`shift_units` for a raster: each unit's row is rotated through the observed bins."""
    rows = raster.sparse
    rotated, bins = rows.copy(), rows.shape[1]
    for unit, shift in enumerate(_shifts(rows.shape[0], bins, seed).tolist()):
        own = slice(rows.indptr[unit], rows.indptr[unit + 1])
        places, values = rows.indices[own], rows.data[own]
        cut = places.searchsorted(bins - shift)
        np.concatenate(
            [places[cut:] - (bins - shift), places[:cut] + shift], out=rotated.indices[own]
        )
        np.concatenate([values[cut:], values[:cut]], out=rotated.data[own])
    return raster.rearranged(rotated)


def shifted_counts(data: Spikes | Raster, bin_width: float, *, seed: int = 0) -> Counts:
    """The counts of `shifted_raster`, which for spikes need no raster."""
    if isinstance(data, Raster):
        return shifted_raster(data.raster(bin_width), seed=seed).counts()
    bins = data.bins(bin_width)
    shifts, counts = _shifts(data.unit_names.size, bins.size, seed), np.zeros(bins.size, np.int32)
    for part, places in bins.places():  # a place below 0 counts from the end
        add_at(counts, places + shifts.take(data.unit_index[part]) - bins.size)
    return data.counted_in(bins, counts)
