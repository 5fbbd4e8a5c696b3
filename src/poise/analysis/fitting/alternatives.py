"""Likelihood ratios of a power law against other laws on the same range.

Each rival is given by the logarithm of its density in u = ln(x / origin), up to a constant, with a
`slope` and a `bend`. At bend = 0 it is a power law, so that limit is an ordinary point of the
search and no parameter has to run off to infinity. One quadrature normalises them all.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from poise.analysis.fitting.law import LIKELIHOOD_DROP, Law, log_density
from poise.core.arrays import Floats
from poise.core.errors import InputError, unknown_name
from poise.core.showing import Tabled

SIGNIFICANCE = 0.1
"""The p below which the sign of a ratio is trusted, as in Clauset et al."""
FEWEST_DISTINCT = 3
"""A law of two parameters would match fewer distinct values exactly."""

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(16)
_REACHES = 2.0 ** np.arange(-40, 12.5, 0.5)
_PANELS = np.linspace(0, 1, 49)
_NEGLIGIBLE = 45.0  # in the logarithm of a density
_TERMS = 2000
_BINS = 1000
_BLOCK = 1 << 16


@dataclass(frozen=True)
class Comparison(Tabled):
    """A power law against one alternative. A positive ratio favours the power law."""

    alternative: str
    ratio: float
    """Vuong's normalised log-likelihood ratio; for the cutoff, which is nested, the plain one."""
    p: float
    """How often chance alone gives a ratio this far from zero."""
    favours: str
    """"power law", the alternative's name, or "neither" where p ≥ 0.1."""
    parameters: dict[str, float]
    """The alternative's own, or none where they are infinite."""
    at_limit: bool
    """Whether the alternative fits no better than the power law that it contains as a limit."""
    note: str


@dataclass(frozen=True)
class _Family:
    log_shape: Callable[[Floats, float, float], Floats]
    """ln of the density in u, from u, slope and bend."""
    peak: Callable[[float, float], float]
    """Where its derivative vanishes; NaN if nowhere."""
    parameters: Callable[[float, float, float], dict[str, float]]
    """The usual parameters, from slope, bend and origin."""
    bent_by: Callable[[Floats], Floats]
    """The function of u on which the bend acts. Its mean gives the search its scale."""
    cell_start: float | None = None
    """An integer k takes the mass from k + cell_start onward, or with None the density at k."""


def _lognormal(u: Floats, slope: float, bend: float) -> Floats:
    """p(x) ∝ exp(−(ln x − μ)² / 2σ²) / x, with bend = 1/2σ² and slope = (ln origin − μ)/σ²."""
    return -u * (slope + bend * u)


def _stretched(u: Floats, slope: float, bend: float) -> Floats:
    """p(x) ∝ x^(β−1) exp(−(x/scale)^β), with bend = β and |slope| = β·(origin/scale)^β."""
    return bend * u - abs(slope) * (np.expm1(bend * u) / bend if bend else u)


def _cutoff(u: Floats, slope: float, bend: float) -> Floats:
    """p(x) ∝ x^−α exp(−rate·x), with bend = rate·origin and slope = α − 1 + bend."""
    return -slope * u - (bend * _curved_part(u) if bend else 0)


def _curved_part(u: Floats) -> Floats:
    """eᵘ without its tangent at 0, so that on a narrow range bend and slope stay distinct."""
    return np.expm1(u) - u


_FAMILIES = {
    "lognormal": _Family(
        _lognormal,
        lambda slope, bend: np.divide(-slope, 2 * bend),
        lambda slope, bend, origin: {
            "mu": math.log(origin) - slope / (2 * bend),
            "sigma": (2 * bend) ** -0.5,
        },
        np.square,
        cell_start=-0.5,
    ),
    "stretched": _Family(
        _stretched,
        lambda slope, bend: np.log(np.divide(bend, abs(slope))) / bend,
        lambda slope, bend, origin: {
            "beta": bend,
            "scale": origin * np.divide(bend, abs(slope)) ** (1 / bend),
        },
        np.positive,
        cell_start=0.0,
    ),
    "cutoff": _Family(
        _cutoff,
        lambda slope, bend: np.log1p(np.divide(-slope, bend)),
        lambda slope, bend, origin: {"exponent": slope + 1 - bend, "rate": bend / origin},
        _curved_part,
    ),
}
ALTERNATIVES = ("exponential", *_FAMILIES)


