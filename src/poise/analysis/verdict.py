"""The rules that turn evidence into a verdict. docs/criticality.md gives them as a table.

Every limit is an effect size. With a million steps, a test of significance rejects even an exact
critical process.
"""

import math
from dataclasses import dataclass
from typing import Literal, Protocol

from numpy.typing import ArrayLike

from poise.analysis._arrays import Range
from poise.analysis.fitting import PowerLawFit
from poise.analysis.multistep import BranchingRatio
from poise.analysis.offspring import Propagation
from poise.analysis.scaling import Scaling, fitted_range

Verdict = Literal[
    "critical", "subcritical", "supercritical", "ambiguous", "not-critical", "insufficient-data"
]
Finding = tuple[Verdict, list[str]]

LEAST_STEPS = 2000
LEAST_ACTIVE_STEPS = 1000
LEAST_AVALANCHES = 500
TOLERANCE = 0.01
"""An m whose interval comes this close to 1 is not told from 1."""
PRECISION = 0.04
"""For `critical`, the whole interval of m must lie this close to 1."""
LOWEST_CRITICAL_M = 0.92
"""Saturation lowers the multistep m of a small critical network to about this."""
_MOST_MEMORY = 0.06
_MOST_DRIVE = 0.25
_VARIANCE_EXPONENTS = (0.8, 1.2)
_LOOSE_VARIANCE_EXPONENTS = (0.5, 1.4)
_LEAST_DISPERSION = 0.1
_LEAST_SLOPE = 0.02
_LEAST_DECADES = {"Sizes": 1.0, "Durations": 0.5}
_MOST_DISTANCE = 0.05
_LEAST_GROWTH = 1.45
_MOST_DEVIATION = 0.3
_MOST_SUCCESSIVE = 0.1

_WHAT_WOULD_DECIDE = (
    "What would decide: the spread of activity after a stimulus, a recording of nearly every "
    "unit at the timescale of propagation, or the same system at several sizes."
)


class Perturbation(Protocol):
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


def stated(value: float, interval: Range, digits: int = 3) -> str:
    return f"{value:.{digits}f} (95%: {interval[0]:.{digits}f} to {interval[1]:.{digits}f})"


def scaling_checks(scaling: Scaling) -> list[Check]:
    """The signatures of critical avalanches. Look-alikes can have all of them."""
    growth, crackling, rho = scaling.growth, scaling.crackling, scaling.successive_correlation
    return [
        Check(
            "Avalanches",
            f"{scaling.count:,}",
            f"{LEAST_AVALANCHES} or more",
            scaling.count >= LEAST_AVALANCHES,
        ),
        _power_law_check("Sizes", scaling.size_fit),
        _power_law_check("Durations", scaling.duration_fit),
        Check(
            "Mean size against duration",
            f"γ = {stated(growth.exponent, growth.interval, 2)}" if growth else "no fit",
            f"γ ≥ {_LEAST_GROWTH}",
            growth is not None and growth.exponent >= _LEAST_GROWTH,
        ),
        Check(
            "Crackling relation",
            f"γ − (α−1)/(τ−1) = {stated(crackling.deviation, crackling.interval, 2)}"
            if crackling
            else "no fit",
            f"0 ± {_MOST_DEVIATION}",
            crackling is not None and abs(crackling.deviation) <= _MOST_DEVIATION,
        ),
        Check(
            "Correlation of successive sizes",
            "not defined" if rho is None else f"ρ = {rho:.2f}",
            f"0 ± {_MOST_SUCCESSIVE}",
            rho is not None and abs(rho) <= _MOST_SUCCESSIVE,
        ),
    ]


def propagation_checks(step: Propagation) -> list[Check]:
    """The marks of a fully seen critical branching process, which exclude the look-alikes."""
    return [
        Check(
            "Weight of earlier steps in predicting the next",
            stated(step.memory, step.memory_interval, 2),
            f"0 ± {_MOST_MEMORY}",
            _is_markov(step),
        ),
        Check(
            "Growth of the next step's variance with its mean",
            f"β = {step.variance_exponent:.2f}",
            "β from {} to {}".format(*_VARIANCE_EXPONENTS),
            _within(step.variance_exponent, _VARIANCE_EXPONENTS),
        ),
        Check(
            "Input during avalanches",
            f"h = {step.drive:.2f} a step",
            f"0 ± {_MOST_DRIVE}",
            abs(step.drive) <= _MOST_DRIVE,
        ),
        _nearness_check("Offspring per active unit", step.m, step.interval),
    ]


def perturbation_checks(perturbation: Perturbation, damage: Scaling) -> list[Check]:
    spread = _nearness_check(
        "Spread of one flip", perturbation.branching, perturbation.branching_interval
    )
    return [spread, *scaling_checks(damage)[:-1]]  # flips are separate trials, with no order


def judge_perturbation(perturbation: Perturbation, checks: list[Check]) -> Finding:
    """The direct measurement decides, since no look-alike can imitate it."""
    interval = perturbation.branching_interval
    measured = (
        f"One flipped unit changes {stated(perturbation.branching, interval)} units in the next "
        f"step, and {perturbation.unhealed:.1%} of flips never healed."
    )
    if side := _side(interval):
        trend = "shrink" if side == "subcritical" else "grow"
        return side, [measured, f"Perturbations {trend} at first; a critical network has 1."]
    if failed := _failures(checks):
        return "ambiguous", [measured, *failed, "More flips, or a larger network, would decide."]
    return "critical", [measured, "The avalanches that follow a flip pass every test of scaling."]


