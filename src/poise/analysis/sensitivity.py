"""How the avalanche exponents depend on the two choices that define an avalanche."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from poise.analysis.avalanche import avalanches, default_threshold
from poise.analysis.scaling import Scaling, avalanche_scaling
from poise.core.arrays import number
from poise.core.parameters import whole_number
from poise.data import Counts
from poise.data.binned import as_counts


@dataclass(frozen=True, eq=False)
class SweepPoint:
    bin_width: float
    threshold: float
    scaling: Scaling


def sweep_avalanches(
    activity: Counts | ArrayLike,
    factors: Sequence[int] = (1, 2, 4),
    thresholds: Sequence[float] | None = None,
    *,
    bin_width: float | None = None,
) -> list[SweepPoint]:
    """The scaling with `factors` steps merged into one bin, at each of `thresholds` per bin.

    By default each width gets its default threshold and a higher one: the median of what exceeds
    it. `bin_width` is the length of one step, and only labels the results. For bins finer than
    the default, pass `bin_spikes(times, finest)`.
    """
    counts = as_counts(activity)
    width = counts.spacing if bin_width is None else number("bin_width", bin_width)
    points = []
    for factor in factors:
        factor = whole_number("factor", factor, 1, int(counts.lengths.max()))
        merged = counts.counts(factor * counts.spacing)
        for threshold in _usual_thresholds(merged) if thresholds is None else thresholds:
            found = avalanches(merged, threshold)
            scaling = avalanche_scaling(found.size, found.duration)
            points.append(SweepPoint(factor * width, found.threshold, scaling))
    return points


def _usual_thresholds(counts: Counts) -> list[float]:
    default = default_threshold(counts)
    above = counts.activity[counts.activity > default]
    if not above.size:
        return [default]
    return [default, np.quantile(above, 0.5, method="lower", overwrite_input=True).item()]
