"""Whether each step's activity is the offspring of the step before, and how much of it there is.

A fully seen branching process has three marks that shared drive does not have together. Given the
present count a > 0, the next count has a mean of h + m a − c a² (input, offspring, saturation),
has a variance in proportion to that mean, and does not depend on earlier counts.
"""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from poise.analysis import _bootstrap
from poise.analysis._arrays import Floats, Range, non_negative
from poise.errors import InputError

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
    given = non_negative("activity", activity)
    counts = given.astype(np.float64)
    steps = np.flatnonzero(counts[_PAST_WINDOWS[-1] : -1]) + _PAST_WINDOWS[-1]
    if steps.size < _LEAST_STEPS:
        raise InputError(f"{steps.size} steps are active; it takes {_LEAST_STEPS}.")
    low, high = np.quantile(counts[steps], [0.1, 0.9], method="lower")
    steps = steps[counts[steps] <= max(high, 5 * low)]
    present, following = counts[steps], counts[steps + 1]
    centre, spread = present.mean(), present.std()
    if present.min() == present.max():
        raise InputError(f"Nearly every active step has the same count, {centre:g}.")

    event = 1 if given.dtype.kind == "i" else counts[counts > 0].min()
    after_silence = counts[1:][counts[:-1] == 0] / event
    running_total = np.concatenate([[0], np.cumsum(counts - centre)])
    moments = []
    for block in np.array_split(steps, _bootstrap.BLOCKS):
        now = (counts[block] - centre) / spread
        pasts = [(running_total[block] - running_total[block - n]) / n for n in _PAST_WINDOWS]
        rest = np.array([*pasts, counts[block + 1] - centre]) / spread
        rows = np.vstack([np.ones_like(now), now, now**2, rest])
        moments.append((rows / np.maximum(counts[block], low)) @ rows.T)
    totals = _bootstrap.resampled(np.array(moments))

    slope = _coefficients(totals, [0, 1])[1]
    members, class_present, mean, variance = _classes(present, following, slope[0], low)
    # Counts that stay below four neither saturate nor could show it.
    terms = [0, 1, 2] if members.size >= 4 else [0, 1]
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


def _classes(
    present: Floats, following: Floats, slope: float, low: float
) -> tuple[Floats, Floats, Floats, Floats]:
    """For classes of like counts: members, mean count, and the next count's mean and variance."""
    position = np.log(np.maximum(present, low / 2))
    position -= position.min()
    label = (position * (_CLASSES / (position.max() or 1))).astype(np.intp)
    members = np.bincount(label).astype(np.float64)

    def class_mean(values: Floats) -> Floats:
        return np.asarray(np.bincount(label, values) / np.maximum(members, 1))

    count, mean = class_mean(present), class_mean(following)
    # The slope takes out what is due to the spread of counts within a class.
    variance = class_mean((following - slope * present - (mean - slope * count)[label]) ** 2)
    kept = (members >= _LEAST_PER_CLASS) & (mean > 0) & (variance > 0)
    return members[kept], count[kept], mean[kept], variance[kept]
