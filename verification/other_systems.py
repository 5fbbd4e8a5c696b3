"""Counts of known kind, written apart from `poise.analysis.controls`, and flaws of a recording."""

import numba
import numpy as np
from observed import STEP, between, ou
from scipy.signal import lfilter
from scipy.special import expit

import poise


@numba.njit(cache=True)
def network(rng, steps, m, units, resting=0):
    """Each spike excites a Poisson number of random units, which then rest. Silence is reseeded."""
    activity, free_at, active = np.zeros(steps, np.int64), np.zeros(units, np.int64), 0
    for step in range(steps):
        targets, active = rng.poisson(m * active) if active else 1, 0
        for _ in range(targets):
            unit = int(rng.random() * units)
            if free_at[unit] <= step:
                free_at[unit], active = step + 1 + resting, active + 1
        activity[step] = active
    return activity


def times_of(counts):
    return STEP * np.repeat(np.arange(counts.size), counts)


def with_background(rng, counts):
    return counts + rng.poisson(0.01 * counts.mean(), counts.size)


def with_duplicates(rng, counts):
    return counts + rng.binomial(counts, 0.1)


def with_artefacts(rng, counts):
    marked = counts.copy()
    marked[rng.integers(2500) :: 2500] += round(between(rng, 10, 1000))
    return marked


@numba.njit(cache=True)
def through_dead_electrodes(rng, counts, electrodes):
    """Each spike reaches one electrode, which is then dead for this step and the next."""
    seen, free_at = np.zeros_like(counts), np.zeros(electrodes, np.int64)
    for step in range(counts.size):
        for _ in range(counts[step]):
            electrode = int(rng.random() * electrodes)
            if free_at[electrode] <= step:
                free_at[electrode], seen[step] = step + 2, seen[step] + 1
    return seen


def with_one_spike_off_the_clock(rng, counts):
    times = times_of(counts)
    return poise.Spikes(np.append(times, rng.uniform(0, times[-1])))


def pasted(rng, first, second):
    """With a pause of up to a minute, and the second on a clock of its own."""
    begins = STEP * first.size + rng.uniform(0, 60)
    return poise.Spikes(np.append(times_of(first), begins + times_of(second)))


def in_single_precision(counts):
    return poise.Spikes((10_000 + times_of(counts)).astype(np.float32))


def sigmoid_drive(rng, steps, timescale):
    return rng.binomial(1000, expit(2 * ou(rng, steps, timescale)))


def squared_drive(rng, steps, timescale):
    return rng.poisson(1000 * ou(rng, steps, timescale) ** 2)


def independent_bursts(rng, steps, length):
    """A shared rate that jumps at random times by a log-normal amount, and decays."""
    jumps = (rng.random(steps) < 0.05 / length) * rng.lognormal(2, 1, steps)
    return rng.poisson(0.01 + lfilter([1], [1, -np.exp(-1 / length)], jumps))


@numba.njit(cache=True)
def ising(rng, sweeps, side):
    """Metropolis at the critical temperature: the up spins, and the flips, of each sweep."""
    spins, beta = np.ones((side, side), np.int64), np.log(1 + np.sqrt(2)) / 2
    chances, up, flips = (
        np.exp(-2 * beta * np.arange(5)),
        np.zeros(sweeps, np.int64),
        np.zeros(sweeps, np.int64),
    )
    for sweep in range(sweeps):
        for _ in range(side * side):
            row, column = divmod(int(rng.random() * side * side), side)
            around = spins[row - 1, column] + spins[(row + 1) % side, column]
            field = spins[row, column] * (
                around + spins[row, column - 1] + spins[row, (column + 1) % side]
            )
            if field <= 0 or rng.random() < chances[field]:
                spins[row, column] *= -1
                flips[sweep] += 1
        up[sweep] = (spins.sum() + side * side) // 2
    return up, flips


@numba.njit(cache=True)
def integrate_and_fire(rng, steps, units):
    """Eurich, Herrmann and Ernst's (2002) network, at its critical coupling 1 − 1/√N."""
    charge, activity = rng.random(units), np.zeros(steps, np.int64)
    coupling, active = (1 - units**-0.5) / units, 0
    for step in range(steps):
        if active:
            charge += coupling * active
        else:
            unit = 0
            while charge[unit] < 1:
                unit = int(rng.random() * units)
                charge[unit] += 0.02
        active = 0
        for unit in range(units):
            if charge[unit] >= 1:
                charge[unit], active = charge[unit] - 1, active + 1
        activity[step] = active
    return activity
