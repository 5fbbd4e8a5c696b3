"""An assessment as the sections of a report, and as a summary with the same numbers."""

import dataclasses
from collections.abc import Callable
from functools import partial
from typing import Any

from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from poise.analysis import Assessment, PowerLawFit, Scaling
from poise.analysis.checks import stated
from poise.data import Spikes
from poise.plots import avalanches as avalanche_plots
from poise.plots import dynamics
from poise.plots.distributions import distribution
from poise.report import measures
from poise.report.page import Block, Bullets, Notice, Panels, Section, Table, jsonable

Draw = Callable[[Axes], object]

MEANINGS = {
    "critical": "Consistent with criticality on every test, and the look-alikes are excluded.",
    "subcritical": "Activity propagates, if at all, with a branching ratio measurably below 1.",
    "supercritical": "Activity propagates, with a branching ratio measurably above 1.",
    "ambiguous": "These data can neither show criticality nor rule it out.",
    "not-critical": "There is no propagation, or an oscillation, or scaling fails.",
    "insufficient-data": "The data are too short or too sparse for a verdict.",
}
_EXCERPT_STEPS = 500


def sections(assessment: Assessment) -> list[Section]:
    """The verdict and why, then the evidence, then the methods."""
    parts: dict[str, list[Block]] = {
        "Verdict": _verdict(assessment),
        "Perturbations": _perturbations(assessment),
        "Activity": _activity(assessment),
        "Avalanches": _avalanches(assessment),
        "Other bin widths and thresholds": _sweep(assessment),
        "Measures": [measures.table(assessment)] if assessment.activity.size else [],
        "Methods": [methods(assessment)],
    }
    return [Section(title, blocks) for title, blocks in parts.items() if blocks]


def summary(assessment: Assessment) -> dict[str, Any]:
    """The report's numbers in JSON's types, without the long arrays."""
    flips, shifted, counts = assessment.perturbation, assessment.shifted, assessment.activity
    numbers = {
        "verdict": assessment.verdict,
        "reasons": assessment.reasons,
        "measures": assessment.measures,
        "checks": assessment.checks,
        "steps": counts.size,
        "mean_activity": counts.mean() if counts.size else None,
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
            for point in assessment.sweep
        ],
        "perturbation": None,
        "methods": methods(assessment),
    }
    if flips is not None and assessment.damage:
        numbers["perturbation"] = {
            "branching": flips.branching,
            "branching_interval": flips.branching_interval,
            "unhealed": flips.unhealed,
        } | _scaling_numbers(assessment.damage)
    return dict(jsonable(numbers))


def methods(assessment: Assessment) -> str:
    """A paragraph for a paper, with the settings that were used."""
    given, width, scaling = assessment.given, assessment.bin_width, assessment.scaling
    steps = f"{assessment.activity.size:,} " + (
        f"bins of {1000 * width:.4g} ms" if width else "steps"
    )
    if not isinstance(assessment.data, Spikes):
        text = [f"The activity was analysed in {steps}."]
    else:
        choice = "as given" if "bin_width" in given else "the mean interval between spikes"
        text = [
            f"{assessment.data.times.size:,} spikes were pooled and counted in {steps} ({choice})."
        ]
    choice = "as given" if "threshold" in given else "the default for this activity"
    text.append(
        f"An avalanche is a run of steps with activity above {assessment.avalanches.threshold:g} "
        f"({choice}), and its size is the summed excess. Leaving out those cut off by either end "
        f"gave {scaling.count:,}."
    )
    for name, fit in (("size", scaling.size_fit), ("duration", scaling.duration_fit)):
        if fit:
            choice = "as given" if f"{name}_range" in given else "found by search"
            text.append(
                f"A bounded power law was fitted to the {name}s by maximum likelihood from "
                f"{fit.xmin:,.6g} to {fit.xmax:,.10g} ({choice})."
            )
    if scaling.growth:
        text.append(
            "γ is the slope of log mean size against log duration from {:,} to {:,} steps.".format(
                *scaling.growth.duration_range
            )
        )
    if assessment.branching.m is not None:
        text.append(
            f"The multistep branching ratio (Wilting and Priesemann 2018) was fitted over lags of "
            f"1 to {assessment.branching.lags[-1]:,} steps."
        )
    if assessment.propagation:
        text.append(
            "Offspring per active unit is the slope at zero of a weighted quadratic regression of "
            "each step's activity on that of an active step before it."
        )
    if assessment.perturbation is not None:
        text.append("The verdict rests on the spread of single flips, not on the activity.")
    return " ".join([*text, "Intervals are 95%, from a bootstrap over blocks of time."])


def _verdict(assessment: Assessment) -> list[Block]:
    verdict = assessment.verdict
    blocks: list[Block] = [Notice(verdict, MEANINGS[verdict]), Bullets(assessment.reasons)]
    if verdict != "insufficient-data":
        rows = [
            (each.name, each.measured, each.required, each.passed) for each in assessment.checks
        ]
        caption = (
            "The verdict “critical” takes all of these, and none proves it alone. "
            "A limit written with ± is met if the interval, where one is given, reaches it."
        )
        blocks.append(Table(("Test", "Measured", "Criticality needs", "Met"), rows, caption))
    return blocks


