"""Multi Channel Systems: HDF5 from the Data Manager, and text from MC_DataTool."""

import io
import re
from collections import defaultdict

import numpy as np

from poise.core.errors import InputError
from poise.data import Spikes
from poise.data.clocks import PER_SECOND
from poise.data.joining import end_to_end
from poise.data.names import TIME_UNITS
from poise.readers.assembling import distinct, make_spikes, one_of, trains_to_spikes
from poise.readers.containers.arrays import Variables, as_text, decoding, loaded
from poise.readers.containers.source import Source
from poise.readers.layouts.declaring import layout

_TRAIN = re.compile(
    r"(Data/Recording_\d+)/((?:Segment|TimeStamp)Stream/Stream_\d+)/(?:SegmentData_ts|TimeStampEntity)_(\d+)"
)
_MICROSECONDS = 1e6
_BLOCK = re.compile(
    rb"(?m)^t[ \t;,]+Spikes[^\t;,\r\n]*?(\w+) *(?:[\t;,][^\r\n]*)?\r?\n\[(\S*?)\].*"
)
_LONGEST_SAMPLE = 0.00025
"""Seconds. Rows this close, with no empty line between, are samples of one spike's waveform."""


def _is_hdf5(source: Source) -> bool:
    is_its = any(re.match(r"Data/Recording_\d+/\w+Stream/", name) for name in source.variables)
    return is_its and source.hints.kind != "signal"


def _electrodes(variables: Variables, stream: str) -> dict[int, tuple[str, str]]:
    """The label and the group of each train, by its number."""
    if (info := variables.get(f"{stream}/InfoTimeStamp")) is not None:
        return {
            row["TimeStampEntityID"]: (as_text(row["SourceChannelLabels"]), str(row["GroupID"]))
            for row in loaded(info)
        }
    channels = loaded(variables.get(f"{stream}/SourceInfoChannel", np.empty(0)))
    named = {str(c["ChannelID"]): (as_text(c["Label"]), str(c["GroupID"])) for c in channels}
    rows = loaded(variables.get(f"{stream}/InfoSegment", np.empty(0)))
    sources = {row["SegmentID"]: as_text(row["SourceChannelIDs"]) for row in rows}
    return {number: named[source] for number, source in sources.items() if source in named}


def _of_stream(source: Source, trains: dict[int, str]) -> Spikes:
    variables, stream = source.variables, next(iter(trains.values())).rpartition("/")[0]
    with decoding():
        known = _electrodes(variables, stream)
    labels, groups = np.array([known.get(number, (str(number), "")) for number in trains]).T
    is_plate = len(set(labels)) < labels.size and len(set(groups)) > 1  # each well has a 12
    times = [loaded(variables[name]) for name in trains.values()]
    return trains_to_spikes(
        np.concatenate(times) / source.hints.agreeing_with(_MICROSECONDS),
        np.array([train.size for train in times]),
        groups + "/" + labels if is_plate else labels,
        [f"Multi Channel Systems' spike times, in µs, from {stream}."],
        groups if is_plate else None,
    )


@layout("Multi Channel Systems HDF5", _is_hdf5)
def read_hdf5(source: Source) -> Spikes:
    """The spike times of each electrode, from a segment or a time-stamp stream."""
    streams: dict[str, dict[str, dict[int, str]]] = defaultdict(lambda: defaultdict(dict))
    for found in filter(None, map(_TRAIN.fullmatch, source.variables)):
        subtype = as_text(source.variables[found[0]].parent.attrs.get("DataSubType", "Spike"))
        if "spike" in subtype.lower():
            streams[found[2]][found[1]][int(found[3])] = found[0]
    if not streams:
        raise InputError(
            "It is from Multi Channel Systems, and holds no spike stream. Export it with one."
        )
    # A detector's time stamps are those of its cutouts.
    cutouts = [name for name in streams if name.startswith("Segment")]
    chosen = one_of(
        list(streams) if source.hints.variable else cutouts or list(streams), source.hints
    )
    return end_to_end([_of_stream(source, trains) for trains in streams[chosen].values()])


def _is_text(source: Source) -> bool:
    return b"MC_DataTool" in source.head[:200] and bool(_BLOCK.search(source.head))


@layout("MC_DataTool text", _is_text)
def read_text(source: Source) -> Spikes:
    """A block for each electrode, with or without waveforms. Sorted units are kept apart."""
    import pandas as pd

    parts, times, labels = _BLOCK.split(source.content), [np.empty(0)], [np.empty(0, str)]
    for electrode, unit, rows in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        if (name := TIME_UNITS.get(unit.decode("latin-1").lower())) not in PER_SECOND:
            raise InputError(f"MC_DataTool's times are in {unit!r:.40}, which is not known.")
        if not re.search(rb"\d", rows):
            continue
        with decoding():
            numbers = io.BytesIO(rows.strip().replace(b",", b"."))
            frame = pd.read_csv(
                numbers, sep=r"\s+", header=None, dtype=float, skip_blank_lines=False
            )
        seconds = frame[0].to_numpy() / source.hints.agreeing_with(PER_SECOND[name])
        begins = np.isfinite(seconds) & ~(
            np.abs(np.diff(seconds, prepend=np.nan)) < _LONGEST_SAMPLE
        )
        sorted_as = frame.get(2, 0 * frame[0]).fillna(0).to_numpy(int)[begins]
        times.append(seconds[begins])
        labels.append(electrode.decode() + np.where(sorted_as, "/" + sorted_as.astype(str), ""))
    note = "MC_DataTool's spike times, from a block for each electrode."
    return make_spikes(np.concatenate(times), *distinct(np.concatenate(labels)), [note])
