"""Whether each step's activity is the offspring of the step before, and how much of it there is.

A fully seen branching process has three marks that shared drive does not have together. Given the
present count a > 0, the next count has a mean of h + m a − c a² (input, offspring, saturation),
has a variance in proportion to that mean, and does not depend on earlier counts.
"""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from poise.analysis import _bootstrap
from poise.analysis._arrays import Floats, Integers, Numbers, Range, non_negative
from poise.analysis.fitting.tally import runs
from poise.core.errors import InputError

_PAST_WINDOWS = (1, 8, 64)
_CLASSES = 14
_LEAST_PER_CLASS = 30
_LEAST_STEPS = 10 * _bootstrap.BLOCKS


@dataclass(frozen=True, eq=False)
class Propagation:
    """How the next step depends on an active one. Intervals are 95%, by block bootstrap."""

    m: float
    """Offspring per active unit in the limit of low activity, so free of saturation."""
    interval: Range
    drive: float
    """h, the events per active step that are not offspring.

    Where activity is not in whole counts, its least positive value stands for one event.
    """
    drive_interval: Range
    drive_in_silence: float | None
    """The mean events after a silent step, or None if silence is rare."""
    slope: float
    """The plain slope of the next count against the present one."""
    slope_interval: Range
    variance_exponent: float
    """β in variance ∝ mean^β: 1 for offspring, 0 for added noise, 2 for a fluctuating gain."""
    dispersion: float
    """Variance over mean of the next count: 1 for Poisson offspring."""
    memory: float
    """The largest weight that the last 1, 8 or 64 steps' mean earns beside the present count."""
    memory_interval: Range
    present: Floats = field(repr=False)
    """The mean present count in each class of steps."""
    next_mean: Floats = field(repr=False)
    next_variance: Floats = field(repr=False)


def propagation(activity: ArrayLike) -> Propagation:
    """Regress each count on the one before.

    Silent steps are left out, as they tell of the drive and not of propagation. So is the busiest
    tenth where counts range widely, since saturation there is no longer a small correction.
    """
    counts = non_negative("activity", activity)
    steps, lowest, low = _regressed_steps(counts)
    present = counts[steps]
    present.sort()  # in place: a long recording leaves little room for copies
    present, seen = runs(present)
    centre = np.average(present, weights=seen)
    spread = np.sqrt(np.average((present - centre) ** 2, weights=seen))
    if present.size == 1:
        raise InputError(f"Nearly every active step has the same count, {centre:g}.")
    event = 1 if counts.dtype.kind == "i" else counts[counts > 0].min()
    after_silence = counts[1:][counts[:-1] == 0] / event
    edges = np.geomspace(max(lowest, low / 2), present.max(), _CLASSES)

    moments, class_sums = [], np.zeros((6, _CLASSES + 1))
    for block in np.array_split(steps, _bootstrap.BLOCKS):
        first = block[0] - _PAST_WINDOWS[-1]
        scaled, at = (counts[first : block[-1] + 2] - centre) / spread, block - first
        now, following, running_total = scaled[at], scaled[at + 1], np.cumsum(np.append(0, scaled))
        pasts = [(running_total[at] - running_total[at - n]) / n for n in _PAST_WINDOWS]
        rows = np.array([np.ones_like(now), now, now**2, *pasts, following])
        moments.append((rows / np.maximum(counts[block], low)) @ rows.T)
        label = edges.searchsorted(counts[block], "right")
        summed = (*rows[:3], following, following**2, now * following)
        class_sums += [np.bincount(label, each, _CLASSES + 1) for each in summed]
    totals = _bootstrap.resampled(np.array(moments))

    slope = _coefficients(totals, [0, 1])[1]
    members, class_present, mean, variance = _classes(class_sums[:, 1:], slope[0], centre, spread)
    # Counts that stay below four neither saturate nor could show it.
    terms = [0, 1, 2] if seen[present >= 4 * event].sum() >= _LEAST_PER_CLASS else [0, 1]
    level, linear, curvature = [*_coefficients(totals, terms), 0.0][:3]
    silence = -centre / spread
    m = linear + 2 * curvature * silence
    drive = (centre + spread * (level + linear * silence + curvature * silence**2)) / event
    pasts_added = [*terms, *range(3, 3 + len(_PAST_WINDOWS))]
    memories = _coefficients(totals, pasts_added)[len(terms) :]
    memory = max(memories, key=lambda each: abs(each[0]) - 3 * _bootstrap.standard_error(each))
    return Propagation(
        m=float(m[0]),
        interval=_bootstrap.interval(m),
        drive=float(drive[0]),
        drive_interval=_bootstrap.interval(drive),
        drive_in_silence=float(after_silence.mean())
        if after_silence.size >= _LEAST_STEPS
        else None,
        slope=float(slope[0]),
        slope_interval=_bootstrap.interval(slope),
        variance_exponent=float(_bootstrap.slopes(np.log(mean), np.log(variance), members)),
        dispersion=float(members @ (variance / mean) / max(members.sum(), 1) / event),
        memory=float(memory[0]),
        memory_interval=_bootstrap.interval(memory),
        present=class_present,
        next_mean=mean,
        next_variance=variance,
    )


def _coefficients(moments: Floats, terms: list[int]) -> Floats:
    """Least-squares coefficients of the last variable on some others: [term, resample]."""
    gram = moments[:, terms][:, :, terms]
    return np.asarray((np.linalg.pinv(gram, hermitian=True) @ moments[:, terms, -1:])[..., 0].T)


def _regressed_steps(counts: Numbers) -> tuple[Integers, float, float]:
    """The steps to regress on, their lowest count outside any transient, and a typical low one."""
    active = counts > 0
    active[: _PAST_WINDOWS[-1]] = active[-1] = False
    if (count := np.count_nonzero(active)) < _LEAST_STEPS:
        raise InputError(f"{count} steps are active; it takes {_LEAST_STEPS}.")
    shares = [0.005, 0.1, 0.9]
    lowest, low, high = np.quantile(counts[active], shares, method="lower", overwrite_input=True)
    return np.flatnonzero(active & (counts <= max(high, 5 * low))), float(lowest), float(low)


def _classes(
    sums: Floats, slope: float, centre: float, spread: float
) -> tuple[Floats, Floats, Floats, Floats]:
    """For classes of like counts: members, mean count, and the next count's mean and variance.

    `sums` are those of 1, x, x², y, y² and xy, for standardised present and next counts x and y.
    """
    sums = sums[:, sums[0] >= _LEAST_PER_CLASS]
    x, xx, y, yy, xy = sums[1:] / sums[0]
    # Var(y − slope·x) leaves out what is due to the spread of counts within a class.
    variance = yy - y**2 - 2 * slope * (xy - x * y) + slope**2 * (xx - x**2)
    mean = centre + spread * y
    kept = (mean > 0) & (variance > 1e-12 * (xx + yy))
    return sums[0, kept], (centre + spread * x)[kept], mean[kept], spread**2 * variance[kept]
