"""Heavy-tailed distributions, and the power laws fitted to them."""

import math
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from poise.core.arrays import Floats, non_negative
from poise.core.errors import InputError, unknown_name
from poise.core.passes import Frequencies, is_whole
from poise.plots import style

if TYPE_CHECKING:
    from poise.analysis.fitting import PowerLawFit

Kind = Literal["density", "cdf", "ccdf"]

_Y_LABELS = {"density": "probability density", "cdf": "P(X ≤ x)", "ccdf": "P(X ≥ x)"}
_BINS_PER_DECADE = 8
_MARKS = 300
_ROUNDING = 1e-7


class Ranked(NamedTuple):
    """A sample's positive values, in order. One entry may stand for many that are equal."""

    values: Floats
    below: Floats
    """How many of the sample come before each, and at the end how many there are."""

    @classmethod
    def of(cls, sample: ArrayLike, weights: ArrayLike | None = None) -> "Ranked":
        values = np.asarray(sample).ravel()
        if weights is None and values.dtype.kind != "i":  # few repeat, so counting saves nothing
            (values := values.astype(float)).sort()
            values = values[values.searchsorted(0, "right") : values.searchsorted(math.inf)]
            return cls(values, np.arange(values.size + 1.0))
        if weights is None:
            seen = Frequencies(values)
            values, counts = seen.values, seen.counts
        else:
            if (amounts := non_negative("weights", weights)).size != values.size:
                raise InputError(f"There are {values.size:,} values but {amounts.size:,} weights.")
            values, place = np.unique(values.astype(float), return_inverse=True)
            counts = np.bincount(place, amounts)
        shown = (values > 0) & (values < math.inf) & (counts > 0)
        return cls(values[shown].astype(float), np.append(0.0, counts[shown].cumsum()))

    def share_below(self, x: ArrayLike, side: Literal["left", "right"] = "left") -> Floats:
        return np.asarray(self.below[self.values.searchsorted(x, side)] / self.below[-1])


def log_binned(sample: Ranked, discrete: bool) -> tuple[Floats, Floats]:
    """The centres and densities of the occupied logarithmic bins.

    For integers the edges are integers, and a bin's width is the number of integers in it.
    """
    low, greatest = sample.values[[0, -1]]
    high = greatest + 1 if discrete else greatest * (1 + 1e-9)
    high = high if discrete or greatest > low else 10 * low  # one value spans no range
    bins = int(np.clip(_BINS_PER_DECADE * math.log10(high / low), 12, 200))
    edges = np.geomspace(low, high, bins + 1)
    edges = np.unique(edges.round()) if discrete else edges
    shares = np.diff(np.append(sample.share_below(edges[:-1]), 1))
    centres = np.sqrt(edges[:-1]) * np.sqrt(edges[1:] - discrete)
    return centres[shares > 0], (shares / np.diff(edges))[shares > 0]


def _cumulative(sample: Ranked, kind: Kind) -> tuple[Floats, Floats]:
    """The distribution function at enough of the values to show its shape on any axis."""
    values, below = sample
    ranks = below[-1] - np.geomspace(1, below[-1], _MARKS).round()
    from_top = below[1:].searchsorted(ranks, "right")
    by_value = values[:-1].searchsorted(np.geomspace(values[0], values[-1], _MARKS))
    marks = np.unique(values[np.append(from_top, by_value)])
    if kind == "cdf":
        return marks, sample.share_below(marks, "right")
    return marks, 1 - sample.share_below(marks)


def fitted_curve(sample: Ranked, fit: "PowerLawFit", kind: Kind) -> tuple[Floats, Floats]:
    """The law over its range, scaled to the share of the values that lie there."""
    end = (fit.xmax or math.inf) * (1 + _ROUNDING)
    start, stop = sample.share_below(fit.xmin * (1 - _ROUNDING)), sample.share_below(end, "right")
    x = np.geomspace(fit.xmin, sample.values[sample.values.searchsorted(end, "right") - 1], _MARKS)
    x = np.unique((x / fit.spacing).round()) * fit.spacing if fit.discrete else x
    law = {"density": fit.density, "cdf": fit.cdf, "ccdf": fit.ccdf}[kind](x)
    y = {"density": 0, "cdf": start, "ccdf": 1 - stop}[kind] + (stop - start) * law
    # A bounded law's P(X ≥ x) falls to zero, which would stretch a logarithmic axis without end.
    shown = y >= (0.1 / sample.below[-1] if kind == "ccdf" else 0)
    return x[shown], y[shown]


def distribution(
    values: ArrayLike,
    fit: "PowerLawFit | None" = None,
    *,
    weights: ArrayLike | None = None,
    kind: Kind = "density",
    label: str = "",
    color: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw the distribution of the positive values, and a fitted law over its range.

    Call it again with the same `ax` to add another data set; `label` names each in the legend.
    """
    if kind not in _Y_LABELS:
        raise unknown_name("kind", kind, _Y_LABELS)
    ax = style.axis_or_new(ax)
    ax.set_ylabel(_Y_LABELS[kind])
    sample = Ranked.of(values, weights)
    if sample.values.size == 0:
        return ax
    discrete = fit.discrete if fit else is_whole(sample.values)
    spacing = fit.spacing if fit else 1
    multiples = sample if spacing == 1 else Ranked((sample.values / spacing).round(), sample.below)
    x, y = log_binned(multiples, discrete) if kind == "density" else _cumulative(multiples, kind)
    x = x * spacing
    # matplotlib leaves a label that starts with an underscore out of the legend.
    name = style.literal(label).replace("_", "\N{ZERO WIDTH SPACE}_", label.startswith("_"))
    size = 3.5 if kind == "density" else 2.5
    joined = "o" if fit or kind == "density" else "o-"
    (points,) = ax.plot(x, y, joined, ms=size, mew=0, linewidth=0.8, color=color, label=name)
    if fit:
        exponent = f"exponent {fit.exponent:.2f}"
        ink = points.get_color() if label else style.INK
        ax.plot(
            *fitted_curve(sample, fit, kind),
            color=ink,
            linewidth=1,
            label="" if label else exponent,
        )
        if label:
            points.set_label(f"{name}, {exponent}")
    ax.set(xscale="log", yscale="linear" if kind == "cdf" else "log")
    if label or fit:
        ax.legend(loc="lower right" if kind == "cdf" else "lower left", markerscale=1.5)
    return ax