def _log_integrals(log_shape: Callable[[Floats], Floats], starts: Floats, widths: Floats) -> Floats:
    """ln ∫ exp(log_shape) over each short stretch, by Gauss–Legendre quadrature."""
    logs = log_shape(starts + widths * (_NODES[:, None] + 1) / 2)
    top = logs.max(axis=0)
    return np.asarray(top + np.log(_WEIGHTS @ np.exp(logs - top) * widths / 2))


def _log_integral(
    log_shape: Callable[[Floats], Floats], low: float, high: float, peak: float
) -> float:
    """ln ∫ exp(log_shape) from low to high, for a shape that is monotone on each side of `peak`."""
    marks = np.array([low, high, np.clip(peak, low, high)])
    marks = marks[np.isfinite(marks)]
    summit = marks[np.argmax(log_shape(marks))]
    probes = np.clip(summit + np.concatenate([-_REACHES[::-1], [0], _REACHES]), low, high)
    heights = log_shape(probes)
    matter = np.flatnonzero(heights > heights[_REACHES.size] - _NEGLIGIBLE)
    if matter.size == 0 or (matter[-1] == probes.size - 1 and high == math.inf):
        return math.nan  # it has no finite mass
    first, last = probes[max(matter[0] - 1, 0)], probes[min(matter[-1] + 1, probes.size - 1)]
    edges = first + (last - first) * _PANELS
    pieces = _log_integrals(log_shape, edges[:-1], np.diff(edges))
    return float(np.logaddexp.reduce(pieces[pieces > -math.inf]))


def _origin(family: _Family, law: Law) -> float:
    return law.xmin + (family.cell_start or 0.0) * law.discrete


def _log_density(family: _Family, slope: float, bend: float, law: Law, values: Floats) -> Floats:
    """ln p(x) of a rival on the range of `law`."""

    def shape(u: Floats) -> Floats:
        return family.log_shape(u, slope, bend)

    def log_mass(low: float, high: float) -> float:
        peak = family.peak(slope, bend)
        return _log_integral(shape, math.log(low / origin), math.log(high / origin), peak)

    def at(points: Floats) -> Floats:
        return shape(np.log(points / origin)) - np.log(points)

    origin = _origin(family, law)
    if not law.discrete:
        return at(values) - log_mass(law.xmin, law.xmax)
    if family.cell_start is not None:
        starts = values + family.cell_start
        cells = _log_integrals(shape, np.log(starts / origin), np.log1p(1 / starts))
        return cells - log_mass(origin, law.xmax + family.cell_start + 1)
    # Far out, the sum is an integral plus the first Euler–Maclaurin term, f′/24.
    terms = at(law.xmin + np.arange(min(law.xmax - law.xmin + 1, _TERMS)))
    rest = law.xmin + terms.size - 0.5
    log_rest = log_mass(rest, law.xmax + 0.5) if rest < law.xmax else -math.inf
    top = max(terms.max(), log_rest)
    terms = np.exp(terms - top)
    correction = (terms[-1] - terms[-2]) / 24 if rest < law.xmax else 0.0
    return np.asarray(at(values) - top - np.log(terms.sum() + np.exp(log_rest - top) + correction))


