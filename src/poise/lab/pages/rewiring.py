"""The rewiring page."""

import asyncio
from typing import Any

import numpy as np
from nicegui import ui

from poise.lab.drawing import Spec, cells, line, plot
from poise.lab.layout import Page, button, group, panel
from poise.lab.live import Simulation
from poise.lab.player import Player
from poise.plots import style
from poise.rewiring import RewiringParams
from poise.running.single_flips import Flip, follow_flip, largest_flip

_SHAPE = (25, 40)
_LINKS = 500
_FILM_SECONDS = 0.08


class _RewiringPage:
    def __init__(self) -> None:
        layout = Page(
            "Rewiring",
            "Each node gains an input when it has been stuck, and loses one when it has not: from "
            "no links, the degrees settle where a flip spreads to just over one node. Add or "
            "remove links and watch it recover, or click a node to follow its avalanche.",
        )
        self.player = player = Player(layout, RewiringParams, {"Slow": 30, "Fast": 40_000})
        self.flip: Flip | None = None
        self.shown = 0
        with layout.controls:
            player.transport("Fast")
            with group("Disturb the links"):
                self._action(f"Add {_LINKS} excitatory", "add_links", weight=1)
                self._action(f"Add {_LINKS} inhibitory", "add_links", weight=-1)
                self._action(f"Remove {_LINKS}", "remove_links")
            with group("Flip a node"):
                button(
                    "A random one",
                    lambda: self.show_flip(int(np.random.default_rng().integers(1000))),
                )
                button("Largest that heals", lambda: self.show_flip(None))
            with group("Parameters"):
                player.parameter("beta", "Inverse temperature β")
                player.parameter("window", "Window")
                player.parameter("rewiring", "Rewiring")
            player.exports("rewiring")
        with layout.views:
            panel("Inputs per node", "degrees", "half")
            panel("Branching: nodes changed by one flip", "branching", "half")
            panel("Nodes: on in blue, changed by the flip in orange", "nodes", "half tall").props(
                "data-pick"
            )
            with panel("Nodes that the flip has changed", "spread", "half tall").parent_slot.parent:  # type: ignore[union-attr]
                ui.element("div").props("data-view=outcome").classes("status")
        ui.on(
            "pick",
            lambda event: self.show_flip(int(np.ravel_multi_index(event.args, _SHAPE, "clip"))),
        )

    def _action(self, label: str, method: str, **more: Any) -> None:
        button(label, lambda: self.player.do(lambda own: own.act(method, count=_LINKS, **more)))

    async def show_flip(self, node: int | None) -> None:
        """Pause, and play the twins' difference; None picks the largest avalanche that heals."""
        self.player.set_running(False)
        self.flip = flip = await self.player.ask(
            lambda own: follow_flip(own.model, largest_flip(own.model) if node is None else node)
        )
        for step in range(len(flip.differs)):
            if self.flip is not flip or self.player.worker.running:
                return
            self.shown, self.player.fresh = step, True
            await asyncio.sleep(_FILM_SECONDS)

    def frame(self, simulation: Simulation, slow: bool) -> Spec:
        net, trail, flip = simulation.model, simulation.trail, self.flip
        steps = trail.series("step")
        degrees = [
            line(steps, trail.series(name), colour, f"{label} = {trail.samples[-1][name]:.2f}")
            for name, colour, label in (
                ("degree_exc", style.BLUE, "K+"),
                ("degree_inh", style.RED, "K−"),
            )
        ]
        branching = line(steps, trail.series("branching"), style.GREEN)
        views: Spec = {"nodes": cells((net.spikes.reshape(_SHAPE), style.SKY), grid=True)}
        if slow or net.step < 10**6:
            views |= {
                "degrees": plot(degrees, "Step"),
                "branching": plot([branching], "Step", rule=1),
            }
        if flip is None:
            hint = "Click a node, or use the buttons."
            return (
                views | {"spread": plot([], "Steps after the flip"), "outcome": hint}
                if slow
                else views
            )
        now = min(self.shown, len(flip.differs) - 1)
        if flip.step == net.step:
            layers = ((flip.states[now], style.SKY), (flip.differs[now], style.RED))
            views["nodes"] = cells(
                *((on.reshape(_SHAPE), colour) for on, colour in layers), grid=True
            )
        distance = flip.differs[: now + 1].sum(axis=1)
        spread = plot([line(np.arange(now + 1), distance, style.RED)], "Steps after the flip")
        return views | {"spread": spread, "outcome": str(flip)}


async def page() -> None:
    view = _RewiringPage()
    await view.player.play(lambda: Simulation("rewiring", 1, **view.player.values), view.frame)
