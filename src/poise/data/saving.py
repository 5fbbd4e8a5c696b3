"""Writing spikes in the formats that labs exchange."""

import io
import operator
import uuid
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from poise.core.arrays import Numbers
from poise.core.errors import InputError, require_extra
from poise.core.files import StrPath, write_whole
from poise.core.passes import parts
from poise.core.spreadsheet import as_csv

if TYPE_CHECKING:
    from poise.data.spikes import Spikes


def _csv(spikes: "Spikes") -> bytes:
    labels = (as_csv([name], ()).decode("utf-8-sig") for name in spikes.unit_names.tolist())
    endings, header = np.array([f",{label}" for label in labels], object), ["time_s", "unit"]
    # Without these, the time between the intervals would be read back as silence.
    segments = np.array([f",{place}" for place in range(len(spikes.intervals))], object)
    is_segmented = segments.size > 1 or spikes.start < 0  # only a trial's times may be negative
    header[1:1] = ["segment"] if is_segmented else []

    def lines(part: slice) -> bytes:
        times, rests = spikes.times[part], endings[spikes.unit_index[part]]
        if is_segmented:
            rests = segments[spikes.intervals[:, 0].searchsorted(times, "right") - 1] + rests
        # Times are rounded to the nanosecond, so that a multiple of a step reads as one.
        return "".join(map(operator.add, map(repr, times.round(9).tolist()), rests)).encode()

    return b"".join([as_csv(header, ()), *map(lines, parts(spikes.times.size))])


def _nwb(spikes: "Spikes") -> bytes:
    require_extra("pynwb", "nwb")
    import h5py
    from pynwb import NWBHDF5IO, NWBFile
    from pynwb.core import VectorData, VectorIndex
    from pynwb.misc import Units

    content = NWBFile("Spikes written by poise", uuid.uuid4().hex, datetime.now(UTC))
    names, order = spikes.unit_names, np.argsort(spikes.unit_index, kind="stable")
    ends = np.bincount(spikes.unit_index, minlength=names.size).cumsum()

    def ragged(name: str, about: str, values: Numbers, ends: Numbers) -> list[Any]:
        column = VectorData(name=name, description=about, data=values)
        return [column, VectorIndex(name=f"{name}_index", data=ends.astype("u8"), target=column)]

    # Whole columns: adding a unit at a time converts every number by itself.
    observed = (
        np.tile(spikes.intervals, (names.size, 1)),
        len(spikes.intervals) * (1 + np.arange(names.size)),
    )
    columns = ragged("spike_times", "In seconds.", spikes.times[order], ends)
    columns += ragged("obs_intervals", "When the unit was observed, in seconds.", *observed)
    is_numbered = names.dtype.kind in "iu"  # NWB's own ids are numbers
    if not is_numbered:
        labels = list(map(str, names.tolist()))
        columns.append(VectorData(name="unit_name", description="The unit's label.", data=labels))
    ids = names.tolist() if is_numbered else list(range(names.size))
    content.units = Units(name="units", description="Spikes by unit.", id=ids, columns=columns)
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
