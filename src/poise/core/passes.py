"""Passes over long arrays that take little memory beside the arrays themselves."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from poise.core.arrays import Floats, Integers, Numbers

_AT_ONCE = 2**15
"""So many values stay in the cache."""
_SHORT_FROM = 2**22
"""Fewer values are not worth 16 bits, for which each kernel has to be compiled again."""
_HEADROOM = 8
_COUNTED_UP_TO = 4


def parts(stop: int, first: int = 0) -> Iterator[slice]:
    for start in range(first, stop, _AT_ONCE):
        yield slice(start, min(start + _AT_ONCE, stop))


def overlapping(values: Numbers) -> Iterator[Numbers]:
    """Parts that share one value, so that each pair of neighbours lies in exactly one."""
    return (values[part.start : part.stop + 1] for part in parts(values.size))


def count_where(test: Callable[[Numbers], Numbers], values: Numbers) -> int:
    return sum(int(np.count_nonzero(test(values[part]))) for part in parts(values.size))


def dot(one: Numbers, other: Numbers) -> float:
    """`@` would wake threads for each part, and wait for them on a busy computer."""
    return float(np.einsum("i,i", one, other, dtype=np.float64))


def is_whole(values: Numbers) -> bool:
    pieces = (values[part] for part in parts(len(values)))
    return values.dtype.kind in "biu" or all((np.floor(own) == own).all() for own in pieces)


def whole_type(greatest: int, size: int) -> type:
    """The narrowest worth using for so many whole numbers. It leaves room to add a few."""
    types = (np.int16, np.int32) if size >= _SHORT_FROM else (np.int32,)
    return next((own for own in types if _HEADROOM * int(greatest) < np.iinfo(own).max), np.int64)


def narrowed(values: Numbers) -> Numbers:
    """Numbers ≥ 0 in their `whole_type`, or as float64."""
    is_real = values.dtype.kind == "f"
    return np.ascontiguousarray(
        values, np.float64 if is_real else whole_type(values.max(initial=0), values.size)
    )


def add_at(totals: Numbers, places: Numbers, amounts: Numbers | None = None) -> Numbers:
    """Add the amounts, or ones, to `totals`, and return it. `numpy.bincount` would copy both."""
    ones = np.ones(min(places.size, _AT_ONCE), totals.dtype)
    for part in parts(places.size):
        own = ones[: part.stop - part.start] if amounts is None else amounts[part]
        np.add.at(totals, places[part], own.astype(totals.dtype, copy=False))
    return totals


def repeated(values: Numbers, edges: Integers, part: slice) -> Numbers:
    """`numpy.repeat(values, numpy.diff(edges))[part]`, for edges from 0."""
    first, last = edges.searchsorted(part.start, "right") - 1, edges.searchsorted(part.stop)
    lengths = np.diff(edges[first : last + 1].clip(part.start, part.stop))
    return values[first:last].repeat(lengths)


class Centred:
    """A series less the mean of each of its windows, which begin at `starts`."""

    def __init__(self, values: Numbers, starts: Integers | Sequence[int] = (0,)) -> None:
        self.values, self._edges = values, np.append(starts, values.size)
        self.lengths, sums = np.diff(self._edges), np.zeros(len(starts))
        for part in parts(values.size):
            first = self._edges.searchsorted(part.start, "right") - 1
            inside = self._edges[first : self._edges.searchsorted(part.stop)] - part.start
            own = np.add.reduceat(values[part], inside.clip(0), dtype=np.float64)
            sums[first : first + own.size] += own
        self.means: Floats = sums / self.lengths

    def part(self, part: slice, dtype: str = "f8") -> Floats:
        means = repeated(self.means, self._edges, part) if self.means.size > 1 else self.means
        centred = np.empty(part.stop - part.start, dtype)
        np.subtract(self.values[part], means, out=centred, casting="same_kind")
        return centred

    def variance(self) -> float:
        pieces = (self.part(part) for part in parts(self.values.size))
        return float(sum(dot(piece, piece) for piece in pieces) / self.values.size)


def standard_deviation(values: Numbers) -> float:
    return float(Centred(values).variance() ** 0.5)


class Frequencies:
    """The sorted distinct `values` of an array, and the `counts` of how often each occurs.

    Small whole numbers are counted, which is far faster than sorting them.
    """

    def __init__(self, values: Numbers, where: Numbers | None = None) -> None:
        self._place_of: Integers | None = None
        if not _are_countable(values):
            self.values, self.counts = np.unique(
                values if where is None else values[where], return_counts=True
            )
            return
        counts = add_at(np.zeros(values.max() + 1, np.int64), values, where)
        self.values = np.flatnonzero(counts)
        self.counts, self._place_of = counts[self.values], np.cumsum(counts > 0) - 1

    def places(self, some: Numbers) -> Integers:
        """Of some of the array's values, among the distinct ones."""
        table = self._place_of
        return self.values.searchsorted(some) if table is None else table.take(some)

    def ranked(self, rank: int) -> float:
        """The value at a place of the sorted array."""
        return self.values[self.counts.cumsum().searchsorted(rank, "right")].item()  # type: ignore[no-any-return]

    def median(self) -> float:
        size = int(self.counts.sum())
        return (self.ranked((size - 1) // 2) + self.ranked(size // 2)) / 2


def _are_countable(values: Numbers) -> bool:
    has_integers = values.dtype.kind == "i" and values.size
    return bool(has_integers and values.min() >= 0 and values.max() <= _COUNTED_UP_TO * values.size)


def numbered(labels: Numbers) -> tuple[Numbers, Numbers]:
    """The sorted distinct labels, and each label's place among them; the labels, if they are it."""
    if not _are_countable(labels):
        return np.unique(labels, return_inverse=True)
    found = Frequencies(labels)
    is_own_place = found.values[-1] + 1 == found.values.size
    return found.values, labels if is_own_place else found.places(labels)
