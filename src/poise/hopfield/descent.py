"""Recall at zero temperature: the four orders in which unstable units flip."""

import functools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from poise import draws
from poise.core._jit import inline, jit, kernel
from poise.core.arrays import Floats, Integers, Numbers
from poise.core.bitsets import lowest_bit, u8
from poise.core.threads import on_threads, usable_threads
from poise.hopfield.fields import (
    MATRIX,
    Network,
    Spins,
    Units,
    energy,
    flip,
    new_units,
    set_state,
)

ORDERS = ("sequential", "random", "greedy", "synchronous")
_SEQUENTIAL, _RANDOM, _GREEDY, _SYNCHRONOUS = range(4)
_BLOCK = 64
_OPERATIONS_PER_TASK = 3e7


class Trace(NamedTuple):
    """Room to note each flip of one recall; empty if none is wanted."""

    unit: Integers
    energy: Floats
    """After the flip. NaN within a synchronous step, where no state exists yet."""


_NO_TRACE = Trace(np.empty(0, np.int64), np.empty(0))
_NO_CLAMPS = np.empty((0, 0), np.bool_)


@inline
def _first_below(signs: Spins, fields: Numbers, start: int, bound: Any) -> int:
    """The first unit from `start` on with s_i h_i < bound, or n if there is none."""
    n, number = fields.size, fields.dtype.type
    while start + _BLOCK <= n:  # a block is tested in a few vector operations, with no branch
        found = u8(0)
        for offset in range(_BLOCK):
            unit = u8(start + offset)
            found |= u8(number(signs[unit] * fields[unit]) < number(bound)) << u8(offset)
        if found:
            return start + lowest_bit(found)
        start += _BLOCK
    while start < n and signs[start] * fields[start] >= bound:
        start += 1
    return start


@inline
def _most_unstable(signs: Spins, fields: Numbers, tolerance: Any) -> int:
    """The unit with the least s_i h_i < 0, the first of equals, or n if all are stable."""
    best, start, least = fields.size, 0, fields.dtype.type(0)
    while True:
        unit = _first_below(signs, fields, start, least - tolerance)
        if unit == fields.size:
            return best
        best, start, least = unit, unit + 1, fields.dtype.type(signs[unit] * fields[unit])


@inline
def _visit_at_random(queue: Integers, key: np.uint64, visit: int) -> int:
    """The next unit of sweeps that are each shuffled anew on the way (Fisher and Yates)."""
    place = visit % queue.size
    pick = place + int(draws.uniform(key, visit) * (queue.size - place))
    queue[place], queue[pick] = queue[pick], queue[place]
    return int(queue[place])


@kernel
def _flip_one_by_one(
    network: Network, units: Units, trace: Trace, order: int, key: np.uint64, queue: Integers
) -> int:
    """Flip unstable units until none is left. Each flip lowers the energy, so this ends."""
    signs, fields, tolerance = units.movable, units.fields, network.tolerance
    n, flips, visits, start = fields.size, 0, 0, 0
    if order == _RANDOM:
        for unit in range(n):
            queue[unit] = unit
    while True:
        if order == _GREEDY:
            unit = _most_unstable(signs, fields, tolerance)
        else:
            unit = _first_below(signs, fields, start, -tolerance)
        if unit == n:
            if start == 0:
                return flips
            start = 0
            continue
        if order == _SEQUENTIAL:
            start = unit + 1
        while order == _RANDOM:
            unit, visits = _visit_at_random(queue, key, visits), visits + 1
            if signs[unit] * fields[unit] < -tolerance:
                break
        flip(network, units, unit)
        if trace.unit.size:
            trace.unit[flips], trace.energy[flips] = unit, energy(network, units)
        flips += 1


