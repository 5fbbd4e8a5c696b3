"""The exponents of avalanches, and the relation that ties them together at a critical point."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from poise.analysis import _bootstrap
from poise.analysis.fitting import PowerLawFit, fit_power_law
from poise.core.arrays import Floats, Integers, Numbers, Range, bounds, positive
from poise.core.errors import InputError, if_possible
from poise.core.passes import Frequencies, dot, overlapping
from poise.core.showing import Plottable, Tabled

EXPONENTS = ("size_exponent", "duration_exponent", "size_against_duration")
_FULL_WEIGHT = 10
_LEAST_AVALANCHES = 50
MOST_DISTANCE = 0.05
_LEAST_DECADES = 0.9
_LEAST_FITTED = 100
_LEAST_COVER = 0.05
_MOST_EXCESS = 1.5
_MOST_BEND = 0.5
"""The difference between the exponents of a range's lower and upper halves."""


@dataclass(frozen=True)
class Cover:
    """The shares that lie inside a fit's range."""

    avalanches: float
    events: float
    """Of the summed sizes: at a threshold of 0, the spikes."""

    def __str__(self) -> str:
        return f"{self.avalanches:.1%} of the avalanches and {self.events:.1%} of their spikes"


@dataclass(frozen=True, eq=False)
class SizeAgainstDuration(Tabled, Plottable):
    """The fit of ⟨size⟩ = prefactor · duration^γ."""

    exponent: float
    interval: Range
    """95%, by block bootstrap."""
    prefactor: float
    duration_range: Range
    duration: Numbers = field(repr=False)
    """Every duration that occurs, fitted or not."""
    mean_size: Floats = field(repr=False)
    count: Integers = field(repr=False)
    resamples: Floats = field(repr=False)

    _curve = ("duration", "mean_size", "count")


@dataclass(frozen=True, eq=False)
class Crackling(Tabled):
    """The crackling-noise relation γ = (α − 1)/(τ − 1) (Sethna, Dahmen and Myers 2001)."""

    predicted: float
    deviation: float
    """γ less the prediction. Its magnitude is known as DCC."""
    interval: Range
    """Of the deviation: 95%, by block bootstrap with the fit ranges held fixed."""

    def _values(self) -> dict[str, Any]:
        return {"deviation": self.deviation, "interval": self.interval, "predicted": self.predicted}


@dataclass(frozen=True, eq=False)
class Scaling(Tabled, Plottable):
    """What a set of avalanches shows. A part that the data do not allow is None."""

    count: int
    size_fit: PowerLawFit | None = None
    duration_fit: PowerLawFit | None = None
    growth: SizeAgainstDuration | None = None
    crackling: Crackling | None = None
    size_interval: Range | None = None
    """Of the size exponent, by block bootstrap, so that it allows for correlated avalanches."""
    duration_interval: Range | None = None
    size_cover: Cover | None = None
    duration_cover: Cover | None = None
    successive_correlation: float | None = None
    """ρ, the rank correlation of each size with the next."""

    @property
    def exponents(self) -> dict[str, float]:
        """τ, α and γ under the names of their measures; NaN where there is no fit."""
        fits = (self.size_fit, self.duration_fit, self.growth)
        return {
            name: fit.exponent if fit else np.nan for name, fit in zip(EXPONENTS, fits, strict=True)
        }

    def _values(self) -> dict[str, Any]:
        values: dict[str, Any] = {"avalanches": self.count}
        for name in ("size", "duration"):
            if fit := getattr(self, f"{name}_fit"):
                values[f"{name}_exponent"] = fit.exponent
                values[f"{name}_interval"] = getattr(self, f"{name}_interval")
                values[f"{name}_range"] = fit.xmin, fit.xmax or np.inf
        if growth := self.growth:
            values["size_against_duration"] = growth.exponent
            values["size_against_duration_interval"] = growth.interval
        if crackling := self.crackling:
            values["crackling_deviation"] = crackling.deviation
            values["crackling_interval"] = crackling.interval
        return values | {"successive_correlation": self.successive_correlation}


