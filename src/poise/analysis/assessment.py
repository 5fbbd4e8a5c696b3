"""The answer for one recording or run, with its evidence."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from poise.analysis import regime
from poise.analysis import verdict as rules
from poise.analysis.allowance import allowance
from poise.analysis.avalanche import Avalanches, avalanches
from poise.analysis.checks import Check
from poise.analysis.collapse import ShapeCollapse, collapse_of
from poise.analysis.direct import Perturbation
from poise.analysis.evidence import Evidence
from poise.analysis.fitting import PowerLawFit
from poise.analysis.fluctuations import Fluctuations, Spectrum, dfa, power_spectrum
from poise.analysis.measures import declared, values_of
from poise.analysis.measures.of_state import timescale
from poise.analysis.multistep import BranchingRatio
from poise.analysis.offspring import Propagation
from poise.analysis.regime import Regime
from poise.analysis.scaling import Scaling, kappa
from poise.analysis.sensitivity import SweepPoint, sweep_avalanches
from poise.analysis.signals import SignalState, judging
from poise.analysis.state import State
from poise.analysis.steps import nearest_bin
from poise.analysis.surrogates import shifted_counts
from poise.analysis.wording import digits_for, lasting
from poise.core.arrays import Floats, Numbers
from poise.core.errors import if_possible
from poise.core.showing import Plottable, Rows, Tabled, estimate
from poise.data import Activity, Counts


@dataclass(frozen=True, eq=False, repr=False)
class Assessment(Tabled, Plottable):
    """A regime and a verdict, their reasons and their evidence. What the data do not allow is None.

    What neither rests on (`sweep`, `collapse`, `kappa`, `dfa`, `spectrum`, `shifted` and
    `measures`) is computed on first use.
    """

    regime: Regime
    regime_reasons: list[str]
    verdict: rules.Verdict
    reasons: list[str]
    checks: Rows[Check]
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
    perturbation: Perturbation | None
    damage: Scaling | None
    """The scaling of the avalanches that follow a flip."""
    given: frozenset[str]
    """The settings that the caller chose."""
    signal: SignalState | None = None
    """For a continuous signal, what is measured on it beside its events."""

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
        collective = self.signal.memory if self.signal else self.state.collective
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
        if self.signal:
            return judging.MEANINGS[self.regime]
        return (regime.WITHIN_BURSTS if self._is_within_bursts else regime.MEANINGS)[self.regime]

    @cached_property
    def allowance(self) -> str | None:
        """What recordings of this size showed of simulated networks of known distance."""
        return None if self.signal else allowance(self.data)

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
    def sweep(self) -> Rows[SweepPoint]:
        """The scaling at other bin widths and thresholds; for spikes, at a finer width too."""
        if self.counts.values.size < rules.LEAST_STEPS:
            return Rows()
        points = if_possible(sweep_avalanches, self.counts) or Rows()
        finer = nearest_bin(self.data, self.counts.spacing / 2)
        if finer < self.counts.spacing and (counts := if_possible(self.data.counts, finer)):
            return Rows(sweep_avalanches(counts, [1]) + points)
        return points

    @cached_property
    def collapse(self) -> ShapeCollapse | None:
        fitted = self.scaling.growth and self.scaling.growth.duration_range
        return if_possible(collapse_of, self.counts, self.avalanches, fitted)

    @cached_property
    def kappa(self) -> float | None:
        return if_possible(kappa, self.avalanches.size)

    @cached_property
    def dfa(self) -> Fluctuations | None:
        """In bins of one step, like the spectrum. For a signal, see `signal.envelopes`."""
        return None if self.signal else if_possible(dfa, self.state.counts)

    @cached_property
    def spectrum(self) -> Spectrum | None:
        if self.signal:
            return self.signal.spectrum
        return if_possible(power_spectrum, self.state.counts)

    @cached_property
    def shifted(self) -> Avalanches | None:
        """The avalanches that are left when each unit's spikes are shifted against the others'.

        For a signal, those of its surrogate.
        """
        if self.signal and self.counts.values.size > 1:
            twin = self.signal.events.surrogate.counts(self.counts.spacing)
            return avalanches(twin, self.avalanches.threshold)
        if (
            isinstance(self.data, Counts)
            or min(self.data.unit_names.size, self.counts.values.size) < 2
        ):
            return None
        known, width = self.state.shifted, self.counts.spacing
        if known and known.counts.spacing == width:
            return avalanches(known.counts, self.avalanches.threshold)
        return avalanches(shifted_counts(self.data, width), self.avalanches.threshold)

    def _values(self) -> dict[str, Any]:
        return {"regime": self.regime, "verdict": self.verdict, **self.measures}

    def _rows(self) -> dict[str, str]:
        values, verdict = self.measures, f"{self.verdict}. {rules.MEANINGS[self.verdict]}"
        rows = {"Regime": f"{self.headline}. {self.meaning}", "Verdict": verdict}
        for each in declared():
            if each.brief and values[each.name] is not None:
                low, high = (values.get(f"{each.name}_{end}") for end in ("low", "high"))
                unit = each.unit_on(self.data.in_seconds)
                label = f"{each.name} ({unit})" if unit else each.name
                rows[label] = estimate(values[each.name], (low, high))
        return rows
