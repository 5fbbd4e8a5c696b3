"""Writing spikes in the formats that labs exchange."""

import io
import uuid
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from poise.core.errors import InputError, require_extra
from poise.core.files import StrPath, write_whole
from poise.core.spreadsheet import as_csv

if TYPE_CHECKING:
    from poise.data.spikes import Spikes


def _csv(spikes: "Spikes") -> bytes:
    # Times are rounded to the nanosecond, so that a multiple of a step reads as one.
    rows = zip(spikes.times.round(9).tolist(), spikes.units.tolist(), strict=True)
    return as_csv(("time_s", "unit"), rows)


def _nwb(spikes: "Spikes") -> bytes:
    require_extra("pynwb", "nwb")
    import h5py
    from pynwb import NWBHDF5IO, NWBFile

    content = NWBFile("Spikes written by poise", uuid.uuid4().hex, datetime.now(UTC))
    names, order = spikes.unit_names, np.argsort(spikes.unit_index, kind="stable")
    ends = np.bincount(spikes.unit_index, minlength=names.size).cumsum()
    is_numbered = names.dtype.kind in "iu"  # NWB's own ids are numbers
    if not is_numbered:
        content.add_unit_column("unit_name", "The unit's label.")
    for name, times in zip(names.tolist(), np.split(spikes.times[order], ends[:-1]), strict=True):
        label = {"id": name} if is_numbered else {"unit_name": str(name)}
        content.add_unit(spike_times=times, obs_intervals=spikes.intervals, **label)
    buffer = io.BytesIO()
    with h5py.File(buffer, "w") as file, NWBHDF5IO(file=file, mode="w") as writer:
        writer.write(content)
    return buffer.getvalue()


_FORMATS = {".csv": _csv, ".nwb": _nwb}


def save(spikes: "Spikes", path: StrPath, overwrite: bool) -> Path:
    if (encode := _FORMATS.get(Path(path).suffix.lower())) is None:
        raise InputError(f"{path} is not allowed. Give: a name ending in {' or '.join(_FORMATS)}.")
    if Path(path).exists() and not overwrite:
        raise InputError(
            f"{path} exists. Choose another name, or replace it with --overwrite (in Python, "
            "overwrite=True)."
        )
    return write_whole(path, encode(spikes))
