"""Figures of a run: rasters, activity, weights and degrees. `inh=True` picks SORN's inhibitors."""

import itertools
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator

from poise.core.errors import InputError
from poise.core.passes import add_at
from poise.data import Counts
from poise.plots import course, style
from poise.running.electrode import events
from poise.running.recording import GLIMPSE, Recording

_MOST_UNITS, _MOST_DOTS = 400, 30_000
_MOST_LINKS = 20_000
_ABOVE: Any = {
    "ncols": 3,
    "loc": "lower left",
    "bbox_to_anchor": (0, 1),
    "handlelength": 1,
    "borderaxespad": 0,
}
LINK_LEGEND = (
    "Blue links excite and red ones inhibit. Since the panel before, full squares were gained, "
    "pale ones kept and crosses lost."
)


def _population(recording: Recording, inh: bool) -> tuple[str, str, str]:
    """The suffix of its channels, its name and its colour."""
    if "activity_inh" not in recording.channels:
        return "", "units", style.BLUE
    return ("_inh", "inhibitory units", style.RED) if inh else ("", "excitatory units", style.BLUE)


def _step_axis(ax: Axes, first: int, last: int) -> None:
    ax.set(xlabel="Step", xlim=(first, max(last, first + 1)))
    excerpt = first > last / 10  # its labels need every digit, so there is room for fewer
    ax.xaxis.set_major_locator(MaxNLocator(2 if excerpt else 5, integer=True, steps=[1, 2, 5, 10]))
    ax.xaxis.set_major_formatter("{x:,.0f}" if excerpt else EngFormatter(sep=""))


def _spikes(recording: Recording, ax: Axes, late: bool, inh: bool, above: int = 0) -> int:
    """Draws one population `above` some rows, and returns the rows that are taken then."""
    suffix, _, colour = _population(recording, inh)
    channel = f"{'late' if late else 'early'}_spikes{suffix}"
    spikes, packed = recording.raster(channel, units=_MOST_UNITS), getattr(recording, channel)
    first = recording.stop - len(spikes) if late else recording.start
    rows: int = recording.info["raster_widths"][f"spikes{suffix}"]
    if rows > _MOST_UNITS and np.count_nonzero(packed) <= _MOST_DOTS:
        steps, units = events(packed)
        ax.plot(first + steps, above + units, ".", color=colour, markersize=2, markeredgewidth=0)
    elif spikes.size:
        rows, colours = spikes.shape[1], ListedColormap(["white", colour])
        extent = (first, first + len(spikes), above, above + rows)
        ax.imshow(spikes.T, colours, vmin=0, vmax=1, aspect="auto", origin="lower", extent=extent)
    _step_axis(ax, first, first + len(spikes))
    ax.set(ylabel="Unit", ylim=(0, above + rows))
    return above + rows


def raster(
    recording: Recording, ax: Axes | None = None, *, late: bool = False, inh: bool = False
) -> Axes:
    """The spikes in the first, or the last, steps of a run; of up to 400 units, unless sparse."""
    _spikes(recording, ax := style.axis_or_new(ax), late, inh)
    ax.set_title(f"{_population(recording, inh)[1].capitalize()}, {'late' if late else 'early'}")
    return ax


def stacked_rasters(recording: Recording, ax: Axes | None = None, *, late: bool = False) -> Axes:
    """A SORN's `raster`, with the inhibitory units above the excitatory ones."""
    ax = style.axis_or_new(ax)
    _spikes(recording, ax, late, True, _spikes(recording, ax, late, False))
    ax.set_title("Late" if late else "Early")
    return ax


def activity(
    recording: Recording, ax: Axes | None = None, *, zoom: bool = False, inh: bool = False
) -> Axes:
    """Active units over the whole run, as mean and range, or step by step at its end."""
    ax, (suffix, name, colour) = style.axis_or_new(ax), _population(recording, inh)
    counts = recording.counts(f"activity{suffix}").values[-GLIMPSE if zoom else 0 :]
    first = recording.stop - counts.size
    if counts.size:
        course.counts(Counts(counts, start=first), ax, color=colour)
    _step_axis(ax, first, recording.stop)
    ax.set_ylabel(ax.get_ylabel().replace("Activity", f"Active {name}"))
    return ax


def activity_histogram(
    recording: Recording, ax: Axes | None = None, *, skip: int = 0, inh: bool = False
) -> Axes:
    """How often each number of units is active, after the first `skip` steps."""
    ax, (suffix, name, colour) = style.axis_or_new(ax), _population(recording, inh)
    values = recording.counts(f"activity{suffix}").values[skip:]
    if values.size:
        counts = add_at(np.zeros(values.max() + 1, np.int64), values)
        edges = np.arange(counts.size + 1) - 0.5
        ax.stairs(counts / counts.sum(), edges, fill=True, color=colour, alpha=0.7)
        ax.set_yscale("log")
    ax.set(xlabel=f"Active {name}", ylabel="Share of steps")
    return ax


def both_populations(view: Callable[..., Axes], recording: Recording, ax: Axes) -> Axes:
    """`activity` or `activity_histogram` of a SORN's two kinds of unit, in one axis."""
    for inh in (False, True):
        view(recording, ax, inh=inh)
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_label_text(axis.get_label_text().replace("inhibitory ", ""))
    return ax


