"""A series cut into pieces that no lagged pair crosses, and gathered into blocks to resample."""

import functools
from collections.abc import Iterator

import numpy as np

from poise.analysis import _bootstrap
from poise.analysis.fourier import Fourier
from poise.core.arrays import Floats, Integers
from poise.core.passes import Centred, dot
from poise.core.threads import threads_for_pass

SHORTEST_PIECE = 8
_SINGLE_PRECISION_FROM = 2**22
"""From so many steps on it is worth its rounding, which is a thousandth of their sampling error."""


def usual_length(lengths: Integers) -> int:
    """Half of the steps lie in stretches of this length or more."""
    ordered = np.sort(lengths)
    return int(ordered[np.searchsorted(ordered.cumsum(), ordered.sum() / 2)])


class Pieces:
    """Each segment is cut into equal pieces, so that there are `wanted` in all, or more."""

    def __init__(self, centred: Centred, segments: Integers, wanted: int) -> None:
        cuts = np.minimum(-(-segments * wanted // segments.sum()), segments // SHORTEST_PIECE)
        self._values, self.were_cut = centred, bool(cuts.max() > 1)
        self._lengths = np.repeat(segments // np.maximum(cuts, 1), cuts)
        place = np.arange(cuts.sum()) - np.repeat(cuts.cumsum() - cuts, cuts)
        self._starts = np.repeat(segments.cumsum() - segments, cuts) + place * self._lengths
        self.size = int(self._lengths.sum())
        before = self._lengths.cumsum() - self._lengths
        most_blocks = min(self._lengths.size, 2 * _bootstrap.BLOCKS)
        self._block = np.unique(before * most_blocks // self.size, return_inverse=True)[1]
        self._blocks = int(self._block[-1]) + 1

    @property
    def usual_length(self) -> int:
        return usual_length(self._lengths)

    def _alike(self, dtype: str = "f8") -> Iterator[tuple[int, Floats]]:
        """A block's number, and those of its pieces that have one length, as rows."""
        for block in range(self._blocks):
            starts, lengths = (each[self._block == block] for each in (self._starts, self._lengths))
            values = self._values.part(slice(starts[0], starts[-1] + lengths[-1]), dtype)
            if starts.size == 1:  # usual, and it takes no copy
                yield block, values[None]
                continue
            for length in np.unique(lengths):
                windows = np.lib.stride_tricks.sliding_window_view(values, length)
                yield block, windows[starts[lengths == length] - starts[0]]

    def pairs(self, last: int) -> Integers:
        """The number of pairs at each lag from 1 to `last`."""
        lengths, counts = np.unique(self._lengths, return_counts=True)
        lags = np.arange(1, last + 1)
        return np.asarray(
            sum(n * np.maximum(length - lags, 0) for length, n in zip(lengths, counts, strict=True))
        )

    def lagged_products(self, last: int) -> Floats:
        """Σ_t x(t) x(t + k) for k = 1 … last, in each block."""
        is_narrow = self._values.values.itemsize <= 4  # larger numbers' products could overflow
        dtype = "f4" if is_narrow and self.size >= _SINGLE_PRECISION_FROM else "f8"
        products, of_length = np.zeros((self._blocks, last), dtype), functools.lru_cache(1)(Fourier)
        for block, rows in self._alike(dtype):
            reach = min(last, rows.shape[1] - 1)
            fourier = of_length(rows.shape[1] + reach, dtype, threads_for_pass(self.size))
            products[block, :reach] += fourier.lagged_products(fourier.power(rows))[1 : reach + 1]
        return products

    def regression_slopes(self, products: Floats, pooled: int) -> Floats:
        """r_k = Cov(x(t), x(t + k)) / Var(x(t)) over `pooled` lags at a time, in each resample."""
        last = products.shape[1]
        sums = np.zeros((4, self._blocks, last))
        for block, rows in self._alike():
            reach = min(last, rows.shape[1] - 1)
            head, tail, total = rows[:, :reach], rows[:, : -reach - 1 : -1], rows.sum()
            sums[:, block, :reach] += [
                rows.size - len(rows) * np.arange(1, reach + 1),
                total - tail.sum(axis=0).cumsum(),
                total - head.sum(axis=0).cumsum(),
                dot(rows.ravel(), rows.ravel()) - (tail**2).sum(axis=0).cumsum(),
            ]
        pairs, earlier, later, squares, both = (
            _bootstrap.resampled(each.reshape(self._blocks, -1, pooled).sum(2))
            for each in (*sums, products)
        )
        with np.errstate(invalid="ignore", divide="ignore"):
            return np.asarray((both - earlier * later / pairs) / (squares - earlier**2 / pairs))
