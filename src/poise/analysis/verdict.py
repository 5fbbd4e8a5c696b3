"""The rules that turn evidence into a verdict. docs/criticality.md gives them as a table."""

import math
from typing import Literal

from poise.analysis import branching_model as model
from poise.analysis.checks import LEAST_AVALANCHES, PRECISION, TOLERANCE, Check, is_markov
from poise.analysis.collective import Collective
from poise.analysis.evidence import Evidence
from poise.analysis.offspring import Propagation
from poise.analysis.regime import NEGLIGIBLE_SHARE, Regime
from poise.analysis.state import State
from poise.analysis.wording import lasting, shortfall, stated
from poise.core.arrays import Numbers
from poise.core.passes import count_where

Verdict = Literal[
    "critical", "subcritical", "supercritical", "ambiguous", "not-critical", "insufficient-data"
]
MEANINGS: dict[Verdict, str] = {
    "critical": "Consistent with criticality on every test, and the look-alikes are excluded.",
    "subcritical": "Activity, or a perturbation, fades by a factor measurably below 1.",
    "supercritical": "Activity, or a perturbation, grows by a factor measurably above 1.",
    "ambiguous": "These data can neither show criticality nor rule it out.",
    "not-critical": "Activity oscillates, or does not propagate, or fails the tests of scaling.",
    "insufficient-data": "The data are too short or too sparse for a verdict.",
}
Finding = tuple[Verdict, list[str]]

LEAST_STEPS = 2000
_LEAST_ACTIVE_STEPS = 1000
_MOST_AT_CEILING = 0.25
_LOWEST_CRITICAL_M = 0.92  # saturation lowers the multistep m this far in a network of 128 units
_LONGEST_OWN_RHYTHM = 500
"""Steps. A slower rhythm may be that of a stimulus or an artefact, on top of any activity."""
_LEAST_POSSIBLE_GROWTH = 0.9
_LEAST_WANDERING_SLOPE = 0.5
_MOST_UNNOTICED_SHARE = 3 * NEGLIGIBLE_SHARE

_WHAT_WOULD_DECIDE = (
    "What would decide: the spread of activity after a stimulus, a recording of nearly every "
    "unit at the timescale of propagation, or the same system at several sizes."
)
_UPPER_BOUND = "Shared drive can give the same counts, so this is an upper bound on propagation."
_UNSEEN = "Independent units look like this. So does a network of which too little is seen."


def judge_unusable(counts: Numbers) -> Finding | None:
    """The verdict on activity that is too short, too sparse or stuck; None for any other."""
    if lack := shortfall(counts, LEAST_STEPS, _LEAST_ACTIVE_STEPS, "Any verdict"):
        return "insufficient-data", [
            lack,
            "Telling critical from nearly critical takes about 100,000 steps.",
        ]
    ceiling = counts.max()
    share = count_where(lambda own: own == ceiling, counts) / counts.size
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
    evidence: Evidence, checks: list[Check], regime: Regime, state: State
) -> Finding:
    """The verdict from activity alone."""
    verdict, reasons = _judge(evidence, checks, regime, state.collective)
    has_bursts = regime == "bursting" or state.bursts is not None
    if has_bursts and verdict not in ("supercritical", "not-critical"):
        verdict, reasons = (
            "ambiguous",
            [
                "Network bursts with a size of their own are neither subcritical nor scale-free. "
                "Runaway propagation that exhausts itself gives them, and so does a shared input.",
                _WHAT_WOULD_DECIDE,
            ],
        )
    if evidence.artefacts:
        reasons.append(
            f"{evidence.artefacts:,} lone step(s) far above both neighbours were taken for "
            "artefacts, and do not count in this verdict."
        )
    return verdict, reasons


