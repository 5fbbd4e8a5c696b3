"""What the verdict rests on. It is taken in bins of one step, whatever the bin of the analysis."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from poise.analysis.avalanche import Avalanches, default_threshold, runs_above
from poise.analysis.collective import Collective
from poise.analysis.collective.correlation import SLOW
from poise.analysis.lattice import lattice_of
from poise.analysis.multistep import BranchingRatio, branching_ratio
from poise.analysis.offspring import Propagation, propagation
from poise.analysis.scaling import Scaling, avalanche_scaling
from poise.core.arrays import Integers, Numbers
from poise.core.errors import if_possible
from poise.core.passes import Frequencies, parts
from poise.core.showing import Tabled
from poise.data import Counts

_ARTEFACT_DEVIATIONS, _LEAST_ARTEFACT = 6, 4
_MOST_ARTEFACTS = 0.002
"""Of the steps. More are a part of the activity."""


@dataclass(frozen=True, eq=False)
class Evidence(Tabled):
    counts: Counts
    """In whole events where the counts lie on a lattice, and without artefacts."""
    artefacts: int
    """Lone steps far above both neighbours, which no cascade makes. Their neighbours stand in."""
    generations: float
    """The steps of propagation in one bin."""
    shortest_step: float
    """The step; or if that is a default, any finer clock of the data that could be the step."""
    propagation: Propagation | None
    multistep: BranchingRatio
    threshold: float
    scaling: Scaling

    def _values(self) -> dict[str, Any]:
        own = self.propagation
        return {
            "bin_width": self.counts.spacing,
            "artefacts": self.artefacts,
            "offspring": own and own.m,
            "offspring_interval": own and own.interval,
            "multistep_m": self.multistep.m,
            "multistep_interval": self.multistep.interval,
            "threshold": self.threshold,
            **self.scaling._values(),
        }


def in_events(counts: Counts) -> Counts:
    """The same object, unless the counts are multiples of another number than 1."""
    values = counts.values
    if not values.any() or (values.dtype.kind == "i" and counts.least_event == 1):
        return counts
    spacing = lattice_of(np.trim_zeros(Frequencies(values).values))
    return counts if spacing in (None, 1) else Counts.on_clock_of(counts, np.rint(values / spacing))


def _lone_steps(values: Numbers) -> Integers:
    least = _ARTEFACT_DEVIATIONS + _LEAST_ARTEFACT
    suspects = 1 + np.flatnonzero(values[1:-1] - values[2:] > least)
    around = np.maximum(values[suspects - 1], values[suspects + 1])
    limit = around + _ARTEFACT_DEVIATIONS * np.sqrt(around + 1.0) + _LEAST_ARTEFACT
    return np.asarray(suspects[values[suspects] > limit])


def _without_artefacts(counts: Counts) -> tuple[Counts, int]:
    values = counts.values
    if values.dtype.kind != "i" or values.size < 3:
        return counts, 0
    pieces = ((at.start, values[at.start : at.stop + 2]) for at in parts(values.size - 2))
    lone = np.concatenate([start + _lone_steps(piece) for start, piece in pieces])
    if not 0 < lone.size <= _MOST_ARTEFACTS * values.size:
        return counts, 0
    mended = values.copy()
    mended[lone] = (values[lone - 1] + values[lone + 1]) // 2
    return Counts.on_clock_of(counts, mended), lone.size


def _unless_drift(ratio: BranchingRatio, collective: Collective) -> BranchingRatio:
    """A slow decay of the counts is the drift's, unless the collective timescale bears it out."""
    slow = SLOW * collective.drift
    if (ratio.timescale or 0) <= slow or (collective.timescale or 0) > slow:
        return ratio
    reason = "its slow decay cannot be told from the drift of the rate"
    return replace(
        ratio, m=None, interval=None, timescale=None, timescale_interval=None, reason=reason
    )


def gather(
    counts: Counts,
    step: float,
    collective: Collective | None,
    known_scaling: Callable[[Counts], tuple[Avalanches, Scaling] | None],
    *,
    shortest_step: float,
    max_lag: int | None,
    countable: bool,
    find_artefacts: bool,
) -> Evidence:
    """`known_scaling` gives the analysis's own avalanches if they are of these very counts."""
    series = in_events(counts)
    series, artefacts = _without_artefacts(series) if find_artefacts else (series, 0)
    windows = None
    if collective and collective.drifts and collective.bin_width == series.spacing:
        windows = collective.windows
    multistep = BranchingRatio(reason="a signal's events are not the offspring of each other")
    if countable:
        multistep = branching_ratio(series, max_lag=max_lag, windows=windows)
    if collective and (collective.may_be_drift or collective.drifts):
        multistep = _unless_drift(multistep, collective)
    offspring = if_possible(propagation, series) if countable else None
    # Last, since the avalanches of a long series leave little room for the rest.
    if known := known_scaling(series):
        found, scaling = known
    else:
        found = runs_above(series, default_threshold(series))
        scaling = avalanche_scaling(found.size, found.duration)
    return Evidence(
        counts=series,
        artefacts=artefacts,
        generations=series.spacing / step,
        shortest_step=shortest_step,
        propagation=offspring,
        multistep=multistep,
        threshold=found.threshold,
        scaling=scaling,
    )
