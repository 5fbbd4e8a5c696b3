"""Whether each step's activity is the offspring of the step before, and how much of it there is.

A fully seen branching process has three marks that shared drive does not have together. Given the
present count a > 0, the next count has a mean of h + m a − c a² (input, offspring, saturation),
has a variance in proportion to that mean, and does not depend on earlier counts.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from poise.analysis import _bootstrap
from poise.core._jit import jit
from poise.core.arrays import Floats, Integers, Numbers, Range
from poise.core.errors import InputError
from poise.core.passes import Frequencies, dot, parts
from poise.core.showing import Plottable, Tabled
from poise.core.threads import on_threads, threads_for_pass
from poise.data import Counts
from poise.data.binned import as_counts

u8 = np.uint64
_PAST_WINDOWS = (1, 8, 64)
_TERMS = len(_PAST_WINDOWS) + 4
_CLASSES = 14
_LEAST_PER_CLASS = 30
_LEAST_STEPS = 10 * _bootstrap.BLOCKS
_LEAST_SATURATING = 4
"""Counts that stay below this neither saturate nor could show it."""
_SURE_ERRORS = 3
_RIDGE = 1e-11
_TRANSIENT_SHARE, _LOW_SHARE, _BUSY_SHARE = 0.005, 0.1, 0.1
_NARROW_RANGE = 5
"""Counts up to this many times a low one are never left out as busy."""


@dataclass(frozen=True, eq=False)
class Propagation(Tabled, Plottable):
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
    lowest: float
    """The lowest count outside any transient, in events."""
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

    _curve = ("present", "next_mean", "next_variance")


class _Regressed(NamedTuple):
    """The steps to regress on."""

    is_chosen: NDArray[np.bool_]
    counts: Numbers
    """Their distinct counts, in order, each `seen` so often."""
    seen: Integers
    lowest: float
    """The lowest count outside any transient."""
    low: float
    """A typical low one."""


@dataclass(frozen=True)
class _Sums:
    """What the regressions need. x and y are the present and the next count, standardised."""

    moments: Floats
    """[resample, i, j]: weighted products of 1, x, x², the past means, and y."""
    by_class: Floats
    """The sums of 1, x, x², y, y² and xy in each class of like counts."""
    centre: float
    spread: float
    terms: list[int]
    """Those of 1, x and x² that the mean of y is fitted with."""


def propagation(activity: Counts | ArrayLike) -> Propagation:
    """Regress each count on the one before.

    Silent steps are left out, as they tell of the drive and not of propagation. So is the busiest
    tenth where counts range widely, since saturation there is no longer a small correction.
    """
    series = as_counts(activity)
    counts, regressed = series.values, _regressed_steps(series)
    event = 1 if counts.dtype.kind == "i" else counts[counts > 0].min()
    sums = _gather(counts, regressed, event)
    m, drive = _offspring_and_drive(sums)
    slope, memory = _coefficients(sums.moments, [0, 1])[1], _memory(sums)
    members, present, mean, variance = _classes(sums, slope[0])
    return Propagation(
        m=float(m[0]),
        interval=_bootstrap.interval(m),
        drive=float(drive[0] / event),
        drive_interval=_bootstrap.interval(drive / event),
        drive_in_silence=_drive_in_silence(series, event),
        lowest=regressed.lowest / event,
        slope=float(slope[0]),
        slope_interval=_bootstrap.interval(slope),
        variance_exponent=_variance_exponent(members, mean, variance),
        dispersion=_dispersion(members, mean, variance) / event,
        memory=float(memory[0]),
        memory_interval=_bootstrap.interval(memory),
        present=present,
        next_mean=mean,
        next_variance=variance,
    )


def _offspring_and_drive(sums: _Sums) -> tuple[Floats, Floats]:
    """m and h in E[next | a] = h + m a − c a²: the fit's slope and level at a = 0."""
    fitted = _coefficients(sums.moments, sums.terms)
    level, linear, curvature = np.pad(fitted, ((0, 3 - len(fitted)), (0, 0)))
    silence = -sums.centre / sums.spread
    at_silence = level + linear * silence + curvature * silence**2
    return linear + 2 * curvature * silence, sums.centre + sums.spread * at_silence


