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
from poise.lab.drawing import Spec, cells, draw, line, plot, shades
from poise.lab.layout import Page, button, choice, group, menu, panel
from poise.plots import style
from poise.running.loop import run as run_model

_SIZES = [8, 12, 16, 24, 32]
_MOST_WEIGHTS = 1024
_FILM_SECONDS = 1.5
_KEYS = {"l": "Learn", "r": "Recall", "s": "Step", "c": "Clear", "n": "Add noise", "u": "Undo"}
_SHADES = {-1: ("#f6d7bf", "#e9a373", style.RED), 1: ("#bfdcec", "#66aad1", style.BLUE)}
_SHADED_FROM = (0, 0.5, 0.9)
"""By rank, since a few weights may be far greater than all others."""


class _Work:
    def __init__(self) -> None:
        self.board, self.lock = Board(8, seed=1), asyncio.Lock()
        self.board.learn_set("digits")
        self.board.show("3")
        self.board.add_noise()
        self.board.message = "The grid shows a 3 with some cells flipped."
        self.settings = {"pen": "Draw", "name": ""}
        self.compared: tuple[Any, Any, dict[str, Playback]] | None = None
        """The cells and the memory that the rules were compared on, and their recalls."""

    @property
    def n_bytes(self) -> int:
        return 1_000_000 + 80 * min(self.board.cells.size, _MOST_WEIGHTS) ** 2

    def pause(self) -> None:
        pass

    def close(self) -> None:
        pass


def warm_up() -> None:
    _Work().board.compare_rules()


def _weights(board: Board) -> Spec | str:
    if not len(board.memory) or board.cells.size > _MOST_WEIGHTS:
        return "None to show."
    if board.memory.rule in ("polynomial", "exponential"):
        return "A dense memory has none."
    weights = board.memory.weights
    layers = [
        (layer & (sign * weights > 0), colour)
        for sign, colours in _SHADES.items()
        for layer, colour in shades(np.abs(weights), _SHADED_FROM, colours)
    ]
    return cells(*layers, square=True)


def _energy(board: Board) -> Spec:
    playback = board.playback
    updates, energies = playback.descent(board.frame) if playback else ([0], [board.energy])
    curve = line(updates, energies, style.BLUE, f"{energies[-1]:.4g}")
    return plot([curve, curve | {"dots": True, "label": ""}], "Updates", free=True, whole=True)


