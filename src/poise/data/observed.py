"""What all data share: the intervals in which they were observed, and being cut."""

import copy
import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import Any, Self, cast

import numpy as np
from numpy.typing import ArrayLike

from poise.core.arrays import Floats, Integers, Numbers, finite
from poise.core.errors import InputError
from poise.core.showing import Plottable

Label = str | int
_MANY_UNITS, _SUSPICIOUSLY_TALL = 500, 5


def checked_intervals(intervals: ArrayLike) -> Floats:
    """Pairs of (start, stop) that do not overlap, as rows in order of time."""
    pairs = np.atleast_2d(finite("intervals", intervals, dimensions=2)).astype(np.float64)
    if pairs.shape[1] != 2 or (pairs[:, 0] >= pairs[:, 1]).any():
        raise InputError(
            f"intervals = {intervals!r:.80} is not allowed. Give: pairs (start, later stop)."
        )
    pairs = pairs[np.argsort(pairs[:, 0])]
    if (overlaps := np.flatnonzero(pairs[1:, 0] < pairs[:-1, 1])).size:
        first, second = pairs[overlaps[0] : overlaps[0] + 2].tolist()
        raise InputError(f"The intervals {tuple(first)} and {tuple(second)} overlap.")
    return pairs


def common(own: Floats, wanted: Floats) -> tuple[Floats, Integers]:
    """The intervals that lie in both sets, and for each the place in `own` that holds it."""
    first = np.searchsorted(wanted[:, 1], own[:, 0], "right")
    counts = np.maximum(np.searchsorted(wanted[:, 0], own[:, 1]) - first, 0)
    place, other = np.repeat(np.arange(len(own)), counts), spans(first, first + counts)
    starts = np.maximum(own[place, 0], wanted[other, 0])
    return np.column_stack([starts, np.minimum(own[place, 1], wanted[other, 1])]), place


def joined(intervals: ArrayLike) -> Floats:
    """The time that lies in any of some intervals, which may overlap or touch."""
    starts, stops = np.sort(np.asarray(intervals, np.float64), axis=0).T
    apart = starts[1:] > stops[:-1]
    pairs = np.column_stack([starts[np.append(True, apart)], stops[np.append(apart, True)]])
    return pairs[pairs[:, 1] > pairs[:, 0]]


def outside(gaps: Floats, start: float, stop: float) -> Floats:
    """The time from `start` to `stop` that lies in none of some gaps, which do not overlap."""
    edges = np.concatenate([[start], np.sort(gaps, axis=0).ravel(), [stop]]).reshape(-1, 2)
    return edges[edges[:, 1] > edges[:, 0]]


def cut_at(intervals: Floats, times: Floats) -> Floats:
    """The same time, in intervals that also end at each of some `times`."""
    edges = np.union1d(intervals, times)
    return common(intervals, np.column_stack([edges[:-1], edges[1:]]))[0]


def spans(starts: Integers, stops: Integers) -> Integers:
    """The ranges from each start to its stop, end to end."""
    lengths = stops - starts
    shifts = np.repeat(starts - (lengths.cumsum() - lengths), lengths)
    return np.asarray(np.arange(lengths.sum()) + shifts)


def checked_names(names: ArrayLike | None, shape: tuple[int, ...]) -> Numbers:
    """For an array of units × time."""
    count, length = shape
    if names is None and count > max(_MANY_UNITS, _SUSPICIOUSLY_TALL * length):
        raise InputError(
            f"The array has {count:,} rows, which are units, and only {length:,} columns, which "
            "are time. Transpose it; or if it is right, name its units with units=."
        )
    labels = np.arange(count) if names is None else np.asarray(names)
    if labels.shape != (count,):
        raise InputError(f"There are {labels.size:,} names for {count:,} units. Give: one each.")
    return labels


