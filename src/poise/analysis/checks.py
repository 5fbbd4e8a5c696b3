"""The conditions of the verdict `critical`, each with its measurement and its limit.

Every limit is an effect size. With a million steps, a test of significance rejects even an exact
critical process.
"""

from dataclasses import dataclass, replace
from typing import Protocol

from numpy.typing import ArrayLike

from poise.analysis.fitting import PowerLawFit
from poise.analysis.offspring import Propagation
from poise.analysis.scaling import Scaling
from poise.core.arrays import Range

LEAST_AVALANCHES = 500
TOLERANCE = 0.01
"""An m whose interval comes this close to 1 is not told from 1."""
PRECISION = 0.04
"""For `critical`, the whole interval of m must lie this close to 1."""
MOST_DRIVE = 0.25
MOST_SUCCESSIVE = 0.1
VARIANCE_EXPONENTS = (0.8, 1.2)
_MOST_MEMORY = 0.06
_MOST_POSSIBLE_MEMORY = 0.25
_LEAST_SIZE_DECADES = 1.0
_LEAST_DURATION_DECADES = 0.5
_MOST_DISTANCE = 0.05
_LEAST_GROWTH = 1.4
_MOST_DEVIATION = 0.3
_MOST_DEVIATION_IN_A_DECADE = 0.6
_MOST_POSSIBLE_DEVIATION = 1


class Flips(Protocol):
    """A direct measurement: flip one unit, and compare with a copy that was left alone."""

    @property
    def branching(self) -> float:
        """The mean number of units whose next state differs."""

    @property
    def branching_interval(self) -> Range:
        """Its 95% interval."""

    @property
    def size(self) -> ArrayLike:
        """The summed difference between the copies, for each flip that healed."""

    @property
    def duration(self) -> ArrayLike:
        """The steps until the copies merged, for each flip that healed."""

    @property
    def unhealed(self) -> float:
        """The share of flips after which the copies did not merge."""


@dataclass(frozen=True)
class Check:
    """One condition of the verdict `critical`."""

    name: str
    measured: str
    required: str
    passed: bool

    def __str__(self) -> str:
        return f"{self.name}: {self.measured}, where criticality needs {self.required}."


def propagation_checks(propagation: Propagation) -> list[Check]:
    """The marks of a fully seen critical branching process, which exclude the look-alikes."""
    return [
        Check(
            "Weight of earlier steps in predicting the next",
            stated(propagation.memory, propagation.memory_interval, 2),
            f"0 ± {_MOST_MEMORY}",
            is_markov(propagation),
        ),
        Check(
            "Growth of the next step's variance with its mean",
            f"β = {propagation.variance_exponent:z.2f}",
            "{} to {}".format(*VARIANCE_EXPONENTS),
            within(propagation.variance_exponent, VARIANCE_EXPONENTS),
        ),
        Check(
            "Input during avalanches",
            f"h = {propagation.drive:z.2f} events a step",
            f"0 ± {MOST_DRIVE}",
            abs(propagation.drive) <= MOST_DRIVE,
        ),
        _nearness_check("Offspring per active unit", propagation.m, propagation.interval),
    ]


def scaling_checks(scaling: Scaling) -> list[Check]:
    """The signatures of critical avalanches. Look-alikes can have all of them."""
    growth, crackling, rho = scaling.growth, scaling.crackling, scaling.successive_correlation
    # Exponents reach their limits slowly, so exact critical processes miss by more on short ranges.
    decades = scaling.duration_fit.decades if scaling.duration_fit else 1
    allowed = max(_MOST_DEVIATION, _MOST_DEVIATION_IN_A_DECADE / max(decades, 1))
    return [
        Check(
            "Avalanches",
            f"{scaling.count:,}",
            f"{LEAST_AVALANCHES} or more",
            scaling.count >= LEAST_AVALANCHES,
        ),
        _power_law_check("Sizes", "τ", scaling.size_fit, _LEAST_SIZE_DECADES),
        _power_law_check("Durations", "α", scaling.duration_fit, _LEAST_DURATION_DECADES),
        Check(
            "Mean size against duration",
            f"γ = {stated(growth.exponent, growth.interval, 2)}" if growth else "no fit",
            f"{_LEAST_GROWTH} or more",
            growth is not None and growth.exponent >= _LEAST_GROWTH,
        ),
        Check(
            "Crackling relation, γ − (α−1)/(τ−1)",
            stated(crackling.deviation, crackling.interval, 2) if crackling else "not defined",
            f"0 ± {allowed:.2f}",
            crackling is not None
            and _near_zero(crackling.interval, allowed, _MOST_POSSIBLE_DEVIATION),
        ),
        Check(
            "Correlation of successive sizes",
            "not defined" if rho is None else f"ρ = {rho:z.2f}",
            f"0 ± {MOST_SUCCESSIVE}",
            rho is not None and abs(rho) <= MOST_SUCCESSIVE,
        ),
    ]


def perturbation_checks(perturbation: Flips, damage: Scaling) -> list[Check]:
    spread = _nearness_check(
        "Spread of one flip", perturbation.branching, perturbation.branching_interval
    )
    unordered = scaling_checks(damage)[:-1]  # flips are separate trials, so ρ says nothing
    return [spread, *(replace(each, name=f"{each.name} (flips)") for each in unordered)]


def is_markov(propagation: Propagation) -> bool:
    """Whether the present count is all that the next one depends on."""
    return _near_zero(propagation.memory_interval, _MOST_MEMORY, _MOST_POSSIBLE_MEMORY)


def within(value: float, limits: Range) -> bool:
    return limits[0] <= value <= limits[1]


def stated(value: float, interval: Range, digits: int = 3) -> str:
    return f"{value:z.{digits}f} (95%: {interval[0]:z.{digits}f} to {interval[1]:z.{digits}f})"


def _near_zero(interval: Range, reaches: float, inside: float) -> bool:
    """Whether an interval overlaps ± `reaches` and lies within ± `inside`."""
    return -inside <= interval[0] <= reaches and -reaches <= interval[1] <= inside


def _nearness_check(name: str, m: float, interval: Range) -> Check:
    near = _near_zero((interval[0] - 1, interval[1] - 1), TOLERANCE, PRECISION)
    required = f"1 ± {TOLERANCE}, and an interval inside 1 ± {PRECISION}"
    return Check(name, f"m = {stated(m, interval)}", required, near)


def _power_law_check(name: str, symbol: str, fit: PowerLawFit | None, decades: float) -> Check:
    required = f"{decades:.1f} decades, at a distance up to {_MOST_DISTANCE}"
    if fit is None:
        return Check(name, "no fit", required, False)
    return Check(
        name,
        f"{symbol} = {fit.exponent:.2f} over {fit.decades:.1f} decades, "
        f"KS distance {fit.distance:.3f}",
        required,
        fit.decades >= decades and fit.distance <= _MOST_DISTANCE,
    )
