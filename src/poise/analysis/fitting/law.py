"""The law p(x) ∝ x^−α on [xmin, xmax], for integers or reals, and the estimate of α.

Everything is written in u = ln(x / xmin). There the law is an exponential family, so the mean of u
is all that the likelihood needs from the data. An absent xmax is infinity.
"""

import math
from typing import NamedTuple

import numpy as np

from poise.core._jit import inline, kernel
from poise.core.arrays import Floats

LIKELIHOOD_DROP = 1.920729410347062
"""Half the 95% point of χ² with one degree of freedom."""

_BERNOULLI = (1 / 12, -1 / 720, 1 / 30240, -1 / 1209600, 1 / 47900160)  # B₂ⱼ / (2j)!


class Law(NamedTuple):
    exponent: float
    xmin: float
    xmax: float
    discrete: bool


@kernel
def truncated_exponential(rate: float, width: float) -> tuple[float, float, float]:
    """ln ∫ exp(−rate·u) du over [0, width], and the mean and variance of u under that weight."""
    if width == math.inf:
        return -math.log(rate), 1 / rate, 1 / rate**2
    decay = abs(rate) * width
    if decay < 0.01:  # the closed forms cancel here
        log_mass = decay * (decay / 24 - decay**3 / 2880 - 0.5)
        mean = 0.5 - decay / 12 + decay**3 / 720
        variance = 1 / 12 - decay**2 / 240 + decay**4 / 6048
    else:
        inside = -math.expm1(-decay)
        log_mass = math.log(inside / decay)
        mean = 1 / decay - (1 - inside) / inside
        variance = 1 / decay**2 - (1 - inside) / inside**2
    if rate < 0:  # the mirror image
        log_mass, mean = log_mass + decay, 1 - mean
    return log_mass + math.log(width), mean * width, variance * width**2


@kernel
def _end_terms(exponent: float, end: float, side: float, peak: float) -> tuple[float, float, float]:
    """What one end adds to the integrals of `power_sums`, by the Euler–Maclaurin formula.

    For the plain sum that is w(end)·(½ + side·Σⱼ B₂ⱼ/(2j)!·(α)₂ⱼ₋₁ / end^(2j−1)), where side is 1
    at the lower end and −1 at the upper. The other two are its derivatives in −α.
    """
    step = 1 / end
    rising, slope, curve = exponent * step, step, 0.0
    series, series_slope, series_curve = 0.5, 0.0, 0.0
    factor = exponent * step
    for coefficient in _BERNOULLI:
        series += side * coefficient * rising
        series_slope += side * coefficient * slope
        series_curve += side * coefficient * curve
        for _ in range(2):
            factor += step
            curve = curve * factor + 2 * slope * step
            slope = slope * factor + rising * step
            rising *= factor
    log = math.log(end / peak)
    weight = math.exp(-exponent * log)
    return (
        weight * series,
        weight * (log * series - series_slope),
        weight * (log * (log * series - 2 * series_slope) + series_curve),
    )


@kernel
def power_sums(exponent: float, low: float, high: float, peak: float) -> tuple[float, float, float]:
    """Σ w, Σ w·v and Σ w·v² over the integers k from low to high, with v = ln(k/peak), w = e^(−αv).

    This is Hurwitz's ζ and its derivatives, for any real α and with an upper bound. `peak` is the
    likeliest value, so that no term overflows. The relative error is about 1e-13.
    """
    smooth_from = max(low, np.ceil(2 * abs(exponent)) + 10)
    total = first = second = 0.0
    last_rough = min(high, smooth_from - 1)
    # Neighbours differ much here, so from the heavy end the terms soon stop counting.
    for offset in range(int(min(last_rough - low + 1, 200.0))):
        log = math.log((low + offset if exponent >= 0 else last_rough - offset) / peak)
        weight = math.exp(-exponent * log)
        total, first, second = total + weight, first + weight * log, second + weight * log**2
    if smooth_from <= high:
        log = math.log(smooth_from / peak)
        log_mass, mean, variance = truncated_exponential(exponent - 1, math.log(high / smooth_from))
        weight, mean = smooth_from * math.exp(log_mass - exponent * log), mean + log
        ends = _end_terms(exponent, smooth_from, 1.0, peak)
        total += weight + ends[0]
        first += weight * mean + ends[1]
        second += weight * (variance + mean**2) + ends[2]
        if high < math.inf:
            ends = _end_terms(exponent, high, -1.0, peak)
            total, first, second = total + ends[0], first + ends[1], second + ends[2]
    return total, first, second


@kernel
def likeliest(law: Law) -> float:
    return law.xmin if law.exponent >= 0 else law.xmax


