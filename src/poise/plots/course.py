"""Figures of a recording's course, on its own clock. Time that was not observed is grey."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from matplotlib.ticker import MaxNLocator

from poise.core.arrays import Floats
from poise.data import Counts, Raster
from poise.data.binned import Binned
from poise.plots import style

_MOST_POINTS = 1000
_MOST_ROWS = 200


def in_stretches(data: Counts) -> Floats:
    """Rows of time and of the lowest, highest and mean activity, with NaN between segments."""
    values = data.activity
    starts = np.union1d(np.arange(0, values.size, -(-values.size // _MOST_POINTS)), data.offsets)
    mean = np.add.reduceat(values, starts, dtype=np.float64) / np.diff(starts, append=values.size)
    lowest, highest = np.minimum.reduceat(values, starts), np.maximum.reduceat(values, starts)
    rows = np.stack([data.time_of(starts), lowest, highest, mean])
    return np.insert(rows, starts.searchsorted(data.offsets[1:]), np.nan, axis=1)


def unit_image(data: Raster) -> tuple[Floats, float]:
    """Activity by unit and stretch of time, and where that ends. Many units share rows."""
    entries, count = data.sparse.tocoo(), data.unit_names.size
    span = round((data.stop - data.start) / data.spacing)
    merged, rows = -(-2 * span // _MOST_POINTS), min(count, _MOST_ROWS)
    columns = -(-span // merged)
    place = np.rint((data.time_of(entries.col) - data.start) / data.spacing).astype(np.int64)
    cell = entries.row.astype(np.int64) * rows // count * columns + place // merged
    image = np.bincount(cell, entries.data, rows * columns)[: rows * columns].reshape(rows, -1)
    return np.asarray(image, float), data.start + columns * merged * data.spacing


def counts(
    data: Counts, ax: Axes | None = None, *, threshold: float | None = None, color: str = style.BLUE
) -> Axes:
    """Activity against time. A long series is drawn as its range and mean in short stretches."""
    ax, (time, low, high, mean) = style.axis_or_new(ax), in_stretches(data)
    ax.fill_between(time, low, high, color=color, alpha=0.35, linewidth=0)
    ax.plot(time, mean, color=color, linewidth=0.7)
    if threshold:
        ax.axhline(threshold, color=style.RED, linewidth=1, label="threshold")
        ax.legend(loc="upper right")
    per = f" in {1000 * data.spacing:.4g} ms" if data.in_seconds else ""
    merged = "\n(mean and range)" * (data.activity.size > _MOST_POINTS)
    ax.set(ylabel=f"Activity{per}{merged}", ylim=(0, None))
    return _clock(data, ax)


def units(data: Raster, ax: Axes | None = None) -> Axes:
    """Each unit's activity, darker for more. Beyond 200 units, neighbours share a row."""
    ax, (image, stop) = style.axis_or_new(ax), unit_image(data)
    darkest = np.quantile(image[image > 0], 0.98) if image.any() else 1
    extent = (data.start, stop, 0, data.unit_names.size)
    norm = PowerNorm(0.5, 0, darkest)
    ax.imshow(
        image, "Greys", norm, aspect="auto", interpolation="nearest", origin="lower", extent=extent
    )
    ax.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    ax.set(ylabel="Unit")
    return _clock(data, ax)


def _clock(data: Binned, ax: Axes) -> Axes:
    if len(data.intervals) > 1:
        begin, end = data.intervals[:-1, 1], data.intervals[1:, 0]
        gaps = np.column_stack([begin, end - begin]).tolist()
        ax.broken_barh(gaps, (0, 1), transform=ax.get_xaxis_transform(), facecolor="#dddddd")
    ax.set(xlabel="Time (s)" if data.in_seconds else "Step", xlim=(data.start, data.stop))
    ax.xaxis.set_major_formatter("{x:,.10g}")
    ax.locator_params("x", nbins=4)  # an excerpt's labels are long
    return ax
