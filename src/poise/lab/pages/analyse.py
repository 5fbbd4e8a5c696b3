"""The page for recordings and runs."""

import asyncio
import typing
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from nicegui import ui

from poise.analysis import controls
from poise.analysis.measures import declared
from poise.analysis.verdict import MEANINGS as VERDICTS
from poise.core.errors import InputError
from poise.core.parameters import Declaration
from poise.data import Counts
from poise.lab.layout import Page, button, group
from poise.lab.live.simulation import keywords
from poise.readers.hints import Hints
from poise.report import recordings
from poise.report.measures import heading
from poise.report.page import cell, render, write_report

_ONE_AT_A_TIME = ThreadPoolExecutor(1)  # matplotlib's settings are shared between threads
_EXAMPLES: dict[str, tuple[str, dict[str, Any]]] = {
    "A critical branching process": ("branching", {"m": 1.0}),
    "A subcritical one": ("branching", {"m": 0.9}),
    "Uncoupled units, shared drive": ("poisson", {"modulation": "lognormal"}),
    "Periodic bursts": ("periodic_bursts", {}),
}
_EXAMPLE_STEPS = 1_000_000
_FIELDS = {
    "bin_width": "Bin width in ms",
    "threshold": "Threshold",
    "step": "Step of propagation in ms",
    "start": "Start, in s or steps",
    "stop": "Stop, in s or steps",
}


async def _aside(function: Any, *arguments: Any) -> Any:
    return await asyncio.wrap_future(_ONE_AT_A_TIME.submit(function, *arguments))


