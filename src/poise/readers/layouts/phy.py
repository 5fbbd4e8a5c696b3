"""Folders that Phy and Kilosort write."""

import re
from pathlib import Path

import numpy as np

from poise.core.arrays import Numbers
from poise.core.errors import InputError
from poise.data import Spikes
from poise.readers.assembling import distinct, make_spikes
from poise.readers.containers.arrays import decoding
from poise.readers.containers.source import Source
from poise.readers.containers.table import is_whole
from poise.readers.layouts.declaring import layout


def _folder(source: Source) -> Path:
    return source.path.parent if source.path.name == "spike_times.npy" else source.path


def _is_phy(source: Source) -> bool:
    folder = _folder(source)
    return (folder / "spike_times.npy").is_file() and any(
        (folder / name).is_file()
        for name in ("params.py", "spike_clusters.npy", "spike_templates.npy")
    )


def _sampling_rate(folder: Path) -> float:
    """The rate in params.py, which is read as text and never run."""
    path = folder / "params.py"
    text = path.read_text("utf-8-sig", errors="replace") if path.is_file() else ""
    found = re.search(r"(?m)^\s*sample_rate\s*=\s*(\d[\d_]*\.?\d*([eE][-+]?\d+)?)\s*(#.*)?$", text)
    if not found or float(found[1]) == 0:
        raise InputError(
            "No params.py there gives a sample_rate as a number. Give --sampling-rate."
        )
    return float(found[1])


def _noise_clusters(folder: Path) -> Numbers:
    import pandas as pd

    for name in ("cluster_group.tsv", "cluster_groups.csv", "cluster_info.tsv"):
        if (folder / name).is_file():
            with decoding():
                groups = pd.read_csv(folder / name, sep=r"[\t,]", engine="python")
            groups = groups.rename(columns=str.lower)
            if "group" in groups:
                noise = groups["group"].astype(str).str.strip().str.lower() == "noise"
                with decoding():
                    return groups.iloc[:, 0][noise].to_numpy(int)
    return np.empty(0, int)


def _numbers(path: Path) -> Numbers:
    with decoding():
        values = np.load(path, allow_pickle=False).ravel()
    if values.dtype.kind not in "iuf":
        raise InputError(f"Its {path.name} holds {values.dtype.name} values, and not numbers.")
    return np.asarray(values)


@layout("Phy or Kilosort folder", _is_phy)
def read(source: Source) -> Spikes:
    """`spike_times.npy`, `spike_clusters.npy` (or `spike_templates.npy`) and the `sample_rate` in
    `params.py`, which is never run. Clusters labelled `noise` are left out.
    """
    folder, hints = _folder(source), source.hints
    samples = _numbers(folder / "spike_times.npy")
    if not is_whole(samples) or hints.time_unit:
        raise InputError(
            "A Phy folder's spike_times.npy must hold sample numbers, with no --time-unit."
        )
    rate = hints.sampling_rate or _sampling_rate(folder)
    # Curation changes the clusters; before it there may be only the templates.
    paths = [folder / "spike_clusters.npy", folder / "spike_templates.npy"]
    labels = next((path for path in paths if path.is_file()), None)
    if labels is None:
        raise InputError("It has neither spike_clusters.npy nor spike_templates.npy.")
    clusters = _numbers(labels)
    if clusters.size != samples.size:
        raise InputError(
            f"It has {samples.size:,} spike times, and {labels.name} has {clusters.size:,}."
        )
    kept = ~np.isin(clusters, _noise_clusters(folder))
    notes = [f"Spike times are samples at {rate:g} Hz; units from {labels.name}."]
    if not kept.all():
        notes.append(
            f"{np.count_nonzero(~kept):,} spikes of clusters labelled noise were left out."
        )
    return make_spikes(samples[kept] / rate, *distinct(clusters[kept]), notes)
