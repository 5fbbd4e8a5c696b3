"""The SORN page."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from nicegui import ui

from poise import stimuli
from poise.core.bitsets import unpack
from poise.lab.drawing import Spec, cells, histogram, line, plot
from poise.lab.layout import Page, button, choice, group, panel, text_view
from poise.lab.live import Simulation
from poise.lab.live.trail import RECENT_STEPS
from poise.lab.player import LiveWork, Player, slider
from poise.plots import style
from poise.sorn import RULES, SornParams
from poise.sorn.protocol import TRANSIENT

_OPENING_STEPS = 20_000
_RULE_LABELS = (
    "Intrinsic plasticity",
    "STDP",
    "Synapse growth",
    "Inhibitory STDP",
    "Normalisation",
)
_INPUTS: dict[str, Callable[[float], stimuli.Stimulus | None]] = {
    "None": lambda strength: None,
    "Uniform": lambda strength: stimuli.Uniform(high=strength),
    "Gaussian": lambda strength: stimuli.Gaussian(sd=strength),
    "Sequence": lambda strength: stimuli.Symbols(
        sequence="ABCDEFGHIJKLMNOPQRST", gain=2 * strength
    ),
}


def _stimulus(work: LiveWork) -> tuple[str, stimuli.Stimulus | None]:
    kind, strength = work.settings["input"], work.settings["strength"]
    words = "no input" if kind == "None" else f"{kind.lower()} input of {strength:g}"
    return words, _INPUTS[kind](strength)


def _make(work: LiveWork) -> Simulation:
    simulation = Simulation("sorn", 1, **work.params)
    simulation.set_stimulus(*_stimulus(work))
    return simulation


def _counted(work: LiveWork, simulation: Simulation) -> str:
    net, trail = simulation.model, simulation.trail
    first, rules = net.step - trail.activity.size, zip(RULES, _RULE_LABELS, strict=True)
    off = ", ".join(label for rule, label in rules if not getattr(net.params, rule))
    text = (
        f"An avalanche is a run of steps above the threshold, and its size is the summed excess. "
        f"These count steps {first:,} to {net.step:,}, under a noise variance of "
        f"{net.params.noise_variance:g} and {_stimulus(work)[0]}, with "
        f"{f'{off} off' if off else 'all rules on'}."
    )
    if trail.marks and trail.marks[-1][0] == first > 0:
        text += f" They began anew at the change to “{trail.marks[-1][1]}”."
    return f"{text} Some of those steps lie in the transient." if first < TRANSIENT else text


def _frame(player: Player, simulation: Simulation, slow: bool) -> Spec:
    net, trail = simulation.model, simulation.trail
    activity = trail.recent["activity"]
    exc, inh = np.zeros((2, net.n_exc + net.n_inh, RECENT_STEPS), bool)
    shown = slice(RECENT_STEPS - activity.size, None)
    exc[: net.n_exc, shown] = unpack(trail.recent["spikes"], net.n_exc).T
    inh[net.n_exc :, shown] = unpack(trail.recent["spikes_inh"], net.n_inh).T
    trace = line(np.arange(-activity.size, 0), activity, style.BLUE)
    found = simulation.avalanches() if slow else None
    marks = [(step - net.step, what) for step, what in trail.marks]
    views = {
        "raster": cells((exc, style.BLUE), (inh, style.RED), indent=True),
        "activity": plot([trace], "Steps ago", rule=simulation.threshold, top=60, marks=marks),
    }
    if found is None:
        return views
    weights = net.w_ee
    counts, edges = np.histogram(np.log10(weights[weights > 0]), 40, (-4, 0))
    return views | {
        "fraction": player.over_time(simulation, ("connection_fraction", style.BLUE, "")),
        "weights": plot([line(10 ** (edges[1:] - 0.05), counts, style.BLUE)], "Weight", logx=True),
        "size": histogram(found.size, simulation.fit(found, "size"), "Size"),
        "duration": histogram(found.duration, simulation.fit(found, "duration"), "Duration"),
        "counted": _counted(player.work, simulation),
    }


async def page() -> None:
    layout = Page(
        "SORN",
        "Five local rules first prune this network's synapses and then regrow them, and its "
        "activity turns from noise into bursts. Fast-forward through the transient, watch the "
        "avalanches spread over decades, and see what noise or input does to them.",
    )
    opening: Any = {"speed": "Slow", "input": "None", "strength": 0.5}
    if not (work := await layout.work(lambda: LiveWork(_make, _OPENING_STEPS, **opening))):
        return
    player = Player(layout, work, SornParams())

    async def set_input(**settings: Any) -> None:
        work.settings |= settings
        await player.do(lambda simulation: simulation.set_stimulus(*_stimulus(work)))

    def hurry(simulation: Simulation) -> None:
        player.worker.hurry_to = (simulation.model.step // TRANSIENT + 1) * TRANSIENT

    with layout.controls:
        with player.transport({"Slow": 100, "Fast": 10_000}):
            button("Fast-forward to the next 2M", lambda: player.do(hurry)).classes("w-full")
        with group("Noise and input"):
            player.parameter("noise_variance", "Noise variance")
            choice(list(_INPUTS), work.settings, "input", set_input)
            with ui.element("div").classes("w-full"):
                strength = work.settings["strength"]
                slider("Input strength", 0, 1, strength, lambda new: set_input(strength=new))
        with group("Rules"):
            for rule, label in zip(RULES, _RULE_LABELS, strict=True):
                player.parameter(rule, label)
        player.exports("sorn")
    with layout.views:
        panel("Spikes: excitatory units in blue, inhibitory ones in orange", "raster", "wide")
        panel("Active excitatory units, and the avalanche threshold", "activity", "wide low")
        panel("Share of pairs connected", "fraction", "quarter")
        panel("Synapses by weight", "weights", "quarter")
        panel("Avalanche sizes", "size", "quarter")
        panel("Avalanche durations", "duration", "quarter")
        text_view("counted", "note boxed wide")
    await player.play(partial(_frame, player))