def _memory(sums: _Sums) -> Floats:
    """Of the w_n in E[next | a, past] = h + m a − c a² + Σ_n w_n · mean of n steps, the surest."""
    with_pasts = [*sums.terms, *range(3, 3 + len(_PAST_WINDOWS))]
    weights = _coefficients(sums.moments, with_pasts)[len(sums.terms) :]
    return np.asarray(
        max(weights, key=lambda w: abs(w[0]) - _SURE_ERRORS * _bootstrap.standard_error(w))
    )


def _variance_exponent(members: Floats, mean: Floats, variance: Floats) -> float:
    """β in Var[next | a] ∝ E[next | a]^β"""
    return float(_bootstrap.slopes(np.log(mean), np.log(variance), members))


def _dispersion(members: Floats, mean: Floats, variance: Floats) -> float:
    """⟨Var[next | a] / E[next | a]⟩"""
    return float(members @ (variance / mean) / max(members.sum(), 1))


def _drive_in_silence(series: Counts, event: float) -> float | None:
    """E[next | a = 0]"""
    silent = series.values == 0
    silent[series.offsets - 1] = False  # each segment's last step
    if (count := np.count_nonzero(silent)) < _LEAST_STEPS:
        return None
    return float(dot(series.values[1:], silent[:-1]) / (count * event))


@jit
def _add_products(
    counts: Floats,
    steps: Integers,
    centre: float,
    spread: float,
    low: float,
    edges: Floats,
    moments: Floats,
    by_class: Floats,
) -> None:
    """Each step's terms of `_Sums`, the moments as a lower triangle.

    Its weight is the inverse of its count, or of `low`.
    """
    scaled, before = np.empty((2, counts.size))
    total, per_spread, (short, middle, long) = 0.0, 1 / spread, _PAST_WINDOWS
    for step, count in enumerate(counts):
        scaled[step], before[step] = (count - centre) * per_spread, total
        total += scaled[step]
    products, sums = np.zeros((_TERMS, _TERMS)), np.zeros(by_class.shape)  # threads share no line
    for step in steps:
        now, following, count = scaled[u8(step)], scaled[u8(step + 1)], counts[u8(step)]
        row = (  # a tuple stays in registers
            1.0,
            now,
            now**2,
            (before[u8(step)] - before[u8(step - short)]) / short,
            (before[u8(step)] - before[u8(step - middle)]) / middle,
            (before[u8(step)] - before[u8(step - long)]) / long,
            following,
        )
        weight, label = 1 / max(count, low), 0
        for one in range(_TERMS):
            weighted = weight * row[one]
            for other in range(one + 1):
                products[one, other] += weighted * row[other]
        for edge in range(_CLASSES):
            label += count >= edges[edge]
        terms = 1.0, now, now**2, following, following**2, now * following
        for place in range(len(terms)):
            sums[u8(label), place] += terms[place]
    for one, other in np.ndindex(products.shape):
        moments[one, other] += products[one, other]
    for label, place in np.ndindex(sums.shape):
        by_class[label, place] += sums[label, place]


def _block_edges(is_chosen: NDArray[np.bool_]) -> list[int]:
    """Where blocks begin that hold equally many of the chosen steps, and where the last ends."""
    pieces = list(parts(is_chosen.size))
    before = np.cumsum([0, *(np.count_nonzero(is_chosen[part]) for part in pieces)])
    size, longer = divmod(before[-1], _bootstrap.BLOCKS)
    edges = []
    for rank in (block * size + min(block, longer) for block in range(_bootstrap.BLOCKS)):
        part = pieces[place := before.searchsorted(rank, "right") - 1]
        edges.append(part.start + np.flatnonzero(is_chosen[part])[rank - before[place]])
    return [*edges, is_chosen.size - 1]