class _AnalysePage:
    def __init__(self) -> None:
        self.layout = Page(
            "Analyse",
            "Upload a recording or open a run, and read its regime and its verdict. Then change "
            "the bin width and the threshold: exponents that move with them say little.",
        )
        self.path: Path | None = None
        self.networks: dict[str, Any] = {}
        self.found: recordings.Analysed | None = None
        self.html, self.turn = "", 0
        with self.layout.controls:
            self._controls()
        with self.layout.views:
            self.name = ui.label().classes("heading wide")
            self.regime = ui.label().classes("message wide")
            self.verdict = ui.label("Analysing…").classes("message wide").props("role=status")
            self.tried = ui.table(columns=[], rows=[], row_key="turn").classes("wide")
            self.tried.props("dense flat hide-no-data")
            self.evidence = ui.element("iframe").classes("wide").props('title=Report sandbox=""')

    def _controls(self) -> None:
        with group("Data"):
            self.layout.upload("Upload a recording", self.open)
            self.folder = ui.input("Run folder on this computer").props("dense").classes("w-full")
            self.folder.on("keydown.enter", self.open_run)
            button("Open the run", self.open_run)
            first = next(iter(_EXAMPLES))
            self.example = ui.select(list(_EXAMPLES), label="Example", value=first)
            self.example.on_value_change(self.open_example).props("dense").classes("w-full")
            self.well = ui.select([], label="Well", on_change=self.pick_well).props("dense")
            self.well.classes("w-full").set_visibility(False)
        with group("Settings (empty: from the data)"):
            self.fields = {
                name: ui.number(label)
                .props("dense")
                .classes("w-full")
                .on("keydown.enter", self.update)
                for name, label in _FIELDS.items()
            }
            button("Analyse", self.update, main=True)
            button("Download report", lambda: ui.download.content(self.html, "report.html"))
        with ui.expansion("If the file is ambiguous").props("dense"):
            self.hints = {name: self._hint(each) for name, each in Hints.declarations().items()}
            button("Read it again", self.reread)
        self.layout.exports(self.script, self.fill, "analysis")

    @staticmethod
    def _hint(field: Declaration) -> Any:
        label, first = "--" + field.name.replace("_", "-"), typing.get_args(field.annotation)[0]
        if choices := typing.get_args(first):
            return ui.select(list(choices), label=label, clearable=True).props("dense")
        return (ui.number if first is float else ui.input)(label).props("dense")

    def _hints(self) -> dict[str, Any]:
        return {name: widget.value for name, widget in self.hints.items() if widget.value}

    async def open(self, path: Path) -> None:
        self.path, self.example.value = path, None
        await self._load(path.name, lambda: recordings.networks(path, Hints(**self._hints())))

    async def reread(self) -> None:
        if self.path:
            with self.layout.reporting():
                await self.open(self.path)

    async def open_run(self) -> None:
        self.path = Path(self.folder.value.strip() or "runs").expanduser().absolute()
        await self.reread()

    async def open_example(self) -> None:
        if self.example.value:
            (name, given), self.path = _EXAMPLES[self.example.value], None
            made = partial(getattr(controls, name), _EXAMPLE_STEPS, **given)
            await self._load(self.example.value, lambda: {"": Counts(made(), 0.001)})

    async def _load(self, name: str, read: Any) -> None:
        """Nothing of the data before stays on the page, even if these cannot be read."""
        self.turn = turn = self.turn + 1
        self.networks, self.tried.rows, self.name.text = {}, [], name
        for field in self.fields.values():
            field.value = None
        self._show(None, "Reading…")
        try:
            networks = await _aside(read)
        finally:
            self.verdict.text = "No verdict." if turn == self.turn else self.verdict.text
        if turn == self.turn:
            self.well.set_options(list(networks), value=next(iter(networks)))
            self.well.set_visibility(len(networks) > 1)
            self.networks = networks
            await self.update()

    async def pick_well(self) -> None:
        if self.networks:
            self.tried.rows = []
            await self.update()

    def _show(self, found: recordings.Analysed | None, verdict: str) -> None:
        self.found, self.verdict.text, self.html = found, verdict, ""
        state = found and found.assessment
        self.regime.text = f"{state.headline}: {state.meaning}" if state else ""
        self.regime.set_visibility(bool(state))
        self.evidence.props["srcdoc"] = (
            "<p style='font-family: sans-serif'>Drawing…" if found else ""
        )

    def _settings(self) -> dict[str, Any]:
        typed = {name: field.value for name, field in self.fields.items()}
        return {
            name: f"{value:.10g}ms" if _FIELDS[name].endswith(" ms") else value
            for name, value in typed.items()
            if value is not None
        }

    async def update(self) -> None:
        if not self.networks:
            return
        self.turn = turn = self.turn + 1
        name, source = f"{self.name.text} {self.well.value}".strip(), self.networks[self.well.value]
        self._show(None, "No verdict.")
        with self.layout.reporting():
            self.used = self._settings()
            found = await _aside(partial(recordings.analyse, name, source, **self.used))
            if turn != self.turn:
                return
            verdict = found.assessment.verdict
            self._show(found, f"{verdict}: {VERDICTS[verdict]}")
            row = await _aside(table_row, found)
            self.tried.columns = [{"name": name, "label": name, "field": name} for name in row]
            self.tried.add_row({"turn": turn, **row})
            html = await _aside(lambda: render(name, found.sections(), recordings.SUBTITLE))
            if turn == self.turn:
                self.html = self.evidence.props["srcdoc"] = html

    def _result(self) -> recordings.Analysed:
        if self.found is None:
            raise InputError("There is no result to export yet.")
        return self.found

    async def script(self) -> str:
        self._result()
        if self.path is None:
            name, given = _EXAMPLES[self.example.value]
            made = f"poise.analysis.controls.{name}({_EXAMPLE_STEPS}, {keywords(given)})"
            source = f"poise.Counts({made}, 0.001)"
        elif isinstance(self.networks[self.well.value], Path):
            source = f"Path({str(self.path)!r})"
        else:
            hints = self._hints() | ({"well": self.well.value} if self.well.value else {})
            source = f"poise.readers.read_recording({self.path.name!r}, {keywords(hints)})"
        return (
            "from pathlib import Path\n\nimport poise\nfrom poise.report.recordings import "
            f"analyse\n\nsource = {source}\nfound = analyse({self.name.text!r}, source, "
            f"{keywords(self.used)})\nprint(found.assessment)\n"
        )

    async def fill(self, folder: Path) -> None:
        found = self._result()
        await _aside(lambda: write_report(folder, found.name, found.sections(), found.summary()))


def table_row(found: recordings.Analysed) -> dict[str, str]:
    assessment, (leading, *others) = found.assessment, (each for each in declared() if each.brief)
    values = {
        "Bin (ms)": assessment.bin_width and 1000 * assessment.bin_width,
        "Threshold": assessment.avalanches.threshold,
        "Regime": assessment.regime,
        "Verdict": assessment.verdict,
        heading(leading, assessment.data.in_seconds): assessment.measures[leading.name],
        **{each.label: assessment.measures[each.name] for each in others},
    }
    return {name: cell(value) for name, value in values.items()}


async def page() -> None:
    view = _AnalysePage()
    await ui.context.client.connected(timeout=60)
    await view.open_example()
