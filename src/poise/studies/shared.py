"""What all rows share, so that they compare: a bin, a threshold rule and fit ranges."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import astuple, dataclass, replace
from typing import Any

import numpy as np

from poise.analysis import avalanche_scaling, avalanches
from poise.analysis.avalanche import THRESHOLD_RULES, suitable_rules
from poise.analysis.signals.state import usual_events
from poise.analysis.steps import USUAL_STEP, nearest_bin
from poise.analysis.wording import lasting
from poise.core.arrays import Range
from poise.core.errors import InputError, if_possible
from poise.data import Data, Signal, Spikes
from poise.report.recordings import on_clock_of
from poise.studies.parts import Matching, Request, active_units, parts, without_long_silences

Each = Callable[..., list[Any]]
"""Calls `function(request, **arguments)` for each request. A result is JSON's, or an InputError."""
LEAST = "least"
_LEAST_SUITED = 0.9
_LEAST_OF_THE_MEDIAN = 0.25
"""A recording with less must not set what all others are cut to."""
_COARSE_TICKS, _MOST_MULTIPLES = 100, 1000
_LEAST_AVALANCHES, _TOP_QUANTILE = 50, 0.99
_RULES_IN_WORDS: dict[object, str] = {
    "zero": "0",
    "half-mean": "half its mean activity",
    "median": "its median activity",
}
_RANGES = ("size_range", "duration_range")


@dataclass(frozen=True)
class Shared:
    """What is None was not needed, or could not be chosen."""

    bin_width: float | None = None
    threshold: float | str | None = None
    size_range: Range | None = None
    duration_range: Range | None = None
    match_units: int | None = None
    match_length: float | None = None
    power_laws: tuple[int, int] | None = None
    """Of how many recordings with enough avalanches, so many had a convincing range of sizes."""

    @property
    def matching(self) -> Matching:
        return Matching(self.match_units, self.match_length)

    def for_data(self, data: Data) -> dict[str, Any]:
        """As settings of `assess`."""
        ranges = {name: getattr(self, name) for name in _RANGES}
        width = {"bin_width": self.bin_width} if data.in_seconds else {}
        return {**width, "threshold": self.threshold, **ranges, "imposed": True}

    def __str__(self) -> str:
        said = []
        if self.bin_width:
            said.append(f"bins of {lasting(self.bin_width, True, 10)}")
        if self.threshold is not None:
            said.append(f"a threshold of {_RULES_IN_WORDS.get(self.threshold, self.threshold)}")
        for name, span in {"sizes": self.size_range, "durations": self.duration_range}.items():
            if span:
                said.append(f"{name} fitted from {span[0]:g} to {span[1]:g}")
        if self.match_units:
            said.append(f"{self.match_units} of its units at random")
        if self.match_length:
            said.append(f"its first {self.match_length:g} {'s' if self.bin_width else 'steps'}")
        return f"Each recording was analysed with {', '.join(said)}." if said else ""


def _data_of(request: Request, matching: Matching, find_gaps: bool) -> Iterator[Data]:
    sources = (part.source for part in parts(request, matching, find_gaps))
    return (without_long_silences(each, find_gaps) for each in sources if isinstance(each, Data))


def _extent(request: Request, matching: Matching, find_gaps: bool) -> list[dict[str, Any]]:
    def of(data: Data) -> dict[str, Any]:
        if isinstance(data, Spikes):
            grain = data.tick
            usual = data.duration / (data.times.size - 1) if data.times.size > 1 else None
        else:
            grain = data.spacing
            usual = nearest_bin(data, USUAL_STEP) if isinstance(data, Signal) else grain
        sizes = {"units": active_units(data).size, "length": data.duration}
        return sizes | {"grain": grain, "usual": usual if data.in_seconds else None}

    return [of(data) for data in _data_of(request, matching, find_gaps)]


def _common_bin(extents: Sequence[dict[str, Any]]) -> float | None:
    """The median of the bins that each would get, in whole ticks of every coarse clock."""
    if not (timed := [each for each in extents if each["usual"]]):
        return None
    wanted = float(f"{np.median([each['usual'] for each in timed]):.3g}")
    coarse = (e for e in timed if e["grain"] * _COARSE_TICKS > wanted or e["grain"] == e["usual"])
    grains = np.array([each["grain"] for each in coarse])
    if not grains.size:
        return wanted
    first = max(round(wanted / grains.max()), 1)
    widths = grains.max() * np.arange(first, first + _MOST_MULTIPLES)
    multiples = widths[:, None] / np.unique(grains)
    fits = (np.abs(multiples - np.rint(multiples)) < 1e-3).all(axis=1) & (widths < 5 * widths[0])
    return float(f"{widths[fits.argmax()]:.10g}")


