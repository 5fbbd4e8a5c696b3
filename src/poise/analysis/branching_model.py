"""Whether a branching process describes some counts. Only then is a side of criticality named."""

import math
from typing import Literal

from poise.analysis.checks import (
    MOST_DRIVE,
    MOST_SUCCESSIVE,
    TOLERANCE,
    VARIANCE_EXPONENTS,
    is_markov,
    within,
)
from poise.analysis.evidence import Evidence
from poise.analysis.offspring import Propagation
from poise.core.arrays import Range
from poise.core.passes import Centred

MOST_GENERATIONS = 1.3
"""Steps in a bin. A clock's ticks may not divide the step."""
MOST_MARGIN = 0.03
LOOSE_VARIANCE_EXPONENTS = (0.5, 1.4)
_SURE = 1.5  # times a 95% interval is about three standard errors
_CHANCE_ERRORS = 3
_LEAST_SLOPE = 0.02
_LONGEST_SEEDING_RHYTHM = 4
"""Bins. Silence and a fresh seed alternate where m is low; a longer rhythm comes from elsewhere."""
_MOST_GATING = 1.25
_MOST_DISPERSION = 4
"""The variance of one unit's offspring. A smooth shared rate has far more."""
_NEAR_SILENCE = 10
"""Events. Counts that never come this low show their offspring only by extrapolation."""
_POISSON_DISPERSIONS = (0.9, 1.08)
_ROUGHLY_POISSON = (0.8, 1.25)
_COUNTED = (0.5, 3)
_MOST_SATURATION_MISFIT = 0.1
_BLEMISH_TOLERANCE = 0.05
"""How far flaws of a recording, or the finite size of a critical system, can move the offspring."""


def side(
    m: float, interval: Range, tolerance: float = TOLERANCE
) -> Literal["subcritical", "supercritical"] | None:
    """The side of 1 on which m surely lies, by more than the tolerance."""
    if m + _SURE * (interval[1] - m) < 1 - tolerance:
        return "subcritical"
    return "supercritical" if m - _SURE * (m - interval[0]) > 1 + tolerance else None


def is_fully_seen(propagation: Propagation, evidence: Evidence) -> bool:
    """Whether the activity has the marks of a branching process that is seen whole, at any m."""
    return (
        evidence.generations <= MOST_GENERATIONS
        and is_markov(propagation)
        and propagation.slope_interval[0] > _LEAST_SLOPE
        and _has_variance_of_offspring(propagation)
        and not _is_contradicted(propagation, evidence)
    )


def _has_variance_of_offspring(propagation: Propagation) -> bool:
    least, most = LOOSE_VARIANCE_EXPONENTS
    dispersion, is_far = propagation.dispersion, propagation.lowest > _NEAR_SILENCE
    if side(propagation.m, propagation.interval) != "supercritical":
        is_counted = (
            within(dispersion, _ROUGHLY_POISSON) if is_far else dispersion < _MOST_DISPERSION
        )
        return is_counted and within(propagation.variance_exponent, (least, most))
    # Saturation bends the variance down. With a share s of the units spent, the dispersion is 1 − s
    # and the slope m (1 − s).
    fits_saturation = abs(propagation.slope - propagation.m * dispersion) < _MOST_SATURATION_MISFIT
    is_counted = (
        fits_saturation and dispersion < _POISSON_DISPERSIONS[1]
        if is_far
        else dispersion < _MOST_DISPERSION
    )
    return is_counted and propagation.variance_exponent <= most


def _is_contradicted(propagation: Propagation, evidence: Evidence) -> bool:
    ratio, scaling, in_silence = evidence.multistep, evidence.scaling, propagation.drive_in_silence
    # Silence wipes a branching process's past, so the avalanches that it separates are unrelated.
    most_related = MOST_SUCCESSIVE + _CHANCE_ERRORS / math.sqrt(scaling.count + 1)
    linked = evidence.threshold == 0 and abs(scaling.successive_correlation or 0) > most_related
    rhythmic = ratio.period is not None and ratio.period > _LONGEST_SEEDING_RHYTHM * ratio.bin_width
    # Saturation and reseeding shorten correlations. Only something unseen can lengthen them.
    outlasted = (
        ratio.interval is not None and ratio.interval[0] > propagation.interval[1] + TOLERANCE
    )
    # Input that comes only while there is activity is a signal that has crossed a threshold.
    gated = (
        in_silence is not None
        and propagation.drive_interval[0] > _MOST_GATING * in_silence + MOST_DRIVE
    )
    # A lone unit with less than its share of offspring is a sign of cooperation, not of cascades.
    cooperative = in_silence is not None and propagation.drive_interval[1] < -MOST_DRIVE
    return linked or rhythmic or outlasted or gated or cooperative


def side_is_robust(propagation: Propagation, evidence: Evidence) -> bool:
    """Close to 1, a side is named only if the counts show no departure from the model at all."""
    if side(propagation.m, propagation.interval, _BLEMISH_TOLERANCE):
        return True
    memory, margin = propagation.memory, propagation.memory_interval[1] - propagation.memory
    is_poisson = propagation.m > 1 or within(propagation.dispersion, _POISSON_DISPERSIONS)
    return abs(memory) < _SURE * margin and is_poisson and not evidence.artefacts


def could_be_subsampled(evidence: Evidence) -> bool:
    """Whether the counts vary as those of a partly seen, clearly subcritical process would.

    For Poisson offspring, Fano factor · (1 − r_1 m) = 1 whatever share of the units is seen.
    """
    propagation, ratio, counts = evidence.propagation, evidence.multistep, evidence.counts.values
    if not (propagation and ratio.m and ratio.amplitude) or counts.dtype.kind != "i":
        return False
    # Unseen units lower the one-step estimate, so it is a lower bound.
    if propagation.m > 1 - _BLEMISH_TOLERANCE:
        return False
    innovation = Centred(counts).variance() / counts.mean() * (1 - ratio.amplitude * ratio.m**2)
    if propagation.lowest > _NEAR_SILENCE:
        return within(innovation, _ROUGHLY_POISSON)
    return within(innovation, _COUNTED) and (
        within(propagation.variance_exponent, VARIANCE_EXPONENTS)
        or within(propagation.dispersion, _POISSON_DISPERSIONS)  # where β is too noisy to tell
    )
