"""The Hopfield page: a view of `Board`."""

import asyncio
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from nicegui import events, run, ui

from poise.board.state import SETS, Board, Playback, UnsavedMemoriesError
from poise.hopfield import RULES
from poise.lab.drawing import Spec, cells, draw, line, plot
from poise.lab.layout import Page, button, group, panel
from poise.plots import style
from poise.running.loop import run as run_model

_SIZES = [8, 12, 16, 24, 32]
_MOST_WEIGHTS = 1024
_FILM_SECONDS = 1.5
_KEYS = {"l": "Learn", "r": "Recall", "s": "Step", "c": "Clear", "n": "Add noise", "u": "Undo"}
_SHADES = (("#f6d7bf", "#bfdcec"), ("#e9a373", "#66aad1"), (style.RED, style.BLUE))


def _opening_board() -> Board:
    board = Board(8, seed=1)
    board.learn_set("digits")
    board.show("3")
    board.add_noise()
    board.message = "The grid shows a 3 with some cells flipped."
    return board


def warm_up() -> None:
    _opening_board().compare_rules()


def _weights(board: Board) -> Spec | str:
    if not len(board.memory) or board.cells.size > _MOST_WEIGHTS:
        return "None to show."
    if board.memory.rule in ("polynomial", "exponential"):
        return "A dense memory has no weight matrix."
    weights = board.memory.weights
    unit = np.abs(weights).max() / 8
    return cells(
        *(
            (sign * weights > unit * 2**level / 1.5, colour)
            for level, pair in enumerate(_SHADES)
            for sign, colour in zip((-1, 1), pair, strict=True)
        ),
        square=True,
    )