def size_against_duration(
    size: ArrayLike, duration: ArrayLike, duration_range: Range | None = None
) -> SizeAgainstDuration:
    """Fit log mean size against log duration, over all durations or those in a range.

    Each duration counts equally, except that one with under ten avalanches counts in proportion.
    """
    sizes, durations = _paired(size, duration)
    seen = Frequencies(durations)
    distinct, count = seen.values, seen.counts
    low, high = (0, np.inf) if duration_range is None else bounds("duration_range", duration_range)
    inside = (distinct >= low) & (distinct <= high)
    if np.count_nonzero(inside) < 2:
        raise InputError(
            f"A slope takes two different durations, and there are {np.count_nonzero(inside)} "
            f"between {low:g} and {high:g}."
        )
    first, width = int(inside.argmax()), int(np.count_nonzero(inside))
    stretches = _bootstrap.stretches(sizes.size)
    blocks = len(stretches)
    members_by_block, totals_by_block = np.empty((2, blocks, count.size))
    for block, own in enumerate(stretches):
        which = seen.places(durations[own])
        members_by_block[block] = np.bincount(which, None, count.size)
        totals_by_block[block] = np.bincount(which, sizes[own], count.size)
    members, totals = (
        _bootstrap.resampled(each[:, inside]) for each in (members_by_block, totals_by_block)
    )
    log_duration, weights = np.log(distinct[inside]), np.minimum(members, _FULL_WEIGHT)
    log_size = np.log(np.divide(totals, members, out=np.ones_like(totals), where=members > 0))
    exponents = _bootstrap.slopes(log_duration, log_size, weights)
    intercept = np.average(log_size[0] - exponents[0] * log_duration, weights=weights[0])
    return SizeAgainstDuration(
        exponent=float(exponents[0]),
        interval=_bootstrap.interval(exponents, blocks),
        prefactor=float(np.exp(intercept)),
        duration_range=(distinct[first].item(), distinct[first + width - 1].item()),
        duration=distinct,
        mean_size=totals_by_block.sum(axis=0) / count,
        count=count,
        resamples=exponents,
    )


def avalanche_scaling(
    size: ArrayLike,
    duration: ArrayLike,
    *,
    size_range: Range | None = None,
    duration_range: Range | None = None,
) -> Scaling:
    """Fit τ, α and γ to avalanches in order of time, and test the crackling relation.

    A range that is not given is searched for, and gives no fit unless it is convincing.
    γ is fitted over the durations' range.
    """
    if size_range is not None:
        size_range = bounds("size_range", size_range)
    if duration_range is not None:
        duration_range = bounds("duration_range", duration_range)
    if np.size(size) == np.size(duration) < _LEAST_AVALANCHES:
        return Scaling(np.size(size))
    sizes, durations = _paired(size, duration)
    size_fit, duration_fit = _fit(sizes, size_range, sizes), _fit(durations, duration_range, sizes)
    if duration_fit:
        duration_range = _fitted_range(duration_fit)
    try:
        growth = size_against_duration(sizes, durations, duration_range)
    except InputError:
        growth = None
    tau = _resampled_exponent(size_fit, sizes) if size_fit else None
    alpha = _resampled_exponent(duration_fit, durations) if duration_fit else None
    crackling = None
    if growth and tau is not None and alpha is not None and _bootstrap.interval(tau)[0] > 1:
        predicted = predicted_growth(tau, alpha)
        deviation = growth.resamples - predicted
        crackling = Crackling(
            float(predicted[0]), float(deviation[0]), _bootstrap.interval(deviation)
        )
    return Scaling(
        count=sizes.size,
        size_fit=size_fit,
        duration_fit=duration_fit,
        growth=growth,
        crackling=crackling,
        size_interval=None if tau is None else _bootstrap.interval(tau),
        duration_interval=None if alpha is None else _bootstrap.interval(alpha),
        size_cover=_cover(size_fit, sizes, sizes) if size_fit else None,
        duration_cover=_cover(duration_fit, durations, sizes) if duration_fit else None,
        successive_correlation=_successive_correlation(sizes),
    )


def predicted_growth(size_exponent: Floats, duration_exponent: Floats) -> Floats:
    """γ = (α − 1) / (τ − 1)."""
    return (duration_exponent - 1) / (size_exponent - 1)


