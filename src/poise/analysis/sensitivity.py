"""How the avalanche exponents depend on the two choices that define an avalanche."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from poise.analysis.avalanche import avalanches, default_threshold
from poise.analysis.scaling import Scaling, avalanche_scaling
from poise.core.arrays import Numbers, non_negative, number
from poise.core.parameters import whole_number


@dataclass(frozen=True, eq=False)
class SweepPoint:
    bin_width: float
    threshold: float
    scaling: Scaling


def sweep_avalanches(
    activity: ArrayLike,
    factors: Sequence[int] = (1, 2, 4),
    thresholds: Sequence[float] | None = None,
    *,
    bin_width: float = 1.0,
) -> list[SweepPoint]:
    """The scaling with `factors` steps merged into one bin, at each of `thresholds` per bin.

    By default each width gets its default threshold and a higher one: the median of what exceeds
    it. `bin_width` is the length of one step, and only labels the results. For bins finer than
    the default, pass `bin_spikes(times, finest)`.
    """
    counts, step = non_negative("activity", activity), number("bin_width", bin_width)
    points = []
    for factor in factors:
        factor = whole_number("factor", factor, 1, counts.size)
        bins = counts[: counts.size // factor * factor].reshape(-1, factor)
        merged = counts if factor == 1 else np.einsum("ij->i", bins)
        for threshold in _usual_thresholds(merged) if thresholds is None else thresholds:
            found = avalanches(merged, threshold)
            scaling = avalanche_scaling(found.size, found.duration)
            points.append(SweepPoint(factor * step, found.threshold, scaling))
    return points


def _usual_thresholds(counts: Numbers) -> list[float]:
    default = default_threshold(counts)
    above = counts[counts > default]
    if not above.size:
        return [default]
    return [default, np.quantile(above, 0.5, method="lower", overwrite_input=True).item()]
