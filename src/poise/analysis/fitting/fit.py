"""`fit_power_law` and its result."""

import math
from dataclasses import InitVar, dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from poise.analysis.fitting import alternatives, bootstrap
from poise.analysis.fitting.law import fill_survival, likelihood_bound, log_density
from poise.analysis.fitting.sampling import checked_bounds
from poise.analysis.fitting.search import Found, Request, find
from poise.analysis.fitting.tally import Tally, tally_counts, tally_sample
from poise.analysis.lattice import in_multiples, lattice_of
from poise.core.arrays import Floats, Integers
from poise.core.errors import InputError
from poise.core.parameters import whole_number
from poise.core.showing import Plottable, Tabled

MOST_RESAMPLES = 1_000_000
_LEAST_ON_A_LATTICE = 4
SEARCH_WIDENING = 1.2
"""How much less certain an exponent is when a search has raised xmin. This is the median, over
simulated samples of 200 to 20,000 values, of the factor that brought coverage to 95%."""


@dataclass(frozen=True)
class PowerLawFit(Tabled, Plottable):
    """The law p(x) ∝ x^−exponent on [xmin, xmax] that is likeliest for a sample."""

    exponent: float
    interval: tuple[float, float]
    """95% likelihood interval of the exponent, widened if a search raised xmin."""
    xmin: float
    xmax: float | None
    n_tail: int
    """Values inside the bounds."""
    n_distinct: int
    """Distinct values inside the bounds."""
    n: int
    """All positive values."""
    n_zeros: int
    """Zeros, which were dropped."""
    distance: float
    """Kolmogorov–Smirnov distance between the law and the values inside the bounds."""
    decades: float
    """From xmin to the largest value inside the bounds."""
    discrete: bool
    spacing: float
    """A discrete law is on the multiples of this. It is 1 for a continuous one."""
    searched: tuple[str, ...]
    """Which of "xmin" and "xmax" were searched."""
    source: InitVar[tuple[Tally, Found, Request]]

    def __post_init__(self, source: tuple[Tally, Found, Request]) -> None:
        # The sample is no field, so that printing or exporting a fit leaves it out.
        self._source: tuple[Tally, Found, Request]
        object.__setattr__(self, "_source", source)

    def goodness_of_fit(self, resamples: int = 1000, seed: int = 0) -> float:
        """The p-value: how often samples of the fitted law fit no better than the data do.

        Clauset et al. rule a power law out at p ≤ 0.1. The test takes the values as independent,
        and with very many of them it rejects deviations that are too small to matter.
        """
        return bootstrap.goodness_of_fit(*self._source, *_checked(resamples, seed))

    def bootstrap_interval(self, resamples: int = 1000, seed: int = 0) -> tuple[float, float]:
        """A 95% interval of the exponent from resamples of the data, each searched anew."""
        return bootstrap.exponent_interval(*self._source, *_checked(resamples, seed))

    def compare(self, alternative: str) -> alternatives.Comparison:
        """The likelihood ratio against "exponential", "lognormal", "stretched" or "cutoff"."""
        tally, (law, start, stop, _), _ = self._source
        counts = np.diff(tally.below[start : stop + 1])
        found = alternatives.compare(alternative, law, tally.values[start:stop], counts)
        scaled = {
            name: _in_units(name, value, self.spacing) for name, value in found.parameters.items()
        }
        return replace(found, parameters=scaled)

    def exponent_within(self, low: float, high: float) -> float:
        """That of the same sample in another range; NaN if it has too few distinct values."""
        first, last = self._points([low, high]).tolist()
        if self.discrete:
            first, last = float(math.ceil(first)), float(math.floor(last))
        found = find(self._source[0], Request(first, last, self.discrete))
        return found.law.exponent if found else math.nan

    def _points(self, x: ArrayLike) -> Floats:
        return in_multiples(np.asarray(x, float), self.spacing)

    def density(self, x: ArrayLike) -> Floats:
        """The law's density at x, or for a discrete law the probability of x."""
        law, points = self._source[1].law, self._points(x)
        outside = (points < law.xmin) | (points > law.xmax)
        if law.discrete:
            outside |= np.floor(points) < points
        return np.where(outside, 0.0, np.exp(log_density(law, points.clip(law.xmin, law.xmax))))

    def ccdf(self, x: ArrayLike) -> Floats:
        """The law's P(X ≥ x)."""
        law, points = self._source[1].law, self._points(x)
        points = np.ceil(points) if law.discrete else points
        shares = np.empty(points.size)
        fill_survival(law, np.ravel(points.clip(law.xmin, law.xmax)), shares)
        beyond = (points > law.xmax) | (points == math.inf)
        return np.where(beyond, 0.0, shares.reshape(points.shape))

    def cdf(self, x: ArrayLike) -> Floats:
        """The law's P(X ≤ x)."""
        return 1 - self.ccdf((np.floor(self._points(x)) + 1) * self.spacing if self.discrete else x)

    @property
    def sample(self) -> tuple[Floats, Integers]:
        """The distinct positive values that it was fitted to, and how often each occurred."""
        tally = self._source[0]
        return self.spacing * tally.values, np.diff(tally.below).astype(np.int64)


