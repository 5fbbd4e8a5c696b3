"""An assessment as the sections of a report."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from poise.analysis import Assessment, PowerLawFit, Scaling
from poise.analysis.scaling import Cover
from poise.analysis.verdict import MEANINGS as VERDICTS
from poise.analysis.wording import lasting, stated
from poise.plots import avalanches as avalanche_plots
from poise.plots import course, state
from poise.plots import flips as flip_plots
from poise.plots.distributions import distribution
from poise.report import measures, signals
from poise.report.methods import methods
from poise.report.page import Block, Bullets, Notice, Panels, Section, Table
from poise.report.summary import summary

__all__ = ["regime", "sections", "summary"]

Draw = Callable[[Axes], object]

_EXCERPT_STEPS = 1000
_MOST_SEGMENTS = 20


def sections(assessment: Assessment) -> list[Section]:
    """The regime, the verdict, then the evidence, then the methods."""
    signal = assessment.signal
    parts: dict[str, list[Block]] = {
        "Regime": regime(assessment),
        "Verdict": _verdict(assessment),
        "Perturbations": _perturbations(assessment),
        "Dynamics": _dynamics(assessment),
        "Envelopes": signals.envelopes(signal) if signal else [],
        "Events beside their surrogate": signals.beside_surrogate(signal, assessment)
        if signal
        else [],
        "Avalanches": _avalanches(assessment),
        "Other bin widths and thresholds": _sweep(assessment),
        "Measures": [measures.table(assessment)] if assessment.counts.values.size else [],
        "Segments": _segments(assessment),
        "Methods": [methods(assessment)],
    }
    return [Section(title, blocks) for title, blocks in parts.items() if blocks]


def regime(found: Assessment) -> list[Block]:
    blocks: list[Block] = [Notice(found.headline, found.meaning)]
    blocks.append(Bullets(found.regime_reasons))
    if found.allowance:
        blocks.append(Notice("What this size allows", found.allowance))
    if found.signal:
        blocks += [
            *signals.figures(found.signal),
            *(_course(found) if found.counts.values.any() else []),
        ]
    elif found.counts.values.size > 1:
        blocks += [*_course(found), *_state_figures(found), measures.beside_shifted(found)]
    return blocks


def _course(found: Assessment) -> list[Block]:
    """The whole recording on its own clock, beside an excerpt."""
    by_unit, counts = found.state.by_unit, found.state.counts
    parts, caption = (
        [(found.counts, by_unit)],
        f"The {'events' if found.signal else 'activity'} throughout, as mean and range",
    )
    if counts.values.size > 4 * _EXCERPT_STEPS:
        peak, half = counts.values.argmax(0, keepdims=True), _EXCERPT_STEPS / 2 * counts.spacing
        around = counts.time_of(peak)[0] + np.array([-half, half])
        summed = found.counts if found.counts.spacing < half else counts
        parts.append((summed.select(*around), by_unit and by_unit.select(*around)))
        caption += ", and around its peak"
    draw: list[Draw] = [partial(course.units, own, step=counts.spacing) for _, own in parts if own]
    threshold = found.avalanches.threshold
    draw += [partial(course.counts, summed, threshold=threshold) for summed, _ in parts]
    grey = " Grey time was not observed." if len(found.segments) > 1 else ""
    return [Panels(f"{caption}.{grey}", draw, columns=len(parts), height=2.3)]


def _state_figures(found: Assessment) -> list[Block]:
    collective, sizes, shifted = found.state.collective, found.state.bimodality, found.state.shifted
    if not (collective and sizes):
        return []
    draw = [partial(state.correlation, collective, in_seconds=found.data.in_seconds)]
    if not sizes.by_octave.any():  # activity that never falls silent
        return [Panels("How long joint activity lasts.", draw, columns=2)]
    draw.append(partial(state.octaves, sizes, shifted=shifted.bimodality if shifted else None))
    caption = (
        "How long joint activity lasts, and whether large avalanches, here between silent bins of "
        f"{lasting(sizes.bin_width, found.data.in_seconds)}, have a peak of their own."
    )
    return [Panels(caption, draw)]


def _segments(found: Assessment) -> list[Block]:
    if len(found.segments) < 2:
        return []
    unit = "s" if found.data.in_seconds else "steps"
    rows = [[f"{time:,.10g}" for time in row] for row in found.segments[:_MOST_SEGMENTS].round(4)]
    caption = f"{len(found.segments):,} segments; summary.json lists them all."
    if found.gaps.size:
        caption += " If the silences between them were observed, say so with --keep-silences."
    return [Table((f"From ({unit})", f"To ({unit})"), rows, caption)]


def _verdict(assessment: Assessment) -> list[Block]:
    verdict = assessment.verdict
    blocks: list[Block] = [Notice(verdict, VERDICTS[verdict]), Bullets(assessment.reasons)]
    if verdict != "insufficient-data" and not assessment.signal:
        rows = [
            (each.name, each.measured, each.required, each.passed) for each in assessment.checks
        ]
        caption = (
            "The verdict “critical” takes all of these, and none proves it alone. "
            "A limit written with ± is met if the interval, where one is given, reaches it."
        )
        if assessment.perturbation is None:
            width = lasting(assessment.evidence.counts.spacing, assessment.data.in_seconds)
            caption += (
                f" The tests are made in bins of {width}, whatever the bin of the avalanches."
            )
        blocks.append(Table(("Test", "Measured", "Criticality needs", "Met"), rows, caption))
    return blocks


def _perturbations(assessment: Assessment) -> list[Block]:
    flips, damage = assessment.perturbation, assessment.damage
    if flips is None or damage is None:
        return []
    course = [partial(draw, flips) for draw in (flip_plots.distance, flip_plots.survival)]
    caption = (
        f"The difference between a flipped and an unflipped twin, over {flips.flips:,} flips. "
        "At a critical point its mean stays level, although most flips heal."
    )
    blocks: list[Block] = [Panels(caption, course)]
    if damage.growth:
        draw = [*_distributions(damage, flips.size, flips.duration, ["density"]), *_growth(damage)]
        caption = f"The avalanches of the {damage.count:,} flips that healed."
        blocks.append(Panels(caption, draw))
    return blocks


def _dynamics(found: Assessment) -> list[Block]:
    ratio, declared = found.branching, measures.panels(found)
    if found.counts.values.size < 2 or (found.signal and not declared):
        return []
    width = lasting(found.evidence.counts.spacing, found.data.in_seconds)
    text = f"No multistep m is reported: {ratio.reason}."
    if ratio.m and ratio.interval:
        text = (
            f"The multistep m is {stated(ratio.m, ratio.interval, 4)} in bins of {width}. "
            "Unlike the timescale, it includes what each unit does alone. Subsampling does not "
            "change it, saturation lowers it, and shared drive can produce it."
        )
    return (
        [Panels("; ".join(declared) + ".", list(declared.values())), text] if declared else [text]
    )


def _avalanches(assessment: Assessment) -> list[Block]:
    found, scaling, shifted = assessment.avalanches, assessment.scaling, assessment.shifted
    if not scaling.growth:
        return []
    kinds = ["density", "cdf", "ccdf"]
    width, step = (
        lasting(each.spacing, each.in_seconds, 10)
        for each in (assessment.counts, assessment.evidence.counts)
    )
    blocks: list[Block] = [
        f"These avalanches are in bins of {width}, above a threshold of {found.threshold:g}."
        + (
            f" The verdict's tests use bins of {step}, so their numbers differ."
            if step != width and not assessment.signal
            else ""
        ),
        Panels(
            f"Sizes and durations of {scaling.count:,} avalanches: as a density, "
            "as a cumulative distribution, and as its complement."
            + _about_fit("size", scaling.size_cover)
            + _about_fit("duration", scaling.duration_cover),
            _distributions(scaling, found.size, found.duration, kinds),
        ),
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
    if shifted is not None and not assessment.signal:
        blocks.append(
            f"The largest avalanche has size {found.size.max():,}. With each unit's spikes shifted "
            "in time against the others', which keeps its own bursts and removes coordination, "
            f"the largest has size {shifted.size.max(initial=0):,}."
        )
    return blocks


def _about_fit(name: str, cover: Cover | None) -> str:
    if cover is None:
        return f" No range of {name}s is a convincing power law, so no exponent is given."
    return f" The fit of {name}s holds {cover}."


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

    both = ((size, scaling.size_fit, "Size"), (duration, scaling.duration_fit, "Duration (bins)"))
    return [partial(draw, *quantity, kind) for quantity in both for kind in kinds]


def _growth(scaling: Scaling) -> list[Draw]:
    predicted = scaling.crackling.predicted if scaling.crackling else None
    plot = avalanche_plots.size_against_duration
    return [partial(plot, scaling.growth, predicted=predicted)] if scaling.growth else []
