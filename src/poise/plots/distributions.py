"""Heavy-tailed distributions, and the power laws fitted to them."""

import math
from typing import TYPE_CHECKING, Literal

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike, NDArray

from poise.core.arrays import Floats
from poise.core.errors import unknown_name
from poise.core.passes import is_whole
from poise.plots import style

if TYPE_CHECKING:
    from poise.analysis.fitting import PowerLawFit

Kind = Literal["density", "cdf", "ccdf"]

_Y_LABELS = {"density": "probability density", "cdf": "P(X ≤ x)", "ccdf": "P(X ≥ x)"}
_BINS_PER_DECADE = 8
_MARKS = 300
_ROUNDING = 1e-7
_MOST_REPEATED = 10**7


def log_binned(ordered: Floats, discrete: bool) -> tuple[Floats, Floats]:
    """The centres and densities of the occupied logarithmic bins of sorted positive values.

    For integers the edges are integers, and a bin's width is the number of integers in it.
    """
    low, high = ordered[0], ordered[-1] + 1 if discrete else ordered[-1] * (1 + 1e-9)
    bins = int(np.clip(_BINS_PER_DECADE * math.log10(high / low), 12, 200))
    edges = np.geomspace(low, high, bins + 1)
    edges = np.unique(edges.round()) if discrete else edges
    counts = np.diff(np.append(ordered.searchsorted(edges[:-1]), ordered.size))
    centres = np.sqrt(edges[:-1]) * np.sqrt(edges[1:] - discrete)
    return centres[counts > 0], (counts / np.diff(edges) / ordered.size)[counts > 0]


def _cumulative(ordered: Floats, kind: Kind) -> tuple[Floats, Floats]:
    """The distribution function at enough of the values to show its shape on any axis."""
    from_top = ordered.size - np.geomspace(1, ordered.size, _MARKS).round().astype(int)
    by_value = ordered[:-1].searchsorted(np.geomspace(ordered[0], ordered[-1], _MARKS))
    marks = np.unique(ordered[np.append(from_top, by_value)])
    if kind == "cdf":
        return marks, ordered.searchsorted(marks, "right") / ordered.size
    return marks, 1 - ordered.searchsorted(marks) / ordered.size


def fitted_curve(ordered: Floats, fit: "PowerLawFit", kind: Kind) -> tuple[Floats, Floats]:
    """The law over its range, scaled to the share of the values that lie there."""
    start = ordered.searchsorted(fit.xmin * (1 - _ROUNDING))
    stop = ordered.searchsorted((fit.xmax or math.inf) * (1 + _ROUNDING), "right")
    x = np.geomspace(fit.xmin, ordered[stop - 1], _MARKS)
    x = np.unique((x / fit.spacing).round()) * fit.spacing if fit.discrete else x
    law = {"density": fit.density, "cdf": fit.cdf, "ccdf": fit.ccdf}[kind](x)
    outside = {"density": 0, "cdf": start, "ccdf": ordered.size - stop}[kind]
    y = (outside + (stop - start) * law) / ordered.size
    # A bounded law's P(X ≥ x) falls to zero, which would stretch a logarithmic axis without end.
    shown = y >= (0.1 / ordered.size if kind == "ccdf" else 0)
    return x[shown], y[shown]


def _repeated(values: Floats, counts: NDArray[np.integer]) -> Floats:
    """Each value as often as it occurred; beyond what a figure can show, evenly thinned."""
    thinning = max(1, counts.sum() / _MOST_REPEATED)
    return np.repeat(values, np.diff(np.rint(counts.cumsum() / thinning), prepend=0).astype(int))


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
    ordered = np.array(values, float).ravel()
    if weights is not None:
        ordered = _repeated(ordered, np.asarray(weights))
    ordered.sort()
    ordered = ordered[ordered.searchsorted(0, "right") : ordered.searchsorted(math.inf)]
    if ordered.size == 0:
        return ax
    discrete = fit.discrete if fit else is_whole(ordered)
    spacing = fit.spacing if fit else 1
    multiples = ordered if spacing == 1 else (ordered / spacing).round()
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
            *fitted_curve(ordered, fit, kind),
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