class Observed(Plottable, ABC):
    """Data are never changed: cutting them gives new ones, on the same clock."""

    intervals: Floats
    """A row (start, stop) for each stretch that was observed. A stop is not part of its stretch."""
    unit_names: Numbers
    """Empty for counts, which have been summed over units."""
    in_seconds: bool = True
    """Whether the clock counts seconds. Otherwise it counts steps of unknown length."""
    notes: tuple[str, ...] = ()
    """How the file was read."""
    epochs: Mapping[str, Floats] = MappingProxyType({})
    """The intervals that the file gives each label, such as a stage of sleep."""

    @property
    def start(self) -> float:
        return float(self.intervals[0, 0])

    @property
    def stop(self) -> float:
        return float(self.intervals[-1, 1])

    @property
    def duration(self) -> float:
        """The time that was observed, without the gaps."""
        return float(np.diff(self.intervals).sum())

    def select(
        self,
        start: float | None = None,
        stop: float | None = None,
        *,
        units: Iterable[Label] | Label | None = None,
        intervals: ArrayLike | None = None,
    ) -> Self:
        """The part from `start` up to `stop`, inside `intervals`, of the `units` named.

        Times are on the data's own clock. What lies between intervals counts as not observed.
        """
        chosen = self if units is None else self._of_units(self._places(units))
        if start is None and stop is None and intervals is None:
            return chosen
        for name, limit in {"start": start, "stop": stop}.items():
            finite(name, [0 if limit is None else limit])
        if start is not None and stop is not None and start >= stop:
            raise InputError(f"The start, {start:.10g}, must come before the stop, {stop:.10g}.")
        wanted = np.array(
            [[-math.inf if start is None else start, math.inf if stop is None else stop]]
        )
        if intervals is not None:
            wanted = common(checked_intervals(intervals), wanted)[0]
        pieces, places = common(self.intervals, wanted)
        if not pieces.size or (pieces[:, 0] >= pieces[:, 1]).any():
            raise InputError(
                f"Nothing was observed in the time selected. The data run from {self.start:.10g} "
                f"to {self.stop:.10g}."
            )
        return chosen._during(pieces, places)

    def _places(self, units: Iterable[Label] | Label) -> Integers:
        if not self.unit_names.size:
            raise InputError("These counts are summed over units, so no units can be selected.")
        is_many = isinstance(units, Iterable) and not isinstance(units, str)
        labels = list(cast(Iterable[Label], units)) if is_many else [units]
        place_of = {str(name): place for place, name in enumerate(self.unit_names)}
        if missing := [label for label in map(str, labels) if label not in place_of]:
            shown = ", ".join(list(place_of)[:12]) + (", …" if len(place_of) > 12 else "")
            raise InputError(f"There is no unit {missing[0]!r}. The units are: {shown}.")
        if not labels:
            raise InputError("units is empty. Give: at least one.")
        return np.unique([place_of[str(label)] for label in labels])

    _derived: tuple[str, ...] = ("values", "activity", "_counts")
    """An attribute, and those that are cached from it."""

    def _with(self, **attributes: Any) -> Self:
        twin = copy.copy(self)
        for name in self._derived[1:] if self._derived[0] in attributes else ():
            vars(twin).pop(name, None)
        vars(twin).update(attributes)
        return twin

    def noted(self, *notes: str) -> Self:
        """The same data, with other notes on how they were read."""
        return self._with(notes=notes)

    def with_epochs(self, rows: Iterable[tuple[str, float, float]]) -> Self:
        """The same data, with a (label, start, stop) for each epoch. Moments are none."""
        by_label: dict[str, list[tuple[float, float]]] = {}
        for label, start, stop in rows:
            if stop > start:
                by_label.setdefault(str(label), []).append((start, stop))
        return self._with(epochs={label: joined(own) for label, own in by_label.items()})

    @abstractmethod
    def _of_units(self, places: Integers) -> Self: ...

    @abstractmethod
    def _during(self, pieces: Floats, places: Integers) -> Self:
        """Each piece lies inside the interval at its place."""
