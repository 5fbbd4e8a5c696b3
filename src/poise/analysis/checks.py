"""The conditions of the verdict `critical`, each with its measurement and its limit.

Every limit is an effect size. With a million steps, a test of significance rejects even an exact
critical process.
"""

from dataclasses import dataclass
from typing import Any

from poise.analysis.fitting import PowerLawFit
from poise.analysis.offspring import Propagation
from poise.analysis.scaling import MOST_DISTANCE, Cover, Scaling
from poise.analysis.wording import shown, stated
from poise.core.arrays import Range
from poise.core.showing import Tabled

LEAST_AVALANCHES = 500
TOLERANCE = 0.01
"""An m whose interval comes this close to 1 is not told from 1."""
PRECISION = 0.02
"""For `critical`, the whole interval of m must lie this close to 1."""
MOST_DRIVE = 0.25
MOST_SUCCESSIVE = 0.1
VARIANCE_EXPONENTS = (0.8, 1.2)
_MOST_MEMORY = 0.06
_MOST_POSSIBLE_MEMORY = 0.25
_LEAST_SIZE_DECADES = 1.0
_LEAST_DURATION_DECADES = 0.5
_LEAST_GROWTH = 1.4
_MOST_DEVIATION = 0.3
_MOST_DEVIATION_IN_A_DECADE = 0.6
_MOST_POSSIBLE_DEVIATION = 1


@dataclass(frozen=True)
class Check(Tabled):
    """One condition of the verdict `critical`."""

    name: str
    measured: str
    required: str
    passed: bool

    def __str__(self) -> str:
        return f"{self.name}: {self.measured}, where criticality needs {self.required}."

    def _values(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("passed", "name", "required", "measured")}


def _either_side(*limits: float, of: float = 0) -> list[float]:
    return [of + sign * limit for limit in limits for sign in (-1, 1)]


def propagation_checks(propagation: Propagation) -> list[Check]:
    """The marks of a fully seen critical branching process, which exclude the look-alikes."""
    memory_limits = _either_side(_MOST_MEMORY, _MOST_POSSIBLE_MEMORY)
    return [
        Check(
            "Weight of earlier steps in predicting the next",
            stated(propagation.memory, propagation.memory_interval, 2, memory_limits),
            f"0 ± {_MOST_MEMORY}, and an interval inside ± {_MOST_POSSIBLE_MEMORY}",
            is_markov(propagation),
        ),
        Check(
            "Growth of the next step's variance with its mean",
            f"β = {shown(propagation.variance_exponent, VARIANCE_EXPONENTS, 2)}",
            "{} to {}".format(*VARIANCE_EXPONENTS),
            within(propagation.variance_exponent, VARIANCE_EXPONENTS),
        ),
        Check(
            "Input during avalanches",
            f"h = {shown(propagation.drive, _either_side(MOST_DRIVE), 2)} events a step",
            f"0 ± {MOST_DRIVE}",
            abs(propagation.drive) <= MOST_DRIVE,
        ),
        nearness_check("Offspring per active unit", propagation.m, propagation.interval),
    ]


def scaling_checks(scaling: Scaling) -> list[Check]:
    """The signatures of critical avalanches. Look-alikes can have all of them."""
    growth, crackling, rho = scaling.growth, scaling.crackling, scaling.successive_correlation
    # Exponents reach their limits slowly, so exact critical processes miss by more on short ranges.
    decades = scaling.duration_fit.decades if scaling.duration_fit else 1
    allowed = round(max(_MOST_DEVIATION, _MOST_DEVIATION_IN_A_DECADE / max(decades, 1)), 2)
    limits = _either_side(allowed, _MOST_POSSIBLE_DEVIATION)
    return [
        Check(
            "Avalanches",
            f"{scaling.count:,}",
            f"{LEAST_AVALANCHES} or more",
            scaling.count >= LEAST_AVALANCHES,
        ),
        _power_law_check("Sizes", "τ", scaling.size_fit, scaling.size_cover, _LEAST_SIZE_DECADES),
        _power_law_check(
            "Durations", "α", scaling.duration_fit, scaling.duration_cover, _LEAST_DURATION_DECADES
        ),
        Check(
            "Mean size against duration",
            f"γ = {stated(growth.exponent, growth.interval, 2, [_LEAST_GROWTH])}"
            if growth
            else "no fit",
            f"{_LEAST_GROWTH} or more",
            growth is not None and growth.exponent >= _LEAST_GROWTH,
        ),
        Check(
            "Crackling relation, γ − (α−1)/(τ−1)",
            stated(crackling.deviation, crackling.interval, 2, limits)
            if crackling
            else "not defined",
            f"0 ± {allowed:.2f}, and an interval inside ± {_MOST_POSSIBLE_DEVIATION}",
            crackling is not None
            and _near_zero(crackling.interval, allowed, _MOST_POSSIBLE_DEVIATION),
        ),
        Check(
            "Correlation of successive sizes",
            "not defined" if rho is None else f"ρ = {shown(rho, _either_side(MOST_SUCCESSIVE), 2)}",
            f"0 ± {MOST_SUCCESSIVE}",
            rho is not None and abs(rho) <= MOST_SUCCESSIVE,
        ),
    ]


def is_markov(propagation: Propagation) -> bool:
    """Whether the present count is all that the next one depends on."""
    return _near_zero(propagation.memory_interval, _MOST_MEMORY, _MOST_POSSIBLE_MEMORY)


def within(value: float, limits: Range) -> bool:
    return limits[0] <= value <= limits[1]


def _near_zero(interval: Range, reaches: float, inside: float) -> bool:
    """Whether an interval overlaps ± `reaches` and lies within ± `inside`."""
    return -inside <= interval[0] <= reaches and -reaches <= interval[1] <= inside


def nearness_check(name: str, m: float, interval: Range, precision: float = PRECISION) -> Check:
    near = _near_zero((interval[0] - 1, interval[1] - 1), TOLERANCE, precision)
    required = f"1 ± {TOLERANCE}, and an interval inside 1 ± {precision}"
    return Check(
        name, stated(m, interval, 3, _either_side(TOLERANCE, precision, of=1)), required, near
    )


def _power_law_check(
    name: str, symbol: str, fit: PowerLawFit | None, cover: Cover | None, decades: float
) -> Check:
    required = f"{decades:.1f} decades, at a distance up to {MOST_DISTANCE}"
    if fit is None or cover is None:
        return Check(name, "no convincing power law", required, False)
    return Check(
        name,
        f"{symbol} = {fit.exponent:.2f} over {shown(fit.decades, decades, 1)} decades, "
        f"KS distance {shown(fit.distance, MOST_DISTANCE, 3)}, covering {cover}",
        required,
        fit.decades >= decades and fit.distance <= MOST_DISTANCE,
    )
