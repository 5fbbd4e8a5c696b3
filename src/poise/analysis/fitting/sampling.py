"""Exact draws from a power law."""

import math
from numbers import Real

import numpy as np

from poise.analysis.fitting.law import Law, likeliest
from poise.analysis.fitting.tally import LARGEST, SMALLEST
from poise.core.arrays import Floats
from poise.core.errors import InputError, require_memory
from poise.core.parameters import whole_number


def checked_bounds(xmin: object, xmax: object, discrete: bool) -> tuple[float | None, float]:
    """A user's bounds as floats, moved inward to integers if discrete. No xmax is infinity."""
    bounds = []
    for name, bound in (("xmin", xmin), ("xmax", None if xmax == math.inf else xmax)):
        if bound is not None and not (
            isinstance(bound, Real) and SMALLEST <= float(bound) <= LARGEST
        ):
            raise InputError(f"{name} must be a positive number, not {bound!r}.")
        bounds.append(None if bound is None else float(bound))
    low, high = bounds[0], bounds[1] or math.inf
    if discrete:
        low, high = low and float(np.ceil(low)), float(np.floor(high))
    if low is not None and low >= high:
        raise InputError(f"xmin ({low:g}) must be less than xmax ({high:g}).")
    return low, high


def _quantiles(exponent: float, low: float, high: float, shares: Floats) -> Floats:
    """The continuous law's x = end·(1 − share·(1 − (high/low)^−|α−1|))^(1/(1−α)).

    `end` is the bound at which the law is heavier. The work is done in place, in `shares`.
    """
    rate = exponent - 1 or 1e-30
    shares *= math.expm1(-abs(rate) * math.log(high / low))
    np.log1p(shares, out=shares)
    shares /= -rate
    high = min(high, LARGEST)
    np.minimum(shares, math.log(high / low) + 1, out=shares)  # so that nothing overflows
    np.exp(shares, out=shares)
    shares *= low if rate > 0 else high
    return np.minimum(shares, high, out=shares) if rate > 0 else np.maximum(shares, low, out=shares)


def _log_cell_ratio(exponent: float, cells: Floats) -> Floats:
    """ln(k^−α / ∫ x^−α dx over [k, k+1]), up to a constant. It is monotone in k."""
    rate = exponent - 1 or 1e-30
    decay = abs(rate) * np.log1p(1 / cells)
    return -np.log(-np.expm1(-decay) * cells) - (decay if rate < 0 else 0)


def draw(law: Law, size: int, rng: np.random.Generator) -> Floats:
    """Reals by inversion; integers by rejection from the integer parts of such reals."""
    if not law.discrete:
        return _quantiles(law.exponent, law.xmin, law.xmax, rng.random(size))
    ceiling = _log_cell_ratio(law.exponent, np.array([likeliest(law)]))
    out, filled = np.empty(size), 0
    while filled < size:
        block = min(size - filled, 1 << 16)
        cells = np.floor(_quantiles(law.exponent, law.xmin, law.xmax + 1, rng.random(block)))
        chance = np.exp(_log_cell_ratio(law.exponent, cells) - ceiling)
        kept = cells[(rng.random(block) < chance) & (cells <= law.xmax)]
        out[filled : filled + kept.size] = kept
        filled += kept.size
    return out


def sample_power_law(
    exponent: float,
    size: int,
    *,
    xmin: float = 1,
    xmax: float | None = None,
    discrete: bool = False,
    seed: int | np.random.Generator | None = None,
) -> Floats:
    """Draw `size` values from p(x) ∝ x^−exponent on [xmin, xmax].

    Discrete draws are whole numbers held as floats, because a heavy tail outgrows 64-bit integers.

    >>> sample_power_law(2.5, 1000, discrete=True, seed=1).min()
    np.float64(1.0)
    """
    low, high = checked_bounds(xmin, xmax, discrete)
    if low is None:
        raise InputError("xmin must be a positive number, not None.")
    if not (isinstance(exponent, Real) and math.isfinite(exponent)):
        raise InputError(f"exponent must be a finite number, not {exponent!r}.")
    if exponent <= 1 and high == math.inf:
        raise InputError(
            f"An exponent of {exponent:g} needs an xmax; without one it must exceed 1."
        )
    size = whole_number("size", size, 0)
    require_memory(8 * size, f"A sample of {size:,} values", "Draw fewer.")
    if not (seed is None or isinstance(seed, np.random.Generator)):
        seed = whole_number("seed", seed, 0)
    law = Law(float(exponent), low, high, bool(discrete))
    values = draw(law, size, np.random.default_rng(seed))
    if high == math.inf and values.max(initial=0) >= LARGEST:
        raise InputError(
            f"An exponent of {exponent:g} gives values above {LARGEST:g}. Set an xmax."
        )
    return values
