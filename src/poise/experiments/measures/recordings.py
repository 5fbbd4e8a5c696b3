"""Networks of known distance from criticality, and look-alikes, seen as a lab would see them."""

import math
from collections.abc import Iterator
from typing import Any, Literal

import numpy as np

from poise.analysis import assess, collective_correlation, controls
from poise.analysis.steps import USUAL_STEP
from poise.data import Counts, Spikes
from poise.experiments.study import advance
from poise.homeostatic import Homeostatic, HomeostaticParams
from poise.running.loop import run

NETWORK = "network"
LOOK_ALIKES: dict[str, Literal["lognormal", "switching"]] = {
    "smooth drive": "lognormal",
    "switching drive": "switching",
}
USUAL_HZ = 1.0
_UNITS = HomeostaticParams().n
_LEARNING_RATE = 1e-7
"""Slow enough to leave the fluctuations alone."""
_WARM_UP = 1 / 4

Size = tuple[int, float, float]
"""Units, minutes, and the bin in milliseconds or 0 for the default."""


def _network(distance: float, rate: float, units: int, steps: int, seed: int) -> tuple[Spikes, Any]:
    tuning: Any = {"input_share": distance, "start_branching": 1 - distance}
    net = Homeostatic(seed=seed, target_rate=rate, learning_rate=_LEARNING_RATE, **tuning)
    advance(net, int(_WARM_UP * steps))
    recording = run(net, steps, record={"observe": units, "every": None})
    return recording.observed(USUAL_STEP), recording.activity


def _look_alike(
    kind: str, distance: float, rate: float, units: int, steps: int, rng: np.random.Generator
) -> tuple[Spikes, Any]:
    """Uncoupled units whose shared rate has the network's timescale and, if it can, variance."""
    m = 1 - distance
    variance = m**2 / (_UNITS * rate * (1 - m**2))
    strength = math.log1p(variance) if LOOK_ALIKES[kind] == "lognormal" else min(variance, 1)
    activity = controls.poisson(
        steps,
        _UNITS * rate,
        modulation=LOOK_ALIKES[kind],
        strength=math.sqrt(strength),
        timescale=-1 / math.log(m),
        seed=int(rng.integers(2**32)),
    )
    times = USUAL_STEP * np.repeat(np.arange(steps), rng.binomial(activity, units / _UNITS))
    return Spikes(times, rng.integers(units, size=times.size)), activity


def seen(kind: str, distance: float, seed: int, sizes: list[Size]) -> Iterator[dict[str, Any]]:
    """Every measure of one system at each size. A smaller recording is a part of a larger one."""
    rng = np.random.default_rng([seed, round(1 / distance), *kind.encode()])
    hertz = USUAL_HZ * 2 ** rng.uniform(-1, 1)
    most_units, longest, _ = np.max(sizes, axis=0)
    whole = (distance, hertz * USUAL_STEP, int(most_units), round(60 * longest / USUAL_STEP))
    if kind == NETWORK:
        on_clock, activity = _network(*whole, int(rng.integers(2**31)))
    else:
        on_clock, activity = _look_alike(kind, *whole, rng)
    truth = collective_correlation(Counts(activity, USUAL_STEP)).timescale
    # A lab's spikes lie on no grid of steps, and its bins start anywhere.
    within = USUAL_STEP * (rng.random(on_clock.times.size) + rng.random())
    spikes = Spikes(on_clock.times - on_clock.start + within, on_clock.units)
    order = rng.permutation(spikes.unit_names)
    for units, minutes, milliseconds in sizes:
        part = spikes.select(stop=60 * minutes, units=order[:units])
        found = assess(part, bin_width=milliseconds / 1000 or None)
        values = {name: np.nan if each is None else each for name, each in found.measures.items()}
        size = {"units": units, "minutes": minutes, "bin_ms": milliseconds, "rate_hz": hertz}
        answer = {"regime": found.regime, "verdict": found.verdict}
        yield size | answer | {"true_timescale": truth or np.nan} | values
