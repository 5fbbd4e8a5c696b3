"""What was opened: an example, a recording, a run, several of them, or a study's sheet."""

import contextlib
import os
import tempfile
import zipfile
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from typing import Any

from poise.analysis import controls
from poise.core.errors import InputError, require_memory
from poise.data import Counts
from poise.lab.analysing.questions import asked_by
from poise.readers import finding
from poise.readers.hints import Hints
from poise.report.recordings import Source, networks, recordings_at
from poise.running.folders import is_run
from poise.studies.parts import Request, checksum
from poise.studies.sheet import Sheet, read_sheet

EXAMPLES: dict[str, tuple[str, dict[str, Any]]] = {
    "A critical branching process": ("branching", {"m": 1.0}),
    "A subcritical one": ("branching", {"m": 0.9}),
    "Uncoupled units, shared drive": ("poisson", {"modulation": "lognormal"}),
    "Periodic bursts": ("periodic_bursts", {}),
}
EXAMPLE_STEPS = 1_000_000
_SHEET_SUFFIXES, _MOST_SHEET_BYTES = (".csv", ".tsv", ".txt", ".xlsx"), 2_000_000


def typed_path(text: str) -> Path:
    """As a file manager copies it, which may be in quotes."""
    if not (bare := text.strip().strip("\"'").strip()):
        raise InputError("Type the path of a file or a folder first.")
    path = Path(os.path.expanduser(bare)).absolute()  # noqa: PTH111 (Path's raises on ~unknown)
    if not path.exists():
        raise InputError(f"There is no such file or folder: {path}")
    return path


def is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and path.is_file()


def _unzipped(path: Path, scratch: Path) -> Path:
    folder = scratch / f"{path.stem}-unzipped"
    try:
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
            require_memory(size, path.name, "Unpack it yourself, and open it by its path.")
            archive.extractall(folder)
    except (zipfile.BadZipFile, RuntimeError) as error:
        raise InputError(f"{path.name} cannot be unpacked: {error}.") from None
    inside = [each for each in folder.glob("[!.]*") if each.name != "__MACOSX"]
    folder = inside[0] if len(inside) == 1 and inside[0].is_dir() else folder
    if (folder / "report.html").exists() and not is_run(folder):
        raise InputError(f"{path.name} holds a report and no data. Open its report.html instead.")
    return folder


def _as_sheet(path: Path) -> Sheet | None:
    """A small table that names a few files; not a list of spikes that names its own."""
    if path.suffix.lower() in _SHEET_SUFFIXES and path.is_file():
        with contextlib.suppress(InputError):
            if path.stat().st_size <= _MOST_SHEET_BYTES and (sheet := read_sheet(path)).names_files:
                return sheet
    return None


@dataclass(eq=False)
class Material:
    """Answers belong to it, so none can reach the next one."""

    name: str
    paths: list[Path] = field(default_factory=list)
    """None for an example."""
    scratch: Any = field(default_factory=lambda: tempfile.TemporaryDirectory(prefix="poise-"))
    is_upload: bool = False
    answers: dict[str, Any] = field(default_factory=dict)
    asked: list[str] = field(default_factory=list)
    parts: dict[str, Source] = field(default_factory=dict)
    """Of one recording: its wells by name, or itself without a name."""
    requests: list[Request] = field(default_factory=list)
    """Of several."""
    sheet: Sheet | None = None

    @property
    def folder(self) -> Path:
        return Path(self.scratch.name)

    def read(self) -> None:
        self.parts, self.requests, self.sheet = {}, [], None
        if not self.paths:
            name, given = EXAMPLES[self.name]
            self.parts = {"": Counts(getattr(controls, name)(EXAMPLE_STEPS, **given), 0.001)}
            return
        paths = [_unzipped(path, self.folder) if is_zip(path) else path for path in self.paths]
        if sheet := next(filter(None, map(_as_sheet, paths)), None):
            self.sheet = self._beside_its_files(sheet) if self.is_upload else sheet
            return
        files = finding.once_each(file for path in paths for file in recordings_at(path))
        if len(files) == 1:
            self.parts = networks(files[0], Hints(**self.answers))
            self.requests = [Request(files[0], dict(self.answers), content=checksum(files[0]))]
        else:
            self.requests = [
                Request(file, self._hints(file), content=checksum(file)) for file in files
            ]

    def _hints(self, file: Path) -> dict[str, Any]:
        """Among several files, an answer goes to those that ask for it."""
        hints: dict[str, Any] = {}
        while True:
            try:
                networks(file, Hints(**hints))
                return hints
            except InputError as error:
                if not (wanted := asked_by(str(error))):
                    return hints  # it gets a row that says why
                more = {name: self.answers[name] for name in wanted if name in self.answers}
                if more.keys() <= hints.keys():
                    raise
                hints |= more

    def _beside_its_files(self, sheet: Sheet) -> Sheet:
        """Files that were dropped together lie in one folder, whatever the sheet says."""
        here = {path.name: str(path.relative_to(self.folder)) for path in self.folder.rglob("*")}
        named = sheet.cells[sheet.file_column]
        bare = named.map(lambda name: PureWindowsPath(name).name)
        if missing := sorted(set(bare) - {"", *here}):
            raise InputError(
                f"{sheet.name} is a study's sheet, and came without {', '.join(missing[:10])}. "
                "Drop it together with all its recordings, or open it by its path."
            )
        found = bare.map(lambda name: here.get(name, ""))
        if found.nunique() < named.nunique():
            raise InputError(f"Some files in {sheet.name} share a name. Open it by its path.")
        return Sheet(sheet.cells.assign(**{sheet.file_column: found}), self.folder, sheet.name)