@kernel
def _step_together(
    network: Network, units: Units, trace: Trace, queue: Integers, earlier: Spins
) -> tuple[int, int]:
    """Synchronous steps. Returns the flips and the period, which is 1 at a fixed point.

    Symmetric weights allow only periods 1 and 2, which show against the last two states. A dense
    memory has no such guarantee, so a third state is kept at steps 1, 2, 4, ... (Brent 1980).
    """
    flips = step = kept_at = 0
    for unit in range(queue.size):
        earlier[1, unit], earlier[2, unit] = 0, units.state[unit]
    while True:
        count = 0
        for unit in range(queue.size):
            earlier[step % 2, unit] = units.state[unit]
            queue[count] = unit
            count += units.movable[unit] * units.fields[unit] < -network.tolerance
        if count == 0:
            return flips, 1
        for place in range(count):
            flip(network, units, queue[place])
            if trace.unit.size:
                trace.unit[flips] = queue[place]
                trace.energy[flips] = energy(network, units) if place == count - 1 else np.nan
            flips += 1
        step += 1
        as_two_ago = as_kept = True
        for unit in range(queue.size):
            as_two_ago &= units.state[unit] == earlier[step % 2, unit]
            as_kept &= units.state[unit] == earlier[2, unit]
        if as_two_ago or as_kept:
            return flips, 2 if as_two_ago else step - kept_at
        if step >= 2 * kept_at:
            kept_at = step
            for unit in range(queue.size):
                earlier[2, unit] = units.state[unit]


@jit
def _descend(
    network: Network,
    order: int,
    key: np.uint64,
    clamped: NDArray[np.bool_],
    trace: Trace,
    states: Spins,
    counts: Integers,
    first: int,
    stop: int,
) -> None:
    """Replace some states by where they settle; `counts` gets their flips and periods."""
    units, n = new_units(network), states.shape[1]
    queue, earlier = np.empty(n, np.int64), np.empty((3, n), np.int8)
    for cue in range(first, stop):
        state, period = states[cue], 1
        set_state(network, units, state)
        if clamped.size:
            for unit in range(n):
                units.movable[unit] *= not clamped[cue, unit]
        if order == _SYNCHRONOUS:
            flips, period = _step_together(network, units, trace, queue, earlier)
        else:
            flips = _flip_one_by_one(network, units, trace, order, draws.bits(key, cue), queue)
        counts[0, cue], counts[1, cue] = flips, period
        for unit in range(n):
            state[unit] = units.state[unit]


class Descent(NamedTuple):
    """One recall of a batch of ±1 states. Each cue's result depends on nothing but its place."""

    network: Network
    order: str
    key: np.uint64
    starts: Spins
    clamped: NDArray[np.bool_] | None

    def _bound_to(self, trace: Trace, states: Spins, counts: Integers) -> Any:
        clamped = _NO_CLAMPS if self.clamped is None else self.clamped
        order = ORDERS.index(self.order)
        return functools.partial(
            _descend, self.network, order, self.key, clamped, trace, states, counts
        )

    def settle(self, threads: int | None) -> tuple[Spins, Integers, Integers]:
        """The final states, the number of flips, and the periods."""
        count, n = self.starts.shape
        states, counts = self.starts.copy(), np.empty((2, count), np.int64)
        descend = self._bound_to(_NO_TRACE, states, counts)
        rows_per_flip = 1 if self.network.form == MATRIX else len(self.network.right) + 1
        share = int(_OPERATIONS_PER_TASK / (n * (n / 10 + 100) * rows_per_flip)) + 1
        firsts = range(0, count, share)
        threads = min(threads or usable_threads(), len(firsts))
        list(on_threads(lambda first: descend(first, min(first + share, count)), firsts, threads))
        return states, counts[0], counts[1]

    def retrace(self, cue: int, flips: int) -> Trace:
        """The flips of one cue, whose number `settle` gave."""
        trace = Trace(np.empty(flips, np.int64), np.empty(flips))
        states, counts = np.empty_like(self.starts), np.empty((2, cue + 1), np.int64)
        states[cue] = self.starts[cue]
        self._bound_to(trace, states, counts)(cue, cue + 1)
        return trace