def over_time(
    recording: Recording, channels: Mapping[str, str], ax: Axes | None = None, *, ylabel: str = ""
) -> Axes:
    """Slow channels, such as {"degree_exc": "K+", "degree_inh": "K−"}, with their labels."""
    ax = style.axis_or_new(ax)
    for (channel, label), colour in zip(channels.items(), style.CYCLE, strict=False):
        values = getattr(recording, channel)
        ax.plot(recording.sample_steps, values, color=colour, linewidth=1, label=label)
    _step_axis(ax, recording.start, recording.stop)
    ax.set(ylabel=ylabel or next(iter(channels.values())))
    if all((getattr(recording, channel) >= 0).all() for channel in channels):
        ax.set_ylim(bottom=0)
    if len(channels) > 1:
        ax.legend()
    return ax


def connection_fraction(recording: Recording, ax: Axes | None = None, *, log: bool = False) -> Axes:
    """The share of possible EE synapses that exist; `log` spreads out the early steps."""
    ax = over_time(recording, {"connection_fraction": "EE connection fraction"}, ax)
    if log and recording.sample_steps.size > 2:
        ax.set(xlim=(recording.sample_steps[1], recording.stop), xscale="log")
    return ax


def mean_weight(recording: Recording, matrix: str | None = None, ax: Axes | None = None) -> Axes:
    """The mean weight of the existing synapses of "ee", "ei" or "ie"; by default, of each."""
    matrices = [matrix] if matrix else recording.info["matrix_shapes"]
    channels = {f"mean_weight_{each}": each.upper() for each in matrices}
    label = f"Mean {matrix.upper()} weight" if matrix else "Mean weight"
    ax = over_time(recording, channels, ax, ylabel=label)
    ax.set_ylim(0, 1.15 * max(getattr(recording, each).max(initial=1e-3) for each in channels))
    if not matrix:
        ax.legend(**_ABOVE)
    return ax


def synapses(recording: Recording, matrix: str, ax: Axes | None = None) -> Axes:
    """The weights of the recorded single synapses of one matrix."""
    ax = style.axis_or_new(ax)
    for column, (name, post, pre) in enumerate(recording.synapses):
        if name == matrix:
            weights = recording.synapse_weights[:, column]
            ax.plot(recording.sample_steps, weights, linewidth=0.7, label=f"{pre}→{post}")
    _step_axis(ax, recording.start, recording.stop)
    ax.set(ylabel=f"Single {matrix.upper()} weights")
    if 0 < len(ax.lines) <= 6:
        ax.legend(**_ABOVE)
    return ax


def weight_distribution(weights: Any, ax: Axes | None = None, *, label: str = "Weight") -> Axes:
    """A histogram of the positive entries of a dense matrix, on a logarithmic axis."""
    ax, positive = style.axis_or_new(ax), weights[weights > 0]
    if positive.size:
        counts, edges = np.histogram(np.log10(positive), 40)
        ax.stairs(counts, 10**edges, fill=True, color=style.BLUE)
        ax.set_xscale("log")
    ax.set(xlabel=label, ylabel="Synapses")
    return ax


def link_changes(weights: Any, before: Any, ax: Axes | None = None, *, title: str = "") -> Axes:
    """A sparse signed matrix, with the links that it gained and lost since an earlier one.

    Positive links are blue and negative ones red. Older ones are pale, and lost ones are crosses.
    """
    ax, n = style.axis_or_new(ax), weights.shape[0]
    kept = weights * before > 0
    gained, lost = (weights != 0) > kept, (before != 0) > kept
    size = float(np.clip(150 / n, 1.5, 7))
    looks = ((before, lost, "x", 1), (weights, kept, "s", 0.3), (weights, gained, "s", 1))
    for matrix, links, marker, alpha in looks:
        for sign, colour in ((1, style.BLUE), (-1, style.RED)):
            own = (sign * matrix * links > 0).nonzero()
            post, pre = (index[:: 1 + links.nnz // _MOST_LINKS] for index in own)
            edge = size / 6 * (marker == "x")
            ax.plot(pre, post, marker, color=colour, alpha=alpha, ms=size, markeredgewidth=edge)
    ax.set(xlim=(-0.5, n - 0.5), ylim=(n - 0.5, -0.5), xlabel="Source", ylabel="Target")
    counts = f"{kept.nnz:,} kept, {gained.nnz:,} gained, {lost.nnz:,} lost"
    ax.set_title(f"{title}\n{counts}" if title else counts)
    return ax


def link_panels(recording: Recording, most: int) -> list[Callable[[Axes], Axes]]:
    """`link_changes` at up to `most` successive snapshots of a rewiring run."""
    steps = recording.snapshot_steps
    shown = steps[:: max(1, -(-(len(steps) - 1) // most))]
    matrices = [recording.weights("weights", step) for step in shown]
    return [
        partial(link_changes, now, before, title=f"Step {step:,}")
        for step, (before, now) in zip(shown[1:], itertools.pairwise(matrices), strict=True)
    ]


def link_history(recording: Recording, columns: int = 5, most: int = 30) -> Figure:
    """The signed matrix of a rewiring run with `Record(weights_every=...)`, in a grid of panels."""
    from matplotlib import pyplot

    if "snapshot_weights" not in recording.channels or not (panels := link_panels(recording, most)):
        raise InputError("This needs two snapshots. Give: record=poise.Record(weights_every=...).")
    rows = -(-len(panels) // columns)
    figure = pyplot.figure(figsize=(2.9 * columns, 3.1 * rows), layout="constrained")
    for place, draw in enumerate(panels, 1):
        draw(figure.add_subplot(rows, columns, place)).label_outer()
    figure.supxlabel(LINK_LEGEND)
    return figure