def _judge(
    evidence: Evidence, checks: list[Check], regime: Regime, collective: Collective | None
) -> Finding:
    propagation, ratio = evidence.propagation, evidence.multistep
    by_unit = collective if collective and collective.has_units else None
    if by_unit and not by_unit.significant and by_unit.share_interval[1] < _MOST_UNNOTICED_SHARE:
        return "not-critical", [
            "No propagation is detected: the units share no fluctuations.",
            _UNSEEN,
        ]
    if propagation and model.is_fully_seen(propagation, evidence):
        return _judge_offspring(propagation, evidence, checks)
    if ratio.period and (by_unit is None or regime == "oscillating"):
        if ratio.period <= _LONGEST_OWN_RHYTHM * evidence.generations * ratio.bin_width:
            return "not-critical", [f"The activity oscillates: {ratio.reason}."]
    elif not ratio.correlated:
        return "not-critical", [f"No propagation is detected: {ratio.reason}.", _UNSEEN]
    if failure := _impossible_for_cascades(evidence):
        return "not-critical", [failure]
    if ratio.m is None or ratio.interval is None:
        lead = (
            f"The counts are correlated in time, but not as a branching process's: {ratio.reason}."
        )
        return "ambiguous", [lead, _WHAT_WOULD_DECIDE]
    m = stated(ratio.m, ratio.interval, 2 - int(math.log10(1 - ratio.m)))
    lead = f"The counts' correlations decay with a multistep m of {m} a bin."
    is_fast = ratio.interval[1] ** (evidence.shortest_step / ratio.bin_width) < _LOWEST_CRITICAL_M
    # Units' own bursts shorten the summed correlation, however near to critical their network is.
    if is_fast and regime != "reverberating" and model.could_be_subsampled(evidence):
        return "subcritical", [
            f"{lead} That is too fast for a critical network of more than a few hundred units, "
            f"however few of them are seen{_if_step(evidence)}.",
            _UPPER_BOUND,
        ]
    reasons = [f"{lead} Propagation can give that, and so can drive that uncoupled units share."]
    if evidence.generations > model.MOST_GENERATIONS:
        reasons.append(
            f"A bin spans {evidence.generations:.3g} steps of propagation, so offspring cannot be "
            "counted. If a bin is one step, say so with the setting “step”."
        )
    return "ambiguous", [*reasons, _WHAT_WOULD_DECIDE]


def _if_step(evidence: Evidence) -> str:
    step = lasting(evidence.shortest_step, evidence.counts.in_seconds)
    return f", if a step of propagation takes {step} or more" if evidence.counts.in_seconds else ""


def _judge_offspring(propagation: Propagation, evidence: Evidence, checks: list[Check]) -> Finding:
    offspring, interval = propagation.m, propagation.interval
    measured = (
        "The counts behave as a fully seen branching process would: each depends on the one before "
        f"alone, as if an active unit had {stated(offspring, interval)} offspring."
    )
    distance = f"That is {abs(offspring - 1):.3f} from 1"
    if (side := model.side(offspring, interval)) and not model.side_is_robust(
        propagation, evidence
    ):
        return "ambiguous", [
            measured,
            f"{distance}. But the counts depart a little from that model, and a flaw in the "
            "recording, or a critical system of another kind, could move the number as far.",
            _WHAT_WOULD_DECIDE,
        ]
    if side == "subcritical":
        return side, [
            measured,
            f"{distance}: such activity dies out unless it is driven.",
            _UPPER_BOUND,
        ]
    if side == "supercritical":
        return side, [measured, f"{distance}: such activity grows until it saturates."]
    if not (failed := failures(checks)):
        return "critical", [
            measured,
            "The variance of the next step is that of offspring, and not that of shared drive or "
            "thresholded noise.",
            "Sizes and durations follow power laws whose exponents obey the crackling relation.",
        ]
    if (error := interval[1] - offspring) > PRECISION - TOLERANCE:
        factor = (2 * error / PRECISION) ** 2
        if error > model.MOST_MARGIN or len(failed) == 1:
            return "insufficient-data", [
                measured,
                f"Narrowing that to ± {PRECISION / 2} takes about {math.ceil(factor):,} times as "
                "many steps.",
            ]
    return "ambiguous", [measured, *failed, "A longer recording under weaker drive would decide."]


def _impossible_for_cascades(evidence: Evidence) -> str | None:
    """A failure of scaling that neither subsampling nor drive could cause."""
    propagation, growth = evidence.propagation, evidence.scaling.growth
    is_ample = evidence.scaling.count >= LEAST_AVALANCHES
    if growth and is_ample and growth.interval[1] < _LEAST_POSSIBLE_GROWTH:
        return (
            "Scaling fails: mean size grows with duration as γ = "
            f"{stated(growth.exponent, growth.interval, 2)}, and cascades give 1 or more."
        )
    if (
        propagation
        and is_markov(propagation)
        and propagation.drive_in_silence is not None
        and propagation.slope_interval[0] > _LEAST_WANDERING_SLOPE
        and propagation.variance_exponent < model.LOOSE_VARIANCE_EXPONENTS[0]
    ):
        return (
            "Activity wanders like thresholded noise: the variance of the next step hardly grows "
            f"with its mean (β = {propagation.variance_exponent:z.2f}, and cascades give 1)."
        )
    return None


def failures(checks: list[Check]) -> list[str]:
    return [str(check) for check in checks if not check.passed]