def _perturbations(assessment: Assessment) -> list[Block]:
    flips, damage = assessment.perturbation, assessment.damage
    if flips is None or damage is None or not damage.growth:
        return []
    draw = [*_distributions(damage, flips.size, flips.duration, ["density"]), *_growth(damage)]
    caption = (
        f"The difference between a flipped and an unflipped copy, for the {damage.count:,} flips "
        f"that healed. The other {flips.unhealed:.1%} are left out."
    )
    return [Panels(caption, draw)]


def _activity(assessment: Assessment) -> list[Block]:
    counts, ratio, width = assessment.activity, assessment.branching, assessment.bin_width
    if counts.size < 2:
        return []
    trace = partial(dynamics.activity, threshold=assessment.avalanches.threshold, bin_width=width)
    start = round(assessment.counts.start / assessment.counts.spacing)
    draw: list[Draw] = [partial(trace, counts, first_step=start)]
    captions = ["Activity throughout (mean and range)"]
    if counts.size > 4 * _EXCERPT_STEPS:
        first = max(int(counts.argmax()) - _EXCERPT_STEPS // 2, 0)
        excerpt = counts[first : first + _EXCERPT_STEPS]
        draw.append(partial(trace, excerpt, first_step=start + first))
        captions.append(f"{_EXCERPT_STEPS} steps around its peak")
    declared = measures.panels(assessment)
    draw, captions = [*draw, *declared.values()], [*captions, *declared]
    text = f"No multistep branching ratio is reported: {ratio.reason}."
    if ratio.m and ratio.interval and ratio.timescale:
        timescale = f"{ratio.timescale:.3g} {'s' if width else 'steps'}"
        text = (
            f"The multistep branching ratio is {stated(ratio.m, ratio.interval, 4)}, a timescale "
            f"of {timescale}. Subsampling does not change it, saturation lowers it, and shared "
            "drive can produce it."
        )
    return [Panels("; ".join(captions) + ".", draw), text]


def _avalanches(assessment: Assessment) -> list[Block]:
    found, scaling, shifted = assessment.avalanches, assessment.scaling, assessment.shifted
    if not scaling.growth:
        return []
    kinds = ["density", "cdf", "ccdf"]
    blocks: list[Block] = [
        Panels(
            f"Sizes and durations of {scaling.count:,} avalanches with their fits: as a density, "
            "as a cumulative distribution, and as its complement.",
            _distributions(scaling, found.size, found.duration, kinds),
        )
    ]
    draw, caption = _growth(scaling), "Mean size against duration."
    if collapse := assessment.collapse:
        draw.append(partial(avalanche_plots.shape_collapse, collapse))
        caption += (
            f" Mean shapes come closest together at γ = {collapse.exponent:.2f}, with a spread of "
            f"{collapse.error:.0%}."
        )
    if assessment.kappa:
        caption += f" κ, which is 1 for sizes with an exponent of 1.5, is {assessment.kappa:.2f}."
    blocks.append(Panels(caption, draw, columns=2))
    if shifted is not None:
        blocks.append(
            f"The largest avalanche has size {found.size.max():,}. With each unit's spikes shifted "
            "in time against the others', which keeps its own bursts and removes coordination, "
            f"the largest has size {shifted.size.max(initial=0):,}."
        )
    return blocks


def _sweep(assessment: Assessment) -> list[Block]:
    width, rows = assessment.bin_width, []
    for point in assessment.sweep:
        scaling = point.scaling
        fits = (scaling.size_fit, scaling.duration_fit, scaling.growth)
        measured = [fit.exponent if fit else None for fit in fits]
        measured.append(abs(scaling.crackling.deviation) if scaling.crackling else None)
        shown = [None if value is None else f"{value:.2f}" for value in measured]
        rows.append(
            [point.bin_width * (1000 if width else 1), point.threshold, scaling.count, *shown]
        )
    header = (
        f"Bin ({'ms' if width else 'steps'})",
        "Threshold",
        "Avalanches",
        "τ",
        "α",
        "γ",
        "DCC",
    )
    caption = (
        "Fit ranges are searched afresh in each row. DCC is |γ − (α−1)/(τ−1)|. Exponents that move "
        "from row to row describe the settings more than the network."
    )
    return [Table(header, rows, caption)] if rows else []


def _distributions(
    scaling: Scaling, size: ArrayLike, duration: ArrayLike, kinds: list[Any]
) -> list[Draw]:
    def draw(values: ArrayLike, fit: PowerLawFit | None, label: str, kind: Any, ax: Axes) -> None:
        distribution(values, fit, kind=kind, ax=ax).set_xlabel(label)

    both = ((size, scaling.size_fit, "Size"), (duration, scaling.duration_fit, "Duration (steps)"))
    return [partial(draw, *quantity, kind) for quantity in both for kind in kinds]


def _growth(scaling: Scaling) -> list[Draw]:
    predicted = scaling.crackling.predicted if scaling.crackling else None
    plot = avalanche_plots.size_against_duration
    return [partial(plot, scaling.growth, predicted=predicted)] if scaling.growth else []


def _scaling_numbers(scaling: Scaling) -> dict[str, Any]:
    def of_fit(fit: PowerLawFit | None, interval: object) -> dict[str, Any] | None:
        names = ("exponent", "xmin", "xmax", "n_tail", "distance")
        return (
            {name: getattr(fit, name) for name in names} | {"interval": interval} if fit else None
        )

    return {
        "avalanches": scaling.count,
        "size": of_fit(scaling.size_fit, scaling.size_interval),
        "duration": of_fit(scaling.duration_fit, scaling.duration_interval),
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
