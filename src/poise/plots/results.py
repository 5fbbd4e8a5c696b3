"""The figure that each kind of data and of result gives for `.plot()`."""

from collections.abc import Callable
from typing import Any

from matplotlib.axes import Axes

from poise import analysis
from poise.core.errors import InputError
from poise.data import Counts, Raster, Signal, Spikes
from poise.plots import avalanches, course, dynamics, flips, runs, signals, state
from poise.plots.distributions import distribution
from poise.running.recording import Recording


def _sizes(found: analysis.Avalanches, ax: Axes | None, fit: Any = None) -> Axes:
    ax = distribution(found.size, fit, ax=ax)
    ax.set_xlabel("Avalanche size")
    return ax


def _fit(fit: analysis.PowerLawFit, ax: Axes | None) -> Axes:
    values, counts = fit.sample
    ax = distribution(values, fit, weights=counts, ax=ax)
    ax.set_xlabel("Value")
    return ax


def _scaling(scaling: analysis.Scaling, ax: Axes | None) -> Axes:
    if scaling.growth is None:
        raise InputError("There are too few avalanches to draw their size against duration.")
    predicted = scaling.crackling.predicted if scaling.crackling else None
    return avalanches.size_against_duration(scaling.growth, ax, predicted=predicted)


def _assessment(found: analysis.Assessment, ax: Axes | None) -> Any:
    """The activity, how long it lasts, and its avalanches or its flips, in the place of `ax`."""
    from matplotlib import pyplot

    if ax is None:
        axes = pyplot.subplots(1, 3, figsize=(10, 3), layout="constrained")[1]
    else:
        axes = ax.get_subplotspec().subgridspec(1, 3).subplots()  # type: ignore[union-attr]
        ax.remove()
    plot(found.state.by_unit or found.state.counts, axes[0]).set_title(found.regime.capitalize())
    axes[0].locator_params("x", nbins=3)
    if found.state.collective:
        state.correlation(found.state.collective, axes[1], in_seconds=found.data.in_seconds)
    if found.perturbation:
        flips.distance(found.perturbation, axes[2])
    elif len(found.avalanches):
        _sizes(found.avalanches, axes[2], found.size_fit)
    axes[2].set_title(f"Verdict: {found.verdict}")
    return axes


_FIGURES: dict[type, Callable[..., Any]] = {
    Spikes: course.units,
    Raster: course.units,
    Counts: course.counts,
    Signal: signals.traces,
    Recording: runs.activity,
    analysis.Assessment: _assessment,
    analysis.Avalanches: _sizes,
    analysis.Bimodality: state.octaves,
    analysis.BranchingRatio: dynamics.multistep,
    analysis.Collective: state.correlation,
    analysis.EnvelopeFluctuations: lambda found, ax: signals.envelope_fluctuations(
        {"{:g} to {:g} Hz".format(*found.band): found}, ax
    ),
    analysis.FiniteSizeScaling: avalanches.finite_size_collapse,
    analysis.Fluctuations: dynamics.fluctuations,
    analysis.Perturbation: flips.distance,
    analysis.PowerLawFit: _fit,
    analysis.Propagation: dynamics.propagation,
    analysis.Scaling: _scaling,
    analysis.ShapeCollapse: avalanches.shape_collapse,
    analysis.SizeAgainstDuration: avalanches.size_against_duration,
    analysis.Spectrum: dynamics.spectrum,
}


def plot(result: Any, ax: Axes | None = None) -> Any:
    return next(_FIGURES[kind] for kind in type(result).__mro__ if kind in _FIGURES)(result, ax)
