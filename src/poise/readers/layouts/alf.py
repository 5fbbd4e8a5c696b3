"""ALF, the International Brain Laboratory's folders of `object.attribute.npy`."""

import re
from pathlib import Path

from poise.core.errors import InputError
from poise.data import Spikes
from poise.readers.assembling import distinct, make_spikes
from poise.readers.containers.arrays import numbers_in
from poise.readers.containers.source import Source
from poise.readers.layouts.declaring import layout

_MEMBER = re.compile(r"(?:_\w+?_)?(spikes|clusters|channels|templates)\.(\w+)(?:\..+)?\.npy")


def _by_name(folder: Path) -> dict[str, Path]:
    found = {path: _MEMBER.fullmatch(path.name) for path in sorted(folder.glob("*.*.npy"))}
    return {f"{name[1]}.{name[2]}": path for path, name in found.items() if name}


def _files(path: Path) -> list[Path]:
    if not (path.is_dir() or _MEMBER.fullmatch(path.name)):
        return []
    members = _by_name(path if path.is_dir() else path.parent)
    return list(members.values()) if "spikes.times" in members else []


@layout("ALF", files=_files)
def read(source: Source) -> Spikes:
    """`spikes.times.npy` in seconds and `spikes.clusters.npy`, from their folder."""
    members = _by_name(_files(source.path)[0].parent)
    times = numbers_in(members["spikes.times"]) / source.hints.agreeing_with(1.0)
    clusters = numbers_in(path) if (path := members.get("spikes.clusters")) else 0 * times
    if clusters.size != times.size:
        raise InputError(f"It has {times.size:,} spike times, and {clusters.size:,} clusters.")
    units = "units from spikes.clusters" if path else "no spikes.clusters names the units"
    return make_spikes(times, *distinct(clusters), [f"ALF's spikes.times, in seconds; {units}."])
