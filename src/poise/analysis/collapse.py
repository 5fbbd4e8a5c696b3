"""Data collapses: of avalanche shapes across durations, and of sizes across network sizes."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from poise.analysis import _bootstrap
from poise.analysis.avalanche import Avalanches, avalanches
from poise.core._jit import kernel
from poise.core.arrays import Floats, Integers, Numbers, Range, bounds, positive
from poise.core.errors import InputError
from poise.core.showing import Plottable, Tabled
from poise.data import Counts
from poise.data.binned import as_counts

_SHORTEST_SHAPE = 4
_LEAST_PER_SHAPE = 20


@dataclass(frozen=True, eq=False)
class ShapeCollapse(Tabled, Plottable):
    """Mean avalanche shapes, rescaled as s(t, T) = T^(γ − 1) F(t / T)."""

    exponent: float
    """The γ that brings the shapes closest together."""
    error: float
    """The relative spread that is left between them, as a root mean square."""
    duration: Integers = field(repr=False)
    time: Floats = field(repr=False)
    """t / T."""
    shapes: Floats = field(repr=False)
    """F, one row for each duration."""


@dataclass(frozen=True, eq=False)
class FiniteSizeScaling(Tabled, Plottable):
    """The fit of P(s; N) = s^−τ G(s / N^D). Intervals are 95%, by block bootstrap."""

    cutoff_exponent: float
    """D. It is near 0 away from a critical point, where the cutoff does not grow with N."""
    cutoff_interval: Range
    size_exponent: float
    """τ, valid if it lies below 2 and D is above 0."""
    size_interval: Range
    units: Floats
    cutoff: Floats
    """⟨s²⟩ / ⟨s⟩ for each network size."""
    curves: list[tuple[Floats, Floats]] = field(repr=False)
    """For each network size, s / N^D and s^(τ − 1) P(S ≥ s)."""

    _curve = ("units", "cutoff")


def shape_collapse(
    activity: Counts | ArrayLike,
    threshold: float | None = None,
    duration_range: Range | None = None,
) -> ShapeCollapse:
    """Collapse the mean shapes of all durations from 4 steps that occur 20 times or more."""
    counts = as_counts(activity)
    return collapse_of(counts, avalanches(counts, threshold), duration_range)


@kernel
def _add_shapes(
    counts: Numbers, start: Integers, duration: Integers, first: Integers, sums: Floats
) -> None:
    """The sums for a duration begin at its `first`, which is −1 for one that is not wanted."""
    for index in range(start.size):
        place = first[duration[index]]
        for step in range(duration[index] * (place >= 0)):
            sums[place + step] += counts[start[index] + step]


def collapse_of(counts: Counts, found: Avalanches, duration_range: Range | None) -> ShapeCollapse:
    low, high = (0, np.inf) if duration_range is None else bounds("duration_range", duration_range)
    members = np.bincount(found.duration)
    common = np.flatnonzero(members >= _LEAST_PER_SHAPE)
    durations = common[(common >= max(low, _SHORTEST_SHAPE)) & (common <= high)]
    if durations.size < 3:
        raise InputError(
            f"A shape collapse takes three durations of {_SHORTEST_SHAPE} steps or more with "
            f"{_LEAST_PER_SHAPE} avalanches each, and there are {durations.size}."
        )
    edge = 0.5 / durations[0]  # no shape is extrapolated
    time = np.linspace(edge, 1 - edge, 50)
    shapes = np.empty((durations.size, time.size))
    first, sums = np.full(members.size, -1), np.zeros(durations.sum())
    first[durations] = durations.cumsum() - durations
    _add_shapes(counts.values, found.start, found.duration, first, sums)
    for shape, duration in zip(shapes, durations, strict=True):
        steps = np.arange(duration)
        mean = sums[first[duration] + steps] / members[duration]
        shape[:] = np.interp(time, (steps + 0.5) / duration, mean - found.threshold)
    # On a log scale the spread is least at the mean slope of height against duration.
    log_duration = np.log(durations)
    slope = _bootstrap.slopes(log_duration, np.log(shapes).mean(1), np.ones(durations.size))
    shapes /= durations[:, None] ** slope
    error = np.sqrt(np.log(shapes).var(axis=0).mean())
    return ShapeCollapse(float(slope + 1), float(error), durations, time, shapes)


def finite_size_scaling(sizes: Mapping[int, ArrayLike]) -> FiniteSizeScaling:
    """Fit D and τ to avalanche sizes, given as {units in the network: sizes in order of time}.

    The moments grow as ⟨s^q⟩ ∝ N^(D (q + 1 − τ)), so no fit range has to be chosen.
    """
    if len(sizes) < 2:
        raise InputError(f"Finite-size scaling takes two network sizes or more, not {len(sizes)}.")
    units = np.sort(positive("network sizes", list(sizes))).astype(np.float64)
    samples = [positive(f"sizes[{n}]", sizes[n]).astype(np.float64) for n in sorted(sizes)]
    if min(sample.size for sample in samples) < _bootstrap.BLOCKS:
        raise InputError(f"Each network size needs {_bootstrap.BLOCKS} avalanches or more.")
    block_sums = [
        [np.bincount(_bootstrap.block_of(sample.size), sample**power) for sample in samples]
        for power in range(3)
    ]
    count, first, second = np.moveaxis(
        _bootstrap.resampled(np.array(block_sums).transpose(2, 0, 1)), 1, 0
    )
    cutoff_exponent, mean_exponent = _bootstrap.slopes(
        np.log(units), np.log([second / first, first / count]), np.ones(units.size)
    )
    with np.errstate(all="ignore"):
        tau = 2 - mean_exponent / cutoff_exponent
        curves = []
        for n, sample in zip(units, samples, strict=True):
            size, times = np.unique(sample, return_counts=True)
            survival = times[::-1].cumsum()[::-1] / sample.size
            curves.append((size / n ** cutoff_exponent[0], size ** (tau[0] - 1) * survival))
    return FiniteSizeScaling(
        cutoff_exponent=float(cutoff_exponent[0]),
        cutoff_interval=_bootstrap.interval(cutoff_exponent),
        size_exponent=float(tau[0]),
        size_interval=_bootstrap.interval(tau),
        units=units,
        cutoff=second[0] / first[0],
        curves=curves,
    )
