"""The step of propagation: the time that spikes take to cause spikes. A bin is only a bin."""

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


def in_steps(data: Data, step: float | None = None) -> Counts | Raster:
    """The data in bins of about one step; by unit, if two or more units were active."""
    width = nearest_bin(data, chosen_step(data, step))
    if isinstance(data, Counts) or data.unit_names.size < 2:
        return data.counts(width)
    raster = data.raster(width)
    active = (raster.values.sum(axis=1) > 0).sum()
    return raster if active > 1 else raster.counts()
