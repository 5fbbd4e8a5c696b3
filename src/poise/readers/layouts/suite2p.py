"""suite2p, for calcium imaging."""

import contextlib
import itertools
import pickletools
from pathlib import Path

import numpy as np

from poise.core.arrays import Numbers
from poise.core.errors import InputError
from poise.data import Signal
from poise.readers.containers.arrays import decoding, loaded
from poise.readers.containers.source import Source
from poise.readers.layouts.declaring import layout

_TRACES = ("spks", "F")
_MEMBERS = (*_TRACES, "Fneu", "iscell", "stat", "ops", "settings")


def _files(path: Path) -> list[Path]:
    folders = [path.parent] if path.suffix == ".npy" and path.stem in _MEMBERS else []
    if path.is_dir():
        planes = list(path.glob("plane*"))
        folders = [path, path / "combined", *(planes if len(planes) == 1 else ())]
    for folder in folders:
        files = [file for name in _MEMBERS if (file := folder / f"{name}.npy").is_file()]
        if (folder / "iscell.npy") in files and files[0].stem in _TRACES:
            return files
    return []


def _pickled_rate(path: Path) -> float | None:
    """The number after "fs" in a pickle, which is scanned and never run."""
    with path.open("rb") as file, contextlib.suppress(ValueError):
        np.lib.format.read_magic(file)
        np.lib.format.read_array_header_1_0(file)
        values = (value for code, value, _ in pickletools.genops(file) if "PUT" not in code.name)
        for key, value in itertools.pairwise(each for each in values if each is not None):
            if key == "fs" and isinstance(value, int | float) and value > 0:
                return float(value)
    return None


def _of_cells(
    source: Source, name: str, traces: Numbers, labels: Numbers, rate: float | None
) -> Signal:
    if traces.ndim != 2 or labels.shape != (len(traces), 2):
        raise InputError(f"suite2p's {name} and iscell differ in their number of regions.")
    if not (cells := np.flatnonzero(labels[:, 0])).size:
        raise InputError("suite2p's iscell marks no region as a cell.")
    # The flag comes first, since suite2p states its default where nobody set a rate.
    rate = source.hints.sampling_rate or rate or source.hints.needed_rate("suite2p's frames")
    note = f"{name} at {rate:g} Hz, of the {cells.size:,} cells among {len(traces):,} regions."
    return Signal(traces[cells], rate, [note], units=cells)


def _is_suite2p(source: Source) -> bool:
    return bool(_files(source.path)) or {"iscell", "spks"} <= set(source.variables)


@layout("suite2p", _is_suite2p, files=_files)
def read(source: Source) -> Signal:
    """A plane's folder or `Fall.mat`: `spks` (or `F`) of the cells alone, as a signal."""
    if not (files := {file.stem: file for file in _files(source.path)}):
        saved, name = source.variables, "F" if source.hints.variable == "F" else "spks"
        rate = float(loaded(saved["ops/fs"])[0]) if "ops/fs" in saved else None
        return _of_cells(source, name, loaded(saved[name]), loaded(saved["iscell"]), rate)
    name = next(each for each in (source.path.stem, *_TRACES) if each in _TRACES and each in files)
    with decoding():
        traces, labels = np.load(files[name]), np.load(files["iscell"])
    rates = (_pickled_rate(files[each]) for each in ("ops", "settings") if each in files)
    return _of_cells(source, name, traces, labels, next(filter(None, rates), None))
