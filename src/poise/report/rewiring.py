"""What a rewiring run's report says and shows."""

from functools import partial

import numpy as np
from matplotlib.axes import Axes

from poise.analysis import Assessment
from poise.plots import runs as plots
from poise.plots import style
from poise.report.page import Block, Notice, Panels, Section
from poise.report.story import Story, exponents_in_words
from poise.rewiring import Rewiring
from poise.rewiring.settling import settling
from poise.running.recording import Recording
from poise.running.stretches import stretches

_MOST_SNAPSHOTS = 6


def story(recording: Recording, assessment: Assessment, model: Rewiring) -> Story:
    title = f"Rewiring network of {model.params.n:,} nodes"
    last = stretches(recording)[-1]
    if np.count_nonzero(recording.sample_steps >= last.start) < 4:
        text = "It has fewer than four samples of its degrees. Run longer, or lower every."
        warning = Notice("This run is too short to tell whether it has settled.", text)
        return Story(title, warnings=[warning], numbers={"settled": False})
    state = settling(recording, model.params, last.start)
    span = "run" if last.start == recording.start else "last stretch"
    findings = [
        f"Over the last quarter of the {span}, a node had {state.degree_exc:.2f} excitatory (K+) "
        f"and {state.degree_inh:.2f} inhibitory (K−) inputs, and flipping one node changed "
        f"{state.branching:.2f} others in the next step (the branching)."
    ]
    warnings = []
    if state.settled:
        findings.insert(0, f"The network has settled. {state.reason}")
    elif not model.params.rewiring:
        findings.insert(0, "Rewiring was switched off in the steps analysed.")
    else:
        warnings.append(Notice("The network has not settled.", state.reason))
    if state.obstacle:
        warnings.append(Notice("The network has not organised itself.", state.obstacle))
    if assessment.damage and (exponents := exponents_in_words(assessment.damage)):
        findings.append(f"Flips that heal make avalanches. {exponents}")
    sections = [Section("Self-organisation", _organisation(recording))]
    return Story(title, findings, warnings, sections, vars(state))


def _organisation(recording: Recording) -> list[Block]:
    def branching(ax: Axes) -> None:
        plots.over_time(recording, {"branching": "Branching"}, ax)
        ax.axhline(1, color=style.INK, linewidth=0.8, linestyle="--")
        ax.set_ylim(top=max(ax.get_ylim()[1], 1.1))

    names = {"degree_exc": "K+", "degree_inh": "K−"}
    degrees = partial(plots.over_time, recording, names, ylabel="Inputs per node")
    caption = "Mean degrees, and the branching. Above the dashed line, a flip spreads at first."
    blocks: list[Block] = [Panels(caption, [degrees, branching])]
    has_links = "snapshot_weights" in recording.channels and recording.snapshot_weights.size
    if has_links and (draw := plots.link_panels(recording, _MOST_SNAPSHOTS)):
        blocks.append(Panels(plots.LINK_LEGEND, draw, height=3.6))
    return blocks
