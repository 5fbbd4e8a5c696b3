"""`fit_power_law` and its result."""

import math
from dataclasses import InitVar, dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from poise.analysis.fitting import alternatives, bootstrap
from poise.analysis.fitting.law import Floats, fill_survival, likelihood_bound, log_density
from poise.analysis.fitting.sampling import checked_bounds
from poise.analysis.fitting.search import Found, Request, find
from poise.analysis.fitting.tally import Tally, tally_sample
from poise.core.errors import InputError
from poise.core.parameters import whole_number

MOST_RESAMPLES = 1_000_000
SEARCH_WIDENING = 1.2
"""How much less certain an exponent is when a search has raised xmin. This is the median, over
simulated samples of 200 to 20,000 values, of the factor that brought coverage to 95%."""


@dataclass(frozen=True)
class PowerLawFit:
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
        return alternatives.compare(alternative, law, tally.values[start:stop], counts)

    def density(self, x: ArrayLike) -> Floats:
        """The law's density at x, or for a discrete law the probability of x."""
        law, points = self._source[1].law, np.asarray(x, float)
        outside = (points < law.xmin) | (points > law.xmax)
        if law.discrete:
            outside |= np.floor(points) < points
        return np.where(outside, 0.0, np.exp(log_density(law, points.clip(law.xmin, law.xmax))))

    def ccdf(self, x: ArrayLike) -> Floats:
        """The law's P(X ≥ x)."""
        law, points = self._source[1].law, np.asarray(x, float)
        points = np.ceil(points) if law.discrete else points
        shares = np.empty(points.size)
        fill_survival(law, np.ravel(points.clip(law.xmin, law.xmax)), shares)
        beyond = (points > law.xmax) | (points == math.inf)
        return np.where(beyond, 0.0, shares.reshape(points.shape))

    def cdf(self, x: ArrayLike) -> Floats:
        """The law's P(X ≤ x)."""
        return 1 - self.ccdf(np.floor(np.asarray(x, float)) + 1 if self.discrete else x)


def _checked(resamples: int, seed: int) -> tuple[int, int]:
    return whole_number("resamples", resamples, 1, MOST_RESAMPLES), whole_number("seed", seed, 0)


def _is_discrete(tally: Tally, discrete: bool | None) -> bool:
    if discrete not in (None, True, False):
        raise InputError(f"discrete must be True, False or None, not {discrete!r}.")
    if discrete is not None and not discrete:
        return False
    fractional = np.floor(tally.values) != tally.values
    if discrete and fractional.any():
        raise InputError(
            f"A discrete fit needs whole numbers, and {tally.values[fractional.argmax()]} is "
            "among the values. Fit them as continuous."
        )
    return not fractional.any()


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
    discrete: bool | None = None,
    xmin: float | None = None,
    xmax: float | Literal["search"] | None = None,
) -> PowerLawFit:
    """Fit p(x) ∝ x^−exponent by exact maximum likelihood. Zeros are dropped, and counted.

    discrete: whether the law is on the integers; by default, if all values are whole numbers.
    xmin: the lower bound; by default the value that gives the least Kolmogorov–Smirnov distance.
    xmax: the upper bound, none by default. "search" takes the widest range, of a decade or more,
        that fits as well as any. With an upper bound the exponent may be below 1, or negative.

    >>> from poise.analysis import sample_power_law
    >>> round(fit_power_law(sample_power_law(2.5, 100_000, seed=1), xmin=1).exponent, 1)
    2.5
    """
    tally, zeros = tally_sample(values)
    discrete = _is_discrete(tally, discrete)
    searched = isinstance(xmax, str)
    if searched and xmax != "search":
        raise InputError(f"xmax must be a positive number, 'search' or None, not {xmax!r}.")
    low, high = checked_bounds(xmin, None if searched else xmax, discrete)
    request = Request(low, None if searched else high, discrete)
    found = find(tally, request)
    if found is None:
        raise _refusal(tally, low, high)
    law, number = found.law, int if discrete else float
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
        searched=tuple(name for name in ("xmin", "xmax") if getattr(request, name) is None),
        source=(tally, found, request),
    )