def _in_units(name: str, value: float, spacing: float) -> float:
    """An alternative's parameter for multiples of `spacing`, as one for the values themselves."""
    scaled = {"rate": value / spacing, "scale": value * spacing, "mu": value + math.log(spacing)}
    return scaled.get(name, value)


def _checked(resamples: int, seed: int) -> tuple[int, int]:
    return whole_number("resamples", resamples, 1, MOST_RESAMPLES), whole_number("seed", seed, 0)


def _spacing(tally: Tally, discrete: bool | None) -> float | None:
    """That of the lattice for a discrete law; None for a continuous one."""
    if discrete not in (None, True, False):
        raise InputError(f"discrete must be True, False or None, not {discrete!r}.")
    if discrete is not None and not discrete:
        return None
    fractional = np.floor(tally.values) != tally.values
    # A few values, none of which repeats, lie on some lattice by chance.
    could_show = _LEAST_ON_A_LATTICE <= tally.values.size < tally.below[-1]
    if spacing := lattice_of(tally.values) if could_show else None:
        return spacing
    if discrete and fractional.any():
        raise InputError(
            "A discrete fit needs whole numbers, or whole multiples of one number, and "
            f"{tally.values[fractional.argmax()]} is among the values. Fit them as continuous."
        )
    return None if fractional.any() else 1.0


def _in_multiples(tally: Tally, spacing: float) -> Tally:
    """Values that differed by rounding alone become one."""
    multiples, place = np.unique(np.rint(tally.values / spacing), return_inverse=True)
    return tally_counts(multiples, np.bincount(place, np.diff(tally.below)))


def _refusal(tally: Tally, low: float | None, high: float) -> InputError:
    inside = np.flatnonzero((tally.values >= (low or 0)) & (tally.values <= high))
    given = {"xmin": low, "xmax": high if high < math.inf else None}
    bounds = " and ".join(f"{name} = {bound:g}" for name, bound in given.items() if bound)
    where = f" within {bounds}" if bounds else ""
    if inside.size == 0:
        return InputError(
            f"No value lies{where}: they run from {tally.values[0]:g} to {tally.values[-1]:g}."
        )
    count = int(tally.below[inside[-1] + 1] - tally.below[inside[0]])
    what = "The only positive value" if count == 1 else f"All {count:,} positive values"
    return InputError(
        f"{what}{where} {'is' if count == 1 else 'are equal, at'} {tally.values[inside[0]]:g}. "
        "An exponent needs at least two distinct values."
    )


def fit_power_law(
    values: ArrayLike,
    *,
    weights: ArrayLike | None = None,
    discrete: bool | None = None,
    xmin: float | None = None,
    xmax: float | Literal["search"] | None = None,
) -> PowerLawFit:
    """Fit p(x) ∝ x^−exponent by exact maximum likelihood. Zeros are dropped, and counted.

    weights: how often each value occurred, as whole numbers.
    discrete: whether the law is on a lattice; by default, if the values are whole numbers, or whole
        multiples of one number, as durations in seconds are.
    xmin: the lower bound; by default the value that gives the least Kolmogorov–Smirnov distance.
    xmax: the upper bound, none by default. "search" takes the widest range, of a decade or more,
        that fits as well as any. With an upper bound the exponent may be below 1, or negative.

    >>> from poise.analysis import sample_power_law
    >>> round(fit_power_law(sample_power_law(2.5, 100_000, seed=1), xmin=1).exponent, 1)
    2.5
    """
    given, zeros = tally_sample(values, weights)
    lattice = _spacing(given, discrete)
    discrete, spacing = lattice is not None, lattice or 1.0
    searched = isinstance(xmax, str)
    if searched and xmax != "search":
        raise InputError(f"xmax must be a positive number, 'search' or None, not {xmax!r}.")
    low, high = asked = checked_bounds(xmin, None if searched else xmax, discrete and spacing == 1)
    tally = given if spacing == 1 else _in_multiples(given, spacing)
    if spacing != 1:
        scaled = (
            float(in_multiples(np.array(each), spacing)) if each and each < math.inf else None
            for each in asked
        )
        low, high = checked_bounds(next(scaled), next(scaled), discrete)
    request = Request(low, None if searched else high, discrete)
    found = find(tally, request)
    if found is None:
        raise _refusal(given, *asked)
    law = found.law

    def number(multiple: float) -> float:
        if discrete and spacing.is_integer():
            return int(multiple) * int(spacing)
        return float(f"{multiple * spacing:.12g}") if discrete else float(multiple)

    n_tail = tally.below[found.stop] - tally.below[found.start]
    worth = n_tail / (SEARCH_WIDENING**2 if low is None and found.start else 1)
    return PowerLawFit(
        exponent=law.exponent,
        interval=(likelihood_bound(law, worth, -1.0), likelihood_bound(law, worth, 1.0)),
        xmin=number(law.xmin),
        xmax=number(law.xmax) if law.xmax < math.inf else None,
        n_tail=int(n_tail),
        n_distinct=found.stop - found.start,
        n=int(tally.below[-1]),
        n_zeros=zeros,
        distance=found.distance,
        decades=math.log10(tally.values[found.stop - 1] / law.xmin),
        discrete=discrete,
        spacing=spacing,
        searched=tuple(name for name in ("xmin", "xmax") if getattr(request, name) is None),
        source=(tally, found, request),
    )
