"""The avalanches and their exponents."""

from typing import TYPE_CHECKING

from poise.analysis.measures.declaring import Estimate, measure

if TYPE_CHECKING:
    from poise.analysis.assessment import Assessment


@measure("Threshold", unit="per bin", brief=False, compared=False)
def avalanche_threshold(found: "Assessment") -> float:
    """An avalanche lasts while the activity is above this."""
    return found.avalanches.threshold


@measure("Avalanches", compared=False)
def avalanches(found: "Assessment") -> int:
    """Those that began and ended within the data."""
    return found.scaling.count


@measure("τ", interval=True)
def size_exponent(found: "Assessment") -> Estimate | None:
    """The exponent of a bounded power law of avalanche size, by maximum likelihood."""
    fit, interval = found.size_fit, found.scaling.size_interval
    return (fit.exponent, *interval) if fit and interval else None


@measure("Least size fitted", brief=False, compared=False)
def size_min(found: "Assessment") -> float | None:
    """The lower bound of that fit."""
    return found.size_fit.xmin if found.size_fit else None


@measure("Greatest size fitted", brief=False, compared=False)
def size_max(found: "Assessment") -> float | None:
    """Its upper bound."""
    return found.size_fit.xmax if found.size_fit else None


@measure("α", interval=True)
def duration_exponent(found: "Assessment") -> Estimate | None:
    """The exponent of a bounded power law of avalanche duration, by maximum likelihood."""
    fit, interval = found.duration_fit, found.scaling.duration_interval
    return (fit.exponent, *interval) if fit and interval else None


@measure("Least duration fitted", unit="bins", brief=False, compared=False)
def duration_min(found: "Assessment") -> float | None:
    """The lower bound of that fit."""
    return found.duration_fit.xmin if found.duration_fit else None


@measure("Greatest duration fitted", unit="bins", brief=False, compared=False)
def duration_max(found: "Assessment") -> float | None:
    """Its upper bound."""
    return found.duration_fit.xmax if found.duration_fit else None


@measure("γ", interval=True)
def size_against_duration(found: "Assessment") -> Estimate | None:
    """The slope of log mean size against log duration."""
    growth = found.scaling.growth
    return (growth.exponent, *growth.interval) if growth else None


@measure("Crackling deviation", interval=True, brief=False, compared=False)
def crackling_deviation(found: "Assessment") -> Estimate | None:
    """γ − (α−1)/(τ−1), which is 0 at a critical point."""
    crackling = found.scaling.crackling
    return (crackling.deviation, *crackling.interval) if crackling else None


@measure("DCC")
def dcc(found: "Assessment") -> float | None:
    """How far γ is from (α − 1) / (τ − 1), which it equals at a critical point."""
    return abs(found.scaling.crackling.deviation) if found.scaling.crackling else None


@measure("κ", brief=False)
def kappa(found: "Assessment") -> float | None:
    """1 for sizes with an exponent of 1.5, and above 1 for too many large avalanches."""
    return found.kappa
