"""What the report of a run shows for a model that has no story of its own."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from poise.analysis import Assessment
from poise.core.model import Model
from poise.plots import runs as plots
from poise.plots import style
from poise.report.measures import between
from poise.report.page import Block, Panels, Section, Table, cell
from poise.report.story import Story, exponents_in_words
from poise.running.recording import Recording


def story(recording: Recording, assessment: Assessment, model: Model[Any]) -> Story:
    title, activity = type(model).__name__, assessment.counts.values
    if not activity.size:
        return Story(title)
    findings = [
        f"From step {assessment.counts.start:,.0f}, {activity.mean():.2f} of "
        f"{model.raster_widths['spikes']:,} units were active in an average step, in "
        f"{assessment.scaling.count:,} avalanches. "
        + (exponents_in_words(assessment.scaling) or "They cannot be fitted.")
    ]
    ends = (False, True) if recording.finished else (False,)
    draw: list[Any] = [partial(plots.raster, recording, late=late) for late in ends]
    draw.append(partial(plots.activity, recording))
    slow = [name for name, value in model.sample().items() if np.ndim(value) == 0]
    theory = model.theory()
    if recording.sample_steps.size > 1:
        draw += [partial(_over_time, recording, name, theory.get(name)) for name in slow]
    caption = "Spikes at the start and at the end, and the activity and slow quantities throughout."
    blocks: list[Block] = [Panels(caption, draw, columns=2 if len(draw) == 4 else None)]
    late = recording.sample_steps >= assessment.counts.start
    means = {name: getattr(recording, name)[late].mean() for name in slow if late.any()}
    if rows := _beside_theory(theory, assessment.measures | means):
        listed = (f"{name} {cell(value)} ({cell(expected)})" for name, value, _, expected in rows)
        findings.append(f"Measured, with the theory in brackets: {', '.join(listed)}.")
        blocks.append(Table(("Quantity", "Measured", "95%", "Theory"), rows))
    numbers = {"means": means, "theory": theory}
    return Story(title, findings, sections=[Section("The run", blocks)], numbers=numbers)


def _over_time(recording: Recording, name: str, expected: float | None, ax: Axes) -> None:
    plots.over_time(recording, {name: style.literal(name)}, ax)
    if expected is not None:
        ax.axhline(expected, color=style.INK, linewidth=0.8, linestyle="--", label="theory")
        ax.autoscale(axis="y")
        ax.legend(loc="lower right")


def _beside_theory(
    theory: Mapping[str, float | None], measured: Mapping[str, Any]
) -> list[tuple[str, Any, str, Any]]:
    def ends(name: str) -> list[Any]:
        return [measured.get(f"{name}_{end}") for end in ("low", "high")]

    return [
        (name, measured.get(name), between(ends(name)), expected)
        for name, expected in theory.items()
        if expected is not None
    ]
