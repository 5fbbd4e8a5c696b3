"""The rewiring page."""

import asyncio

import numpy as np

from poise.lab.drawing import Spec, cells, line, plot
from poise.lab.layout import Page, button, group, panel, text_view
from poise.lab.live import Simulation
from poise.lab.player import LiveWork, Player
from poise.plots import style
from poise.rewiring import RewiringParams
from poise.running.single_flips import Flip, follow_flip, largest_flip

_SHAPE = (25, 40)
_LINKS = 500
_FILM_SECONDS, _LONGEST_FRAME_SECONDS = 6, 0.4
_REACHED = "#f3c9a8"


def _make(work: LiveWork) -> Simulation:
    work.settings["flip"] = None
    return Simulation("rewiring", 1, **work.params)


def _in_words(flip: Flip) -> str:
    steps, reached = len(flip.differs) - 1, np.count_nonzero(flip.differs.any(axis=0))
    ending = (
        f"It had not healed after {steps} steps: the two copies still differed."
        if flip.differs[-1].any()
        else f"It healed at step {steps}: the two copies were alike again."
    )
    return (
        f"Node {flip.unit} was flipped at step {flip.step:,}, and that reached {reached - 1} "
        f"others. {ending} Its size, the nodes that differed summed over all steps, is "
        f"{flip.differs.sum():,}."
    )


class _RewiringPage:
    def __init__(self, layout: Page, work: LiveWork) -> None:
        self.player = player = Player(layout, work, RewiringParams())
        self.settings = work.settings
        self.shown = 10**6
        """The step of the flip's film; at first, its end."""
        with layout.controls:
            player.transport({"Slow": 30, "Fast": 40_000})
            with group("Disturb the links"):
                self._action(f"Add {_LINKS} excitatory", "add_links", weight=1)
                self._action(f"Add {_LINKS} inhibitory", "add_links", weight=-1)
                self._action(f"Remove {_LINKS}", "remove_links")
            with group("Flip a node"):
                random = np.random.default_rng()
                button(
                    "A random one", lambda: self.show_flip(int(random.integers(np.prod(_SHAPE))))
                )
                button("The largest avalanche that ends", lambda: self.show_flip(None))
            with group("Parameters"):
                player.parameter("beta", "Inverse temperature β")
                player.parameter("window", "Steps that a node watches")
                player.parameter("rewiring", "Rewiring")
            player.exports("rewiring")
        with layout.views:
            about = "K+ is the mean number of a node's excitatory inputs, and K− of its inhibitory."
            panel("Inputs per node", "degrees", "half", about)
            about = "The nodes that one flip changes in the next step, on average. 1 is critical."
            panel("Branching", "branching", "half", about)
            about = "Blue is on. Orange differs from a copy without the flip, and pale orange did."
            panel("Nodes: click one to flip it", "nodes", "half", about).props("data-pick")
            panel("Nodes that differ after the flip", "spread", "half")
            text_view("outcome", "note boxed wide")
        layout.handlers["pick"] = lambda *cell: self.show_flip(
            int(np.ravel_multi_index(cell, _SHAPE, "clip"))
        )

    def _action(self, label: str, method: str, **more: int) -> None:
        def act(simulation: Simulation) -> None:
            self.settings["flip"] = None
            simulation.act(label, method, count=_LINKS, **more)

        button(label, lambda: self.player.do(act))

    async def show_flip(self, node: int | None) -> None:
        """Pause, and play the twins' difference; None picks the largest avalanche that heals."""
        self.player.set_running(False)
        self.settings["flip"] = flip = await self.player.ask(
            lambda own: follow_flip(own.model, largest_flip(own.model) if node is None else node)
        )
        for step in range(len(flip.differs)):
            if self.settings["flip"] is not flip:
                return
            self.shown, self.player.fresh = step, True
            await asyncio.sleep(min(_LONGEST_FRAME_SECONDS, _FILM_SECONDS / len(flip.differs)))

    def frame(self, simulation: Simulation, slow: bool) -> Spec:
        net, flip, over_time = simulation.model, self.settings["flip"], self.player.over_time
        views: Spec = {"nodes": cells((net.spikes.reshape(_SHAPE), style.SKY), grid=True)}
        if slow or net.step < 10**6:
            degrees = ("degree_exc", style.BLUE, "K+"), ("degree_inh", style.RED, "K−")
            views["degrees"] = over_time(simulation, *degrees)
            views["branching"] = over_time(simulation, ("branching", style.GREEN, ""), rule=1)
        if flip is None:
            return views | {"spread": "Click a node, or use the buttons.", "outcome": ""}
        now = min(self.shown, len(flip.differs) - 1)
        if flip.step == net.step:
            layers = (
                (flip.states[now], style.SKY),
                (flip.differs[: now + 1].any(axis=0), _REACHED),
                (flip.differs[now], style.RED),
            )
            shaped = ((on.reshape(_SHAPE), colour) for on, colour in layers)
            views["nodes"] = cells(*shaped, grid=True, ring=divmod(flip.unit, _SHAPE[1]))
        distance = line(np.arange(now + 1), flip.differs[: now + 1].sum(axis=1), style.RED)
        spread = plot([distance, distance | {"dots": True}], "Steps after the flip", whole=True)
        return views | {"spread": spread, "outcome": _in_words(flip)}


async def page() -> None:
    layout = Page(
        "Rewiring",
        "Each node gains an input when it has been stuck, and loses one when it has not: from "
        "no links, the degrees settle where a flip spreads to just over one node. Add or "
        "remove links and watch it recover, or click a node to follow its avalanche.",
    )
    if work := await layout.work(lambda: LiveWork(_make, speed="Fast", flip=None)):
        view = _RewiringPage(layout, work)
        await view.player.play(view.frame)
