"""Figures of a recording's course, on its own clock. Time that was not observed is grey."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from matplotlib.ticker import MaxNLocator

from poise.core.arrays import Floats
from poise.core.passes import Centred, add_at, parts
from poise.data import Activity, Counts, Raster, Spikes
from poise.plots import style

_MOST_POINTS = 1000
_MOST_ROWS = 200
_ROUNDING = 0.01
"""Of a step. A time on the edge of a column must not fall short of it."""


def in_stretches(data: Counts) -> Floats:
    """Rows of time and of the lowest, highest and mean activity, with NaN between segments."""
    values = data.values
    starts = np.union1d(np.arange(0, values.size, -(-values.size // _MOST_POINTS)), data.offsets)
    mean = Centred(values, starts).means
    lowest, highest = np.minimum.reduceat(values, starts), np.maximum.reduceat(values, starts)
    rows = np.stack([data.time_of(starts), lowest, highest, mean])
    return np.insert(rows, starts.searchsorted(data.offsets[1:]), np.nan, axis=1)


def unit_image(data: Spikes | Raster, step: float) -> tuple[Floats, float]:
    """Activity by unit and stretch of whole steps, and where that ends. Many units share a mean."""
    count, span = data.unit_names.size, max(round((data.stop - data.start) / step), 1)
    merged, rows = -(-2 * span // _MOST_POINTS), min(count, _MOST_ROWS)
    image = np.zeros((rows, columns := -(-span // merged)))
    row_of = np.arange(count) * rows // count
    first_cell = row_of * columns
    if isinstance(data, Spikes):
        unit, times, amounts = data.unit_index, data.times, None
    else:
        entries = data.sparse.tocoo()
        unit, times, amounts = entries.row, data.time_of(entries.col), entries.data
    for part in parts(times.size):
        column = ((times[part] - data.start) / step + _ROUNDING).astype(np.int64) // merged
        cell = first_cell.take(unit[part]) + np.minimum(column, columns - 1)
        add_at(image.ravel(), cell, None if amounts is None else amounts[part])
    return image / np.bincount(row_of)[:, None], data.start + columns * merged * step


def counts(
    data: Counts, ax: Axes | None = None, *, threshold: float | None = None, color: str = style.BLUE
) -> Axes:
    """Activity against time. A long series is drawn as its range and mean in short stretches."""
    ax, (time, low, high, mean) = style.axis_or_new(ax), in_stretches(data)
    ax.fill_between(time, low, high, color=color, alpha=0.35, linewidth=0)
    ax.plot(time, mean, color=color, linewidth=0.7)
    if threshold:
        ax.axhline(threshold, color=style.RED, linewidth=1, label="threshold")
        ax.legend(loc="upper right", frameon=True, edgecolor="none")
    per = f" in {1000 * data.spacing:.4g} ms" if data.in_seconds else ""
    merged = "\n(mean and range)" * (data.values.size > _MOST_POINTS)
    ax.set_ylabel(f"Activity{per}{merged}")
    ax.autoscale(axis="y")  # also for what the axis held before
    ax.set_ylim(bottom=0)
    return _clock(data, ax)


def units(data: Spikes | Raster, ax: Axes | None = None, *, step: float | None = None) -> Axes:
    """Each unit's activity, darker for more. Beyond 200 units, neighbours share a row."""
    step = step or getattr(data, "spacing", 0) or (data.stop - data.start) / _MOST_POINTS
    ax, (image, stop) = style.axis_or_new(ax), unit_image(data, step)
    darkest = np.quantile(image[image > 0], 0.98) if image.any() else 1
    extent = (data.start, stop, 0, data.unit_names.size)
    norm = PowerNorm(0.5, 0, darkest)
    ax.imshow(
        image, "Greys", norm, aspect="auto", interpolation="nearest", origin="lower", extent=extent
    )
    ax.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    ax.set(ylabel="Unit")
    return _clock(data, ax)


def _clock(data: Activity, ax: Axes) -> Axes:
    if len(data.intervals) > 1:
        begin, end = data.intervals[:-1, 1], data.intervals[1:, 0]
        gaps = np.column_stack([begin, end - begin]).tolist()
        ax.broken_barh(gaps, (0, 1), transform=ax.get_xaxis_transform(), facecolor="#dddddd")
    ax.set(xlabel="Time (s)" if data.in_seconds else "Step", xlim=(data.start, data.stop))
    ax.xaxis.set_major_formatter("{x:,.10g}")
    ax.locator_params("x", nbins=4)  # an excerpt's labels are long
    return ax
