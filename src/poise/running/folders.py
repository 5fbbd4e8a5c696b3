"""Run folders: numbered HDF5 parts, each written whole. docs/run-folders.md gives the format."""

import contextlib
import functools
import hashlib
import io
import json
import logging
import platform
import re
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from poise._version import __version__
from poise.core.errors import InputError, MissingModelError
from poise.core.files import StrPath, exclusive, write_whole
from poise.core.model import Arrays, Model
from poise.core.models import ModelClass, stored_class
from poise.core.outputs import REPORT_FILES, Outputs
from poise.running.recording import Recording
from poise.running.restoring import restore_model

FORMAT_VERSION = 2
_HEADER_BYTES = 512  # HDF5's user block, which its readers skip
_LEAST_PACKED = 1000
_CHUNK = 2**16  # h5py's own choice takes twice as long to read
_REPAIR = "Move it and all later parts out of the folder; `poise resume` then recomputes them."


def part_path(folder: Path, index: int) -> Path:
    return folder / f"part-{index:06d}.h5"


def _parts(folder: Path) -> dict[int, Path]:
    named = (re.fullmatch(r"part-(\d{6,})\.h5", path.name) for path in folder.glob("part-*.h5"))
    return {index: part_path(folder, index) for index in sorted(int(m[1]) for m in named if m)}


def is_run(path: StrPath) -> bool:
    return bool(_parts(Path(path)))


def _header(digest: str) -> bytes:
    return f"poise run part\nsha256 {digest}\n".encode().ljust(_HEADER_BYTES, b"\0")


@functools.cache
def _versions() -> dict[str, str]:
    libraries = {name: metadata.version(name) for name in ("numpy", "numba", "h5py")}
    system = f"{platform.system()} {platform.machine()}"
    return {
        "poise": __version__,
        "python": platform.python_version(),
        **libraries,
        "system": system,
    }


def _packing(array: NDArray[Any]) -> dict[str, Any]:
    """Counts shrink sixfold; weights and rasters too little to be worth the time."""
    if array.dtype.kind != "i" or array.size <= _LEAST_PACKED:
        return {}
    chunks = (min(array.size, _CHUNK),) if array.ndim == 1 else True
    return {"compression": 1, "shuffle": True, "chunks": chunks}


def _encode(
    index: int, info: Mapping[str, Any], channels: Arrays, state: Arrays, phases: Any
) -> memoryview:
    written = datetime.now(UTC).isoformat(timespec="seconds")
    info = {**info, "part": index, "written": written, "versions": _versions()}
    buffer = io.BytesIO()
    with h5py.File(buffer, "w", userblock_size=_HEADER_BYTES) as file:
        file.attrs["format_version"] = FORMAT_VERSION
        file["info"] = json.dumps(info)
        for group, arrays in (("records", channels), ("state", state)):
            for name, array in arrays.items():
                array = np.strings.encode(array, "utf-8") if array.dtype.kind == "U" else array
                file.create_dataset(f"{group}/{name}", data=array, **_packing(array))
        if phases is not None:

            def as_dataset(array: NDArray[Any]) -> dict[str, str]:
                name = f"inputs/{len(file.require_group('inputs'))}"
                file[name] = array
                return {"dataset": name}

            file["phases"] = json.dumps(phases, default=as_dataset)
    content = buffer.getbuffer()
    content[:_HEADER_BYTES] = _header(hashlib.sha256(content[_HEADER_BYTES:]).hexdigest())
    return content


class Writer:
    """Adds parts to a folder that this process holds."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._index = len(_parts(folder))
        self._reports = Outputs(folder, "run")

    def clear(self, overwrite: bool) -> None:
        """Make way for a new run. Files that poise did not write stay."""
        parts = _parts(self.folder).values()
        if not overwrite and (parts or any((self.folder / name).exists() for name in REPORT_FILES)):
            raise InputError(
                f"{self.folder} already holds a run or a report. Choose another folder, resume "
                "the run, or replace it with --overwrite (in Python, overwrite=True)."
            )
        self._reports.discard(*REPORT_FILES)
        for path in reversed(parts):
            path.unlink()
        self._index = 0

    def commit(
        self, info: Mapping[str, Any], channels: Arrays, state: Arrays, phases: Any = None
    ) -> None:
        """Store some steps' records together with the state at their end."""
        content = _encode(self._index, info, channels, state, phases)
        write_whole(part_path(self.folder, self._index), content)
        self._index += 1
        self._reports.discard(*REPORT_FILES)  # they described a shorter run


@contextlib.contextmanager
def writing(folder: StrPath) -> Iterator[Writer]:
    with exclusive(folder) as path:
        for unfinished in path.glob(".part-*.tmp"):
            unfinished.unlink()
        yield Writer(path)


def as_one_part(recording: Recording) -> bytes:
    """The bytes of the first part of a folder that holds a whole recording."""
    state, info = recording.model().stored_state(), dict(recording.info, part_start=recording.start)
    info.pop("format_version", None)
    channels = {name: recording.as_stored(name) for name in recording.channels}
    return bytes(_encode(0, info, channels, state, info.pop("phases")))


