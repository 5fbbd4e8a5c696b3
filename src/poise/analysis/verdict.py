"""The rules that turn evidence into a verdict. docs/criticality.md gives them as a table."""

import math
from typing import Literal

import numpy as np

from poise.analysis.checks import (
    LEAST_AVALANCHES,
    MOST_DRIVE,
    MOST_SUCCESSIVE,
    PRECISION,
    TOLERANCE,
    VARIANCE_EXPONENTS,
    Check,
    Flips,
    is_markov,
    stated,
    within,
)
from poise.analysis.multistep import BranchingRatio
from poise.analysis.offspring import Propagation
from poise.analysis.scaling import Scaling
from poise.core.arrays import Numbers, Range

Verdict = Literal[
    "critical", "subcritical", "supercritical", "ambiguous", "not-critical", "insufficient-data"
]
Finding = tuple[Verdict, list[str]]

LEAST_STEPS = 2000
_LEAST_ACTIVE_STEPS = 1000
_MOST_AT_CEILING = 0.25
_LOWEST_CRITICAL_M = 0.92  # saturation lowers the multistep m this far in a network of 128 units
_SURE = 1.5  # times a 95% interval is about three standard errors
_LOOSE_VARIANCE_EXPONENTS = (0.5, 1.4)
_POISSON_DISPERSIONS = (0.9, 1.08)
_LEAST_SLOPE = 0.02
_LEAST_POSSIBLE_GROWTH = 0.9
_CHANCE_ERRORS = 3
_LONGEST_SEEDING_RHYTHM = 4
"""Bins. Silence and a fresh seed alternate where m is low; a longer rhythm comes from elsewhere."""
_MOST_GATING = 1.25
_LEAST_WANDERING_SLOPE = 0.5

_WHAT_WOULD_DECIDE = (
    "What would decide: the spread of activity after a stimulus, a recording of nearly every "
    "unit at the timescale of propagation, or the same system at several sizes."
)


def judge_perturbation(perturbation: Flips, checks: list[Check]) -> Finding:
    """The direct measurement decides, since no look-alike can imitate it."""
    m, interval = perturbation.branching, perturbation.branching_interval
    measured = (
        f"One flipped unit changes {stated(m, interval)} units in the next step, and "
        f"{perturbation.unhealed:.1%} of flips never healed."
    )
    if side := _side(m, interval):
        trend = "shrink" if m < 1 else "grow"
        return side, [measured, f"That is {abs(m - 1):.3f} from 1: perturbations {trend} at first."]
    if failed := _failures(checks):
        return "ambiguous", [measured, *failed, "More flips, or a larger network, would decide."]
    return "critical", [measured, "The avalanches that follow a flip pass every test of scaling."]


def judge_unusable(counts: Numbers) -> Finding | None:
    """The verdict on activity that is too short, too sparse or stuck; None for any other."""
    steps, active = counts.size, int(np.count_nonzero(counts))
    if steps < LEAST_STEPS or active < _LEAST_ACTIVE_STEPS:
        factor = max(LEAST_STEPS / max(steps, 1), _LEAST_ACTIVE_STEPS / max(active, 1))
        return "insufficient-data", [
            f"There are {steps:,} steps, {active:,} of them with activity. Any verdict takes "
            f"{LEAST_STEPS:,} steps, {_LEAST_ACTIVE_STEPS:,} of them with activity"
            + (f": {math.ceil(10 * factor) / 10:g} times as much." if active else "."),
            "Telling critical from nearly critical takes about 100,000 steps.",
        ]
    ceiling = counts.max()
    share = np.count_nonzero(counts == ceiling) / steps
    if share == 1:
        return "insufficient-data", [
            f"The activity is {ceiling:g} at every step: it never changes."
        ]
    if share > _MOST_AT_CEILING and ((counts > 0) & (counts < ceiling)).any():
        return "not-critical", [
            f"The activity is saturated: it sits at its ceiling, {ceiling:g}, in {share:.0%} of "
            "the steps. Runaway propagation does that, and so does clipping."
        ]
    return None


def judge_activity(
    propagation: Propagation | None,
    ratio: BranchingRatio,
    scaling: Scaling,
    threshold: float,
    checks: list[Check],
    generations: float,
) -> Finding:
    """The verdict from activity alone. `generations` is the steps of propagation in one bin."""
    # Silence wipes a branching process's past, so the avalanches that it separates are unrelated.
    chance = _CHANCE_ERRORS / math.sqrt(scaling.count + 1)
    linked = threshold == 0 and abs(scaling.successive_correlation or 0) > MOST_SUCCESSIVE + chance
    if propagation and generations <= 1 and not linked and _fully_seen(propagation, ratio):
        return _judge_offspring(propagation, checks)
    if ratio.period:
        return "not-critical", [f"The activity oscillates: {ratio.reason}."]
    if not ratio.correlated:
        return "not-critical", [
            f"No propagation is detected: {ratio.reason}.",
            "Independent units look like this. So does a network of which too little is seen.",
        ]
    if failure := _impossible_for_cascades(propagation, scaling):
        return "not-critical", [failure]
    if ratio.m is None or ratio.interval is None:
        lead = f"Activity is correlated in time, but has no branching ratio: {ratio.reason}."
        return "ambiguous", [lead, *_failures(checks), _WHAT_WOULD_DECIDE]
    m = stated(ratio.m, ratio.interval, 2 - int(math.log10(1 - ratio.m)))
    lead = f"Correlations decay with a multistep m of {m} a bin."
    could_branch = propagation and (
        within(propagation.variance_exponent, VARIANCE_EXPONENTS)
        or within(propagation.dispersion, _POISSON_DISPERSIONS)  # where β is too noisy to tell
    )
    if could_branch and ratio.interval[1] ** (1 / max(generations, 1)) < _LOWEST_CRITICAL_M:
        return "subcritical", [
            f"{lead} That is too fast for a critical network of more than a few hundred units, "
            "however few of them are seen.",
            "Shared drive of the same timescale gives the same counts, so this m is an upper bound "
            "on propagation.",
        ]
    lead += " Propagation can give that, and so can drive that uncoupled units share."
    if generations > 1:
        lead += f" A bin spans about {generations:.3g} steps of propagation, which lowers m."
    return "ambiguous", [lead, *_failures(checks), _WHAT_WOULD_DECIDE]


