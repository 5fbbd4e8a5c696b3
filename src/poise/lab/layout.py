"""What all pages share: the frame, messages, uploads and exports."""

import contextlib
import io
import tempfile
import zipfile
from collections.abc import Awaitable, Callable, Iterator
from pathlib import Path, PureWindowsPath
from typing import Any

from nicegui import events, ui

from poise._version import __version__
from poise.core.errors import InputError, MissingExtraError
from poise.lab.guard import MAX_UPLOAD_BYTES
from poise.plots import style

_PAGES = {"Memory": "/", "SORN": "/sorn", "Rewiring": "/rewiring", "Analyse": "/analyse"}


class Page:
    """The frame of a page: put widgets into `controls` and `views`."""

    def __init__(self, name: str, look_for: str) -> None:
        ui.page_title(f"{name} · poise lab")
        ui.colors(primary=style.BLUE, negative=style.RED)
        ui.add_head_html(
            f'<link rel="stylesheet" href="/static/lab.css?{__version__}">'
            f'<script src="/static/lab.js?{__version__}"></script>'
        )
        with ui.element("nav"):
            ui.label("poise").classes("brand")
            for label, path in _PAGES.items():
                ui.link(label, path).classes("here" if label == name else "")
        ui.label(look_for).classes("look-for")
        self.problem = ui.label().classes("problem").props("role=alert")
        with ui.element("div").classes("workbench"):
            self.controls = ui.element("div").classes("controls")
            self.views = ui.element("div").classes("views")

    @contextlib.contextmanager
    def reporting(self) -> Iterator[None]:
        """Show on the page what the user can put right."""
        self.problem.text = ""
        try:
            yield
        except (InputError, MissingExtraError, OSError) as error:
            self.problem.text = str(error)

    def upload(self, label: str, receive: Callable[[Path], Awaitable[None]]) -> None:
        """A button that asks for a file. `receive` gets a copy, which lasts until the next."""
        held = contextlib.ExitStack()
        ui.context.client.on_delete(held.close)

        async def store(event: events.UploadEventArguments) -> None:
            held.close()
            folder = Path(held.enter_context(tempfile.TemporaryDirectory(prefix="poise-")))
            path = folder / (PureWindowsPath(event.file.name).name.strip(". ") or "upload")
            with self.reporting():
                await event.file.save(path)
                await receive(path)
            self.problem.text = self.problem.text.replace(str(path), path.name)
            chooser.reset()

        def reject() -> None:
            self.problem.text = (
                f"That file is over the limit of {MAX_UPLOAD_BYTES // 10**6} MB for uploads. "
                "The command line takes larger ones."
            )

        chooser = ui.upload(
            max_file_size=MAX_UPLOAD_BYTES, auto_upload=True, on_upload=store, on_rejected=reject
        ).classes("hidden")
        pick = f"() => getElement({chooser.id}).$refs.qRef.pickFiles()"
        button(label).on("click", js_handler=pick)

    def exports(
        self,
        script: Callable[[], Awaitable[str]],
        fill: Callable[[Path], Awaitable[object]],
        name: str,
    ) -> None:
        """Buttons for Python that reproduces the page, and for a folder that `fill` writes."""

        async def python() -> None:
            with self.reporting():
                ui.download.content(await script(), f"{name}_lab.py")

        async def folder() -> None:
            with self.reporting(), tempfile.TemporaryDirectory() as scratch:
                await fill(Path(scratch))
                packed = io.BytesIO()
                with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
                    for path in sorted(Path(scratch).glob("[!.]*")):
                        archive.write(path, f"{name}-lab/{path.name}")
                ui.download.content(packed.getvalue(), f"{name}-lab.zip")

        with group("Export"):
            button("Python", python)
            button("Run folder", folder)


def group(title: str) -> ui.element:
    with ui.element("section"):
        ui.label(title).classes("heading")
        return ui.element("div").classes("widgets")


def button(label: str, action: Callable[..., Any] | None = None, main: bool = False) -> ui.button:
    return ui.button(label, on_click=action).props(
        f"no-caps dense {'unelevated' if main else 'outline'}"
    )


def panel(title: str, name: str, classes: str = "") -> ui.element:
    """A titled canvas, which `drawing.draw` paints by its name."""
    with ui.element("figure").classes(classes):
        ui.label(title).classes("heading")
        return ui.element("canvas").props(f'data-view={name} role=img aria-label="{title}"')
