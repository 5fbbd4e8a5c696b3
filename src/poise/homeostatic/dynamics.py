"""The step of the homeostatic network. It costs as much as there are spikes.

Between its spikes a unit's α rises in a straight line, so it is kept as
α = min(1, base + rise · age), where `age` counts the steps since all bases were last renewed.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from poise.core._jit import inline, kernel
from poise.draws import bits, fill_uniform, open_unit, quick_log, stream_key, uniform
from poise.homeostatic.graph import Graph
from poise.homeostatic.params import HomeostaticParams

f4, u8 = np.float32, np.uint64

SOURCES_AT_ONCE = 64
_DRAWS_AT_ONCE = 8
_LONGEST_AGE = 4096
_RISE_IN_AN_AGE = 0.05
"""Of a typical α. More wastes draws, and less wastes renewals."""
_FAR = f4(2**30)


class Constants(NamedTuple):
    spread_key: np.uint64
    input_key: np.uint64
    drive_key: np.uint64
    rise: float
    fall: float
    input_gap: float
    """The gap between two units with an input is this times ln u."""
    no_input: float
    """The chance that no unit has one."""
    longest_age: int


class Units(NamedTuple):
    base: NDArray[np.float64]
    in_degree: NDArray[np.int32]
    active: NDArray[np.uint32]
    """Those that fired last come first, in an order that the next draws depend on."""


class Clock(NamedTuple):
    firing: int
    age: int
    bound: float
    """No α of a unit with a source passes this before the next renewal."""


class Scratch(NamedTuple):
    ends: NDArray[np.int64]
    shifts: NDArray[np.int64]
    places: NDArray[np.int64]
    gaps: NDArray[np.int32]
    draws: NDArray[np.float32]
    hits: NDArray[np.uint32]
    fires: NDArray[np.uint8]
    fired: NDArray[np.uint32]
    chances: NDArray[np.float64]


def constants(params: HomeostaticParams, seed: int, degree: float) -> Constants:
    rise, rate = params.learning_rate * params.target_rate, params.input_rate
    log_none = math.log1p(-rate) if rate < 1 else -math.inf
    age = _RISE_IN_AN_AGE / max(degree, 1) / rise if rise else math.inf
    return Constants(
        stream_key(seed, "spread"),
        stream_key(seed, "input"),
        stream_key(seed, "drive"),
        rise,
        params.learning_rate,
        1 / log_none if rate else 0.0,
        math.exp(params.n * log_none),
        int(np.clip(age, 1, _LONGEST_AGE)),
    )


def scratch_for(graph: Graph) -> Scratch:
    n = graph.first.size - 1
    most = int(np.sort(np.diff(graph.first))[-SOURCES_AT_ONCE:].sum()) + 2 * _DRAWS_AT_ONCE
    return Scratch(
        np.empty(SOURCES_AT_ONCE + 1, np.int64),
        np.empty(SOURCES_AT_ONCE + 1, np.int64),
        np.empty(most, np.int64),
        np.empty(_DRAWS_AT_ONCE, np.int32),
        np.empty(most, np.float32),
        np.empty(most, np.uint32),
        np.zeros(n, np.uint8),
        np.empty(n + 1, np.uint32),
        np.empty(n),
    )


@kernel
def renew(units: Units, risen: float, constants: Constants) -> float:
    """Move the rise so far into the bases, and return the next bound."""
    highest = 0.0
    for unit in range(units.base.size):
        units.base[unit] = alpha = min(1.0, units.base[unit] + risen)
        highest = max(highest, alpha * (units.in_degree[unit] > 0))
    return min(1.0, highest + constants.rise * constants.longest_age)


@inline
def gap_scale(bound: float) -> np.float32:
    """The links between two that are tried are this times ln u."""
    return f4(1 / math.log1p(-max(bound, 1e-30))) if bound < 1 else f4(0)


@inline
def _try_links(key: np.uint64, links: int, scale: np.float32, scratch: Scratch) -> None:
    """List each of so many links with the chance `bound`, by geometric skipping; then one more."""
    count, place = 0, -1
    while place < links:
        draws = scratch.draws[count:]
        for index in range(_DRAWS_AT_ONCE):
            word = bits(key, count + index)
            scratch.gaps[index] = np.int32(min(quick_log(open_unit(word)) * scale, _FAR))
            draws[index] = f4(np.int32(word & u8(0xFFFFFF))) * f4(2.0**-24)
        for index in range(_DRAWS_AT_ONCE):
            place += 1 + scratch.gaps[index]
            scratch.places[u8(count + index)] = place
        count += _DRAWS_AT_ONCE


@inline
def pass_on(
    graph: Graph,
    base: NDArray[np.float64],
    sources: NDArray[np.uint32],
    key: np.uint64,
    risen: float,
    bound: float,
    scale: np.float32,
    scratch: Scratch,
) -> int:
    """P(a spike makes its target j fire) = α_j

    Lists in `scratch.hits` the targets that some sources make fire, and counts them. Links are
    tried at the chance `bound`, and thinned to α. No pass has a branch that depends on a draw.
    """
    links = 0
    for index in range(sources.size):
        first = graph.first[sources[index]]
        scratch.shifts[index] = first - links
        links += graph.first[sources[index] + u8(1)] - first
        scratch.ends[index] = links
    _try_links(key, links, scale, scratch)
    tried, source = u8(0), u8(0)
    while source < u8(sources.size):
        place = scratch.places[tried]
        is_own = u8(place < scratch.ends[source])
        scratch.hits[tried] = graph.target[u8(place + scratch.shifts[source]) * is_own]
        tried, source = tried + is_own, source + u8(1) - is_own
    count = u8(0)
    for index in range(tried):
        scratch.hits[count] = target = scratch.hits[index]
        count += u8(scratch.draws[index] * bound < base[target] + risen)
    return np.int64(count)  # type: ignore[return-value]


@inline
def _fire(unit: int, count: int, scratch: Scratch) -> int:
    """A unit fires once, however many causes it has."""
    scratch.fired[u8(count)] = unit
    is_new = 1 - int(scratch.fires[u8(unit)] != 0)
    scratch.fires[u8(unit)] = 1
    return count + is_new


@inline
def receive_input(
    constants: Constants,
    step: int,
    drive: NDArray[np.float64],
    reached: NDArray[np.int64],
    count: int,
    scratch: Scratch,
) -> int:
    """P(input makes a unit fire) = input_share · target_rate; a stimulus is a second chance."""
    key, n = bits(constants.input_key, step), scratch.fires.size
    if 1 - uniform(key, 0) > constants.no_input:
        place = -1.0
        for draw in range(n):
            place += 1 + np.floor(math.log(1 - uniform(key, draw)) * constants.input_gap)
            if place >= n:
                break
            count = _fire(int(place), count, scratch)
    key = bits(constants.drive_key, step)
    for column, unit in enumerate(reached):
        if drive[column] > 0 and uniform(key, unit) < drive[column]:
            count = _fire(unit, count, scratch)
    if drive.size and not reached.size:
        fill_uniform(key, 0, scratch.chances)
        for unit in range(n):
            if scratch.chances[unit] < drive[unit]:
                count = _fire(unit, count, scratch)
    return count


@inline
def adapt(base: float, age: int, constants: Constants) -> float:
    """α += learning_rate · (target_rate − s), within [0, 1]: the new base of a unit with s = 1."""
    alpha = min(1.0, base + constants.rise * age) + constants.rise - constants.fall
    return max(alpha, 0.0) - constants.rise * (age + 1)


@kernel
def simulate(
    graph: Graph,
    units: Units,
    clock: Clock,
    constants: Constants,
    scratch: Scratch,
    first_step: int,
    drive: NDArray[np.float64],
    reached: NDArray[np.int64],
    activity: NDArray[np.int32],
    raster: NDArray[np.uint8],
) -> tuple[int, int, float]:
    """One step for each row of `activity`. `raster` is blank, or has no rows. Returns the clock."""
    firing, age, bound = clock
    scale = gap_scale(bound)
    for row in range(activity.size):
        count, key = 0, bits(constants.spread_key, first_step + row)
        for first in range(0, firing if graph.target.size else 0, SOURCES_AT_ONCE):
            sources, risen = (
                units.active[first : min(first + SOURCES_AT_ONCE, firing)],
                constants.rise * age,
            )
            hits = pass_on(
                graph, units.base, sources, bits(key, first), risen, bound, scale, scratch
            )
            for index in range(hits):
                count = _fire(scratch.hits[index], count, scratch)
        activity[row] = firing = receive_input(
            constants, first_step + row, drive[row], reached, count, scratch
        )
        for index in range(firing):
            units.active[index] = unit = scratch.fired[index]
            scratch.fires[unit] = 0
            units.base[unit] = adapt(units.base[unit], age, constants)
            if raster.size:
                raster[row, unit >> u8(3)] |= u8(1) << (unit & u8(7))
        age += 1
        if age >= constants.longest_age:
            age, bound = 0, renew(units, constants.rise * age, constants)
            scale = gap_scale(bound)
    return firing, age, bound
