"""The state of the network, and its distance from criticality. None depends on the bin."""

import math
from typing import TYPE_CHECKING

from poise.analysis.measures.declaring import Estimate, measure
from poise.analysis.steps import USUAL_STEP

if TYPE_CHECKING:
    from poise.analysis.assessment import Assessment


@measure("Timescale", unit="s or steps", interval=True, logarithmic=True)
def timescale(found: "Assessment") -> Estimate | None:
    """The time in which the collective correlation, or a signal's own, falls to 1/e."""
    collective = found.signal.memory if found.signal else found.state.collective
    if not collective or (found.regime in ("independent", "undetermined") and not found.signal):
        return None
    time, interval = collective.timescale, collective.timescale_interval
    return (time, *interval) if time and interval else None


@measure("Retention over 4 ms", interval=True, brief=False, compared=False)
def m_4ms(found: "Assessment") -> Estimate | None:
    """exp(−4 ms / timescale): the branching ratio, if propagation in steps of 4 ms is the cause."""
    if found.signal or not (found.data.in_seconds and (times := timescale(found))):
        return None
    value, low, high = (math.exp(-USUAL_STEP / time) if time else 0.0 for time in times)
    return value, low, high


@measure("Collective share", interval=True)
def collective_share(found: "Assessment") -> Estimate | None:
    """The part of the fluctuations within 100 ms that is correlation between units."""
    collective = found.state.collective
    if not collective or (collective.period and collective.share_interval[0] < 0):
        return None  # a rhythm's troughs cancel its peaks
    return collective.share, *collective.share_interval


@measure("Bimodality", interval=True, brief=False, logarithmic=True)
def bimodality(found: "Assessment") -> Estimate | None:
    """How far a second peak of avalanche sizes stands above the trough before it."""
    sizes = found.state.bimodality
    return (sizes.ratio, *sizes.interval) if sizes else None


@measure("In bursts", unit="share of the activity")
def burst_share(found: "Assessment") -> float | None:
    """The activity that lies in network bursts of any length; 0 if none stand apart."""
    bursts, sizes = found.state.bursts, found.state.bimodality
    if found.regime == "undetermined" or found.signal:
        return None
    if found.regime == "bursting" and sizes and not bursts:
        return sizes.burst_share
    return bursts.share if bursts else 0.0


@measure("d2", unit="bits a second, or a step", interval=True, logarithmic=True)
def d2(found: "Assessment") -> Estimate | None:
    """The distance of an autoregressive fit from criticality (Sooter et al. 2025)."""
    distance = (found.signal or found.state).d2
    return (distance.distance, *distance.interval) if distance else None


@measure("Drift", unit="of the mean rate", brief=False, compared=False)
def drift_size(found: "Assessment") -> float | None:
    """The standard deviation of the slow changes that were removed from the correlations."""
    return found.state.collective.drift_size if found.state.collective else None


@measure("Timescale, units shifted", unit="s or steps", needs="units", brief=False, compared=False)
def timescale_shifted(found: "Assessment") -> float | None:
    """With each unit shifted in time against the others there should be none."""
    if found.signal:
        return None  # its surrogate has the same
    collective = found.state.shifted.collective if found.state.shifted else None
    return collective.timescale if collective else None


@measure("Collective share, units shifted", needs="units", brief=False, compared=False)
def collective_share_shifted(found: "Assessment") -> float | None:
    """It should be near 0. For a signal, it is what the sensors' shared sources give."""
    collective = found.state.shifted.collective if found.state.shifted else None
    return collective.share if collective else None


@measure("Bimodality, units shifted", needs="units", brief=False, compared=False)
def bimodality_shifted(found: "Assessment") -> float | None:
    """What single units' own bursts give."""
    sizes = found.state.shifted.bimodality if found.state.shifted else None
    return sizes.ratio if sizes else None


@measure(
    "d2, units shifted", unit="bits a second, or a step", needs="units", brief=False, compared=False
)
def d2_shifted(found: "Assessment") -> float | None:
    """d2 also counts what units do alone, so it can be small without any coupling."""
    if found.signal:
        return None
    distance = found.state.shifted.d2 if found.state.shifted else None
    return distance.distance if distance else None
