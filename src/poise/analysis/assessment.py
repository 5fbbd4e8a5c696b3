"""What state is this activity in, and is it critical? Gather the evidence for the rules."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from poise.analysis import branching_model, regime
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
from poise.analysis.collective import collective_correlation
from poise.analysis.evidence import Evidence, gather
from poise.analysis.fitting import PowerLawFit
from poise.analysis.fluctuations import Fluctuations, Spectrum, dfa, power_spectrum
from poise.analysis.gaps import without_gaps
from poise.analysis.measures import values_of
from poise.analysis.measures.of_state import timescale
from poise.analysis.multistep import BranchingRatio
from poise.analysis.offspring import Propagation
from poise.analysis.regime import Regime
from poise.analysis.scaling import Scaling, avalanche_scaling, kappa
from poise.analysis.sensitivity import SweepPoint, sweep_avalanches
from poise.analysis.state import State
from poise.analysis.steps import USUAL_STEP, chosen_step, in_steps, nearest_bin
from poise.analysis.surrogates import shifted_raster
from poise.analysis.wording import digits_for, lasting
from poise.core.arrays import Floats, Numbers, Range, number
from poise.core.errors import InputError, if_possible, require_memory
from poise.data import Activity, Counts, Data, Signal, Spikes
from poise.data.binning import MOST_BINS, refuse_stray

_COARSE_CLOCK_SECONDS = 0.00099
"""No recording system has so coarse a clock, so it may be a simulation's step."""
_BYTES_PER_STEP = 100
_FEWEST_TIMES = 100


@dataclass(frozen=True, eq=False, repr=False)
class Assessment:
    """A regime and a verdict, their reasons and their evidence. What the data do not allow is None.

    What neither rests on (`sweep`, `collapse`, `kappa`, `dfa`, `spectrum`, `shifted` and
    `measures`) is computed on first use.
    """

    regime: Regime
    regime_reasons: list[str]
    verdict: rules.Verdict
    reasons: list[str]
    checks: list[Check]
    """The conditions of `critical`: on the flips if there is a perturbation, else on activity."""
    data: Activity
    """What was judged, without any `gaps`. An array becomes `Counts`, and a signal its events."""
    gaps: Floats
    """A row (start, stop) for each silence that was taken as not observed."""
    step: float
    """That of propagation, on the data's clock."""
    state: State
    evidence: Evidence
    counts: Counts
    """The data in the bins of the analysis, from which the next two come."""
    avalanches: Avalanches
    scaling: Scaling
    perturbation: Flips | None
    damage: Scaling | None
    """The scaling of the avalanches that follow a flip."""
    given: frozenset[str]
    """The settings that the caller chose."""

    def __repr__(self) -> str:
        return "\n".join(
            [
                f"Regime: {self.headline}. {self.meaning}",
                *(f"- {reason}" for reason in self.regime_reasons),
                f"Verdict: {self.verdict}. {rules.MEANINGS[self.verdict]}",
                *(f"- {reason}" for reason in self.reasons),
            ]
        )

    @property
    def headline(self) -> str:
        """Such as "bursting, with a timescale of 48 ms"."""
        collective = self.state.collective
        name = f"{self.regime} within network bursts" if self._is_within_bursts else self.regime
        if self.regime == "oscillating" and collective and collective.period:
            return f"{name}, with a period of {lasting(collective.period, self.data.in_seconds)}"
        if (estimate := timescale(self)) is None:
            return name
        digits = digits_for(estimate[0], regime.REVERBERATING_STEPS * self.step, 3, "g")
        time = lasting(estimate[0], self.data.in_seconds, digits)
        return f"{name}, with a timescale of {time}"

    @property
    def _is_within_bursts(self) -> bool:
        return self.regime in regime.WITHIN_BURSTS and self.state.bursts is not None

    @property
    def meaning(self) -> str:
        """The regime in plain words."""
        return (regime.WITHIN_BURSTS if self._is_within_bursts else regime.MEANINGS)[self.regime]

    @property
    def segments(self) -> Floats:
        """A row (start, stop) for each stretch that was analysed."""
        return self.data.intervals

    @property
    def branching(self) -> BranchingRatio:
        return self.evidence.multistep

    @property
    def propagation(self) -> Propagation | None:
        return self.evidence.propagation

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
        points = if_possible(sweep_avalanches, self.counts) or []
        finer = nearest_bin(self.data, self.counts.spacing / 2)
        if finer < self.counts.spacing and (counts := if_possible(self.data.counts, finer)):
            return sweep_avalanches(counts, [1]) + points
        return points

    @cached_property
    def collapse(self) -> ShapeCollapse | None:
        fitted = self.scaling.growth and self.scaling.growth.duration_range
        return if_possible(shape_collapse, self.counts, self.avalanches.threshold, fitted)

    @cached_property
    def kappa(self) -> float | None:
        return if_possible(kappa, self.avalanches.size)

    @cached_property
    def dfa(self) -> Fluctuations | None:
        """In bins of one step, like the spectrum."""
        return if_possible(dfa, self.state.counts)

    @cached_property
    def spectrum(self) -> Spectrum | None:
        counts = self.state.counts
        return if_possible(lambda: power_spectrum(counts, bin_width=counts.spacing))

    @cached_property
    def shifted(self) -> Avalanches | None:
        """The avalanches that are left when each unit's spikes are shifted against the others'."""
        if self.data.unit_names.size < 2 or self.activity.size < 2:
            return None
        raster = shifted_raster(self.data.raster(self.counts.spacing))
        return avalanches(raster.counts(), self.avalanches.threshold)


