"""The level of activity."""

from typing import TYPE_CHECKING

from poise.analysis.measures.declaring import measure

if TYPE_CHECKING:
    from poise.analysis.assessment import Assessment


@measure("Mean activity", unit="per bin", brief=False, compared=False)
def mean_activity(found: "Assessment") -> float:
    """The mean count."""
    return float(found.activity.mean())


@measure("SD of activity", unit="per bin", brief=False, compared=False)
def activity_sd(found: "Assessment") -> float:
    """The standard deviation of the counts."""
    return float(found.activity.std())