def too_little(steps: int, active_steps: int, constant: bool) -> Finding | None:
    if steps < LEAST_STEPS or active_steps < LEAST_ACTIVE_STEPS:
        factor = max(LEAST_STEPS / max(steps, 1), LEAST_ACTIVE_STEPS / max(active_steps, 1))
        return "insufficient-data", [
            f"There are {steps:,} steps, {active_steps:,} of them with activity. Any verdict takes "
            f"{LEAST_STEPS:,} steps, {LEAST_ACTIVE_STEPS:,} of them with activity"
            + (f": {math.ceil(10 * factor) / 10:g} times as much." if active_steps else "."),
            "Telling critical from nearly critical takes about 100,000 steps.",
        ]
    if constant:
        return "insufficient-data", ["The activity never changes, so there is nothing to measure."]
    return None


def judge_activity(
    step: Propagation | None,
    ratio: BranchingRatio,
    scaling: Scaling,
    checks: list[Check],
    generations: float,
) -> Finding:
    """The verdict from activity alone. `generations` is the steps of propagation in one bin."""
    if (
        step
        and generations <= 1
        and not _long_period(ratio)
        and (found := _branching(step, checks))
    ):
        return found
    if ratio.period:
        return "not-critical", [f"The activity oscillates: {ratio.reason}."]
    if not ratio.correlated:
        return "not-critical", [
            f"No propagation is detected: {ratio.reason}.",
            "Independent units look like this. So does a network of which too little is seen.",
        ]
    if failure := _impossible_for_branching(step, scaling):
        return "not-critical", [failure]
    if ratio.m is None or ratio.interval is None:
        lead = f"Activity is correlated in time, but has no branching ratio: {ratio.reason}."
    else:
        lead = f"Correlations decay with a multistep m of {stated(ratio.m, ratio.interval)} a bin"
        could_branch = step and _within(step.variance_exponent, _LOOSE_VARIANCE_EXPONENTS)
        if could_branch and ratio.interval[1] ** (1 / max(generations, 1)) < LOWEST_CRITICAL_M:
            return "subcritical", [
                f"{lead}: too fast for a critical network, however few of its units are seen.",
                "Shared drive of the same timescale gives the same counts, so this m is an upper "
                "bound on propagation.",
            ]
        lead += ". Propagation can give that, and so can drive that uncoupled units share."
    return "ambiguous", [lead, *_failures(checks), _WHAT_WOULD_DECIDE]


def _branching(step: Propagation, checks: list[Check]) -> Finding | None:
    """The verdict on a fully seen branching process, or None if this is not shown to be one."""
    if not (_is_markov(step) and step.slope_interval[0] > _LEAST_SLOPE):
        return None
    side = _side(step.interval)
    # Saturation bends the variance of a self-sustained state down, so only a rise rules it out.
    least = -math.inf if side == "supercritical" else _LOOSE_VARIANCE_EXPONENTS[0]
    if not _within(step.variance_exponent, (least, _LOOSE_VARIANCE_EXPONENTS[1])):
        return None
    measured = (
        "Activity propagates: each step depends on the one before alone, and an active unit has "
        f"m = {stated(step.m, step.interval)} offspring."
    )
    if side:
        trend = "dies out unless it is driven" if step.m < 1 else "grows until it saturates"
        return side, [measured, f"That is {abs(step.m - 1):.3f} from 1, so activity {trend}."]
    failed = _failures(checks)
    if not failed:
        return "critical", [
            measured,
            "The variance of the next step grows in proportion to its mean, as it does for "
            "offspring, and not for shared drive or thresholded noise.",
            "Sizes and durations follow power laws whose exponents obey the crackling relation.",
        ]
    return "ambiguous", [measured, *failed, "A longer recording under weaker drive would decide."]


def _impossible_for_branching(step: Propagation | None, scaling: Scaling) -> str | None:
    """A failure of scaling that neither subsampling nor drive could cause."""
    growth = scaling.growth
    if growth and scaling.count >= LEAST_AVALANCHES and growth.interval[1] < 0.9:
        return (
            f"Scaling fails: mean size grows with duration as γ = "
            f"{stated(growth.exponent, growth.interval, 2)}, and cascades give 1 or more."
        )
    return None


def _long_period(ratio: BranchingRatio) -> bool:
    """Whether there is a rhythm, other than the alternation of silence and a fresh seed."""
    return ratio.period is not None and ratio.period > 4 * ratio.bin_width


def _is_markov(step: Propagation) -> bool:
    low, high = step.memory_interval
    return low <= _MOST_MEMORY and high >= -_MOST_MEMORY


def _side(interval: Range) -> Literal["subcritical", "supercritical"] | None:
    if interval[1] < 1 - TOLERANCE:
        return "subcritical"
    return "supercritical" if interval[0] > 1 + TOLERANCE else None


def _nearness_check(name: str, m: float, interval: Range) -> Check:
    near = all(abs(end - 1) <= PRECISION for end in interval) and not _side(interval)
    required = f"an interval inside 1 ± {PRECISION} that reaches 1 ± {TOLERANCE}"
    return Check(name, f"m = {stated(m, interval)}", required, near)


def _power_law_check(name: str, fit: PowerLawFit | None) -> Check:
    least = _LEAST_DECADES[name]
    required = f"a power law over {least:g} decades, within a distance of {_MOST_DISTANCE}"
    if fit is None:
        return Check(name, "no fit", required, False)
    low, high = fitted_range(fit)
    decades = math.log10(high / low)
    measured = (
        f"exponent {fit.exponent:.2f} over {decades:.1f} decades, distance {fit.distance:.3f}"
    )
    return Check(name, measured, required, decades >= least and fit.distance <= _MOST_DISTANCE)


def _failures(checks: list[Check]) -> list[str]:
    return [str(check) for check in checks if not check.passed]


def _within(value: float, limits: Range) -> bool:
    return limits[0] <= value <= limits[1]
