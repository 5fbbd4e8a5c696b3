"""What a SORN run's report says and shows."""

from functools import partial
from typing import Any

from poise.analysis import Assessment
from poise.core.passes import standard_deviation
from poise.plots import runs as plots
from poise.report.page import Block, Notice, Panels, Section
from poise.report.story import Story, exponents_in_words
from poise.running.recording import Recording
from poise.sorn import Sorn
from poise.sorn.protocol import TRANSIENT

_MATRICES = ("ee", "ei", "ie")


def story(recording: Recording, assessment: Assessment, model: Sorn) -> Story:
    skip, widths = round(assessment.counts.start) - recording.start, recording.info["raster_widths"]
    left_transient = recording.start + skip >= TRANSIENT
    warnings = []
    if not left_transient:
        text = (
            f"The network takes about {TRANSIENT:,} steps to organise itself, and the "
            f"analysis starts at step {recording.start + skip:,}. Run 5,000,000 steps to compare "
            "with the paper."
        )
        warnings.append(Notice("This run is too short to have left the transient.", text))
    numbers = {
        "left_transient": left_transient,
        "connection_fraction": model.connection_fraction,
        "mean_activity_inh": _mean_inh(recording, skip) if recording.steps else None,
    }
    sections = [
        Section("Spikes", _spikes(recording, skip)),
        Section("Synapses", _synapses(recording, model)),
    ]
    title = (
        f"SORN with {widths['spikes']:,} excitatory and {widths['spikes_inh']:,} inhibitory units"
    )
    findings = _findings(recording, assessment, skip) if recording.steps else []
    return Story(title, findings, warnings, sections if recording.steps else [], numbers)


def _mean_inh(recording: Recording, skip: int) -> float:
    return float(recording.counts("activity_inh").values[skip:].mean())


def _findings(recording: Recording, assessment: Assessment, skip: int) -> list[str]:
    activity, fraction = assessment.counts.values, recording.connection_fraction
    findings = [
        f"After the first {skip:,} steps, {activity.mean():.2f} excitatory units were active in an "
        f"average step (standard deviation {standard_deviation(activity):.1f}), and "
        f"{_mean_inh(recording, skip):.2f} inhibitory ones."
    ]
    if fraction.size > 1:
        findings.append(
            f"The share of EE synapses that exist began at {fraction[0]:.1%}, was lowest, at "
            f"{fraction.min():.1%}, near step {recording.sample_steps[fraction.argmin()]:,}, and "
            f"ended at {fraction[-1]:.1%}."
        )
    found = (
        f"Activity rose above the threshold of {assessment.avalanches.threshold:g} in "
        f"{assessment.scaling.count:,} avalanches. "
    )
    exponents = exponents_in_words(assessment.scaling)
    findings.append(found + (exponents or "That is too few, or too uniform, to fit."))
    if exponents:
        findings.append(
            "One network's exponents scatter widely from seed to seed, by several tenths. The "
            "published ones belong to a pool of 50 networks: see poise experiment avalanches."
        )
    return findings


def _spikes(recording: Recording, skip: int) -> list[Block]:
    ends = (False, True) if recording.finished else (False,)
    rasters = [partial(plots.stacked_rasters, recording, late=late) for late in ends]
    views = (
        plots.activity,
        partial(plots.activity, zoom=True),
        partial(plots.activity_histogram, skip=skip),
    )
    return [
        Panels(
            "Each dot is one unit firing in one step. Excitatory units are blue, and inhibitory "
            "ones red.",
            rasters,
            columns=2,
            height=3.4,
        ),
        Panels(
            "Their activity over the whole run (mean and range), in its last steps, and as a "
            "histogram without the transient.",
            [partial(plots.both_populations, view, recording) for view in views],
        ),
    ]


def _synapses(recording: Recording, model: Sorn) -> list[Block]:
    structure: list[Any] = [
        partial(plots.connection_fraction, recording, log=log) for log in (False, True)
    ]
    structure.append(partial(plots.mean_weight, recording, None))
    structure.append(partial(plots.weight_distribution, model.w_ee, label="Final EE weight"))
    return [
        Panels(
            "The share of possible EE synapses that exist, on a linear and a logarithmic time "
            "axis; the mean weight of existing synapses; and the EE weights at the end. While each "
            "unit's inputs sum to 1, a mean moves only as synapses come and go.",
            structure,
            columns=2,
            height=2.3,
        ),
        Panels(
            "Single synapses (source→target). IE synapses do not learn.",
            [partial(plots.synapses, recording, matrix) for matrix in _MATRICES],
        ),
    ]
