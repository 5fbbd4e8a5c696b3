"""The step of propagation: the time that spikes take to cause spikes. A bin is only a bin."""

from typing import TypeGuard

import numpy as np

from poise.core.arrays import number
from poise.data import Counts, Data, Raster, Spikes

USUAL_STEP = 0.004
"""Seconds, as in Wilting and Priesemann (2018)."""


def chosen_step(data: Data, step: float | None) -> float:
    """On the data's clock. Where that has no unit, the default is one bin."""
    if step is not None:
        return number("step", step)
    return USUAL_STEP if isinstance(data, Spikes) or data.in_seconds else data.spacing


def nearest_bin(data: Data, wanted: float) -> float:
    """The nearest width that holds a whole number of the data's bins or ticks, and at least one."""
    finest = data.tick if isinstance(data, Spikes) else data.spacing
    if not finest:
        return wanted
    whole = finest * max(1, round(wanted / finest))
    return wanted if abs(whole / wanted - 1) < 1e-9 else whole


def has_units(data: Data) -> TypeGuard[Spikes | Raster]:
    """Whether two or more units were active."""
    if isinstance(data, Spikes):
        return bool(data.times.size and data.unit_index.min() < data.unit_index.max())
    return isinstance(data, Raster) and bool((data.values.sum(axis=1) > 0).sum() > 1)


def in_steps(data: Data, step: float | None = None) -> Counts | Raster:
    """The data in bins of about one step; by unit, if it `has_units`."""
    width = nearest_bin(data, chosen_step(data, step))
    if not has_units(data):
        return data.counts(width)
    return data.raster(width, dtype=np.int32) if isinstance(data, Spikes) else data.raster(width)
