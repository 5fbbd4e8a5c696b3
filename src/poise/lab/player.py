"""The controls and the film of a live simulation, for the SORN and rewiring pages."""

import asyncio
import contextlib
import math
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from nicegui import events, ui

from poise.core.parameters import Parameters
from poise.lab.drawing import Spec, draw
from poise.lab.layout import Page, button, group
from poise.lab.live import Simulation, Worker
from poise.running.folders import save

Result = TypeVar("Result")
_FRAME_SECONDS = 1 / 25
_SLOW_EVERY = 10
"""Frames between updates of the views that are costly and change slowly."""


class Player:
    def __init__(
        self, page: Page, parameters: type[Parameters], speeds: Mapping[str, float]
    ) -> None:
        self.page, self._declared = page, parameters.declarations()
        self._speeds = {**speeds, "Full": math.inf}
        self.values: dict[str, Any] = {}
        """The parameters that the user has set; a reset keeps them."""
        self.worker: Worker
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
        self._play.text = "Pause" if running else "Start"

    def transport(self, speed: str) -> ui.element:
        async def step() -> None:
            self.set_running(False)
            await self.do(lambda simulation: simulation.advance(1))

        def set_speed(event: events.ValueChangeEventArguments[Any]) -> None:
            self.worker.speed = self._speeds[event.value]

        with group("Run") as widgets:
            self._play = button("Pause", lambda: self.set_running(not self.worker.running), True)
            button("Step", step)
            button("Reset", lambda: self.do(lambda _: self.worker.restart()))
            self._speed = ui.toggle(list(self._speeds), value=speed, on_change=set_speed)
            self._speed.props("no-caps dense unelevated spread").classes("w-full")
            ui.element("div").props("data-view=status").classes("status")
        return widgets

    def parameter(self, name: str, label: str) -> None:
        """A switch or a slider, with the range, default and description of the declaration."""
        declared = self._declared[name]

        async def change(event: events.ValueChangeEventArguments[Any]) -> None:
            self.values[name] = event.value
            await self.do(lambda simulation: simulation.act("change", **{name: event.value}))

        with ui.element("div").classes("w-full") as holder:
            holder.props["title"] = declared.description
            if declared.usual is None:
                ui.switch(label, value=declared.default, on_change=change).props("dense")
            else:
                slider(label, *declared.usual, declared.default, change)

    def exports(self, name: str) -> None:
        async def fill(folder: Path) -> None:
            await self.ask(lambda simulation: save(simulation.as_run(), folder))

        self.page.exports(lambda: self.ask(Simulation.script), fill, name)

    async def play(
        self,
        make: Callable[[], Simulation],
        frame: Callable[[Simulation, bool], Spec],
        opening_steps: int = 0,
    ) -> None:
        """Run until the tab closes. `frame(simulation, slow)` describes the views."""
        client = ui.context.client
        self.worker = Worker(make, self._speeds[self._speed.value])
        client.on_delete(self.worker.stop)
        await client.connected(timeout=60)
        if client.is_deleted:
            return
        self.worker.running = self._play.text == "Pause"
        for _ in range(opening_steps // 500):
            self.worker.ask(lambda: self.worker.simulation.advance(500))
        count, marked, speed = 0, (time.monotonic(), 0), 0.0
        while not client.is_deleted:
            if failure := self.worker.failure:
                self.worker.failure = None
                self.set_running(False)
                self.page.problem.text = f"The simulation stopped: {failure}. Reset starts it anew."
            began, moving = time.monotonic(), self.worker.running or self.worker.hurry_to
            if moving or self.fresh:
                slow, self.fresh = count % _SLOW_EVERY == 0 or not moving, bool(moving)
                # A frame is sent only when the last is on screen, so none can pile up.
                with contextlib.suppress(TimeoutError):
                    asked = self.ask(lambda own, slow=slow: (own.model.step, frame(own, slow)))  # type: ignore[misc]
                    step, views = await asyncio.wait_for(asked, 5)
                    if slow:
                        speed, marked = (
                            max(0, step - marked[1]) / (began - marked[0]),
                            (began, step),
                        )
                    rate = f"{float(f'{speed:.2g}'):,.0f} a second" if moving else "paused"
                    await draw(views | {"status": f"Step {step:,} · {rate}"}, client)
                count += 1
            await asyncio.sleep(max(0, began + _FRAME_SECONDS - time.monotonic()))


def slider(
    label: str, low: float, high: float, value: float, change: Callable[..., Any]
) -> ui.slider:
    caption = ui.label().classes("caption")
    step = 10 ** math.floor(math.log10((high - low) / 100))
    made = ui.slider(min=low, max=high, step=step, value=value, on_change=change)
    caption.bind_text_from(made, "value", lambda now: f"{label}: {now:g}")
    return made.props(f'dense aria-label="{label}"')
