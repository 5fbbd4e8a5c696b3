"""From a request for one file to what is analysed: its wells, its epochs and their windows."""

import contextlib
import functools
import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from poise.analysis.gaps import without_gaps
from poise.analysis.wording import lasting
from poise.core.arrays import Floats, Numbers
from poise.core.errors import InputError
from poise.data import Data, Signal, Spikes
from poise.data.observed import common
from poise.readers.finding import files_of
from poise.readers.hints import Hints
from poise.readers.layouts import Layout, own, with_own
from poise.readers.sheets import Epochs
from poise.report.recordings import Source, Time, networks, on_clock_of

MOST_WINDOWS = 100_000
_LEAST_OF_LAST_WINDOW = 0.98
"""Spikes end a little before their recording does."""


@dataclass(frozen=True)
class Request:
    """Two that are equal give the same data."""

    path: Path
    hints: Mapping[str, Any] = field(default_factory=dict)
    rate_if_needed: float | None = None
    """A sheet may state the rate of files that are in seconds."""
    well: str | None = None
    start: Time | None = None
    stop: Time | None = None
    units: list[str] | None = None
    epochs: Epochs | Literal["own"] | None = None
    content: str = ""
    """A checksum of its files."""
    layouts: tuple[Layout, ...] = field(default_factory=own)


@dataclass(frozen=True)
class Matching:
    units: int | None = None
    length: float | None = None


class Part(NamedTuple):
    labels: dict[str, Any]
    source: Source | InputError


def checksum(path: Path) -> str:
    """Empty for what cannot be read, which the analysis then reports."""
    files = files_of(path)
    if path.is_dir() and files == [path]:
        files = sorted(path.glob("part-*.h5")) or sorted(path.rglob("*"))
    whole = hashlib.sha256()
    for file in files:
        with contextlib.suppress(OSError), file.open("rb") as content:
            whole.update(hashlib.file_digest(content, "sha256").digest())
    return whole.hexdigest()


@functools.lru_cache(1)
def _networks(
    path: Path, hints: Hints, layouts: tuple[Layout, ...], _content: str
) -> dict[str, Source]:
    """Successive rows are often wells or stretches of one file."""
    with with_own(layouts):
        return networks(path, hints)


def forget() -> None:
    _networks.cache_clear()


def _wells(request: Request) -> dict[str, Source]:
    hints = Hints(**request.hints)
    try:
        found = _networks(request.path, hints, request.layouts, request.content)
    except InputError as error:
        if not request.rate_if_needed or "--sampling-rate" not in str(error):
            raise
        hints = hints.replace(sampling_rate=request.rate_if_needed)
        found = _networks(request.path, hints, request.layouts, request.content)
    if request.well is None or list(found) == [""]:  # then the well only describes the file
        return found
    by_plain_name = {_plain(well): well for well in found}
    if not (well := by_plain_name.get(_plain(request.well))):
        raise InputError(
            f"It has no spikes in a well {request.well!r}. Its wells: {', '.join(found)}."
        )
    return {well: found[well]}


def _plain(well: str) -> str:
    """B02 is B2."""
    return well[:1].upper() + well[1:].lstrip("0")


def _epochs(data: Data, request: Request) -> Mapping[str, Floats | None]:
    """If none are asked for, one without a label that has all the time."""
    if request.epochs is None:
        return {"": None}
    if not (epochs := request.epochs if isinstance(request.epochs, dict) else data.epochs):
        raise InputError("It has no epochs of its own. Give: a file of start, stop and label.")
    return epochs


def active_units(data: Data) -> Numbers:
    if isinstance(data, Spikes):
        return data.unit_names[np.bincount(data.unit_index, minlength=data.unit_names.size) > 0]
    if isinstance(data, Signal) or not data.unit_names.size:
        return data.unit_names
    return np.asarray(data.unit_names[data.values.sum(axis=1) > 0])


def _observed_between(data: Data, first: float, last: float) -> Floats:
    """The intervals from one amount of observed time to another."""
    lengths = np.diff(data.intervals)[:, 0]
    ends = lengths.cumsum()
    pieces, places = common(np.column_stack([ends - lengths, ends]), np.array([[first, last]]))
    pieces = pieces + (data.intervals[:, 1] - ends)[places, None]
    pieces = pieces.clip(data.intervals[places, :1], data.intervals[places, 1:])
    return np.asarray(pieces[pieces[:, 1] > pieces[:, 0]])


def without_long_silences(data: Data, find_gaps: bool) -> Data:
    if not find_gaps:
        return data
    return data.without_dropouts() if isinstance(data, Signal) else without_gaps(data)[0]


def _time(data: Data, time: float) -> str:
    return lasting(time, data.in_seconds, 4)


def _matched(data: Data, matching: Matching, find_gaps: bool) -> Data:
    """Its first so much observed time, and a random choice of the units that are active in it."""
    if matching.length:
        data = without_long_silences(data, find_gaps)
        if data.duration < _LEAST_OF_LAST_WINDOW * matching.length:
            lasts, matched = _time(data, data.duration), _time(data, matching.length)
            raise InputError(f"It lasts {lasts}, and the matched length is {matched}.")
        data = data.select(intervals=_observed_between(data, 0, matching.length))
    if matching.units:
        if (active := active_units(data)).size < matching.units:
            raise InputError(
                f"It has {active.size} active units, and {matching.units} are matched."
            )
        data = data.select(
            units=np.random.default_rng(0).choice(active, matching.units, replace=False)
        )
    return data


def parts(request: Request, matching: Matching, find_gaps: bool) -> Iterator[Part]:
    """One for each well and epoch. What cannot be had has its cause in place of its data."""
    for well, source in _wells(request).items():
        of_well = {"well": well} if well else {}
        if isinstance(source, Path):
            if request.epochs or matching != Matching():
                raise InputError("A run has no epochs, and cannot be matched. Give its activity.")
            yield Part(of_well, source)
            continue
        timed = on_clock_of(source, {"start": request.start, "stop": request.stop})
        chosen = source.select(timed["start"], timed["stop"], units=request.units)
        for label, intervals in _epochs(chosen, request).items():
            labels = of_well if intervals is None else of_well | {"epoch": label}
            try:
                data = chosen if intervals is None else chosen.select(intervals=intervals)
                yield Part(labels, _matched(data, matching, find_gaps))
            except InputError as error:
                yield Part(labels, error)


def windows(data: Source, window: Time, every: Time | None, find_gaps: bool) -> Iterator[Data]:
    """Each holds the same observed time, so one may reach across a gap."""
    if isinstance(data, Path):
        raise InputError("A run is not cut into windows. Give its activity, or a start and a stop.")
    timed = on_clock_of(data, {"window": window, "every": every or window})
    length, stride, whole = timed["window"], timed["every"], without_long_silences(data, find_gaps)
    if (count := int((whole.duration - _LEAST_OF_LAST_WINDOW * length) // stride) + 1) < 1:
        lasts, window = _time(data, whole.duration), _time(data, length)
        raise InputError(f"It lasts {lasts}, which is less than a window of {window}.")
    if count > MOST_WINDOWS:
        raise InputError(f"That makes {count:,} windows. Give: {MOST_WINDOWS:,} at most.")
    for first in stride * np.arange(count):
        yield whole.select(intervals=_observed_between(whole, first, first + length))
