"""Is it critical? Gather the evidence and pass it to the rules."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from poise.analysis import verdict as rules
from poise.analysis.avalanche import Avalanches, avalanches
from poise.analysis.checks import (
    Check,
    Flips,
    perturbation_checks,
    propagation_checks,
    scaling_checks,
)
from poise.analysis.collapse import ShapeCollapse, shape_collapse
from poise.analysis.fitting import PowerLawFit
from poise.analysis.fluctuations import Fluctuations, Spectrum, dfa, power_spectrum
from poise.analysis.measures import values_of
from poise.analysis.multistep import BranchingRatio, branching_ratio
from poise.analysis.offspring import Propagation, propagation
from poise.analysis.scaling import Scaling, avalanche_scaling, kappa
from poise.analysis.sensitivity import SweepPoint, sweep_avalanches
from poise.analysis.surrogates import shift_units
from poise.core.arrays import Numbers, Range
from poise.core.errors import InputError, require_memory
from poise.data import Counts, Data, Signal, Spikes
from poise.data.binning import bin_spikes, clock_tick

Result = TypeVar("Result")

# The time that spikes are taken to need to cause spikes, as in Wilting and Priesemann (2018).
_GENERATION_SECONDS = 0.004
_COARSE_CLOCK_SECONDS = 0.00099
_BYTES_PER_STEP = 100


@dataclass(frozen=True, eq=False, repr=False)
class Assessment:
    """A verdict, its reasons and its evidence. Evidence that the data do not allow is None.

    What the verdict does not rest on (`sweep`, `collapse`, `kappa`, `dfa`, `spectrum`,
    `shifted` and `measures`) is computed on first use.
    """

    verdict: rules.Verdict
    reasons: list[str]
    checks: list[Check]
    """The conditions of `critical`: on the flips if there is a perturbation, else on activity."""
    data: Data
    """What was judged. An array becomes `Counts`."""
    counts: Counts
    """The data in the bins of the analysis."""
    avalanches: Avalanches
    scaling: Scaling
    branching: BranchingRatio
    propagation: Propagation | None
    perturbation: Flips | None
    damage: Scaling | None
    """The scaling of the avalanches that follow a flip."""
    given: frozenset[str]
    """The settings that the caller chose."""

    def __repr__(self) -> str:
        return "\n".join([self.verdict, *(f"- {reason}" for reason in self.reasons)])

    @property
    def activity(self) -> Numbers:
        return self.counts.activity

    @property
    def bin_width(self) -> float | None:
        """Seconds, if known."""
        return self.counts.bin_width

    @cached_property
    def measures(self) -> dict[str, float | None]:
        """Every declared measure by name, with the ends of an interval as `_low` and `_high`."""
        return values_of(self)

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
        if not isinstance(self.data, Spikes):
            return points
        tick = clock_tick(self.data.times)
        finer = tick * (round(width / tick) // 2) if tick else width / 2
        counts = _if_possible(self.data.counts, finer)
        return (
            sweep_avalanches(counts.activity, [1], bin_width=finer) + points if counts else points
        )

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
        spikes = self.data
        if not isinstance(spikes, Spikes) or spikes.unit_names.size < 2 or self.activity.size < 2:
            return None
        counts = bin_spikes(shift_units(spikes.times, spikes.unit_index), self.bin_width)
        return avalanches(counts, self.avalanches.threshold)


def assess(
    activity: Data | ArrayLike,
    *,
    threshold: float | None = None,
    bin_width: float | None = None,
    size_range: Range | None = None,
    duration_range: Range | None = None,
    perturbation: Flips | None = None,
    flip_ranges: Mapping[str, Range] | None = None,
) -> Assessment:
    """Judge a data object, or an array of counts. Too little gives the verdict `insufficient-data`.

    For a data object `bin_width` is the bin of the analysis; for an array it says how many seconds
    a step lasts. `size_range` and `duration_range` replace the searched fit ranges of the
    activity's avalanches. A simulated network's `perturbation` measurement, if given, decides the
    verdict; `flip_ranges` may hold a "size_range" and a "duration_range" for its avalanches.
    """
    data = activity if isinstance(activity, Data) else Counts(activity, bin_width)
    if len(data.intervals) > 1:
        raise InputError(f"The data have {len(data.intervals)} intervals. Select one.")
    counts = _counted(data, bin_width)
    require_memory(
        _BYTES_PER_STEP * counts.activity.size,
        f"Assessing {counts.activity.size:,} steps",
        "Give a wider bin or a part of the recording, and check for a stray timestamp.",
    )
    series = counts.activity if counts.activity.size else np.zeros(1)  # empty is as good as silent
    found = avalanches(series, threshold)
    scaling = avalanche_scaling(
        found.size, found.duration, size_range=size_range, duration_range=duration_range
    )
    ratio = branching_ratio(series, bin_width=counts.spacing)
    # Neighbouring sensors see the same sources, so a signal's events are no one's offspring.
    offspring = None if isinstance(data, Signal) else _if_possible(propagation, series)
    checks = (propagation_checks(offspring) if offspring else []) + scaling_checks(scaling)
    generations = 1.0
    if isinstance(data, Spikes) and bin_width is None:
        # No recording system has so coarse a clock: it is a simulation's step.
        tick = clock_tick(data.times)
        generations = counts.spacing / (
            tick if tick > _COARSE_CLOCK_SECONDS else _GENERATION_SECONDS
        )
    verdict, reasons = rules.judge_unusable(counts.activity) or rules.judge_activity(
        offspring, ratio, scaling, found.threshold, checks, generations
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
        data=data,
        counts=counts,
        avalanches=found,
        scaling=scaling,
        branching=ratio,
        propagation=offspring,
        perturbation=perturbation,
        damage=damage,
        given=frozenset(name for name, value in settings.items() if value is not None),
    )


def assess_spikes(
    times: ArrayLike,
    units: ArrayLike | None = None,
    *,
    bin_width: float | None = None,
    threshold: float | None = None,
) -> Assessment:
    """`assess` for spike times in seconds, with a label for each one's unit.

    The default bin is the mean interval between spikes. Since m falls as bins widen, a default
    bin longer than one step of propagation cannot show by itself that m is far from 1.
    """
    return assess(Spikes(times, units), bin_width=bin_width, threshold=threshold)


def _counted(data: Data, bin_width: float | None) -> Counts:
    if isinstance(data, Spikes) and (not data.times.size or data.times[0] == data.times[-1]):
        return Counts(np.full(min(data.times.size, 1), data.times.size), bin_width)
    return data.counts(bin_width)


def _if_possible(measure: Callable[..., Result], *arguments: object) -> Result | None:
    """A measurement on checked input, or None where there is too little to make it."""
    try:
        return measure(*arguments)
    except InputError:
        return None
