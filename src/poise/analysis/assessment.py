"""Is it critical? Gather the evidence and pass it to the rules."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from poise.analysis import verdict as rules
from poise.analysis._arrays import Floats, Integers, Numbers, Range, non_negative, number
from poise.analysis.avalanche import Avalanches, avalanches
from poise.analysis.binning import bin_spikes, clock_tick, default_bin_width, sorted_times
from poise.analysis.checks import (
    Check,
    Perturbation,
    perturbation_checks,
    propagation_checks,
    scaling_checks,
)
from poise.analysis.collapse import ShapeCollapse, shape_collapse
from poise.analysis.fitting import PowerLawFit
from poise.analysis.fluctuations import Fluctuations, Spectrum, dfa, power_spectrum
from poise.analysis.multistep import BranchingRatio, branching_ratio
from poise.analysis.offspring import Propagation, propagation
from poise.analysis.scaling import Scaling, avalanche_scaling, kappa
from poise.analysis.sensitivity import SweepPoint, sweep_avalanches
from poise.analysis.surrogates import shift_units, unit_numbers
from poise.core.errors import InputError, require_memory

Result = TypeVar("Result")

# The time that spikes are taken to need to cause spikes, as in Wilting and Priesemann (2018).
_GENERATION_SECONDS = 0.004
_COARSE_CLOCK_SECONDS = 0.00099
_BYTES_PER_STEP = 100


@dataclass(frozen=True, eq=False, repr=False)
class Assessment:
    """A verdict, its reasons and its evidence. Evidence that the data do not allow is None.

    What the verdict does not rest on (`sweep`, `collapse`, `kappa`, `dfa`, `spectrum` and
    `shifted`) is computed on first use.
    """

    verdict: rules.Verdict
    reasons: list[str]
    checks: list[Check]
    """The conditions of `critical`: on the flips if there is a perturbation, else on activity."""
    activity: Numbers
    bin_width: float | None
    """Seconds, if known."""
    avalanches: Avalanches
    scaling: Scaling
    branching: BranchingRatio
    propagation: Propagation | None
    perturbation: Perturbation | None
    damage: Scaling | None
    """The scaling of the avalanches that follow a flip."""
    given: frozenset[str]
    """The settings that the caller chose."""
    times: Floats | None = None
    units: Integers | None = None
    """For each of `times`, its unit's number."""
    start: int = 0
    """The step at which `activity` begins."""

    def __repr__(self) -> str:
        return "\n".join([self.verdict, *(f"- {reason}" for reason in self.reasons)])

    @property
    def size_fit(self) -> PowerLawFit | None:
        return self.scaling.size_fit

    @property
    def duration_fit(self) -> PowerLawFit | None:
        return self.scaling.duration_fit

    @cached_property
    def sweep(self) -> list[SweepPoint]:
        """The scaling at other bin widths and thresholds; for spikes, at a finer width too."""
        if self.activity.size < rules.LEAST_STEPS:
            return []
        width = self.bin_width or 1
        points = sweep_avalanches(self.activity, bin_width=width)
        if self.times is None:
            return points
        tick = clock_tick(np.sort(self.times))
        finer = tick * (round(width / tick) // 2) if tick else width / 2
        counts = _if_possible(bin_spikes, self.times, finer)
        return points if counts is None else sweep_avalanches(counts, [1], bin_width=finer) + points

    @cached_property
    def collapse(self) -> ShapeCollapse | None:
        fitted = self.scaling.growth and self.scaling.growth.duration_range
        return _if_possible(shape_collapse, self.activity, self.avalanches.threshold, fitted)

    @cached_property
    def kappa(self) -> float | None:
        return _if_possible(kappa, self.avalanches.size)

    @cached_property
    def dfa(self) -> Fluctuations | None:
        return _if_possible(dfa, self.activity)

    @cached_property
    def spectrum(self) -> Spectrum | None:
        return _if_possible(lambda: power_spectrum(self.activity, bin_width=self.bin_width or 1))

    @cached_property
    def shifted(self) -> Avalanches | None:
        """The avalanches that are left when each unit's spikes are shifted against the others'."""
        if self.times is None or self.units is None or not self.units.any() or not self.bin_width:
            return None
        counts = bin_spikes(shift_units(self.times, self.units), self.bin_width)
        return avalanches(counts, self.avalanches.threshold)


def assess(
    activity: ArrayLike,
    *,
    threshold: float | None = None,
    bin_width: float | None = None,
    size_range: Range | None = None,
    duration_range: Range | None = None,
    perturbation: Perturbation | None = None,
    flip_ranges: Mapping[str, Range] | None = None,
) -> Assessment:
    """Judge counts per step. Too little data gives the verdict `insufficient-data`.

    `bin_width` says how many seconds a step lasts; it does not rebin. `size_range` and
    `duration_range` replace the searched fit ranges of the activity's avalanches. A simulated
    network's `perturbation` measurement, if given, decides the verdict; `flip_ranges` may hold a
    "size_range" and a "duration_range" for its avalanches.
    """
    ranges = (size_range, duration_range)
    return _assess(activity, threshold, bin_width, *ranges, perturbation, None, flip_ranges)


def assess_spikes(
    times: ArrayLike,
    units: ArrayLike | None = None,
    *,
    bin_width: float | None = None,
    threshold: float | None = None,
) -> Assessment:
    """Judge spike times in seconds. `units`, one label a spike, adds a surrogate to the evidence.

    The default bin is the mean interval between spikes. Since m falls as bins widen, a default
    bin longer than one step of propagation cannot show by itself that m is far from 1.
    """
    ordered = sorted_times(times, empty=True)
    numbered = None if units is None else unit_numbers(units, ordered.size)
    width = None if bin_width is None else number("bin_width", bin_width)
    generation = None
    if ordered.size == 0 or ordered[0] == ordered[-1]:
        counts = np.full(min(ordered.size, 1), ordered.size)
        return assess(counts, threshold=threshold, bin_width=width)
    if width is None:
        width, tick = default_bin_width(ordered), clock_tick(ordered)
        # No recording system has so coarse a clock: it is a simulation's step.
        generation = tick if tick > _COARSE_CLOCK_SECONDS else _GENERATION_SECONDS
    found = _assess(bin_spikes(ordered, width), threshold, width, None, None, None, generation)
    given = found.given - {"bin_width"} if bin_width is None else found.given
    return replace(found, times=np.asarray(times, np.float64), units=numbered, given=given)


def _assess(
    activity: ArrayLike,
    threshold: float | None,
    bin_width: float | None,
    size_range: Range | None,
    duration_range: Range | None,
    perturbation: Perturbation | None,
    generation: float | None,
    flip_ranges: Mapping[str, Range] | None = None,
) -> Assessment:
    counts = non_negative("activity", activity, empty=True)
    require_memory(
        _BYTES_PER_STEP * counts.size,
        f"Assessing {counts.size:,} steps",
        "Give a wider bin or a part of the recording, and check for a stray timestamp.",
    )
    width = 1.0 if bin_width is None else number("bin_width", bin_width)
    padded = counts if counts.size else np.zeros(1)  # an empty series has what a silent one has
    found = avalanches(padded, threshold)
    scaling = avalanche_scaling(
        found.size, found.duration, size_range=size_range, duration_range=duration_range
    )
    ratio, step = branching_ratio(padded, bin_width=width), _if_possible(propagation, padded)
    checks = (propagation_checks(step) if step else []) + scaling_checks(scaling)
    verdict, reasons = rules.judge_unusable(counts) or rules.judge_activity(
        step, ratio, scaling, found.threshold, checks, width / (generation or width)
    )
    damage = None
    if perturbation is not None:
        alone = f"From the activity alone, the verdict would be “{verdict}”. {reasons[0]}"
        damage = avalanche_scaling(perturbation.size, perturbation.duration, **(flip_ranges or {}))
        checks = perturbation_checks(perturbation, damage)
        verdict, reasons = rules.judge_perturbation(perturbation, checks)
        reasons.append(alone)
    settings = {
        "threshold": threshold,
        "bin_width": bin_width,
        "size_range": size_range,
        "duration_range": duration_range,
    }
    return Assessment(
        verdict=verdict,
        reasons=reasons,
        checks=checks,
        activity=counts,
        bin_width=None if bin_width is None else width,
        avalanches=found,
        scaling=scaling,
        branching=ratio,
        propagation=step,
        perturbation=perturbation,
        damage=damage,
        given=frozenset(name for name, value in settings.items() if value is not None),
    )


def _if_possible(measure: Callable[..., Result], *arguments: object) -> Result | None:
    """A measurement on checked input, or None where there is too little to make it."""
    try:
        return measure(*arguments)
    except InputError:
        return None
