"""What all rows share, so that they compare: a bin, a threshold rule and fit ranges."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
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
_COARSE_TICKS, _MOST_MULTIPLES = 100, 1000
_LEAST_AVALANCHES, _TOP_QUANTILE = 50, 0.99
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
        rule = {"zero": "0", "half-mean": "half of its mean", "median": "its median"}
        said = [f"bins of {lasting(self.bin_width, True, 10)}"] if self.bin_width else []
        said += [f"a threshold of {rule.get(str(self.threshold), self.threshold)}"] * (
            self.threshold is not None
        )
        for name, span in zip(
            ("sizes", "durations"), (self.size_range, self.duration_range), strict=True
        ):
            said += [f"{name} fitted from {span[0]:g} to {span[1]:g}"] if span else []
        said += [f"{self.match_units} random units"] if self.match_units else []
        said += [f"its first {self.match_length:g} s"] if self.match_length else []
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
    grains = np.array(
        [
            e["grain"]
            for e in timed
            if e["grain"] * _COARSE_TICKS > wanted or e["grain"] == e["usual"]
        ]
    )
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
        if (counts := if_possible(data.counts, width)) and counts.activity.size:
            each = avalanches(counts, shared.threshold)
            row: dict[str, Any] = {"rules": suitable_rules(counts)}
            if len(each) >= _LEAST_AVALANCHES:
                scaling = avalanche_scaling(each.size, each.duration)
                pairs = ((scaling.size_fit, each.size), (scaling.duration_fit, each.duration))
                for name, (fit, values) in zip(_RANGES, pairs, strict=True):
                    whole = [float(values.min()), float(np.quantile(values, _TOP_QUANTILE))]
                    row[name] = {
                        "convincing": bool(fit),
                        "range": [fit.xmin, fit.xmax] if fit else whole,
                    }
            found.append(row)
    return found


def _common_range(rows: Sequence[dict[str, Any]], name: str) -> Range | None:
    """The median ends of the convincing ranges; without any, of all but the largest values."""
    found = [row[name] for row in rows if name in row]
    if not (
        ends := [each["range"] for each in found if each["convincing"]]
        or [e["range"] for e in found]
    ):
        return None
    low, high = (float(f"{end:.3g}") for end in np.quantile(ends, 0.5, axis=0, method="lower"))
    return (low, high) if high >= low + 2 else (low, low + 2)


def _flat(results: list[Any]) -> list[dict[str, Any]]:
    return [row for rows in results if isinstance(rows, list) for row in rows]


def choose(each: Each, given: dict[str, Any], kept: Shared, settings: dict[str, Any]) -> Shared:
    """What is `given`, or else `kept` from before, or else chosen from all the recordings."""
    find_gaps = settings.get("find_gaps", True)
    shared = replace(kept, **{k: v for k, v in given.items() if v is not None and v != LEAST})
    shared = replace(
        shared, **{k: None for k in ("match_length", "match_units") if not given.get(k)}
    )
    for name, key in (("match_length", "length"), ("match_units", "units")):
        if given.get(name) == LEAST and not getattr(shared, name):
            earlier = Matching(length=shared.match_length)
            if not (
                sizes := [
                    row[key]
                    for row in _flat(each(_extent, matching=earlier, find_gaps=find_gaps))
                    if row[key]
                ]
            ):
                raise InputError(f"No recording could be read that has {key} to match.")
            least: Any = min(sizes) if key == "units" else float(f"{min(sizes):.3g}")
            shared = replace(shared, **{name: least})
    if shared.bin_width is None:
        extents = _flat(each(_extent, matching=shared.matching, find_gaps=find_gaps))
        shared = replace(shared, bin_width=_common_bin(extents))
    if not all(
        math.isclose(a, b) if isinstance(a, float) and isinstance(b, float) else a == b
        for a, b in ((shared.bin_width, kept.bin_width), (shared.threshold, kept.threshold))
    ):  # the kept ranges were for other avalanches
        shared = replace(shared, **{name: given.get(name) for name in _RANGES})
    if shared.threshold is not None and shared.size_range and shared.duration_range:
        return shared

    def searched(threshold: float | str) -> list[dict[str, Any]]:
        bare = replace(
            shared, threshold=threshold, size_range=None, duration_range=None, power_laws=None
        )
        return _flat(each(_searched, shared=bare, settings=settings))

    rows = searched(THRESHOLD_RULES[0] if shared.threshold is None else shared.threshold)
    if shared.threshold is None and rows:
        shares = {rule: np.mean([rule in row["rules"] for row in rows]) for rule in THRESHOLD_RULES}
        rule = next(rule for rule in THRESHOLD_RULES if shares[rule] >= _LEAST_SUITED)
        shared, rows = (
            replace(shared, threshold=rule),
            rows if rule == THRESHOLD_RULES[0] else searched(rule),
        )
    ranges: dict[str, Any] = {
        name: getattr(shared, name) or _common_range(rows, name) for name in _RANGES
    }
    convincing = [row["size_range"]["convincing"] for row in rows if "size_range" in row]
    return replace(shared, **ranges, power_laws=(sum(convincing), len(convincing)))
