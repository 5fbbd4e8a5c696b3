"""What all pages share: the frame, kept work, messages, uploads and exports."""

import contextlib
import io
import json
import tempfile
import zipfile
from collections.abc import Awaitable, Callable, Iterator, MutableMapping
from pathlib import Path, PureWindowsPath
from typing import Any, TypeVar

from nicegui import events, ui

from poise._version import __version__
from poise.hopfield.coding import free_names
from poise.lab.guard import MAX_UPLOAD_BYTES
from poise.lab.keeping import KEEPER, KEPT_BYTES, KEPT_HOURS, Work
from poise.lab.mistakes import USERS_MISTAKES, without_folder
from poise.plots import style

Kept = TypeVar("Kept", bound=Work)
Scratch = tempfile.TemporaryDirectory[str]
PAGES = {
    "Memory": "/",
    "SORN": "/sorn",
    "Rewiring": "/rewiring",
    "Homeostatic": "/homeostatic",
    "Analyse": "/analyse",
}
_NOT_KEPT = (
    "Your earlier work on this page could not be kept, so it starts afresh. While the lab runs, it "
    f"keeps a tab's work for {KEPT_HOURS} hours, within {KEPT_BYTES / 1e9:g} GB in all. A copy of "
    "a tab starts without it."
)


class Page:
    """The frame of a page: put widgets into `controls` and `views`."""

    def __init__(self, name: str, look_for: str) -> None:
        self.name, self.client = name, ui.context.client
        self.handlers: dict[str, Callable[..., Any]] = {}
        """For what static/lab.js reports of a canvas, by its name there."""
        ui.page_title(f"{name} · poise lab")
        ui.colors(primary=style.BLUE, negative=style.RED)
        ui.add_head_html(
            f'<link rel="stylesheet" href="/static/lab.css?{__version__}">'
            f'<script src="/static/lab.js?{__version__}"></script>'
        )
        ui.on("canvas", lambda event: self.handlers[event.args[0]](*event.args[1:]))
        with ui.element("nav"):
            ui.label("poise").classes("brand")
            for label, path in PAGES.items():
                ui.link(label, path).classes("here" if label == name else "")
        ui.label(look_for).classes("look-for")
        self.problem = ui.label().classes("problem").props("role=alert")
        self.problem.on("click", lambda: self.problem.set_text(""))
        with ui.element("div").classes("workbench"):
            self.controls = ui.element("div").classes("controls")
            self.views = ui.element("div").classes("views")

    async def work(self, make: Callable[[], Kept]) -> Kept | None:
        """What this tab did here before, or else new work; None if the visitor has left already."""
        client = self.client
        await client.connected(timeout=60)
        if client.is_deleted or not (tab := client.tab_id):
            return None
        former = await client.run_javascript(f"poise.visit({json.dumps(tab)})", timeout=60)
        if client.is_deleted:
            return None
        self._key = key = (tab, self.name)
        work: Any = KEEPER.find(key, (str(former), self.name))
        if work is None and former:
            self.problem.text = _NOT_KEPT
        elif work is not None:
            work.pause()
        KEEPER.show(key, work := work or make(), client)
        client.on_disconnect(lambda: KEEPER.pause(key, client))
        client.on_delete(lambda: KEEPER.leave(key, client))
        return work  # type: ignore[no-any-return]

    @property
    def is_shown(self) -> bool:
        return not self.client.is_deleted and KEEPER.is_shown(self._key, self.client)

    @contextlib.contextmanager
    def reporting(self) -> Iterator[None]:
        """Show on the page what the user can put right."""
        self.problem.text = ""
        try:
            yield
        except USERS_MISTAKES as error:
            self.problem.text = str(error)

    def upload(
        self, label: str, receive: Callable[[list[Path], Scratch], Any], *, several: bool = False
    ) -> None:
        """A button that asks for files. They last as long as `receive` holds on to their folder.

        With `several`, files may also be dropped anywhere on the page.
        """

        async def store(event: events.MultiUploadEventArguments) -> None:
            scratch = tempfile.TemporaryDirectory(prefix="poise-")
            given = (
                PureWindowsPath(file.name).name.strip(". ") or "upload" for file in event.files
            )
            names = [Path(name) for name in given]
            if len({*map(str.casefold, map(str, names))}) < len(names):
                stems = free_names(name.stem for name in names)
                names = [name.with_stem(stem) for name, stem in zip(names, stems, strict=True)]
            paths = [scratch.name / name for name in names]
            with self.reporting():
                for file, path in zip(event.files, paths, strict=True):
                    await file.save(path)
                if isinstance(result := receive(paths, scratch), Awaitable):
                    await result
            self.problem.text = without_folder(self.problem.text, scratch.name)
            chooser.reset()

        def reject() -> None:
            chooser.reset()
            self.problem.text = (
                f"That is over the limit of {MAX_UPLOAD_BYTES // 10**6} MB for uploads. "
                "The Analyse page opens larger files by their path."
            )

        chooser = ui.upload(
            multiple=several,
            max_total_size=MAX_UPLOAD_BYTES,
            auto_upload=True,
            on_multi_upload=store,
            on_rejected=reject,
        ).classes("hidden")
        pick = f"() => getElement({chooser.id}).$refs.qRef.pickFiles()"
        button(label).on("click", js_handler=pick)
        if several:
            ui.run_javascript(f"poise.dropInto = {chooser.id}")

    def exports(
        self,
        script: Callable[[], Awaitable[str]],
        fill: Callable[[Path], Awaitable[object]],
        name: str,
        folder_label: str = "Run folder",
    ) -> None:
        """Buttons for Python that reproduces the page, and for a folder that `fill` writes."""

        async def python() -> None:
            with self.reporting():
                ui.download.content(await script(), f"{name}_lab.py")

        async def folder() -> None:
            with self.reporting(), tempfile.TemporaryDirectory() as scratch:
                await fill(Path(scratch))
                packed = io.BytesIO()
                with zipfile.ZipFile(packed, "w") as archive:
                    for path in sorted(Path(scratch).rglob("*")):
                        if "/." not in (
                            inside := f"{name}-lab/{path.relative_to(scratch).as_posix()}"
                        ):
                            archive.write(path, inside)
                ui.download.content(packed.getvalue(), f"{name}-lab.zip")

        with group("Export"):
            button("Python", python)
            button(folder_label, folder)


