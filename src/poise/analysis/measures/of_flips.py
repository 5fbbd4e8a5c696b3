"""The direct test."""

from typing import TYPE_CHECKING

from poise.analysis.measures.declaring import Estimate, measure

if TYPE_CHECKING:
    from poise.analysis.assessment import Assessment


@measure("Growth of a flip", unit="a step", needs="flips", interval=True)
def growth(found: "Assessment") -> Estimate | None:
    """The factor by which a flip's mean distance changes in a step, until it saturates."""
    flips = found.perturbation
    return (flips.growth, *flips.growth_interval) if flips else None


@measure("Spread of a flip", unit="units", needs="flips", interval=True, brief=False)
def flip_spread(found: "Assessment") -> Estimate | None:
    """The units that differ one step after one unit was flipped."""
    flips = found.perturbation
    return (flips.branching, *flips.branching_interval) if flips else None


@measure("Flips not healed", unit="share", needs="flips", brief=False)
def unhealed(found: "Assessment") -> float | None:
    """The flips after which the twins did not merge."""
    return found.perturbation.unhealed if found.perturbation else None
