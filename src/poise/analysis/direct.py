"""The verdict of the direct test: flip one unit, and compare with a twin that was left alone."""

import math
from dataclasses import dataclass, field, replace

from poise.analysis.checks import TOLERANCE, Check, nearness_check, scaling_checks
from poise.analysis.growth import Span
from poise.analysis.scaling import Scaling
from poise.analysis.verdict import Finding, failures
from poise.analysis.wording import stated
from poise.core.arrays import Floats, Integers, Range
from poise.core.showing import Plottable, Tabled

_PRECISION = 0.04
"""Flips need less than activity, since their scaling is measured without threshold or drive."""
_PLAINLY_GROWN = 3
CONDITIONS = {
    "silent": "No unit fires in nine steps out of ten, so flips probe a network at rest.",
    "saturated": "Nine units out of ten are on, so flips probe a network that is stuck.",
}


@dataclass(frozen=True)
class Perturbation(Tabled, Plottable):
    """What single flips did. `poise.perturb` gives it, and `assess` takes it."""

    growth: float
    """The factor by which the mean distance changes in a step, within `growth_span`."""
    growth_interval: Range
    """Its 95% interval."""
    growth_span: Span
    branching: float
    """The mean number of units that differ one step after a flip."""
    branching_interval: Range
    late_distance: float
    """The mean distance over the last quarter of the horizon."""
    unhealed: float
    """The share of flips whose twins had not merged at the horizon."""
    long_run: bool
    """Whether the intervals allow for the network's drift; else they are of its present state."""
    condition: str | None
    """Whether the network was "silent" or "saturated" while it was flipped."""
    flips: int
    horizon: int
    size: Integers = field(repr=False)
    """For each flip that healed, the summed Hamming distance, the flip itself included."""
    duration: Integers = field(repr=False)
    """For each flip that healed, the steps until the twins merged."""
    mean_distance: Floats = field(repr=False)
    """The mean Hamming distance at steps 0 to `horizon`, over all flips."""
    differing: Integers = field(repr=False)
    """The number of flips whose twins differed at each of those steps."""
    sustains_itself: bool = False
    """Whether a network whose silence lasts stays active without input."""

    _curve = ("mean_distance", "differing")


def checks_of(flips: Perturbation, damage: Scaling) -> list[Check]:
    near = nearness_check("Growth of a flip", flips.growth, flips.growth_interval, _PRECISION)
    unordered = scaling_checks(damage)[:-1]  # flips are separate trials, so ρ says nothing
    return [near, *(replace(each, name=f"{each.name} (flips)") for each in unordered)]


def judge(flips: Perturbation, checks: list[Check]) -> Finding:
    """The direct measurement decides, since no look-alike can imitate it."""
    if math.isnan(flips.growth):
        return "insufficient-data", ["One step after a flip does not show whether it lasts."]
    verdict, reasons = _by_growth(flips, checks)
    first, last = flips.growth_span
    measured = (
        f"From step {first} to {last} after a flip, the difference changes by a factor of "
        f"{stated(flips.growth, flips.growth_interval)} a step. It is {flips.branching:.2f} units "
        f"after one step and {flips.late_distance:.2f} towards step {flips.horizon:,}, when "
        f"{flips.unhealed:.1%} of flips had not healed."
    )
    if flips.condition:
        reasons.append(f"This holds for the {flips.condition} network, and not for an active one.")
    if not flips.long_run:
        reasons.append("That is the network as it is now. The interval does not allow for drift.")
    return verdict, [measured, *reasons]


def _by_growth(flips: Perturbation, checks: list[Check]) -> Finding:
    low, high = flips.growth_interval
    at_first, at_last = flips.mean_distance[flips.growth_span.first], flips.late_distance
    if high < 1 - TOLERANCE and at_last <= at_first:
        if flips.sustains_itself:
            return "supercritical", [
                "The activity goes on without any input, so the network is past its critical "
                "point. A perturbation fades there only because its targets fire anyway."
            ]
        return "subcritical", ["So a perturbation fades."]
    if (low > 1 + TOLERANCE and at_last >= at_first) or (
        low > 1 and at_last >= _PLAINLY_GROWN * at_first
    ):
        return "supercritical", ["So a perturbation grows, and lasts."]
    if not (failed := failures(checks)):
        return "critical", [
            f"That is not surely more than {TOLERANCE} from 1, and the avalanches that follow a "
            "flip pass every test of scaling."
        ]
    return "ambiguous", [
        "So a perturbation neither surely fades nor surely grows.",
        *failed,
        "More snapshots in poise.perturb, or a larger network, may decide.",
    ]
