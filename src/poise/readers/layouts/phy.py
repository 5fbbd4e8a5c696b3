"""Folders that Phy and Kilosort write."""

import re
from pathlib import Path

import numpy as np

from poise.core.arrays import Numbers
from poise.core.errors import InputError
from poise.core.passes import is_whole
from poise.data import Spikes
from poise.data.names import is_noise
from poise.readers.assembling import distinct, make_spikes
from poise.readers.containers.arrays import decoding, numbers_in
from poise.readers.containers.source import Source
from poise.readers.layouts.declaring import layout

_MEMBER = re.compile(
    r"(spike_|cluster_|channel_|template|pc_feature|whitening_|similar_|amplitudes|params).*"
)


def _files(path: Path) -> list[Path]:
    if not (path.is_dir() or _MEMBER.fullmatch(path.name)):
        return []
    folder = path if path.is_dir() else path.parent
    beside = ("params.py", "spike_clusters.npy", "spike_templates.npy")
    has_company = any((folder / name).is_file() for name in beside)
    if not (has_company and (folder / "spike_times.npy").is_file()):
        return []
    own = (file for file in sorted(folder.iterdir()) if _MEMBER.fullmatch(file.name))
    members = [file for file in own if file.suffix in (".npy", ".tsv", ".py")]
    return members if path.is_dir() or path in members else []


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
                with decoding():
                    return groups.iloc[:, 0][[*map(is_noise, groups["group"])]].to_numpy(int)
    return np.empty(0, int)


@layout("Phy or Kilosort folder", files=_files)
def read(source: Source) -> Spikes:
    """`spike_times.npy`, `spike_clusters.npy` (or `spike_templates.npy`) and the `sample_rate` in
    `params.py`, which is never run. Clusters labelled `noise` are left out.
    """
    folder, hints = _files(source.path)[0].parent, source.hints
    samples = numbers_in(folder / "spike_times.npy")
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
    clusters = numbers_in(labels)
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