def _condensed(values: Floats, counts: Floats) -> tuple[Floats, Floats]:
    """Many values merged into narrow bins, in which a rival's parameters are searched.

    That moves them by far less than their error. The ratio itself is taken on every value.
    """
    if values.size <= 2 * _BINS:
        return values, counts
    by_width = values.searchsorted(np.geomspace(values[0], values[-1], _BINS, endpoint=False))
    starts = np.union1d(by_width, np.arange(_BINS) * values.size // _BINS)
    totals = np.add.reduceat(counts, starts)
    return np.exp(np.add.reduceat(counts * np.log(values), starts) / totals), totals


def _maximise(gain: Callable[..., float], start: Sequence[float]) -> tuple[list[float], float]:
    """The arguments, of order 1, at which `gain` is greatest, and its value there."""
    from scipy.optimize import minimize

    def loss(point: Floats) -> float:
        value = gain(*point.tolist())
        return -value if math.isfinite(value) else 1e300

    point = np.array(start)
    for size in (0.3, 0.01):  # a simplex can collapse early, so it starts again
        simplex = point + size * np.eye(point.size + 1, point.size, -1)
        options = {"initial_simplex": simplex, "xatol": 1e-6, "fatol": 1e-7, "maxfev": 1500}
        result = minimize(loss, point, method="Nelder-Mead", options=options)
        point = result.x
    return point.tolist(), -float(result.fun)


def _fit_rival(
    name: str, law: Law, values: Floats, counts: Floats
) -> tuple[_Family, float, float, float]:
    """The family, its best slope and bend, and what the bend adds to the log-likelihood."""
    family = _FAMILIES.get(name, _FAMILIES["cutoff"])
    values, counts = _condensed(values, counts)
    u, weights = np.log(values / _origin(family, law)), counts / counts.sum()
    slope_unit, bend_unit = (1 / float(weights @ x) for x in (u, family.bent_by(u)))

    def gain(slope: float, bend: float) -> float:
        return float(counts @ _log_density(family, slope, bend, law, values))

    if name == "exponential":  # the cutoff law with α = 0
        unit = 1 / float(weights @ np.expm1(u))
        (rate,), _ = _maximise(lambda rate: gain(rate * unit - 1, rate * unit), [1.0])
        return family, rate * unit - 1, rate * unit, math.inf
    (straight,), limit = _maximise(lambda slope: gain(slope * slope_unit, 0.0), [1.0])
    (slope, root), best = _maximise(
        lambda slope, root: gain(slope * slope_unit, root**2 * bend_unit), [straight, 0.0]
    )
    if best < limit + 1e-6:
        return family, straight * slope_unit, 0.0, 0.0
    return family, slope * slope_unit, root**2 * bend_unit, best - limit


def vuong(differences: Floats, counts: Floats) -> tuple[float, float]:
    """R = Σ dᵢ / (σ√n) for pointwise log-likelihood differences dᵢ, and p = erfc(|R|/√2)."""
    total, size = counts @ differences, counts.sum()
    spread = math.sqrt(counts @ (differences - total / size) ** 2 / (size - 1))
    ratio = float(total / (spread * math.sqrt(size))) if spread > 1e-6 else 0.0
    return ratio, math.erfc(abs(ratio) / math.sqrt(2))


def compare(name: str, law: Law, values: Floats, counts: Floats) -> Comparison:
    """Fit an alternative to the counted values inside the bounds of `law`, and compare the two."""
    if name not in ALTERNATIVES:
        raise unknown_name("alternative", name, ALTERNATIVES)
    if values.size < FEWEST_DISTINCT:
        raise InputError(
            f"A comparison needs {FEWEST_DISTINCT} distinct values; the fit has {values.size}."
        )
    with np.errstate(all="ignore"):  # the search passes through laws that overflow
        family, slope, bend, bend_gain = _fit_rival(name, law, values, counts)
        blocks = np.split(values, range(_BLOCK, values.size, _BLOCK))
        differences = np.concatenate(
            [log_density(law, x) - _log_density(family, slope, bend, law, x) for x in blocks]
        )
        parameters = family.parameters(slope, bend, _origin(family, law)) if bend else {}
    total = float(counts @ differences)
    if name == "cutoff":
        ratio = min(total, 0.0) if bend else 0.0
        p = math.erfc(math.sqrt(-ratio))  # −2·ratio against χ² with one degree of freedom
    elif bend or law.discrete or law.exponent < 1:
        ratio, p = vuong(differences, counts)
    else:  # the two laws are the same
        ratio, p = 0.0, 1.0
    if name == "exponential":
        parameters = {"rate": bend / law.xmin}
    favours = "neither" if p >= SIGNIFICANCE else "power law" if ratio > 0 else name
    at_limit = name not in ("exponential", favours) and min(bend_gain, -total) < LIKELIHOOD_DROP
    note = (
        f"The {name} law is at its power-law limit: bending away from a power law gains it no "
        "significant likelihood, so its parameters mean little."
    )
    parameters = {key: float(value) for key, value in parameters.items()}
    return Comparison(name, ratio, p, favours, parameters, bool(at_limit), note if at_limit else "")
