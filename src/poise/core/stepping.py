"""Running and flipping a model that is written as one step in plain NumPy."""

import contextlib
from collections.abc import Iterator, Set
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from poise.core.errors import InputError
from poise.core.identity import Fingerprints, NoFingerprintError

if TYPE_CHECKING:
    from poise.core.model import Model

Arrays = dict[str, NDArray[Any]]
Drive = NDArray[np.float64]
_SPARSE_PARTS = ("data", "indices", "indptr", "shape")


class NarrowDrive(NamedTuple):
    """A drive that is 0 for all units but some."""

    rows: Drive
    units: NDArray[np.int64]
    """That of each column, in rising order."""


def columns_of(drive: Drive | NarrowDrive | None, steps: int) -> NarrowDrive:
    """For a kernel: no `units` stand for all, and no columns for no drive."""
    if isinstance(drive, NarrowDrive):
        return drive
    return NarrowDrive(np.empty((steps, 0)) if drive is None else drive, np.empty(0, np.int64))


def generators(seed: int, first_step: int, steps: int) -> Iterator[np.random.Generator]:
    """For each step, a generator whose draws depend on the seed and that step alone."""
    source = np.random.Philox(key=seed)
    generator, position = np.random.Generator(source), source.state
    for step in range(first_step, first_step + steps):
        position["state"]["counter"][-1] = 1 + step
        source.state = position
        yield generator


def _checked_spikes(state: Arrays, names: set[str], n_units: int) -> NDArray[Any]:
    if state.keys() != names:
        odd = min(state.keys() ^ names)
        raise InputError(f"A step added or removed state[{odd!r}]. Give: initial_state's arrays.")
    spikes = state["spikes"]
    if np.shape(spikes) != (n_units,) or (spikes.dtype != bool and (spikes * (1 - spikes)).any()):
        raise InputError(f'A step must leave state["spikes"] as {n_units} zeros and ones.')
    return spikes


def states(
    model: "Model[Any]", state: Arrays, drive: Drive, *, learning: bool
) -> Iterator[NDArray[Any]]:
    """From the model's step on, take one for each row of `drive`, and yield the spikes after it."""
    start, names = model.step, set(state)
    for step, rng in enumerate(generators(model.seed, start, len(drive))):
        before, vars(model)["step"] = state["spikes"].copy(), start + step
        try:
            if model.update(state, drive[step], rng) is not None:  # type: ignore[func-returns-value]
                raise InputError('update must return nothing. Give: state["spikes"] = ...')
            if model.lesioned.size:
                state["spikes"][model.lesioned] = 0
            if learning:
                model.learn(state, before, rng)
        finally:
            vars(model)["step"] = start
        yield _checked_spikes(state, names, before.size)


def recorded(steps: Iterator[NDArray[Any]], count: int, n_units: int, spikes: bool) -> Arrays:
    """What `Model.advance` returns."""
    activity = np.empty(count, np.int32)
    raster = np.empty((count if spikes else 0, -(-n_units // 8)), np.uint8)
    for row, active in enumerate(steps):
        activity[row] = np.count_nonzero(active)
        if spikes:
            raster[row] = np.packbits(active != 0, bitorder="little")
    return {"activity": activity, "spikes": raster} if spikes else {"activity": activity}


def is_sparse(array: Any) -> bool:
    return hasattr(array, "tocsr")


def copied(state: Arrays) -> Arrays:
    return {name: _copy(array) for name, array in state.items()}


def _copy(array: Any) -> Any:
    if is_sparse(array):
        from scipy.sparse import csr_array

        return csr_array(array, copy=True)
    if (dense := np.array(array)).dtype.kind not in "biufc":
        raise InputError(f"The state holds {array!r:.60}. Give: arrays of numbers.")
    return dense


def flattened(state: Arrays) -> Arrays:
    """Dense copies alone: a sparse array becomes its parts."""
    flat: Arrays = {}
    for name, array in copied(state).items():
        parts = {
            f"{name}.{part}": np.array(getattr(array, part))
            for part in _SPARSE_PARTS
            if is_sparse(array)
        }
        flat |= parts or {name: array}
    return flat


def unflattened(flat: Arrays) -> Arrays:
    state = dict(flat)
    for name in [key.removesuffix(".indptr") for key in flat if key.endswith(".indptr")]:
        from scipy.sparse import csr_array

        *parts, shape = (state.pop(f"{name}.{part}") for part in _SPARSE_PARTS)
        state[name] = csr_array(tuple(parts), tuple(shape))
    return copied(state)


def _equal(one: Any, other: Any) -> bool:
    return not (one != other).nnz if is_sparse(one) else np.array_equal(one, other)


def flip_distances(
    model: "Model[Any]", state: Arrays, drive: Drive, units: NDArray[np.int64]
) -> NDArray[np.int32]:
    """Twins share their draws and do not learn. They have merged once all their arrays agree."""
    plain, path = copied(state), [state]
    for _ in states(model, plain, drive, learning=False):  # weights stay, and are kept only once
        path.append(
            {k: old if _equal(old, plain[k]) else _copy(plain[k]) for k, old in path[-1].items()}
        )
    distances = np.zeros((len(units), len(drive) + 1), np.int32)
    distances[:, 0] = 1
    for unit, distance in zip(units, distances, strict=True):
        twin = copied(state)
        twin["spikes"][unit] = not twin["spikes"][unit]
        for step, spikes in enumerate(states(model, twin, drive, learning=False), 1):
            distance[step] = np.count_nonzero(spikes != path[step]["spikes"])
            if not distance[step] and all(_equal(twin[name], path[step][name]) for name in twin):
                break
    return distances


def require_nothing_else_matters(model: "Model[Any]", known: Set[str], seed: int) -> None:
    """Refuse attributes that a model built from its parameters and this seed would not have."""
    own, name = vars(model).keys() - known, type(model).__name__
    remedy = "Make a setting a parameter, and put whatever changes into initial_state."
    try:
        fresh = vars(type(model)(seed=seed, **dict(model.params))) if own else {}
    except TypeError as error:
        raise InputError(
            f"{name} cannot be built from its parameters ({error}). {remedy}"
        ) from error
    for attribute in sorted(own & fresh.keys()):
        with contextlib.suppress(NoFingerprintError):
            if Fingerprints().of(vars(model)[attribute]) != Fingerprints().of(fresh[attribute]):
                raise InputError(
                    f"{name}.{attribute} would be lost in a copy or a resume. {remedy}"
                )