def assess(
    activity: Data | ArrayLike,
    *,
    threshold: float | None = None,
    bin_width: float | None = None,
    step: float | None = None,
    drift: float | None = None,
    max_lag: float | None = None,
    size_range: Range | None = None,
    duration_range: Range | None = None,
    find_gaps: bool = True,
    perturbation: Flips | None = None,
    flip_ranges: Mapping[str, Range] | None = None,
) -> Assessment:
    """The regime, the measures and the verdict of a data object, or of an array of counts.

    Times are in seconds, or in steps for data without a unit of time.

    bin_width: for a data object, the bin of the avalanches; for an array, how long its bins are.
    step: the time that spikes take to cause spikes; by default 4 ms, or one bin without a unit.
    drift: slower changes are removed from the correlations; by default a minute.
    max_lag: the longest lag of the multistep regression; by default three timescales.
    size_range, duration_range: in place of the searched fit ranges; durations are in bins.
    find_gaps: take a silence far beyond all others as time that was not observed.
    perturbation: a simulated network's flips, which then decide the verdict. `flip_ranges` may
        hold a "size_range" and a "duration_range" for their avalanches.
    """
    settings = {
        "threshold": threshold,
        "bin_width": bin_width,
        "step": step,
        "drift": drift,
        "max_lag": max_lag,
        "size_range": size_range,
        "duration_range": duration_range,
    }
    given = activity if isinstance(activity, Data) else _as_counts(activity, bin_width)
    one_step, slowest = chosen_step(given, step), None if drift is None else number("drift", drift)
    data, gaps = _observed(given, bin_width, find_gaps)
    is_sampled = isinstance(given, Signal)
    counts = _counted(
        data, given.spacing if isinstance(given, Signal) and not bin_width else bin_width
    )
    state = _state(data, counts, one_step, slowest)
    found = avalanches(_or_silence(counts), threshold)
    scaling = avalanche_scaling(
        found.size, found.duration, size_range=size_range, duration_range=duration_range
    )

    clock = None if step else _coarse_clock(data)

    def known_scaling(series: Counts) -> tuple[Avalanches, Scaling] | None:
        is_same = series.spacing == counts.spacing and np.array_equal(
            series.activity, counts.activity
        )
        return (found, scaling) if is_same else None

    def evidence_from(series: Counts) -> Evidence:
        lags = None if max_lag is None else round(number("max_lag", max_lag) / series.spacing)
        # Neighbouring sensors see the same sources, so a signal's events are no one's offspring.
        return gather(
            series,
            one_step,
            state.collective,
            known_scaling,
            shortest_step=min(clock or one_step, one_step),
            max_lag=lags,
            countable=not is_sampled,
        )

    evidence = _in_finer_bins(data, one_step, clock, evidence_from) or evidence_from(
        _or_silence(state.counts)
    )
    state_name, described = _regime(state, one_step)
    checks = scaling_checks(evidence.scaling)
    checks = propagation_checks(evidence.propagation) + checks if evidence.propagation else checks
    usable = evidence.counts.activity if counts.activity.size else counts.activity
    verdict, reasons = rules.judge_unusable(usable) or rules.judge_activity(
        evidence, checks, state_name, state
    )
    damage = None
    if perturbation is not None:
        alone = f"From the activity alone, the verdict would be “{verdict}”. {reasons[0]}"
        damage = avalanche_scaling(perturbation.size, perturbation.duration, **(flip_ranges or {}))
        checks = perturbation_checks(perturbation, damage)
        verdict, reasons = rules.judge_perturbation(perturbation, checks)
        reasons.append(alone)
    return Assessment(
        regime=state_name,
        regime_reasons=described + _about_gaps(gaps, data.in_seconds),
        verdict=verdict,
        reasons=reasons,
        checks=checks,
        data=data,
        gaps=gaps,
        step=one_step,
        state=state,
        evidence=evidence,
        counts=counts,
        avalanches=found,
        scaling=scaling,
        perturbation=perturbation,
        damage=damage,
        given=frozenset(name for name, value in settings.items() if value is not None),
    )