def _gather(counts: Numbers, regressed: _Regressed, event: float) -> _Sums:
    is_chosen, present, seen, lowest, low = regressed
    centre = np.average(present, weights=seen)
    spread = np.sqrt(np.average((present - centre) ** 2, weights=seen))
    if present.size == 1:
        raise InputError(f"Nearly every active step has the same count, {centre:g}.")
    edges = np.geomspace(max(lowest, low / 2), present.max(), _CLASSES)
    moments = np.zeros((_bootstrap.BLOCKS, _TERMS, _TERMS))
    by_class, begins = np.zeros((_bootstrap.BLOCKS, _CLASSES + 1, 6)), _block_edges(is_chosen)

    def fill(block: int) -> None:
        past, sums = _PAST_WINDOWS[-1], (moments[block], by_class[block])
        for part in parts(begins[block + 1], begins[block]):
            near = counts[part.start - past : part.stop + 1].astype(np.float64)
            steps = past + np.flatnonzero(is_chosen[part])
            _add_products(near, steps, centre, spread, low, edges, *sums)

    list(on_threads(fill, range(_bootstrap.BLOCKS), threads_for_pass(counts.size)))
    moments += np.tril(moments, -1).mT
    can_saturate = seen[present >= _LEAST_SATURATING * event].sum() >= _LEAST_PER_CLASS
    terms = [0, 1, 2] if can_saturate else [0, 1]
    return _Sums(_bootstrap.resampled(moments), by_class.sum(0)[1:].T, centre, spread, terms)


def _coefficients(moments: Floats, terms: list[int]) -> Floats:
    """Least-squares coefficients of the last variable on some others: [term, resample]."""
    gram = moments[:, terms][:, :, terms]
    # The ridge is for terms that coincide, as x and x² do where there are only two counts.
    ridge = _RIDGE * np.trace(gram, axis1=1, axis2=2)[:, None, None] * np.eye(len(terms))
    return np.asarray(np.linalg.solve(gram + ridge, moments[:, terms, -1:])[..., 0].T)


def _regressed_steps(series: Counts) -> _Regressed:
    counts = series.values
    active = counts > 0
    for first in series.offsets:  # each step needs its past and its next in the same segment
        active[first : first + _PAST_WINDOWS[-1]] = active[first - 1] = False
    if (count := np.count_nonzero(active)) < _LEAST_STEPS:
        raise InputError(f"{count} steps are active; it takes {_LEAST_STEPS}.")
    seen = Frequencies(counts, active)
    shares = _TRANSIENT_SHARE, _LOW_SHARE, 1 - _BUSY_SHARE
    lowest, low, high = (seen.ranked(int(share * (count - 1))) for share in shares)
    most = max(high, _NARROW_RANGE * low)
    for part in parts(counts.size):
        active[part] &= counts[part] <= most
    kept = seen.values <= most
    return _Regressed(active, seen.values[kept], seen.counts[kept], float(lowest), float(low))


def _classes(gathered: _Sums, slope: float) -> tuple[Floats, Floats, Floats, Floats]:
    """For classes of like counts: members, mean count, and the next count's mean and variance."""
    centre, spread = gathered.centre, gathered.spread
    sums = gathered.by_class[:, gathered.by_class[0] >= _LEAST_PER_CLASS]
    x, xx, y, yy, xy = sums[1:] / sums[0]
    # Var(y − slope·x) leaves out what is due to the spread of counts within a class.
    variance = yy - y**2 - 2 * slope * (xy - x * y) + slope**2 * (xx - x**2)
    mean = centre + spread * y
    kept = (mean > 0) & (variance > 1e-12 * (xx + yy))
    return sums[0, kept], (centre + spread * x)[kept], mean[kept], spread**2 * variance[kept]
