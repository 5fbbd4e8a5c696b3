"""The readers that users call. A file's suffix says which library opens it."""

import contextlib
import gzip
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any, cast

from poise.core.errors import InputError
from poise.core.files import StrPath
from poise.readers.containers import arrays as containers
from poise.readers.containers.table import Table
from poise.readers.data import Array, Counts, Hints, Spikes, TableHints
from poise.readers.inference import tables as meaning
from poise.readers.inference import variables as arrays
from poise.readers.layouts import phy as sorted_units

_TEXT = (".csv", ".tsv", ".txt", ".dat", ".gdf")
_WORKBOOKS = (".xlsx", ".xlsm")
_NUMPY = (".npy", ".npz")
_HDF5 = (".h5", ".hdf5", ".hdf")
_SUFFIXES = (*_TEXT, *_WORKBOOKS, *_NUMPY, *_HDF5, ".mat", ".nwb")


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def is_recording(path: Path) -> bool:
    """Whether a path is a Phy folder, or a file with a suffix that the readers know."""
    return sorted_units.is_phy(path) if path.is_dir() else _suffix(path) in _SUFFIXES


@contextlib.contextmanager
def _reading(path: Path) -> Iterator[None]:
    """Put the file's name to every refusal."""
    if not path.exists():
        raise InputError(f"{path}: There is no such file or folder.")
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from error.__cause__


@contextlib.contextmanager
def _opened(
    path: Path, hints: TableHints, axis: str | None
) -> Iterator[Table | containers.Variables]:
    suffix = _suffix(path)
    if path.is_dir():
        raise InputError("It is a folder, and holds no spike_times.npy with its Phy files.")
    if suffix in (".xls", ".ods"):
        raise InputError("Save this spreadsheet as .xlsx or CSV.")
    zipped = path.suffix.lower() == ".gz"
    with cast(IO[bytes], gzip.open(path) if zipped else path.open("rb")) as file:
        if suffix in _NUMPY:
            yield containers.numpy_variables(file)
        elif suffix == ".mat":
            yield containers.matlab_variables(file)
        elif suffix in _HDF5:
            import h5py

            with containers.decoding():
                root = h5py.File(file if zipped else path, "r")
            with root:
                yield containers.hdf5_variables(root)
        else:
            from poise.readers.containers import text

            content = text.read_sheet(file, hints) if suffix in _WORKBOOKS else text.read_text(file)
            yield text.parse_table(content, hints.decimal, axis)


def _read(path: Path, hints: Hints) -> Spikes | Counts:
    folder = path.parent if path.name == "spike_times.npy" else path
    if sorted_units.is_phy(folder):
        return sorted_units.read_phy(folder, hints)
    if path.suffix.lower() == ".nwb":
        return sorted_units.read_nwb(path)
    with _opened(path, hints, hints.time_axis) as content:
        if isinstance(content, Table):
            return meaning.interpret(content, hints)
        return arrays.interpret_variables(content, hints)


def read_recording(path: StrPath, **hints: Any) -> Spikes | Counts:
    """The spikes, or the counts per bin, in a file or a Phy folder.

    A file that could be read in two ways raises an InputError that names the flag to settle it.
    Each flag is a keyword here, `--time-unit ms` as `time_unit="ms"`: kind, column, unit_column,
    time_unit, sampling_rate, time_axis, variable, sheet, decimal and well.
    """
    given = Hints(**hints)
    with _reading(Path(path)):
        recording = _read(Path(path), given)
        if given.well is None:
            return recording
        wells = recording.wells() if isinstance(recording, Spikes) else {}
        if given.well.upper() not in wells:
            raise InputError(
                f"It has no well {given.well!r}. Its wells: {', '.join(wells) or 'none'}."
            )
        return wells[given.well.upper()]


def read_spikes(path: StrPath, **hints: Any) -> Spikes:
    """The `.times` in seconds and the `.units` of a recording's spikes, in order of time.

    The keywords are those of `read_recording`. For a plate, `.wells()` separates the networks.
    """
    recording = read_recording(path, **hints)
    if isinstance(recording, Counts):
        raise InputError(
            f"{path}: It holds counts per bin, which poise.readers.read_recording reads. "
            "If they are spike times, give kind='times' (--kind times)."
        )
    return recording


def read_column(path: StrPath, **hints: Any) -> tuple[Array, str]:
    """A column of numbers and its name. Keywords: column, variable, sheet, decimal."""
    given = TableHints(**hints)
    with _reading(Path(path)), _opened(Path(path), given, None) as content:
        wanted = given.column
        if not isinstance(content, Table):
            if given.variable is None and wanted in content:
                given, wanted = TableHints(variable=str(wanted)), None
            name = arrays.choose(content, given.variable, by_role=False)
            content = arrays.as_table(name, content[name], None)
        values, column = meaning.one_column(content, wanted)
        return values, column.name