def assess_spikes(times: ArrayLike, units: ArrayLike | None = None, **settings: Any) -> Assessment:
    """`assess` for spike times in seconds, with a label for each one's unit."""
    return assess(Spikes(times, units), **settings)


def _observed(given: Data, bin_width: float | None, find_gaps: bool) -> tuple[Activity, Floats]:
    data = given.events() if isinstance(given, Signal) else given
    if not data.in_seconds and bin_width is not None and number("bin_width", bin_width) < 1:
        raise InputError(
            f"A bin width of {bin_width:g} s was asked for, and the data do not say how long "
            "their own bins are. State that where they are read, with data_bin=, or made."
        )
    if isinstance(given, Spikes) and len(given.intervals) == 1 and given.times.size:
        is_too_long = given.duration > MOST_BINS * min(bin_width or USUAL_STEP, USUAL_STEP)
        if bin_width is None or is_too_long:
            refuse_stray(given.times)
    if find_gaps and not isinstance(given, Signal) and data.duration:
        return without_gaps(data)
    return data, np.empty((0, 2))


def _counted(data: Activity, bin_width: float | None) -> Counts:
    if isinstance(data, Spikes) and (not data.times.size or data.times[0] == data.times[-1]):
        return Counts(np.full(min(data.times.size, 1), data.times.size), bin_width)
    return data.counts(bin_width)


def _or_silence(counts: Counts) -> Counts:
    """An empty series has what a silent one has."""
    return counts if counts.activity.size else Counts([0], counts.bin_width)


def _state(data: Activity, counts: Counts, step: float, drift: float | None) -> State:
    bins = max(counts.activity.size, data.duration / nearest_bin(data, step))
    require_memory(
        _BYTES_PER_STEP * bins,
        f"Assessing {bins:,.0f} steps",
        "Give a part of the recording, and check for a stray timestamp.",
    )
    binned = if_possible(in_steps, data, step) if counts.activity.size > 1 else None
    if binned is None:
        return State(counts, None)
    return State(
        binned, if_possible(partial(collective_correlation, binned, step=step, drift=drift))
    )


def _coarse_clock(data: Activity) -> float | None:
    own = data.tick if isinstance(data, Spikes) else data.spacing
    return own if own > _COARSE_CLOCK_SECONDS else None


def _in_finer_bins(
    data: Activity,
    step: float,
    clock: float | None,
    evidence_from: Callable[[Counts], Evidence],
) -> Evidence | None:
    """Counts that are a branching process in their own bins show what their step is."""
    if not clock or clock >= step / branching_model.MOST_GENERATIONS:
        return None
    evidence = evidence_from(_or_silence(_counted(data, clock)))
    is_seen = evidence.propagation and branching_model.is_fully_seen(evidence.propagation, evidence)
    return evidence if is_seen else None


def _regime(state: State, step: float) -> regime.Finding:
    if refusal := regime.too_few(state.counts):
        return refusal
    if not (state.collective and state.bimodality):
        return "undetermined", ["The activity does not vary, or its segments are too short."]
    return regime.judge(
        state.collective, state.bimodality, state.bursts, step, state.counts.in_seconds
    )


def _about_gaps(gaps: Floats, in_seconds: bool) -> list[str]:
    if not gaps.size:
        return []
    first = f"from {gaps[0, 0]:,.1f} to {gaps[0, 1]:,.1f} {'s' if in_seconds else 'steps'}"
    which = (
        f"{len(gaps):,} silences, the first {first}, are"
        if len(gaps) > 1
        else f"The silence {first} is"
    )
    return [f"{which} far longer than the rest, and taken as time that was not observed."]


def _as_counts(activity: ArrayLike, bin_width: float | None) -> Counts:
    counts = Counts(activity, bin_width)
    values = counts.activity
    if values.dtype.kind == "f" and values.size > _FEWEST_TIMES:
        steps = np.diff(values)
        if steps.min() >= 0 and 2 * np.count_nonzero(steps) > steps.size:
            raise InputError(
                "These numbers only rise, as spike times do, and an array is read as counts. "
                "Give: poise.Spikes(times, units)."
            )
    return counts