def _searched(request: Request, shared: Shared, settings: dict[str, Any]) -> list[dict[str, Any]]:
    found = []
    for data in _data_of(request, shared.matching, settings.get("find_gaps", True)):
        width = shared.bin_width if data.in_seconds else None
        if isinstance(data, Signal):
            own = on_clock_of(data, settings)
            data = usual_events(data, own.get("event_threshold"), own.get("band"))
        if (counts := if_possible(data.counts, width)) and counts.values.size:
            each = avalanches(counts, shared.threshold)
            row: dict[str, Any] = {"rules": suitable_rules(counts)}
            if len(each) >= _LEAST_AVALANCHES:
                scaling = avalanche_scaling(each.size, each.duration)
                pairs = ((scaling.size_fit, each.size), (scaling.duration_fit, each.duration))
                for name, (fit, values) in zip(_RANGES, pairs, strict=True):
                    top = np.quantile(values, _TOP_QUANTILE, method="lower")
                    ends = [fit.xmin, fit.xmax] if fit else [float(values.min()), float(top)]
                    row[name] = {"convincing": bool(fit), "range": ends}
            found.append(row)
    return found


def _common_range(rows: Sequence[dict[str, Any]], name: str) -> Range | None:
    """The median ends of the convincing ranges; without any, of all but the largest values."""
    found = [row[name] for row in rows if name in row]
    convincing = [each for each in found if each["convincing"]]
    if not (ends := [each["range"] for each in convincing or found]):
        return None
    low, high = (float(f"{end:.3g}") for end in np.quantile(ends, 0.5, axis=0, method="lower"))
    return (low, high) if high >= low + 2 else (low, low + 2)


def _flat(results: list[Any]) -> list[dict[str, Any]]:
    return [row for rows in results if isinstance(rows, list) for row in rows]


def _with_matching(each: Each, given: dict[str, Any], shared: Shared, find_gaps: bool) -> Shared:
    """The length comes first, since fewer units are active in less time."""
    for name, key in (("match_length", "length"), ("match_units", "units")):
        value = getattr(shared, name) if given.get(name) == LEAST else given.get(name)
        if given.get(name) == LEAST and not value:
            earlier = Matching(length=shared.match_length if key == "units" else None)
            extents = _flat(each(_extent, matching=earlier, find_gaps=find_gaps))
            sizes = [row[key] for row in extents if row[key]]
            usual = [size for size in sizes if size >= _LEAST_OF_THE_MEDIAN * np.median(sizes)]
            if not (least := min(usual, default=0)):
                raise InputError(f"No recording could be read that has {key} to match.")
            value = least if key == "units" else float(f"{least:.3g}")
        shared = replace(shared, **{name: value})
    return shared


def _with_rule_and_ranges(each: Each, shared: Shared, settings: dict[str, Any]) -> Shared:
    def searched(threshold: float | str) -> list[dict[str, Any]]:
        bare = Shared(shared.bin_width, threshold, None, None, *astuple(shared.matching))
        return _flat(each(_searched, shared=bare, settings=settings))

    threshold = THRESHOLD_RULES[0] if shared.threshold is None else shared.threshold
    if not (rows := searched(threshold)):
        return shared
    if shared.threshold is None:
        shares = {rule: np.mean([rule in row["rules"] for row in rows]) for rule in THRESHOLD_RULES}
        threshold = next(rule for rule in THRESHOLD_RULES if shares[rule] >= _LEAST_SUITED)
        rows = rows if threshold == THRESHOLD_RULES[0] else searched(threshold)
    ranges: dict[str, Any] = {n: getattr(shared, n) or _common_range(rows, n) for n in _RANGES}
    convincing = [row["size_range"]["convincing"] for row in rows if "size_range" in row]
    power_laws = sum(convincing), len(convincing)
    return replace(shared, threshold=threshold, **ranges, power_laws=power_laws)


def choose(each: Each, given: dict[str, Any], kept: Shared, settings: dict[str, Any]) -> Shared:
    """What is `given`, or else `kept` from before, or else chosen from all the recordings."""
    shared = _with_matching(each, given, kept, settings["find_gaps"])
    if shared.matching != kept.matching:  # what was kept was chosen for other data
        kept = Shared()
        shared = Shared(match_units=shared.match_units, match_length=shared.match_length)
    shared = replace(shared, **{name: given[name] for name in given if "match" not in name})
    if shared.bin_width is None:
        extents = each(_extent, matching=shared.matching, find_gaps=settings["find_gaps"])
        shared = replace(shared, bin_width=_common_bin(_flat(extents)))
    if (shared.bin_width, shared.threshold) != (kept.bin_width, kept.threshold):
        # The kept ranges were for other avalanches.
        shared = replace(shared, **{name: given.get(name) for name in _RANGES}, power_laws=None)
    is_settled = shared.threshold is not None and shared.size_range and shared.duration_range
    return shared if is_settled else _with_rule_and_ranges(each, shared, settings)