@kernel
def moments(law: Law) -> tuple[float, float, float]:
    """ln Z, where p(x) = (x/xmin)^−α / Z, and the law's mean and variance of u."""
    if not law.discrete:
        width = math.log(law.xmax / law.xmin)
        log_mass, mean, variance = truncated_exponential(law.exponent - 1, width)
        return log_mass + math.log(law.xmin), mean, variance
    total, first, second = power_sums(law.exponent, law.xmin, law.xmax, likeliest(law))
    shift, mean = math.log(likeliest(law) / law.xmin), first / total
    return math.log(total) - law.exponent * shift, mean + shift, second / total - mean**2


@kernel
def exponent_for(mean_log: float, xmin: float, xmax: float, discrete: bool) -> float:
    """The maximum-likelihood α: the root of E[u | α] = mean_log, the data's mean of u.

    For reals without an upper bound that is α = 1 + 1/mean_log. Otherwise Newton's method finds
    it, kept inside a bracket, from the estimate for a continuous law on the same cells.
    """
    if not discrete and xmax == math.inf:
        return 1 + 1 / mean_log
    margin = 0.5 if discrete else 0.0
    from_start = mean_log + math.log(xmin / (xmin - margin))
    to_end = math.log((xmax + margin) / xmin) - mean_log
    exponent = 1 + 1 / from_start - 1 / to_end
    lower, upper = 1.0 if xmax == math.inf else -math.inf, math.inf
    for _ in range(200):
        _, mean, variance = moments(Law(exponent, xmin, xmax, discrete))
        step = (mean - mean_log) / variance
        if step**2 * variance < 1e-14:  # the next step would be this one's square
            return exponent + step
        lower, upper = (exponent, upper) if step > 0 else (lower, exponent)
        exponent = exponent + step if lower < exponent + step < upper else (lower + upper) / 2
    return math.nan


@kernel
def likelihood_bound(law: Law, count: float, side: float) -> float:
    """The α, above (side 1) or below (side −1) the best, at which ln L has dropped by 1.92."""
    best_log_mass, mean_log, variance = moments(law)
    floor = 1.0 if law.xmax == math.inf else -math.inf
    exponent, step = law.exponent, side * math.sqrt(2 * LIKELIHOOD_DROP / (count * variance))
    for _ in range(100):
        exponent = max(exponent + step, (exponent + floor) / 2)
        log_mass, mean, _ = moments(Law(exponent, law.xmin, law.xmax, law.discrete))
        drop = (exponent - law.exponent) * mean_log + log_mass - best_log_mass
        step = (LIKELIHOOD_DROP / count - drop) / (mean_log - mean)
        if abs(step) < 1e-8 * abs(exponent - law.exponent):
            break
    return exponent


@inline
def total_mass(law: Law) -> float:
    """The normaliser that `shares` takes, so that it is computed once for many values."""
    if law.discrete:
        return power_sums(law.exponent, law.xmin, law.xmax, likeliest(law))[0]
    if law.xmax == math.inf:
        return 1.0
    return -math.expm1(-_steepness(law) * math.log(law.xmax / law.xmin))


@kernel
def _steepness(law: Law) -> float:
    """|α − 1|, kept off zero, where the continuous law's formulas are 0/0."""
    return max(abs(law.exponent - 1), 1e-30)


@inline
def shares(law: Law, mass: float, value: float, log: float) -> tuple[float, float]:
    """P(X < value) and P(X ≤ value), for a value inside the bounds with log = ln(value/xmin)."""
    if law.discrete:
        peak = likeliest(law)
        below = 1 - power_sums(law.exponent, value, law.xmax, peak)[0] / mass
        return below, below + (value / peak) ** -law.exponent / mass
    if law.exponent >= 1:
        below = -math.expm1(-_steepness(law) * log) / mass
    else:
        below = 1 + math.expm1(-_steepness(law) * math.log(law.xmax / value)) / mass
    return below, below


@kernel
def fill_survival(law: Law, values: Floats, out: Floats) -> None:
    """P(X ≥ value) for values inside the bounds, with full precision far out in the tail."""
    mass = total_mass(law)
    for index, value in enumerate(values):
        if law.discrete:
            out[index] = power_sums(law.exponent, value, law.xmax, likeliest(law))[0] / mass
        else:
            rest = -math.expm1(-_steepness(law) * math.log(law.xmax / value))
            out[index] = (value / law.xmin) ** min(1 - law.exponent, 0.0) * rest / mass


def log_density(law: Law, values: Floats) -> Floats:
    """ln p(x) = −α ln(x/xmin) − ln Z, for values inside the bounds."""
    return -law.exponent * np.log(values / law.xmin) - moments(law)[0]
