"""What state is this activity in, and is it critical? Gather the evidence for the rules."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from poise.analysis import branching_model, direct, regime
from poise.analysis import verdict as rules
from poise.analysis.assessment import Assessment
from poise.analysis.avalanche import Avalanches, avalanches
from poise.analysis.checks import propagation_checks, scaling_checks
from poise.analysis.collective import collective_correlation
from poise.analysis.evidence import Evidence, gather
from poise.analysis.gaps import without_gaps
from poise.analysis.scaling import Scaling, avalanche_scaling
from poise.analysis.signals import SignalState, judging
from poise.analysis.signals.state import Band
from poise.analysis.smoothing import smoothing_of
from poise.analysis.state import State
from poise.analysis.steps import USUAL_STEP, chosen_step, has_units, nearest_bin
from poise.core.arrays import Floats, Range, number
from poise.core.errors import InputError, if_possible, require_memory
from poise.core.showing import Rows
from poise.data import Activity, Counts, Signal, Spikes
from poise.data.binning import MOST_BINS, refuse_stray
from poise.data.objects import as_spikes, converted
from poise.data.observed import common, outside

_COARSE_CLOCK_SECONDS = 0.00099
"""No recording system has so coarse a clock, so it may be a simulation's step."""
_BYTES_PER_STEP = 50
_FEWEST_TIMES = 100


