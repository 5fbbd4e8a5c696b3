"""Running and flipping a model that is written as one step in plain NumPy."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from poise.core.errors import InputError

Arrays = dict[str, NDArray[Any]]
Drive = NDArray[np.float64]
Update = Callable[[Arrays, Drive, np.random.Generator], object]
Learn = Callable[[Arrays, NDArray[Any], np.random.Generator], object]


def generators(seed: int, first_step: int, steps: int) -> Iterator[np.random.Generator]:
    """For each step, a generator whose draws depend on the seed and that step alone."""
    source = np.random.Philox(key=seed)
    generator, position = np.random.Generator(source), source.state
    for step in range(first_step, first_step + steps):
        position["state"]["counter"][-1] = 1 + step
        source.state = position
        yield generator


def _spikes(state: Arrays, n_units: int) -> NDArray[Any]:
    spikes = state["spikes"]
    if np.shape(spikes) != (n_units,) or (spikes.dtype != bool and (spikes * (1 - spikes)).any()):
        raise InputError(f'A step must leave state["spikes"] as {n_units} zeros and ones.')
    return spikes


def states(
    state: Arrays, update: Update, learn: Learn | None, seed: int, start: int, drive: Drive
) -> Iterator[NDArray[Any]]:
    """Take a step for each row of `drive`, and yield the spikes after it."""
    for row, rng in zip(drive, generators(seed, start, len(drive)), strict=True):
        before = state["spikes"].copy()
        if update(state, row, rng) is not None:
            raise InputError('update must return nothing. Give: state["spikes"] = ...')
        if learn is not None:
            learn(state, before, rng)
        yield _spikes(state, before.size)


def recorded(steps: Iterator[NDArray[Any]], count: int, n_units: int, spikes: bool) -> Arrays:
    """What `Model.advance` returns."""
    activity = np.empty(count, np.int32)
    raster = np.empty((count if spikes else 0, -(-n_units // 8)), np.uint8)
    for row, active in enumerate(steps):
        activity[row] = np.count_nonzero(active)
        if spikes:
            raster[row] = np.packbits(active != 0, bitorder="little")
    return {"activity": activity, "spikes": raster} if spikes else {"activity": activity}


def copied(state: Arrays) -> Arrays:
    return {name: np.array(array) for name, array in state.items()}


def flip_distances(
    state: Arrays, update: Update, seed: int, start: int, drive: Drive, units: NDArray[np.int64]
) -> NDArray[np.int32]:
    """Twins share their draws and do not learn. They have merged once all their arrays agree."""
    plain = copied(state)
    path = [copied(plain) for _ in states(plain, update, None, seed, start, drive)]
    distances = np.zeros((len(units), len(drive) + 1), np.int32)
    distances[:, 0] = 1
    for unit, distance in zip(units, distances, strict=True):
        twin = copied(state)
        twin["spikes"][unit] = not twin["spikes"][unit]
        for step, spikes in enumerate(states(twin, update, None, seed, start, drive)):
            distance[1 + step] = np.count_nonzero(spikes != path[step]["spikes"])
            if all(np.array_equal(twin[name], array) for name, array in path[step].items()):
                break
    return distances
