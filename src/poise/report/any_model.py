"""What the report of a run shows for a model that has no story of its own."""

from functools import partial
from typing import Any

import numpy as np

from poise.analysis import Assessment
from poise.core.model import Model
from poise.plots import runs as plots
from poise.plots import style
from poise.report.page import Panels, Section
from poise.report.story import Story, exponents_in_words
from poise.running.recording import Recording


def story(recording: Recording, assessment: Assessment, model: Model[Any]) -> Story:
    title, activity = type(model).__name__, assessment.activity
    if not activity.size:
        return Story(title)
    findings = [
        f"From step {assessment.counts.start:,.0f}, {activity.mean():.2f} of "
        f"{model.raster_widths['spikes']:,} units were active in an average step, in "
        f"{assessment.scaling.count:,} avalanches. "
        + (exponents_in_words(assessment.scaling) or "They cannot be fitted.")
    ]
    ends = (False, True) if recording.finished else (False,)
    draw = [partial(plots.raster, recording, late=late) for late in ends]
    draw.append(partial(plots.activity, recording))
    if recording.sample_steps.size > 1:
        draw += [
            partial(plots.over_time, recording, {name: style.literal(name)})
            for name, value in model.sample().items()
            if np.ndim(value) == 0
        ]
    caption = "Spikes at the start and at the end, and the activity and slow quantities throughout."
    return Story(title, findings, sections=[Section("The run", [Panels(caption, draw)])])