def save(recording: Recording, folder: StrPath, *, overwrite: bool = False) -> Path:
    """Write a recording that is in memory as a run folder, which can be loaded and resumed."""
    content = as_one_part(recording)
    with writing(folder) as writer:
        writer.clear(overwrite)
        return write_whole(part_path(writer.folder, 0), content).parent


def _info(file: Any) -> dict[str, Any]:
    if (version := int(file.attrs["format_version"])) > FORMAT_VERSION:
        raise InputError(
            f"{file.filename} has format {version}, and this poise reads up to {FORMAT_VERSION}. "
            "Upgrade poise."
        )
    return {"revision": 1, **json.loads(file["info"][()]), "format_version": version}


def _with_phases(info: dict[str, Any], first_part: Any) -> dict[str, Any]:
    info["phases"] = json.loads(
        first_part["phases"][()],
        object_hook=lambda item: first_part[item["dataset"]][()] if "dataset" in item else item,
    )
    if (first := _info(first_part))["format_version"] == 1:
        from poise.running import format1

        format1.upgrade_symbols(info, first)
    return info


def verify(path: Path) -> None:
    with path.open("rb") as raw:
        header = raw.read(_HEADER_BYTES)
        if header != _header(hashlib.file_digest(raw, "sha256").hexdigest()):
            raise InputError(f"{path} is damaged: it does not match its checksum. {_REPAIR}")


def _verified_info(path: Path) -> dict[str, Any]:
    verify(path)
    with h5py.File(path, "r", locking=False) as file:
        return dict(_info(file), channels=list(file["records"]))


def first_info(folder: Path) -> dict[str, Any]:
    """The info and phases of a run's first part. Its checksum is not verified."""
    with h5py.File(part_path(folder, 0), "r", locking=False) as file:
        return _with_phases(_info(file), file)


def from_one_part(content: bytes, cls: ModelClass, user_code: Mapping[str, Any]) -> Recording:
    """The inverse of `as_one_part`."""
    with h5py.File(io.BytesIO(content), "r") as file:
        info = _with_phases(_info(file), file)
        channels, state = _arrays(file["records"]), _arrays(file["state"])
    restore = functools.partial(restore_model, info, state, cls, user_code)
    return Recording.in_memory(info, channels, restore)


def _arrays(group: Any) -> Arrays:
    return {name: np.asarray(dataset[()]) for name, dataset in group.items()}


@contextlib.contextmanager
def _reopened(path: Path, run_id: str) -> Iterator[Any]:
    with h5py.File(path, "r", locking=False) as file:
        if json.loads(file["info"][()])["run_id"] != run_id:
            raise InputError(f"{path.parent} was overwritten after it was loaded. Load it again.")
        yield file


def _read_channel(paths: list[Path], run_id: str, name: str, dtype: Any = None) -> NDArray[Any]:
    def pieces() -> Iterator[Any]:
        for path in paths:
            with _reopened(path, run_id) as file:
                if name in file["records"]:
                    yield file["records"][name]

    # Sized first: joining the pieces afterwards would take twice the memory.
    types, shapes = zip(*((piece.dtype, piece.shape) for piece in pieces()), strict=True)
    dtype = dtype if dtype and types[-1].kind == "i" else np.result_type(*set(types))
    ends = np.cumsum([shape[0] for shape in shapes])
    whole = np.empty((ends[-1], *shapes[-1][1:]), dtype)
    for piece, end in zip(pieces(), ends, strict=True):
        whole[end - len(piece) : end] = piece[()]
    return whole


def _read_model(path: Path, info: Mapping[str, Any], **user_code: Any) -> Model[Any]:
    with _reopened(path, info["run_id"]) as file:
        state = _arrays(file["state"])
    return restore_model(info, state, **user_code)


def load(folder: StrPath) -> Recording:
    """The committed steps of a run folder, finished or not. Every part's checksum is verified."""
    recording = read_folder(folder)
    if recording.info.get("class", {}).get("module") != "poise":
        try:
            stored_class(recording.info)
        except MissingModelError as missing:
            logging.getLogger("poise").warning("%s Until then, only its channels open.", missing)
    return recording


def read_folder(folder: StrPath) -> Recording:
    """`load`, for a caller that will ask for the model and so hear if its class is missing."""
    path = Path(folder).absolute()
    parts = _parts(path)
    if not parts:
        problem = "has no part-*.h5 files" if path.is_dir() else "is not a folder"
        raise InputError(f"{folder} {problem}. Give: the folder of a run.")
    info: dict[str, Any] = {}
    channels: set[str] = set()
    for place, (index, part) in enumerate(parts.items()):
        if index != place:
            raise InputError(
                f"{part_path(path, place)} is missing. Put it back, or move all later parts out "
                "of the folder; `poise resume` then recomputes them."
            )
        previous, info = info, _verified_info(part)
        follows = not previous or (
            (info["run_id"], info["part_start"]) == (previous["run_id"], previous["stop"])
        )
        if info["part"] != index or not follows:
            raise InputError(f"{part} does not continue the part before it. {_REPAIR}")
        channels.update(info.pop("channels"))
    with _reopened(parts[0], info["run_id"]) as file:
        info = _with_phases(info, file)
    read = functools.partial(_read_channel, list(parts.values()), info["run_id"])
    return Recording(info, channels, read, functools.partial(_read_model, part, info), path)
