"""Known processes as an electrode array sees them. Written apart from `poise.analysis.controls`."""

import numba
import numpy as np
from scipy.signal import lfilter

import poise

STEP = 0.004


@numba.njit(cache=True)
def _offspring(steps, m, mean, rng):
    activity, now = np.empty(steps, np.int64), int(mean)
    for step in range(steps):
        activity[step] = now = rng.poisson(m * now + (1 - m) * mean)
    return activity


def between(rng, low, high):
    """A number, uniform on a log scale."""
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def ou(rng, steps, timescale):
    """An Ornstein–Uhlenbeck signal of unit variance."""
    keep = np.exp(-1 / timescale)
    noise = rng.standard_normal(steps) * np.sqrt(1 - keep**2)
    return lfilter([1], [1, -keep], noise, zi=[keep * rng.standard_normal()])[0]


def shared_rate(rng, timescale, seconds=1800, mean_activity=100):
    """A driven branching process, over its mean; or without a timescale, a constant."""
    steps = round(seconds / STEP)
    if timescale is None:
        return np.ones(steps)
    return _offspring(steps, np.exp(-STEP / timescale), mean_activity, rng) / mean_activity


def seen(rng, gain, units, quirk="plain", burst=0.01, rate=5):
    """Units that fire at `rate` times a shared `gain`, and have a quirk of their own.

    "dead time" is 3 to 10 ms; "slow rates" are log-normal with a timescale of 0.3 to 3 s; and in
    "bursts" each event is followed by two more spikes on average, within `burst` seconds.
    """
    seconds, trains, cumulative = gain.size * STEP, [], np.cumsum(gain)
    for _ in range(units):
        expected = rate * STEP * cumulative[-1] * {"bursts": 1 / 3, "slow rates": 4}.get(quirk, 1)
        steps = cumulative.searchsorted(
            np.sort(rng.uniform(0, cumulative[-1], rng.poisson(expected)))
        )
        times = np.sort(STEP * (steps + rng.random(steps.size)))
        if quirk == "dead time":
            times = times[np.diff(times, prepend=-1) > rng.uniform(0.003, 0.01)]
        if quirk == "slow rates":
            own = np.exp(0.6 * ou(rng, round(20 * seconds) + 1, rng.uniform(6, 60)) - 0.18)
            times = times[rng.random(times.size) < own[(20 * times).astype(int)] / 4]
        if quirk == "bursts":
            later = np.repeat(times, rng.poisson(2, times.size))
            times = np.append(times, later + rng.uniform(0, burst, later.size))
        trains.append(times[times < seconds])
    labels = np.repeat(np.arange(units), [train.size for train in trains])
    return poise.Spikes(np.concatenate(trains), labels, intervals=[(0, seconds)])