def group(title: str) -> ui.element:
    with ui.element("section"):
        ui.label(title).classes("heading")
        return ui.element("div").classes("widgets")


def button(label: str, action: Callable[..., Any] | None = None, main: bool = False) -> ui.button:
    return ui.button(label, on_click=action).props(
        f"no-caps dense {'unelevated' if main else 'outline'}"
    )


def choice(
    options: list[str], settings: MutableMapping[str, Any], name: str, then: Callable[[], Any]
) -> ui.toggle:
    """Buttons of which one is down. The `settings` hold which, so that it is kept."""

    def chosen(event: events.ValueChangeEventArguments[Any]) -> Any:
        settings[name] = event.value
        return then()

    made = ui.toggle(options, value=settings[name], on_change=chosen)
    return made.props("no-caps dense unelevated spread").classes("w-full")


def menu(options: Any, label: str, **keywords: Any) -> ui.select:
    """It gives the keys back to the page when it closes."""
    made = (
        ui.select(options, label=label, **keywords).props("dense options-dense").classes("w-full")
    )
    return made.on("popup-hide", js_handler="() => setTimeout(() => document.activeElement.blur())")


def text_view(name: str, classes: str = "note") -> ui.element:
    """A text that `drawing.draw` sets by its name."""
    return ui.element("div").props(f"data-view={name}").classes(classes)


def panel(title: str, name: str, classes: str = "", about: str = "") -> ui.element:
    """A titled canvas, which `drawing.draw` paints by its name."""
    with ui.element("figure").classes(classes):
        ui.label(title).classes("heading")
        canvas = ui.element("canvas").props(f'data-view={name} role=img aria-label="{title}"')
        if about:
            ui.label(about).classes("note")
        return canvas
