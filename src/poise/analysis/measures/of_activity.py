"""The level of activity."""

from typing import TYPE_CHECKING

from poise.analysis.measures.declaring import measure
from poise.core.passes import standard_deviation

if TYPE_CHECKING:
    from poise.analysis.assessment import Assessment


@measure("Mean activity", unit="per bin", brief=False, compared=False)
def mean_activity(found: "Assessment") -> float:
    """The mean count."""
    return float(found.counts.values.mean())


@measure("SD of activity", unit="per bin", brief=False, compared=False)
def activity_sd(found: "Assessment") -> float:
    """The standard deviation of the counts."""
    return standard_deviation(found.counts.values)