def assess(
    activity: Any,
    *,
    threshold: float | str | None = None,
    bin_width: float | None = None,
    step: float | None = None,
    drift: float | None = None,
    max_lag: float | None = None,
    size_range: Range | None = None,
    duration_range: Range | None = None,
    find_gaps: bool = True,
    find_artefacts: bool = True,
    event_threshold: float | None = None,
    band: Band = None,
    imposed: bool = False,
    perturbation: direct.Perturbation | None = None,
    flip_ranges: Mapping[str, Range] | None = None,
) -> Assessment:
    """The regime, the measures and the verdict of a data object, or of an array of counts.

    The objects of other libraries that `poise.as_data` knows count as data objects.
    Times are in seconds, or in steps for data without a unit of time.

    bin_width: for a data object, the bin of the avalanches; for an array, how long its bins are.
    step: the time that spikes take to cause spikes; by default 4 ms, or one bin without a unit.
    drift: slower changes are removed from the correlations; by default a minute.
    max_lag: the longest lag of the multistep regression; by default three timescales.
    threshold: an avalanche lasts while a bin holds more; a number, "half-mean" or "median".
    size_range: in place of the searched fit range of the sizes.
    duration_range: the same for the durations, in bins.
    find_gaps: take a silence far beyond all others as time that was not observed.
    find_artefacts: leave lone steps far above both neighbours out of the verdict.
    event_threshold: a signal's events lie beyond so many SD; by default 3.
    band: their band in Hz; by default 1 to 40 if the rate is 100 or more. "none" gives no filter.
    imposed: the threshold and the ranges serve many recordings, so the verdict finds its own.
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
        "event_threshold": event_threshold,
        "band": band,
    }
    given = converted(activity) or _as_counts(activity, bin_width)
    one_step, slowest = chosen_step(given, step), None if drift is None else number("drift", drift)
    if isinstance(given, Signal):
        kept = given.without_dropouts() if find_gaps else given
        signal = SignalState(kept, event_threshold, band, one_step, slowest)
        data: Activity = signal.events.recorded
        gaps, bin_width = (
            common(outside(kept.intervals, given.start, given.stop), given.intervals)[0]
            if kept is not given
            else np.empty((0, 2)),
            nearest_bin(given, one_step if bin_width is None else number("bin_width", bin_width)),
        )
    elif event_threshold is None and band is None:
        signal, (data, gaps) = None, _observed(given, bin_width, find_gaps)
    else:
        raise InputError(
            "An event threshold and a band are for continuous signals. Leave them out."
        )
    counts = _counted(data, bin_width)
    state = _state(data, counts, one_step, slowest)
    if signal:
        twin = signal.events.surrogate
        state = replace(state, surrogate=_state(twin, _counted(twin, bin_width), one_step, slowest))
    clock = None if step or signal else _coarse_clock(data)

    @cache
    def own_scaling() -> tuple[Avalanches, Scaling]:
        found = avalanches(_or_silence(counts), threshold)
        return found, avalanche_scaling(
            found.size, found.duration, size_range=size_range, duration_range=duration_range
        )

    def known_scaling(series: Counts) -> tuple[Avalanches, Scaling] | None:
        is_same = series.spacing == counts.spacing and (
            series.values is counts.values or np.array_equal(series.values, counts.values)
        )
        return own_scaling() if is_same and not imposed else None

    def evidence_from(series: Counts) -> Evidence:
        lags = None if max_lag is None else round(number("max_lag", max_lag) / series.spacing)
        return gather(
            series,
            one_step,
            state.collective,
            known_scaling,
            shortest_step=min(clock or one_step, one_step),
            max_lag=lags,
            countable=not signal,
            find_artefacts=find_artefacts,
        )

    evidence = _in_finer_bins(data, one_step, clock, evidence_from) or evidence_from(
        _or_silence(state.counts)
    )
    state_name, described = (
        judging.regime_of(signal, state, one_step) if signal else _regime(state, one_step)
    )
    found, scaling = own_scaling()
    checks = scaling_checks(evidence.scaling)
    checks = propagation_checks(evidence.propagation) + checks if evidence.propagation else checks
    usable = evidence.counts.values if counts.values.size else counts.values
    verdict, reasons = (
        judging.verdict_of(signal)
        if signal
        else rules.judge_unusable(usable)
        or rules.judge_activity(evidence, checks, state_name, state)
    )
    assessment = Assessment(
        regime=state_name,
        regime_reasons=described + _about_gaps(gaps, data.in_seconds),
        verdict=verdict,
        reasons=reasons,
        checks=Rows(checks),
        data=data,
        gaps=gaps,
        step=one_step,
        state=state,
        evidence=evidence,
        counts=counts,
        avalanches=found,
        scaling=scaling,
        perturbation=None,
        damage=None,
        given=frozenset(name for name, value in settings.items() if value is not None),
        signal=signal,
    )
    if perturbation is None:
        return assessment
    return decided_by_flips(assessment, perturbation, flip_ranges or {})


def decided_by_flips(
    found: Assessment, flips: direct.Perturbation, ranges: Mapping[str, Range]
) -> Assessment:
    damage = avalanche_scaling(flips.size, flips.duration, **ranges)
    checks = direct.checks_of(flips, damage)
    verdict, reasons = direct.judge(flips, checks)
    alone = f"From the activity alone, the verdict would be “{found.verdict}”. {found.reasons[0]}"
    return replace(
        found,
        verdict=verdict,
        reasons=[*reasons, alone],
        checks=Rows(checks),
        perturbation=flips,
        damage=damage,
    )


def assess_spikes(times: Any, units: ArrayLike | None = None, **settings: Any) -> Assessment:
    """`assess` for spike times in seconds, with a label for each one's unit; or for a list of times
    for each unit; or for the spikes in another library's object.
    """
    return assess(as_spikes(times, units), **settings)


def _observed(data: Activity, bin_width: float | None, find_gaps: bool) -> tuple[Activity, Floats]:
    if not data.in_seconds and bin_width is not None and number("bin_width", bin_width) < 1:
        raise InputError(
            f"A bin width of {bin_width:g} s was asked for, and the data do not say how long "
            "their own bins are. State that where they are read, with data_bin=, or made."
        )
    if isinstance(data, Spikes) and len(data.intervals) == 1 and data.times.size:
        is_too_long = data.duration > MOST_BINS * min(bin_width or USUAL_STEP, USUAL_STEP)
        if bin_width is None or is_too_long:
            refuse_stray(data.times)
    if find_gaps and data.duration:
        return without_gaps(data)
    return data, np.empty((0, 2))


def _counted(data: Activity, bin_width: float | None) -> Counts:
    if isinstance(data, Spikes) and (not data.times.size or data.times[0] == data.times[-1]):
        return Counts(np.full(min(data.times.size, 1), data.times.size), bin_width)
    return data.counts(bin_width)


def _or_silence(counts: Counts) -> Counts:
    """An empty series has what a silent one has."""
    return counts if counts.values.size else Counts([0], counts.bin_width)


def _state(data: Activity, counts: Counts, step: float, drift: float | None) -> State:
    bins = max(counts.values.size, data.duration / nearest_bin(data, step))
    require_memory(
        _BYTES_PER_STEP * bins,
        f"Assessing {bins:,.0f} steps",
        "Give a part of the recording, and check for a stray timestamp.",
    )
    if counts.values.size < 2:
        return State(counts, None)
    collective = if_possible(partial(collective_correlation, data, step=step, drift=drift))
    binned = collective.counts if collective else if_possible(data.counts, nearest_bin(data, step))
    if binned is None:
        return State(counts, None)
    return State(binned, collective, data if has_units(data) else None)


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
    smoothing = smoothing_of(state.counts.values)
    if smoothing and smoothing.dominates and not state.collective.period:
        return "undetermined", [
            "The correlation is that of a smoothing filter, which hides the activity's own. Give "
            "the values before they were smoothed; for a band's envelope, give the signal itself."
        ]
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
    return [
        f"{which} far longer than the rest, and taken as time that was not observed. If it was, "
        "give --keep-silences."
    ]


def _as_counts(activity: ArrayLike, bin_width: float | None) -> Counts:
    try:
        counts = Counts(activity, bin_width)
    except InputError as error:
        is_signal = "≥ 0" in str(error) or "shape" in str(error)
        hint = " Give a continuous signal as poise.Signal(samples, rate)." if is_signal else ""
        raise InputError(f"{error}{hint}") from None
    values = counts.values
    if values.dtype.kind == "f" and values.size > _FEWEST_TIMES:
        steps = np.diff(values)
        if steps.min() >= 0 and 2 * np.count_nonzero(steps) > steps.size:
            raise InputError(
                "These numbers only rise, as spike times do, and an array is read as counts. "
                "Give: poise.Spikes(times, units)."
            )
    return counts
