"""Klusters and NeuroScope: a `.res` and a `.clu` file for each group of electrodes."""

import re
from pathlib import Path

import numpy as np

from poise.core.arrays import Integers
from poise.core.errors import InputError
from poise.data import Spikes
from poise.readers.assembling import distinct, make_spikes
from poise.readers.containers.arrays import decoding
from poise.readers.containers.source import Source
from poise.readers.layouts.declaring import layout

_MEMBER = re.compile(r"(?P<base>.+?)\.(?:(?:res|clu)\.(\d+)|(\d+)\.(?:res|clu)|res|clu)")
_FIRST_UNIT = 2
"""Cluster 0 holds artefacts, and 1 noise."""


def _files(path: Path) -> list[Path]:
    own = _MEMBER.fullmatch(path.name)
    if not (own or path.is_dir()):
        return []
    folder = path if path.is_dir() else path.parent
    bases = {
        f: name["base"] for f in sorted(folder.iterdir()) if (name := _MEMBER.fullmatch(f.name))
    }
    if own and not path.is_dir():
        return [file for file, base in bases.items() if base == own["base"]]
    return list(bases) if len(set(bases.values())) == 1 else []


def _column(path: Path) -> Integers:
    with decoding():
        return np.array(path.read_text("utf-8-sig").split(), np.int64)


def _rate(source: Source, settings: Path) -> float:
    text = settings.read_text(errors="replace") if settings.is_file() else ""
    if stated := re.search(r"(?s)<acquisitionSystem>.*?<samplingRate>\s*(\d+\.?\d*)", text):
        return source.hints.agreeing_with(float(stated[1]))
    return source.hints.needed_rate(f"Klusters' sample numbers, without a {settings.name}")


@layout("Klusters", files=_files)
def read(source: Source) -> Spikes:
    """All `.res.N` and `.clu.N` files of one name, at the rate in its `.xml`. Clusters 0 and 1,
    artefacts and noise, are left out.
    """
    files, samples, labels, lost = _files(source.path), [], [], 0
    for name in filter(None, (_MEMBER.fullmatch(file.name) for file in files)):
        base, end = name["base"], name[0].removeprefix(name["base"])
        res, clu = (
            files[0].with_name(base + re.sub("res|clu", kind, end)) for kind in ("res", "clu")
        )
        if not (res.is_file() and clu.is_file()):
            raise InputError(f"Klusters' {res.name} and {clu.name} must stand side by side.")
        if name[0] == res.name:
            own, clusters = _column(res), _column(clu)[1:]  # the first line counts the clusters
            if own.size != clusters.size:
                raise InputError(
                    f"{res.name} has {own.size:,} spikes, and {clu.name} {clusters.size:,}."
                )
            kept, (names, index) = clusters >= _FIRST_UNIT, distinct(clusters)
            samples.append(own[kept])
            labels.append((f"{name[2] or name[3] or 1}/" + names.astype(str))[index[kept]])
            lost += int((~kept).sum())
    rate = _rate(source, files[0].with_name(f"{base}.xml"))
    notes = [f"Klusters' spikes of {len(samples):,} group(s), in samples at {rate:g} Hz."]
    notes += [f"{lost:,} spikes of clusters 0 and 1 were left out."] if lost else []
    return make_spikes(np.concatenate(samples) / rate, *distinct(np.concatenate(labels)), notes)
