"""The SORN page."""

from collections.abc import Callable
from typing import Any

import numpy as np
from nicegui import ui

from poise import stimuli
from poise.core.bitsets import unpack
from poise.lab.drawing import Spec, cells, histogram, line, plot
from poise.lab.layout import Page, button, group, panel
from poise.lab.live import Simulation
from poise.lab.live.trail import RECENT_STEPS
from poise.lab.player import Player, slider
from poise.plots import style
from poise.sorn import RULES, SornParams
from poise.sorn.protocol import TRANSIENT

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


def _frame(simulation: Simulation, slow: bool) -> Spec:
    net, trail = simulation.model, simulation.trail
    activity = trail.recent["activity"]
    exc, inh = np.zeros((2, net.n_exc + net.n_inh, RECENT_STEPS), bool)
    shown = slice(RECENT_STEPS - activity.size, None)
    exc[: net.n_exc, shown] = unpack(trail.recent["spikes"], net.n_exc).T
    inh[net.n_exc :, shown] = unpack(trail.recent["spikes_inh"], net.n_inh).T
    trace = line(np.arange(-activity.size, 0), activity, style.BLUE)
    found = simulation.avalanches() if slow else None
    views = {
        "raster": cells((exc, style.BLUE), (inh, style.RED), indent=True),
        "activity": plot([trace], "Steps ago", rule=simulation.threshold, top=60),
    }
    if found is None:
        return views
    weights = net.w_ee
    counts, edges = np.histogram(np.log10(weights[weights > 0]), 40, (-4, 0))
    fraction = line(trail.series("step"), trail.series("connection_fraction"), style.BLUE)
    return views | {
        "fraction": plot([fraction], "Step"),
        "weights": plot([line(10 ** (edges[1:] - 0.05), counts, style.BLUE)], "Weight", logx=True),
        "size": histogram(found.size, simulation.fit(found, "size"), "Size"),
        "duration": histogram(found.duration, simulation.fit(found, "duration"), "Duration"),
    }


async def page() -> None:
    layout = Page(
        "SORN",
        "Five local rules first prune this network's synapses and then regrow them, and its "
        "activity turns from noise into bursts. Fast-forward through the transient, watch the "
        "avalanche sizes straighten into a power law, and see what noise or input does to it.",
    )
    player = Player(layout, SornParams, {"Slow": 100, "Fast": 10_000})

    def stimulus() -> Any:
        return _INPUTS[kind.value](strength.value)

    def make() -> Simulation:
        simulation = Simulation("sorn", 1, **player.values)
        simulation.set_stimulus(stimulus())
        return simulation

    async def set_input() -> None:
        await player.do(lambda simulation: simulation.set_stimulus(stimulus()))

    def hurry(simulation: Simulation) -> None:
        player.worker.hurry_to = (simulation.model.step // TRANSIENT + 1) * TRANSIENT

    with layout.controls:
        with player.transport("Slow"):
            button("Fast-forward to the next 2M", lambda: player.do(hurry)).classes("w-full")
        with group("Noise and input"):
            player.parameter("noise_variance", "Noise variance")
            kind = ui.toggle(list(_INPUTS), value="None", on_change=set_input)
            kind.props("no-caps dense unelevated spread").classes("w-full")
            with ui.element("div").classes("w-full"):
                strength = slider("Input strength", 0, 1, 0.5, set_input)
        with group("Rules"):
            for rule, label in zip(RULES, _RULE_LABELS, strict=True):
                player.parameter(rule, label)
        player.exports("sorn")
    with layout.views:
        panel("Spikes: excitatory units in blue, inhibitory ones in orange", "raster", "wide")
        panel("Active excitatory units, and the avalanche threshold", "activity", "wide low")
        panel("Connection fraction", "fraction", "quarter")
        panel("Synapses by weight", "weights", "quarter")
        panel("Avalanche sizes", "size", "quarter")
        panel("Avalanche durations", "duration", "quarter")
    await player.play(make, _frame, opening_steps=20_000)