def kappa(size: ArrayLike, exponent: float = 1.5) -> float:
    """κ = 1 + mean(F_power law − F_data) at ten log-spaced sizes (Shew et al. 2009).

    It is below 1 where large avalanches are too few, and above 1 where they are too many.
    """
    seen = Frequencies(positive("size", size))
    sizes, below = seen.values, np.append(0, seen.counts.cumsum())
    if sizes.size == 1 or not exponent > 1:
        raise InputError("kappa takes sizes that differ, and an exponent above 1.")
    points = np.geomspace(sizes[0], sizes[-1], 10)
    reference = 1 - (points / points[0]) ** (1 - exponent)
    return float(
        1 + np.mean(reference / reference[-1] - below[sizes.searchsorted(points)] / below[-1])
    )


def _fitted_range(fit: PowerLawFit) -> Range:
    assert fit.xmax is not None, "avalanches are always fitted with an upper bound"
    return fit.xmin, fit.xmax


def _paired(size: ArrayLike, duration: ArrayLike) -> tuple[Numbers, Numbers]:
    sizes, durations = positive("size", size), positive("duration", duration)
    if sizes.size != durations.size:
        raise InputError(f"There are {sizes.size:,} sizes but {durations.size:,} durations.")
    return sizes, durations


def _cover(fit: PowerLawFit, values: Numbers, sizes: Numbers) -> Cover:
    low, high = _fitted_range(fit)
    inside = (values >= low) & (values <= high)
    return Cover(np.count_nonzero(inside) / inside.size, float(dot(sizes, inside) / sizes.sum()))


def _fit(values: Numbers, given: Range | None, sizes: Numbers) -> PowerLawFit | None:
    if given is not None:
        return if_possible(lambda: fit_power_law(values, xmin=given[0], xmax=given[1]))
    fit = if_possible(lambda: fit_power_law(values, xmax="search"))
    return fit if fit and _is_convincing(fit, values, sizes) else None


def _is_convincing(fit: PowerLawFit, values: Numbers, sizes: Numbers) -> bool:
    """Some decade of nearly any distribution looks straight, so a search always finds a range."""
    cover, (low, high) = _cover(fit, values, sizes), _fitted_range(fit)
    is_ample = fit.decades >= _LEAST_DECADES and fit.n_tail >= _LEAST_FITTED
    matters = cover.avalanches >= _LEAST_COVER
    if not (fit.exponent > 1 and is_ample and matters and fit.distance <= MOST_DISTANCE):
        return False
    # Most spikes lie in the largest avalanches under a true power law too, but it predicts those.
    predicted_beyond = fit.n_tail / np.expm1((fit.exponent - 1) * np.log(high / low))
    is_outweighed = np.count_nonzero(values > high) > _MOST_EXCESS * predicted_beyond
    if cover.events < _LEAST_COVER and is_outweighed:
        return False
    middle = (low * high) ** 0.5
    lower, upper = fit.exponent_within(low, middle), fit.exponent_within(middle, high)
    return abs(lower - upper) <= _MOST_BEND


def _resampled_exponent(fit: PowerLawFit, values: Numbers) -> Floats:
    """The exponent of every resample, by one Newton step: δτ = −δ⟨ln x⟩ / Var(ln x)."""
    low, high = _fitted_range(fit)
    pieces = (values[own] for own in _bootstrap.stretches(values.size))
    logs = (np.log(own[(own >= low) & (own <= high)] / low) for own in pieces)
    members, totals, squares = _bootstrap.resampled(
        np.array([(own.size, own.sum(), dot(own, own)) for own in logs])
    ).T
    with np.errstate(invalid="ignore", divide="ignore"):
        means = totals / members
        return np.asarray(
            fit.exponent - (means - means[0]) / (squares[0] / members[0] - means[0] ** 2)
        )


def _successive_correlation(sizes: Numbers) -> float | None:
    seen = Frequencies(sizes)
    if seen.counts.size < 2:
        return None
    rank_of = seen.counts.cumsum() - (seen.counts + sizes.size) / 2
    ranks = (rank_of.take(seen.places(own)) for own in overlapping(sizes))
    return float(sum(dot(own[1:], own[:-1]) for own in ranks) / (seen.counts @ rank_of**2))
