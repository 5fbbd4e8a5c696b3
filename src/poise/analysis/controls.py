"""Seeded processes of known kind, for testing this or any other analysis.

Each returns counts per step. Only `branching` propagates; the others are look-alikes that show
some of its signatures.
"""

import math
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from poise.analysis.fitting import sample_power_law
from poise.core._jit import jit
from poise.core.arrays import Floats, Integers, non_negative, number
from poise.core.errors import InputError, require_memory, unknown_name
from poise.core.parameters import whole_number

_MOST_RATE = 1e12


def branching(
    steps: int, m: float = 1.0, *, units: int = 10_000, drive: float | None = None, seed: int = 0
) -> Integers:
    """A network in which each active unit excites m others on average.

    A(t + 1) ~ Binomial(units, 1 − exp(−(m A(t) + drive) / units)). Without a `drive`, one unit is
    switched on after each silent step, so avalanches never overlap.
    """
    steps, random = _start(steps, seed, "branching")
    units, m = whole_number("units", units, 1, 10**12), number("m", m, zero=True)
    return _branch(steps, m, units, 0.0 if drive is None else number("drive", drive), random)


@jit
def _branch(
    steps: int, m: float, units: int, drive: float, random: np.random.Generator
) -> Integers:
    activity = np.empty(steps, np.int64)
    active = min(int(drive / (1 - m)), units) if m < 1 else 0
    for step in range(steps):
        if active == 0 and drive == 0:
            active = 1
        else:
            active = random.binomial(units, -math.expm1(-(m * active + drive) / units))
        activity[step] = active
    return activity


def subsample(activity: ArrayLike, fraction: float, *, seed: int = 0) -> Integers:
    """What is left of counts when each event is seen with probability `fraction`."""
    counts = non_negative("activity", activity)
    if counts.dtype.kind != "i":
        raise InputError("activity must hold whole counts to be subsampled.")
    random = _start(counts.size, seed, "subsample")[1]
    return random.binomial(counts, number("fraction", fraction, most=1))


def poisson(
    steps: int,
    rate: float = 1.0,
    *,
    modulation: Literal["constant", "drifting", "switching", "lognormal"] = "constant",
    strength: float = 1.0,
    timescale: float = 100.0,
    seed: int = 0,
) -> Integers:
    """Uncoupled units that share a rate (Touboul and Destexhe 2017).

    With x a Gaussian signal of unit variance and correlation time `timescale`, `rate` is scaled by
    max(0, 1 + strength·x) if drifting, and by exp(strength·x − strength²/2) if lognormal. If
    switching, it is scaled by 1 ± strength (never below 0) with the same correlation time.
    """
    steps, random = _start(steps, seed, "poisson")
    rate, strength = number("rate", rate), number("strength", strength, zero=True)
    timescale = number("timescale", timescale)
    if modulation == "constant":
        gain = np.ones(steps)
    elif modulation == "drifting":
        gain = 1 + strength * _gaussian_signal(steps, timescale, random)
    elif modulation == "lognormal":
        gain = np.exp(strength * _gaussian_signal(steps, timescale, random) - strength**2 / 2)
    elif modulation == "switching":
        switches = np.cumsum(random.random(steps) < -math.expm1(-1 / timescale) / 2)
        gain = 1 + strength * (2.0 * (switches % 2) - 1)
    else:
        known = ("constant", "drifting", "switching", "lognormal")
        raise unknown_name("modulation", modulation, known)
    return random.poisson(np.clip(rate * gain, 0, _MOST_RATE))


def thresholded_noise(
    steps: int, *, scale: float = 10.0, level: float = 0.0, timescale: float = 100.0, seed: int = 0
) -> Integers:
    """⌈scale · (x − level)⌉ where a Gaussian signal x exceeds `level`, else 0 (Villegas 2019)."""
    steps, random = _start(steps, seed, "noise")
    signal = _gaussian_signal(steps, number("timescale", timescale), random)
    excess = np.maximum(signal - number("level", level, zero=True), 0)
    return np.ceil(number("scale", scale, most=_MOST_RATE) * excess).astype(np.int64)


def periodic_bursts(
    steps: int,
    *,
    period: float = 200.0,
    width: float = 10.0,
    peak: float = 20.0,
    background: float = 0.05,
    seed: int = 0,
) -> Integers:
    """Poisson counts whose rate jumps by `peak` once a period, and decays over `width` steps."""
    steps, random = _start(steps, seed, "bursts")
    phase = np.arange(steps) % number("period", period)
    burst = number("peak", peak, most=_MOST_RATE) * np.exp(-phase / number("width", width))
    return random.poisson(burst + number("background", background, zero=True, most=_MOST_RATE))


def unrelated_durations(
    steps: int, *, size_exponent: float = 1.5, duration_exponent: float = 2.0, seed: int = 0
) -> Integers:
    """Avalanches whose sizes and durations are power laws, drawn independently of each other.

    A size is spread evenly over its duration, which is shortened where events are too few.
    """
    steps, random = _start(steps, seed, "unrelated")
    count = steps // 2 + 1
    size, duration = (
        sample_power_law(
            exponent, count, discrete=True, xmin=1, xmax=most, seed=int(random.integers(2**32))
        ).astype(np.int64)
        for exponent, most in ((size_exponent, 100_000), (duration_exponent, 1000))
    )
    duration = np.minimum(duration, size)
    ends = np.cumsum(duration + 1)
    owner = np.searchsorted(ends, np.arange(steps), side="right")
    remaining = ends[owner] - np.arange(steps) - 1  # 0 in the silent step that follows
    share, extra = np.divmod(size[owner], duration[owner])
    return np.asarray((remaining > 0) * (share + (remaining <= extra)))


def _start(steps: int, seed: int, purpose: str) -> tuple[int, np.random.Generator]:
    """A checked length, and a generator that no other control shares for the same seed."""
    steps = whole_number("steps", steps, 1)
    require_memory(64 * steps, f"A control of {steps:,} steps", "Ask for fewer steps.")
    return steps, np.random.default_rng([whole_number("seed", seed), *purpose.encode()])


def _gaussian_signal(steps: int, timescale: float, random: np.random.Generator) -> Floats:
    """A stationary Ornstein–Uhlenbeck signal of unit variance."""
    return _smooth(random.standard_normal(steps), math.exp(-1 / timescale))


@jit
def _smooth(noise: Floats, retention: float) -> Floats:
    """x(t) = retention · x(t − 1) + √(1 − retention²) · noise(t), in place."""
    for step in range(1, noise.size):
        noise[step] = retention * noise[step - 1] + math.sqrt(1 - retention**2) * noise[step]
    return noise