class _MemoryPage:
    def __init__(self, layout: Page, work: _Work) -> None:
        self.layout, self.work, self.board = layout, work, work.board
        self.listed: object = None
        self.film: object = None
        self.actions: dict[str, Callable[[], Any]] = {
            "Recall": self.recall,
            "Step": lambda: self.do(self.board.step),
            "Compare rules": self.compare,
            "Clear": lambda: self.do(self.board.clear),
            "Add noise": lambda: self.do(self.board.add_noise),
            "Undo": lambda: self.do(self.board.undo),
        }
        with layout.controls:
            self._controls()
        with layout.views:
            grid = panel("Draw (or arrows, space)", "grid", "third square")
            grid.props("data-paint tabindex=0")
            panel("Energy during recall", "energy", "third square")
            panel("Weights: positive in blue", "weights", "third square")
            self.message = ui.label().classes("message wide").props("role=status")
            self.compared = ui.element("div").classes("cards wide")
            self.memories = ui.element("div").classes("cards wide")
        layout.handlers["paint"] = self.paint
        ui.keyboard(self.key, repeating=False, ignore=["input", "select", "textarea"])
        self.show()
        self._show_comparison()

    def _controls(self) -> None:
        board, settings, layout = self.board, self.work.settings, self.layout
        with group("Grid (keys: R S C N U)"):
            for label, action in self.actions.items():
                button(label, action, main=label == "Recall")
            choice(["Draw", "Erase"], settings, "pen", lambda: None)
        with group("Memories (key: L)"):
            name = (
                ui.input("Name (optional)").bind_value(settings, "name").props("dense maxlength=40")
            )
            name.classes("w-full").on("keydown.enter", self.learn)
            self.actions["Learn"] = self.learn
            button("Learn", self.learn)
            button("Forget", lambda: self.do(board.forget))
            button("Forget all", lambda: self.do(board.forget_all))
            for each in SETS:
                button(f"Learn {each}", lambda each=each: self.do(lambda: board.learn_set(each)))
        with group("Network"):
            self.rule = menu(RULES, "Rule", value=board.memory.rule, on_change=self.set_rule)
            self.size = menu(_SIZES, "Grid size", on_change=self.resize)
        with group("Files"):
            layout.upload("Image", lambda paths, _: self.change(lambda: board.import_image(*paths)))
            layout.upload(
                "Open", lambda paths, _: self.replace(lambda ok: board.open(*paths, discard=ok))
            )
            button("Save", self.save)
        layout.exports(self.script, self.fill_run, "memory")

    async def change(self, task: Callable[[], Any], film: object = None) -> None:
        """Learning a large grid takes a while, so it is done beside the other tabs, in order."""
        self.film = film
        async with self.work.lock:
            try:
                await run.io_bound(task)
            finally:
                self.show()

    async def do(self, task: Callable[[], Any], film: object = None) -> None:
        with self.layout.reporting():
            await self.change(task, film)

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

    async def learn(self) -> None:
        name, self.work.settings["name"] = self.work.settings["name"].strip(), ""
        await self.do(lambda: self.board.learn(name))

    async def set_rule(self, event: Any) -> None:
        if event.value != self.board.memory.rule:
            await self.do(lambda: self.board.set_rule(event.value))

    async def resize(self, event: Any) -> None:
        if event.value not in (None, self.board.shape[0]):
            with self.layout.reporting():
                await self.replace(lambda ok: self.board.resize(event.value, discard=ok))

    async def paint(self, starts: bool, erases: bool, row: int, column: int) -> None:
        board, erases = self.board, erases or self.work.settings["pen"] == "Erase"
        await self.do(
            lambda: board.toggle(row, column, erases) if starts else board.drag(row, column)
        )

    async def key(self, event: events.KeyEventArguments) -> None:
        plain = not (event.modifiers.ctrl or event.modifiers.meta or event.modifiers.alt)
        if event.action.keydown and plain and (label := _KEYS.get(event.key.name.lower())):
            await self.actions[label]()

    async def recall(self) -> None:
        """Any other action stops the film, and acts on the frame that is shown."""
        await self.do(self.board.step, film := object())
        while (playback := self.board.playback) and self.board.is_recalling:
            await asyncio.sleep(min(0.15, _FILM_SECONDS / len(playback.frames)))
            if self.film is not film or not self.layout.is_shown:
                return
            await self.do(self.board.step, film)

    async def compare(self) -> None:
        def each_rule() -> None:
            self.work.compared = self.board.cells, self.board.memory, self.board.compare_rules()

        await self.do(each_rule)
        self._show_comparison()

    def _show_comparison(self) -> None:
        if not self.work.compared:
            return
        (cue, memory, recalls), origin = self.work.compared, self.board.origin
        title, cards = "What each rule makes of the grid", [("The grid", cue, "")]
        if origin is not None:
            title += f". Green is {memory.names[origin]}, which the grid was made from"
        for rule, played in recalls.items():
            found = played.outcome.memory
            is_wrong = found is None or origin not in (None, found)
            look = "bad" if is_wrong else "" if origin is None else "good"
            cards.append((f"{RULES[rule]}: {played.outcome}", played.frames[-1], look))
        self._cards(self.compared, title, "rule", cards)

    def _cards(
        self, holder: ui.element, title: str, prefix: str, cards: list[Any]
    ) -> list[ui.element]:
        made = []
        with holder.clear():
            ui.label(title).classes("heading w-full")
            for place, (label, _, look) in enumerate(cards):
                tag = "button" if prefix == "memory" else "div"
                with ui.element(tag).classes(f"card {prefix} {look}") as card:
                    ui.element("canvas").props(f"data-view={prefix}{place}")
                    ui.label(label)
                made.append(card)
        pictures = (cells((card[1], style.INK), square=True) for card in cards)
        draw({f"{prefix}{at}": each for at, each in enumerate(pictures)}, self.layout.client)
        return made

    def show(self) -> None:
        board, compared = self.board, self.work.compared
        if compared and (compared[0] is not board.cells or compared[1] is not board.memory):
            self.work.compared = None
            self.compared.clear()
        if not self.layout.is_shown:
            return
        views: Spec = {"grid": cells((board.cells, style.INK), grid=True, square=True)}
        views["energy"], self.message.text = _energy(board), board.message
        self.rule.value = board.memory.rule
        self.size.value = board.shape[0] if board.shape[0] in _SIZES else None
        if self.listed is not board.memory:
            self.listed, views["weights"] = board.memory, _weights(board)
            pictures = [
                (each.name, each.cells, "")
                if each.stable
                else (f"{each.name} (unstable)", each.cells, "bad")
                for each in board.thumbnails()
            ]
            for place, card in enumerate(
                self._cards(self.memories, "Memories", "memory", pictures)
            ):
                card.on("click", lambda place=place: self.do(lambda: board.show(place)))
        draw(views, self.layout.client)

    async def save(self) -> None:
        with self.layout.reporting(), tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "memory.npz")
            await self.change(lambda: self.board.save(path))
            ui.download.content(path.read_bytes(), path.name)

    async def script(self) -> str:
        return self.board.script()

    async def fill_run(self, folder: Path) -> None:
        """The memory's dynamics from the grid, for some steps at zero temperature."""
        start = self.board.memory.thermal(0, start=self.board.cells, seed=0)
        await run.io_bound(run_model, start, 20, to=folder, record={"spikes": True})


async def page() -> None:
    layout = Page(
        "Memory",
        "Press Recall, and watch the damaged digit return as the energy falls. Then add noise "
        "and compare the rules: Hebb's cannot hold even ten digits, and the default can.",
    )
    if work := await layout.work(_Work):
        _MemoryPage(layout, work)
