"""How the avalanche exponents depend on the two choices that define an avalanche."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from numpy.typing import ArrayLike

from poise.analysis.avalanche import chosen_threshold, default_threshold, runs_above
from poise.analysis.scaling import Scaling, avalanche_scaling
from poise.core.arrays import number
from poise.core.parameters import whole_number
from poise.core.passes import Frequencies
from poise.core.showing import Rows, Tabled
from poise.data import Counts
from poise.data.binned import as_counts


@dataclass(frozen=True, eq=False)
class SweepPoint(Tabled):
    bin_width: float
    threshold: float
    scaling: Scaling

    def _values(self) -> dict[str, Any]:
        return {"bin_width": self.bin_width, "threshold": self.threshold, **self.scaling._values()}


def sweep_avalanches(
    activity: Counts | ArrayLike,
    factors: Sequence[int] = (1, 2, 4),
    thresholds: Sequence[float] | None = None,
    *,
    bin_width: float | None = None,
) -> Rows[SweepPoint]:
    """The scaling with `factors` steps merged into one bin, at each of `thresholds` per bin.

    By default each width gets its default threshold and a higher one: the median of what exceeds
    it. `bin_width` is the length of one step, and only labels the results. For bins finer than
    the default, pass `bin_spikes(times, finest)`.
    """
    counts = as_counts(activity)
    width = counts.spacing if bin_width is None else number("bin_width", bin_width)
    points = Rows[SweepPoint]()
    for factor in factors:
        factor = whole_number("factor", factor, 1, int(counts.lengths.max()))
        merged = counts.counts(factor * counts.spacing)
        for threshold in _usual_thresholds(merged) if thresholds is None else thresholds:
            points.append(_point(merged, threshold, factor * width))
    return points


def _point(counts: Counts, threshold: float, width: float) -> SweepPoint:
    found = runs_above(counts, chosen_threshold(counts, threshold))
    return SweepPoint(width, found.threshold, avalanche_scaling(found.size, found.duration))


def _usual_thresholds(counts: Counts) -> list[float]:
    default, seen = default_threshold(counts), Frequencies(counts.values)
    if not (above := int(seen.counts[seen.values > default].sum())):
        return [default]
    return [default, seen.ranked(counts.values.size - above + (above - 1) // 2)]
