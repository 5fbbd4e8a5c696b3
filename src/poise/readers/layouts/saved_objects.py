"""What pynapple and SpikeInterface save. Their pickled metadata are never read."""

import json
from pathlib import Path

import numpy as np

from poise.core.errors import InputError
from poise.data import Data, Spikes
from poise.data.joining import in_segments
from poise.data.objects.of_pynapple import of_arrays
from poise.data.objects.of_spikeinterface import of_spike_vector
from poise.readers.assembling import distinct
from poise.readers.containers.arrays import as_text, decoding
from poise.readers.containers.source import Source
from poise.readers.layouts.declaring import layout

_INFO = "numpysorting_info.json"


@layout("pynapple", lambda source: {"type", "t", "start", "end"} <= set(source.variables))
def read_pynapple(source: Source) -> Data:
    """A saved TsGroup, Ts, Tsd or TsdFrame, with its time support."""
    saved = source.variables
    times, support = saved["t"] / source.hints.agreeing_with(1.0), [saved["start"], saved["end"]]
    if as_text(saved["type"]) == "TsGroup":
        group = Spikes(times, saved["index"].astype(np.int64))
        return group.observed_in(np.column_stack(support))
    return of_arrays(times, saved.get("d"), np.column_stack(support), saved.get("columns"))


@layout("SpikeInterface NPZ", lambda source: "spike_indexes_seg0" in source.variables)
def read_npz(source: Source) -> Spikes:
    """A sorting, whose segments are laid end to end."""
    saved = source.variables
    with decoding():
        segments = range(int(saved["num_segment"][0]))
        samples, labels = (
            [saved[f"spike_{of}_seg{n}"] for n in segments] for of in ("indexes", "labels")
        )
        rate = source.hints.agreeing_with(float(saved["sampling_frequency"][0]))
    if not any(sizes := [own.size for own in samples]):
        raise InputError("It holds no spikes.")
    names, index = distinct(np.concatenate([own for own in labels if own.size]))
    return in_segments(np.concatenate(samples) / rate, names, index, np.repeat(segments, sizes))


def _files(path: Path) -> list[Path]:
    folders = [path.parent] if path.name == "spikes.npy" else [path, path / "sorting"]
    return [
        own / name for own in folders if (own / _INFO).is_file() for name in ("spikes.npy", _INFO)
    ]


def _is_spike_vector(source: Source) -> bool:
    fields = getattr(source.variables.get(""), "dtype", np.dtype(int)).names or ()
    is_vector = {"sample_index", "unit_index", "segment_index"} <= set(fields)
    return is_vector or bool(_files(source.path))


@layout("SpikeInterface folder", _is_spike_vector, files=_files)
def read_folder(source: Source) -> Spikes:
    """A saved sorting or analyzer, or its `spikes.npy` alone. Segments are laid end to end."""
    if not (files := _files(source.path)):
        vector = source.variables[""]
        rate = source.hints.needed_rate("SpikeInterface's sample numbers")
        return of_spike_vector(vector, rate, np.arange(vector["unit_index"].max(initial=0) + 1))
    with decoding():
        vector, info = np.load(files[0]), json.loads(files[1].read_bytes())
        rate, names = info["sampling_frequency"], np.array(info["unit_ids"])
    return of_spike_vector(vector, source.hints.agreeing_with(rate), names)
