"""The controls and the film of a live simulation, which the pages of the networks share."""

import asyncio
import math
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from nicegui import events, run, ui

from poise.core.parameters import Parameters
from poise.lab.drawing import Spec, draw, line, plot
from poise.lab.layout import Page, button, choice, group, text_view
from poise.lab.live import Simulation, Worker
from poise.running.folders import save

Result = TypeVar("Result")
_FRAME_SECONDS = 1 / 25
_SLOW_EVERY = 10
"""Frames between updates of the views that are costly and change slowly."""


class LiveWork:
    """What a tab keeps of a live page. `make(work)` builds its simulation, also for a reset."""

    n_bytes = 20_000_000

    def __init__(
        self, make: Callable[["LiveWork"], Simulation], opening: int = 0, **settings: Any
    ) -> None:
        self.params: dict[str, Any] = {}
        """Those that the user has set."""
        self.settings: dict[str, Any] = {"span": "All steps", **settings}
        """The page's other controls, and what else it shows."""
        self.worker = Worker(lambda: make(self), 1, opening)
        self.worker.running = True

    def pause(self) -> None:
        """A fast-forward goes on to its end, which is near."""
        self.worker.running = False

    def close(self) -> None:
        self.worker.stop()


class Player:
    def __init__(self, page: Page, work: LiveWork, opening: Parameters) -> None:
        """`opening` holds the parameters that the network has until the user sets others."""
        self.page, self.work, self.worker = page, work, work.worker
        self.settings, self._opening = work.settings, opening
        self.fresh = True
        """Whether the next frame must show everything anew."""

    async def ask(self, task: Callable[[Simulation], Result]) -> Result:
        return await asyncio.wrap_future(self.worker.ask(lambda: task(self.worker.simulation)))

    async def do(self, task: Callable[[Simulation], object]) -> None:
        with self.page.reporting():
            await self.ask(task)
        self.fresh = True

    def set_running(self, running: bool) -> None:
        self.worker.running, self.worker.hurry_to, self.fresh = running, 0, True

    def transport(self, speeds: Mapping[str, float]) -> ui.element:
        """The setting "speed" is one of the `speeds`, in steps a second, or "Full"."""
        speeds = {**speeds, "Full": math.inf}

        async def step() -> None:
            self.set_running(False)
            await self.do(lambda simulation: simulation.advance(1))

        def set_speed() -> None:
            self.worker.speed = speeds[self.settings["speed"]]

        set_speed()
        with group("Run") as widgets:
            self._play = button("Pause", lambda: self.set_running(not self._is_moving), True)
            button("Step", step)
            button("Reset", lambda: self.do(lambda _: self.worker.restart()))
            choice(list(speeds), self.settings, "speed", set_speed)
            text_view("status", "status")
            choice(["All steps", "Recent steps"], self.settings, "span", self._show_anew)
        return widgets

    def _show_anew(self) -> None:
        self.fresh = True

    @property
    def _is_moving(self) -> bool:
        return bool(self.worker.running or self.worker.hurry_to)

    def parameter(
        self, name: str, label: str, then: Callable[[Simulation], object] | None = None, **look: Any
    ) -> None:
        """A switch or a slider, with the range and description of the declaration."""
        declared = self._opening.declarations()[name]

        def apply(simulation: Simulation, value: Any) -> None:
            shown = ("off", "on")[value] if isinstance(value, bool) else f"{value:g}"
            simulation.change(f"{label} {shown}", **{name: value})
            if then:
                then(simulation)

        async def change(value: Any) -> None:
            self.work.params[name] = value
            await self.do(lambda simulation: apply(simulation, value))

        value = self.work.params.get(name, getattr(self._opening, name))
        with ui.element("div").classes("w-full") as holder:
            holder.props["title"] = declared.description
            if declared.usual is None:
                ui.switch(label, value=value, on_change=lambda on: change(on.value)).props("dense")
            else:
                slider(label, *declared.usual, value, change, **look)

    def exports(self, name: str) -> None:
        async def fill(folder: Path) -> None:
            replay = await self.ask(Simulation.replay)
            await run.io_bound(lambda: save(replay(), folder))

        self.page.exports(lambda: self.ask(Simulation.script), fill, name)

    def over_time(self, simulation: Simulation, *lines: tuple[str, str, str], **look: Any) -> Spec:
        """Slow quantities, each by its name, colour and label, with a mark at each change."""
        trail, recent = simulation.trail, self.settings["span"] != "All steps"
        drawn = []
        for name, colour, label in lines:
            steps, values = trail.series(name, recent)
            drawn.append(line(steps, values, colour, label and f"{label} = {values[-1]:.3g}"))
        return plot(drawn, "Step", marks=list(trail.marks), free=recent, **look)

    async def play(self, frame: Callable[[Simulation, bool], Spec]) -> None:
        """Run until the page is left. `frame(simulation, slow)` describes the views."""
        count, marked, speed = 0, (0.0, 0), 0.0
        while self.page.is_shown:
            if failure := self.worker.failure:
                self.worker.failure = None
                self.page.problem.text = f"The simulation stopped: {failure}. Reset starts it anew."
            began, moving = time.monotonic(), self._is_moving
            self._play.text = "Pause" if moving else "Start"
            if moving or self.fresh:
                slow, self.fresh = count % _SLOW_EVERY == 0 or not moving, moving
                # A frame is sent only when the last is on screen, so none can pile up.
                try:
                    asked = self.ask(lambda own, slow=slow: (own.model.step, frame(own, slow)))  # type: ignore[misc]
                    step, views = await asyncio.wait_for(asked, 5)
                    if slow:
                        speed = max(0, step - marked[1]) / (began - marked[0])
                        marked = began, step
                    rate = f"{float(f'{speed:.2g}'):,.0f} a second" if moving else "paused"
                    await draw(views | {"status": f"Step {step:,} · {rate}"}, self.page.client)
                except TimeoutError:
                    self.fresh = True
                count += 1
            await asyncio.sleep(max(0, began + _FRAME_SECONDS - time.monotonic()))


def slider(
    label: str,
    low: float,
    high: float,
    value: float,
    change: Callable[[Any], Any],
    log: bool = False,
) -> ui.slider:
    """It acts when it is let go, so that a drag is one change."""

    def meant(place: float) -> float:
        return float(f"{10**place:.1g}") if log else place

    def released(event: events.GenericEventArguments) -> Any:
        return change(meant(event.args))

    caption = ui.label().classes("caption")
    if log:
        low, high, value = map(math.log10, (low, high, value))
    step = 0.5 if log else 10 ** math.floor(math.log10((high - low) / 100))
    made = ui.slider(min=low, max=high, step=step, value=value).on("change", released)
    caption.bind_text_from(made, "value", lambda now: f"{label}: {meant(now):g}")
    return made.props(f'dense aria-label="{label}"')