def _fully_seen(propagation: Propagation, ratio: BranchingRatio) -> bool:
    """Whether the activity has the marks of a branching process that is seen whole, at any m."""
    # Saturation bends the variance of a self-sustained state down, so only a rise rules that out.
    least, most = _LOOSE_VARIANCE_EXPONENTS
    if _side(propagation.m, propagation.interval) == "supercritical":
        least = -math.inf
    rhythmic = ratio.period is not None and ratio.period > _LONGEST_SEEDING_RHYTHM * ratio.bin_width
    # Saturation and reseeding shorten correlations. Only something unseen can lengthen them.
    outlasted = (
        ratio.interval is not None and ratio.interval[0] > propagation.interval[1] + TOLERANCE
    )
    # Input that comes only while there is activity is a signal that has crossed a threshold.
    gated = (
        propagation.drive_in_silence is not None
        and propagation.drive_interval[0] > _MOST_GATING * propagation.drive_in_silence + MOST_DRIVE
    )
    # A lone unit with less than its share of offspring is a sign of cooperation, not of cascades.
    cooperative = (
        propagation.drive_in_silence is not None and propagation.drive_interval[1] < -MOST_DRIVE
    )
    return (
        is_markov(propagation)
        and propagation.slope_interval[0] > _LEAST_SLOPE
        and within(propagation.variance_exponent, (least, most))
        and not (rhythmic or outlasted or gated or cooperative)
    )


def _judge_offspring(propagation: Propagation, checks: list[Check]) -> Finding:
    measured = (
        "Activity propagates: each step depends on the one before alone, and an active unit has "
        f"m = {stated(propagation.m, propagation.interval)} offspring."
    )
    if side := _side(propagation.m, propagation.interval):
        trend = "dies out unless it is driven" if propagation.m < 1 else "grows until it saturates"
        return side, [
            measured,
            f"That is {abs(propagation.m - 1):.3f} from 1, so activity {trend}.",
        ]
    failed = _failures(checks)
    if not failed:
        return "critical", [
            measured,
            "The variance of the next step grows in proportion to its mean, as it does for "
            "offspring, and not for shared drive or thresholded noise.",
            "Sizes and durations follow power laws whose exponents obey the crackling relation.",
        ]
    if (error := propagation.interval[1] - propagation.m) > PRECISION - TOLERANCE:
        factor = (2 * error / PRECISION) ** 2
        return "insufficient-data", [
            measured,
            f"Narrowing that to ± {PRECISION / 2} takes about {factor:,.0f} times as many steps.",
        ]
    return "ambiguous", [measured, *failed, "A longer recording under weaker drive would decide."]


def _impossible_for_cascades(propagation: Propagation | None, scaling: Scaling) -> str | None:
    """A failure of scaling that neither subsampling nor drive could cause."""
    growth = scaling.growth
    if growth and scaling.count >= LEAST_AVALANCHES and growth.interval[1] < _LEAST_POSSIBLE_GROWTH:
        return (
            "Scaling fails: mean size grows with duration as γ = "
            f"{stated(growth.exponent, growth.interval, 2)}, and cascades give 1 or more."
        )
    if (
        propagation
        and is_markov(propagation)
        and propagation.drive_in_silence is not None
        and propagation.slope_interval[0] > _LEAST_WANDERING_SLOPE
        and propagation.variance_exponent < _LOOSE_VARIANCE_EXPONENTS[0]
    ):
        return (
            "Activity wanders like thresholded noise: the variance of the next step hardly grows "
            f"with its mean (β = {propagation.variance_exponent:z.2f}, and cascades give 1)."
        )
    return None


def _side(m: float, interval: Range) -> Literal["subcritical", "supercritical"] | None:
    """The side of 1 on which m surely lies, by more than the tolerance."""
    if m + _SURE * (interval[1] - m) < 1 - TOLERANCE:
        return "subcritical"
    return "supercritical" if m - _SURE * (m - interval[0]) > 1 + TOLERANCE else None


def _failures(checks: list[Check]) -> list[str]:
    return [str(check) for check in checks if not check.passed]
