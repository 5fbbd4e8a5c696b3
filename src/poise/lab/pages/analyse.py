"""The page for recordings, runs and studies: a view of `AnalysisWork`."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from nicegui import ui

from poise.analysis import Assessment
from poise.analysis.measures import declared
from poise.core.errors import InputError
from poise.data import Signal
from poise.lab.analysing.material import EXAMPLES, Material, typed_path
from poise.lab.analysing.questions import QUESTIONS, STUDY_COLUMNS, choices_of
from poise.lab.analysing.results import ALL_WELLS, Result
from poise.lab.analysing.work import AnalysisWork
from poise.lab.drawing import Spec, cells, draw, line, plot, shades
from poise.lab.layout import Page, button, group, menu, panel
from poise.plots import course, style
from poise.readers.hints import Hints

_FIELDS = {
    "start": ("Start in {unit}", ""),
    "stop": ("Stop in {unit}", ""),
    "bin_width": ("Bin width in ms", "The bin in which avalanches are found"),
    "threshold": ("Threshold", "An avalanche lasts while a bin holds more"),
    "step": ("Step of propagation in ms", "The time that spikes take to cause spikes"),
    "event_threshold": ("Event threshold in SD", "A channel's excursion beyond it is an event"),
}
_IN_MS, _LEAST_MS = ("bin_width", "step"), 0.01
_TERMS = {
    "Regime": "The network's state: independent, damped, reverberating, oscillating or bursting.",
    "Verdict": "Whether critical propagation is shown. An electrode array is at best ambiguous.",
}
_GREYS = ("#c4c4c4", "#777777", style.INK)


def _overview(found: Assessment) -> Spec:
    by_unit, data = found.state.by_unit, found.state.counts
    time, _, _, mean = course.in_stretches(data)
    span, known = (data.start, data.stop), np.isfinite(time)
    trace = line(time[known], mean[known], style.BLUE)
    views = {"course": plot([trace], "Seconds" if data.in_seconds else "Step", span=span)}
    if by_unit:
        layers = shades(course.unit_image(by_unit, data.spacing)[0], (0, 0.6, 0.9), _GREYS)
        views["units"] = cells(*layers, indent=True, span=span)
    return views


class _AnalysePage:
    def __init__(self, layout: Page, work: AnalysisWork) -> None:
        self.layout, self.work = layout, work
        self._drawn: dict[str, Any] = {}
        with layout.controls:
            with group("Data"):
                layout.upload("Upload recordings", self.open_upload, several=True)
                ui.label(
                    "Or drop files here: one, several, or a study's sheet with its files."
                ).classes("note")
                path = ui.input("Path on this computer").bind_value(work, "typed_path")
                path.props("dense").classes("w-full").on("keydown.enter", self.open_path)
                button("Open the path", self.open_path)
                self.example = menu(list(EXAMPLES), "Example", on_change=self.open_example)
            self.settings = group("Settings (empty: from the data)")
            with ui.expansion("Was it misread?").props("dense") as self.misread:
                self.corrections = ui.element("div").classes("widgets")
            layout.exports(
                lambda: self.later(lambda own: own.script), self.fill, "analysis", "Folder"
            )
        with layout.views:
            self.answer = ui.element("div").classes("message wide").props("role=status")
            self.questions = ui.element("div").classes("cards wide questions")
            self.units = panel("Each unit's activity", "units", "wide").props("data-range")
            title = "All activity. Drag across it to analyse a stretch of time"
            self.course = panel(title, "course", "wide low").props("data-range")
            self.tried = ui.element("div").classes("wide tried")
            self.evidence = ui.element("div").classes("wide")
        layout.handlers["range"] = self.pick_stretch
        ui.timer(0.1, self.show)

    def open_upload(self, paths: list[Path], scratch: Any) -> None:
        name = paths[0].name if len(paths) == 1 else f"{len(paths)} files"
        self.work.open(Material(name, paths, scratch, is_upload=True))

    def open_path(self) -> None:
        with self.layout.reporting():
            path = typed_path(self.work.typed_path)
            self.work.open(Material(path.name, [path]))

    def open_example(self) -> None:
        if self.example.value not in (None, self.work.opened.name):
            self.work.open(Material(self.example.value))

    def _typed_settings(self) -> dict[str, Any]:
        settings = {name: value for name, value in self.work.fields.items() if value is not None}
        for name in settings.keys() & _IN_MS:
            if settings[name] < _LEAST_MS:
                raise InputError(f"{_FIELDS[name][0]} must be {_LEAST_MS} or more.")
            settings[name] = f"{settings[name]:.10g}ms"
        return settings

    def analyse(self) -> None:
        with self.layout.reporting():
            self.work.analyse(self._typed_settings())

    def pick_stretch(self, start: float | None, stop: float | None) -> None:
        self.work.fields |= {"start": start, "stop": stop}
        self.analyse()

    def pick_part(self, event: Any) -> None:
        if event.value != self.work.part:
            self.work.part = event.value
            self.analyse()

    def pick_try(self, place: int) -> None:
        tried = self.work.tries[place]
        self.work.part = tried.part
        for name in _FIELDS:
            value = tried.settings.get(name)
            self.work.fields[name] = float(value[:-2]) if isinstance(value, str) else value
        self.analyse()

    async def later(self, task: Callable[[Result], Any]) -> Any:
        return await asyncio.wrap_future(self.work.with_result(task))

    async def fill(self, folder: Path) -> None:
        await self.later(lambda result: result.write(folder))

    async def download(self) -> None:
        with self.layout.reporting():
            ui.download.content(await self.later(lambda result: result.html()), "report.html")

    def _renew(self, holder: ui.element, fill: Callable[[], None], *state: Any) -> None:
        """Fill a holder anew if what it shows has changed, and else leave the user's typing."""
        if self._drawn.get(fill.__name__) != state:
            self._drawn[fill.__name__] = state
            with holder.clear():
                fill()

    def show(self) -> None:
        work, material, opened = self.work, self.work.material, self.work.opened
        if self._drawn.get("version") == work.version:
            return
        self._drawn["version"] = work.version
        self.example.value = None if opened.paths else opened.name
        self.misread.set_visibility(len(opened.paths) == 1 and not opened.sheet)
        parts = [*material.parts]
        self._renew(
            self.settings, self._settings, material, parts, material.sheet is None, work.part
        )
        self._renew(self.answer, self._answer, material, work.result, work.status, work.problem)
        self._renew(self.questions, self._questions, opened, [*opened.asked])
        self._renew(self.corrections, self._corrections, opened, [*opened.asked])
        self._renew(self.tried, self._tries, work.tries, work.shown)
        self._renew(self.evidence, self._evidence, work.result, len(work.html))

    def _settings(self) -> None:
        work, material = self.work, self.work.material
        if len(material.parts) > 1:
            menu(
                [*material.parts, ALL_WELLS],
                "Well",
                value=work.part or None,
                on_change=self.pick_part,
            )
        if sheet := material.sheet:
            columns = [str(name) for name in sheet.cells if name != sheet.file_column]
            for name, label in STUDY_COLUMNS.items():
                menu(columns, label, clearable=True).bind_value(work.fields, name)
        source = material.parts.get(work.part)
        is_run, in_seconds = isinstance(source, Path), getattr(source, "in_seconds", source is None)
        for name, (label, hint) in _FIELDS.items():
            if (is_run and name in _IN_MS) or (
                name == "event_threshold" and not isinstance(source, Signal)
            ):
                continue
            field = ui.number(label.format(unit="seconds" if in_seconds else "steps"))
            field.bind_value(work.fields, name).on("keydown.enter", self.analyse)
            field.props("dense").classes("w-full").props["hint"] = hint or None
        button("Analyse", self.analyse, main=True)
        button("All the time", lambda: self.pick_stretch(None, None))
        button("Download report", self.download)

    def _answer(self) -> None:
        work, result = self.work, self.work.result
        part = work.shown.part if work.shown else ""
        title = " · ".join(filter(None, [f"{work.material.name} {part}", work.status]))
        ui.label(title).classes("heading")
        for text in filter(None, [work.problem, *(result.warnings[:10] if result else ())]):
            ui.label(text).classes("warning")
        if result:
            ui.label(result.headline).classes("headline")
            for text in filter(None, result.lines):
                ui.label(text).classes("said")

    def _ask(self, names: list[str]) -> None:
        material = self.work.opened
        typed = {name: material.answers.get(name) for name in names}
        if length := typed.get("data_bin"):
            typed["data_bin"] = float(length.removesuffix("ms"))

        def answered() -> None:
            answers = material.answers | typed
            if length := typed.get("data_bin"):
                answers["data_bin"] = f"{length:.10g}ms"
            material.answers = {name: value for name, value in answers.items() if value}
            with self.layout.reporting():
                self.work.read(self._typed_settings())

        for name in names:
            if choices := choices_of(name):
                field: Any = menu(choices, QUESTIONS[name], clearable=True)
            else:
                widget = ui.number if name in ("sampling_rate", "data_bin") else ui.input
                field = widget(QUESTIONS[name])
            field.bind_value(typed, name).props("dense").classes("w-full question")
            field.props["title"] = Hints.declarations()[name].description
        button("Read it again", answered, main=True)

    def _questions(self) -> None:
        if asked := self.work.opened.asked:
            how_many = "this" if len(asked) == 1 else "whichever of these applies"
            ui.label(f"To read {self.work.opened.name}, poise needs {how_many}:").classes(
                "heading w-full"
            )
            self._ask(asked)

    def _corrections(self) -> None:
        self._ask([name for name in QUESTIONS if name not in self.work.opened.asked])

    def _tries(self) -> None:
        if not (tries := self.work.tries):
            return
        rows = []
        for place, each in enumerate(tries):
            given = {"Well": each.part} | {
                name.title(): each.settings.get(name) for name in ("start", "stop", "step")
            }
            given[""] = "▸" if each == self.work.shown else ""
            rows.append(
                {name: str(own) for name, own in given.items() if own} | each.row | {"place": place}
            )
        leading = [
            name
            for name in ("", "Well", "Start", "Stop", "Step")
            if any(name in row for row in rows)
        ]
        names = list(dict.fromkeys([*leading, *(name for each in tries for name in each.row)]))
        columns = [{"name": name, "label": name, "field": name, "align": "left"} for name in names]
        table = ui.table(columns=columns, rows=rows, row_key="place").props("dense flat wrap-cells")
        table.on(
            "rowClick", lambda event: self.pick_try(event.args[1]["place"]), [[], ["place"], None]
        )
        terms = _TERMS | {each.label: each.method for each in declared() if each.brief}
        with ui.element("div").classes("note terms"):
            ui.label("Each try adds a row. Click one to see it again.")
            for name in names:
                if meaning := terms.get(name.partition(" (")[0]):
                    ui.label(f"{name}: {meaning}")

    def _evidence(self) -> None:
        """A new frame each time, since a frame that changes adds to the browser's history."""
        result = self.work.result
        found = result.assessment if result else None
        views: Spec = _overview(found) if found and found.activity.size else {}
        for canvas, name in ((self.units, "units"), (self.course, "course")):
            canvas.parent_slot.parent.set_visibility(name in views)  # type: ignore[union-attr]
        draw(views, self.layout.client)
        if self.work.html:
            ui.element("iframe").props('title=Report sandbox=""').props["srcdoc"] = self.work.html
        elif result:
            ui.label("Drawing the report…").classes("note boxed")


async def page() -> None:
    layout = Page(
        "Analyse",
        "Open a recording or a run, and read its regime and its timescale. Then try another "
        "stretch of time, bin width or threshold: a number that moves with them says little.",
    )
    if work := await layout.work(AnalysisWork):
        _AnalysePage(layout, work)