class _MemoryPage:
    def __init__(self) -> None:
        self.board, self.lock = _opening_board(), asyncio.Lock()
        self.playback: Playback | None = None
        self.at, self.listed = 0, None
        self.layout = Page(
            "Memory",
            "Press Recall, and watch the damaged digit return as the energy falls. Then add noise "
            "and compare the rules: Hebb's cannot hold even ten digits, and the default can.",
        )
        self.actions: dict[str, Callable[[], Any]] = {
            "Recall": self.recall,
            "Step": self.step,
            "Compare rules": self.compare,
            "Learn": lambda: self.do(self.board.learn),
            "Clear": lambda: self.do(self.board.clear),
            "Add noise": lambda: self.do(self.board.add_noise),
            "Undo": lambda: self.do(self.board.undo),
            "Forget": lambda: self.do(self.board.forget),
        }
        with self.layout.controls:
            self._controls()
        with self.layout.views:
            grid = panel("Draw, or use arrows and space", "grid", "third square")
            grid.props("data-paint tabindex=0")
            panel("Energy during recall", "energy", "third square")
            panel("Weights: positive in blue", "weights", "third square")
            self.message = ui.label().classes("message wide").props("role=status")
            self.compared = ui.element("div").classes("cards wide")
            self.memories = ui.element("div").classes("cards wide")
        ui.on("paint", self.paint)
        ui.keyboard(self.key, repeating=False, ignore=["input", "select", "textarea"])

    def _controls(self) -> None:
        board = self.board
        with group("Grid (keys: L R S C N U)"):
            for label, action in self.actions.items():
                button(label, action, main=label == "Recall")
        with group("Network"):
            self.rule = ui.select(
                RULES, label="Rule", value=board.memory.rule, on_change=self.set_rule
            )
            self.size = ui.select(_SIZES, label="Grid size", value=8, on_change=self.resize)
            for widget in (self.rule, self.size):
                widget.props("dense options-dense").classes("w-full")
            for name in SETS:
                button(f"Learn {name}", lambda name=name: self.do(lambda: board.learn_set(name)))
        with group("Files"):
            self.layout.upload("Image", lambda path: self.change(lambda: board.import_image(path)))
            self.layout.upload(
                "Open", lambda path: self.replace(lambda ok: board.open(path, discard=ok))
            )
            button("Save", self.save)
        self.layout.exports(self.script, self.fill_run, "memory")

    async def change(self, task: Callable[[], Any]) -> None:
        """Learning a large grid takes a while, so it is done beside the other tabs, in order."""
        async with self.lock:
            self.playback = None
            try:
                result = await run.io_bound(task)
                if isinstance(result, Playback):
                    self.playback, self.at = result, 0
            finally:
                self.show()

    async def do(self, task: Callable[[], Any]) -> None:
        with self.layout.reporting():
            await self.change(task)

    async def replace(self, task: Callable[[bool], None]) -> None:
        """Do something that drops the memories, after asking if some are not saved."""
        try:
            await self.change(lambda: task(False))
        except UnsavedMemoriesError as unsaved:
            with self.layout.views, ui.dialog() as dialog, ui.card():
                ui.label(str(unsaved))
                with ui.row():
                    button("Keep them", dialog.close, main=True)
                    button("Discard them", lambda: dialog.submit(True))
            if await dialog:
                await self.change(lambda: task(True))
            dialog.delete()

    async def set_rule(self, event: Any) -> None:
        if event.value != self.board.memory.rule:
            await self.do(lambda: self.board.set_rule(event.value))

    async def resize(self, event: Any) -> None:
        if event.value not in (None, self.board.shape[0]):
            with self.layout.reporting():
                await self.replace(lambda ok: self.board.resize(event.value, discard=ok))

    async def paint(self, event: events.GenericEventArguments) -> None:
        starts, row, column = event.args
        await self.do(lambda: (self.board.toggle if starts else self.board.drag)(row, column))

    async def key(self, event: events.KeyEventArguments) -> None:
        plain = not (event.modifiers.ctrl or event.modifiers.meta or event.modifiers.alt)
        if event.action.keydown and plain and (label := _KEYS.get(event.key.name.lower())):
            await self.actions[label]()

    def _unfinished(self) -> bool:
        return self.playback is not None and self.at + 1 < len(self.playback.frames)

    async def step(self) -> None:
        if not self._unfinished():
            await self.do(self.board.recall)
        self.at += self._unfinished()
        self.show()

    async def recall(self) -> None:
        await self.step()
        playback = self.playback
        while playback and self.playback is playback and self._unfinished():
            await asyncio.sleep(min(0.15, _FILM_SECONDS / len(playback.frames)))
            self.at += self._unfinished()
            self.show()

    async def compare(self) -> None:
        with self.layout.reporting():
            async with self.lock:
                outcomes = await run.io_bound(self.board.compare_rules) or {}
            cards = [
                (
                    f"{RULES[rule]}: {played.outcome}",
                    played.frames[-1],
                    played.outcome.kind == "memory",
                )
                for rule, played in outcomes.items()
            ]
            self._cards(self.compared, "What each rule made of the cue", "rule", cards)

    def _cards(
        self, holder: ui.element, title: str, prefix: str, cards: list[Any]
    ) -> list[ui.element]:
        made = []
        with holder.clear():
            ui.label(title).classes("heading w-full")
            for place, (label, _, good) in enumerate(cards):
                tag = "button" if prefix == "memory" else "div"
                with ui.element(tag).classes(f"card {prefix} {'' if good else 'bad'}") as card:
                    ui.element("canvas").props(f"data-view={prefix}{place}")
                    ui.label(label)
                made.append(card)
        draw(
            {
                f"{prefix}{at}": cells((card[1], style.INK), square=True)
                for at, card in enumerate(cards)
            }
        )
        return made

    def show(self) -> None:
        board, playback = self.board, self.playback
        energies = playback.energies[: self.at + 1] if playback else [board.energy]
        curve = line(np.arange(len(energies)), energies, style.BLUE, f"{energies[-1]:.4g}")
        shown = playback.frames[self.at] if playback else board.cells
        views = {
            "grid": cells((shown, style.INK), grid=True, square=True),
            "energy": plot(
                [curve, curve | {"dots": True, "label": ""}], "Updates shown", free=True
            ),
        }
        self.message.text = "Recalling…" if self._unfinished() else board.message
        self.rule.value = board.memory.rule
        self.size.value = board.shape[0] if board.shape[0] in _SIZES else None
        if self.listed is not board.memory:
            self.listed, views["weights"] = board.memory, _weights(board)  # type: ignore[assignment]
            self.compared.clear()
            pictures = [
                (each.name + ("" if each.stable else " (unstable)"), each.cells, each.stable)
                for each in board.thumbnails()
            ]
            for place, card in enumerate(
                self._cards(self.memories, "Memories", "memory", pictures)
            ):
                card.on("click", lambda place=place: self.do(lambda: board.show(place)))
        draw(views)

    async def save(self) -> None:
        with self.layout.reporting(), tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "memory.npz")
            await self.change(lambda: self.board.save(path))
            ui.download.content(path.read_bytes(), path.name)

    async def script(self) -> str:
        return self.board.script()

    async def fill_run(self, folder: Path) -> None:
        """The grid as the start of the memory's dynamics, at zero temperature."""
        start = self.board.memory.thermal(0, start=self.board.cells, seed=0)
        await run.io_bound(run_model, start, 0, to=folder)


async def page() -> None:
    view = _MemoryPage()
    await ui.context.client.connected(timeout=60)
    view.show()
