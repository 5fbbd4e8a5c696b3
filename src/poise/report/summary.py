"""An assessment's numbers, in JSON's types and without the long arrays."""

import dataclasses
from typing import Any

from poise.analysis import Assessment, PowerLawFit, Scaling
from poise.analysis.scaling import Cover
from poise.report import signals
from poise.report.methods import methods
from poise.report.page import jsonable


def answer(assessment: Assessment) -> dict[str, Any]:
    """What every summary leads with, however brief."""
    return {
        "regime": assessment.regime,
        "headline": assessment.headline,
        "regime_reasons": assessment.regime_reasons,
        "measures": assessment.measures,
        "verdict": assessment.verdict,
        "reasons": assessment.reasons,
    }


def summary(assessment: Assessment) -> dict[str, Any]:
    sweep = assessment.sweep  # first, since it takes the most memory for a while
    flips, shifted, counts = assessment.perturbation, assessment.shifted, assessment.counts.values
    numbers = {
        **answer(assessment),
        "allowance": assessment.allowance,
        "checks": assessment.checks,
        "steps": counts.size,
        "mean_activity": counts.mean() if counts.size else None,
        "segments": assessment.segments,
        "gaps": assessment.gaps,
        "step": assessment.step,
        "collective": _printed_fields(assessment.state.collective),
        "bursts": _printed_fields(assessment.state.bursts),
        "bin_width": assessment.bin_width,
        "threshold": assessment.avalanches.threshold,
        "settings_given": sorted(assessment.given),
        **_scaling_numbers(assessment.scaling),
        "largest_size": assessment.avalanches.size.max(initial=0),
        "largest_size_with_units_shifted": None if shifted is None else shifted.size.max(initial=0),
        "kappa": assessment.kappa,
        "shape_collapse": _printed_fields(assessment.collapse),
        "branching_ratio": _printed_fields(assessment.branching),
        "propagation": _printed_fields(assessment.propagation),
        "dfa": _printed_fields(assessment.dfa),
        "spectrum": _printed_fields(assessment.spectrum),
        "sweep": [
            {"bin_width": point.bin_width, "threshold": point.threshold}
            | _scaling_numbers(point.scaling)
            for point in sweep
        ],
        "perturbation": None,
        "signal": assessment.signal and signals.summary(assessment.signal, assessment),
        "methods": methods(assessment),
    }
    if flips is not None and assessment.damage:
        numbers["perturbation"] = (_printed_fields(flips) or {}) | _scaling_numbers(
            assessment.damage
        )
    return dict(jsonable(numbers))


def _scaling_numbers(scaling: Scaling) -> dict[str, Any]:
    def of_fit(fit: PowerLawFit | None, interval: object, cover: Cover | None) -> object:
        names = ("exponent", "xmin", "xmax", "n_tail", "distance")
        fitted = {name: getattr(fit, name) for name in names} if fit else None
        return fitted and fitted | {"interval": interval, "cover": cover}

    return {
        "avalanches": scaling.count,
        "size": of_fit(scaling.size_fit, scaling.size_interval, scaling.size_cover),
        "duration": of_fit(scaling.duration_fit, scaling.duration_interval, scaling.duration_cover),
        "size_against_duration": _printed_fields(scaling.growth),
        "crackling": _printed_fields(scaling.crackling),
        "successive_correlation": scaling.successive_correlation,
    }


def _printed_fields(result: Any) -> dict[str, Any] | None:
    """A result's fields, less the arrays that it also leaves out when printed."""
    if result is None:
        return None
    return {
        each.name: getattr(result, each.name) for each in dataclasses.fields(result) if each.repr
    }
