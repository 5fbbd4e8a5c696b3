"""The compiled heart of every rule: the field on each unit, kept current as units flip.

Invariant: flipping unit i costs 2 · state[i] · fields[i], so the unit is unstable when that
product is negative.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from poise.core._jit import inline, jit, kernel
from poise.core.arrays import Floats, Numbers
from poise.core.bitsets import count_bits, pack

Spins = NDArray[np.int8]
Words = NDArray[np.uint64]

MATRIX, FACTORED, POLYNOMIAL, EXPONENTIAL = range(4)
_NEGLIGIBLE = 1e-12


class Network(NamedTuple):
    """A trained network. Its weights are W = left · right − diag(diagonal).

    For Hebb's rule and the dense memories both factors are the patterns, which `packed` repeats
    as bits. `matrix` is W itself in the form MATRIX, and is empty otherwise.
    """

    form: int
    degree: int
    tolerance: Any
    """A field this close to zero is a tie. Whole-number weights need none."""
    left: Numbers
    right: Numbers
    diagonal: Numbers
    bias: Numbers
    matrix: Numbers
    packed: Words


class Units(NamedTuple):
    """A state and what follows from it."""

    state: Spins
    movable: Spins
    """The state, with 0 at clamped units, which therefore never look unstable."""
    fields: Numbers
    loads: Numbers
    """state · left; kept current for the dense memories, where these are the overlaps."""
    scratch: Numbers
    words: Words


def packed(patterns: Spins) -> Words:
    """Each row as bits, in 64-bit words."""
    return pack(patterns > 0)


@kernel
def fill_overlaps(state: Spins, patterns: Words, words: Words, overlaps: Numbers) -> None:
    """m_μ = Σ_i ξ_i^μ s_i = n − 2 · (the number of bits that differ)."""
    for place in range(words.size):
        block = state[64 * place : 64 * place + 64]
        word = np.uint64(0)
        for bit in range(block.size):
            word |= np.uint64(block[bit] > 0) << np.uint64(bit)
        words[place] = word
    for memory in range(len(patterns)):
        pattern, differing = patterns[memory], 0
        for place in range(words.size):
            differing += count_bits(words[place] ^ pattern[place])
        overlaps[memory] = state.size - 2 * differing


@jit
def overlaps_of(states: Spins, patterns: Words) -> NDArray[np.int32]:
    """The overlap of each state with each packed pattern."""
    overlaps = np.empty((len(states), len(patterns)), np.int32)
    words = np.empty(patterns.shape[1], np.uint64)
    for index in range(len(states)):
        fill_overlaps(states[index], patterns, words, overlaps[index])
    return overlaps


@jit
def fill_hebb_matrix(columns: Words, count: int, matrix: Numbers, limit: int) -> bool:
    """w_ij = Σ_μ ξ_i^μ ξ_j^μ for i ≠ j. False as soon as a weight is beyond ±limit.

    `columns[word, unit]` holds the unit's values in 64 of the patterns.
    """
    differing = np.empty(len(matrix), np.int32)
    for unit in range(len(matrix)):
        differing[:] = 0
        for place in range(len(columns)):
            own, others = columns[place, unit], columns[place]
            for other in range(others.size):
                differing[other] += np.int32(count_bits(own ^ others[other]))
        differing[unit] = count // 2
        row, largest = matrix[unit], np.int32(0)
        for other in range(row.size):
            weight = np.int32(count - 2 * differing[other])
            row[other] = weight
            largest = max(largest, np.int32(abs(weight)))
        row[unit] = 0
        if largest > limit:
            return False
    return True


@kernel
def _add_rows(fields: Numbers, amounts: Numbers, rows: Numbers) -> None:
    """fields += amounts · rows, four rows in each pass over the fields."""
    whole = len(rows) - len(rows) % 4
    for at in range(0, whole, 4):
        first, second, third, fourth = rows[at], rows[at + 1], rows[at + 2], rows[at + 3]
        a, b, c, d = amounts[at], amounts[at + 1], amounts[at + 2], amounts[at + 3]
        if a or b or c or d:
            for unit in range(fields.size):
                fields[unit] += (a * first[unit] + b * second[unit]) + (
                    c * third[unit] + d * fourth[unit]
                )
    for at in range(whole, len(rows)):
        row, amount = rows[at], amounts[at]
        for unit in range(fields.size):
            fields[unit] += amount * row[unit]


@inline
def _polynomial(overlap: float, n: int, degree: int) -> float:
    """F(m) = (n/d) · max(m/n, 0)^d (Krotov and Hopfield 2016)."""
    return n / degree * max(overlap / n, 0.0) ** degree


@kernel
def _log_sum_exp(overlaps: Numbers) -> float:
    """log Σ_μ exp(m_μ), the logarithm of the energy of Demircigil et al. (2017)."""
    largest, total = -math.inf, 0.0
    for overlap in overlaps:
        largest = max(largest, overlap)
    for overlap in overlaps:
        total += math.exp(overlap - largest)
    return largest + math.log(total)


@kernel
def _dense_fields(network: Network, units: Units) -> None:
    """2 s_i h_i = Σ_μ F(m_μ) − F(m_μ − 2 ξ_i^μ s_i), what Σ F loses when unit i flips.

    The exponential F is divided by Σ_μ exp(m_μ), so that it cannot overflow.
    """
    fields, n = units.fields, units.fields.size
    scale = _log_sum_exp(units.loads) if network.form == EXPONENTIAL else 0.0
    curvature = total = 0.0
    for memory in range(units.loads.size):
        overlap = units.loads[memory]
        if network.form == EXPONENTIAL:
            here = math.exp(overlap - scale) if overlap - scale > -40 else 0.0
            below, above = here * math.exp(-2), here * math.exp(2)
        else:
            below = _polynomial(overlap - 2, n, network.degree)
            here = _polynomial(overlap, n, network.degree)
            above = _polynomial(overlap + 2, n, network.degree)
        units.scratch[memory] = (above - below) / 4
        curvature += (above + below - 2 * here) / 4
        total += above
    for unit in range(n):
        fields[unit] = -curvature * units.state[unit]
    _add_rows(fields, units.scratch, network.right)
    for unit in range(n):
        fields[unit] *= abs(fields[unit]) > _NEGLIGIBLE * total  # rounding must not break a tie


@jit
def new_units(network: Network) -> Units:
    """Room for one state."""
    n, rank = network.left.shape
    number = network.bias.dtype
    spare = np.empty(n + 16, number)
    skip = (64 - np.int64(spare.ctypes.data) % 64) // spare.itemsize  # to a cache line's start
    return Units(
        np.empty(n, np.int8),
        np.empty(n, np.int8),
        spare[skip : skip + n],
        np.empty(rank, number),
        np.empty(rank, number),
        np.empty(network.packed.shape[1], np.uint64),
    )


@kernel
def set_state(network: Network, units: Units, state: Spins) -> None:
    """Start from a state, in which 0 marks a hidden unit: h = W s + b."""
    hidden = False
    for unit in range(state.size):
        units.state[unit] = units.movable[unit] = state[unit]
        hidden |= state[unit] == 0
    if len(network.packed) and not hidden:
        fill_overlaps(state, network.packed, units.words, units.loads)
    else:
        units.loads[:] = 0
        _add_rows(units.loads, state, network.left)
    if network.form >= POLYNOMIAL:
        _dense_fields(network, units)
        return
    for unit in range(state.size):
        units.fields[unit] = network.bias[unit] - network.diagonal[unit] * state[unit]
    _add_rows(units.fields, units.loads, network.right)


@kernel
def _flip_without_matrix(network: Network, units: Units, unit: int, change: int) -> None:
    for index in range(units.scratch.size):
        units.scratch[index] = change * network.left[unit, index]
        units.loads[index] += units.scratch[index]
    if network.form == FACTORED:
        own = units.fields[unit]
        _add_rows(units.fields, units.scratch, network.right)
        units.fields[unit] = own  # the diagonal is zero
    else:
        _dense_fields(network, units)


@inline
def flip(network: Network, units: Units, unit: int) -> None:
    """Flip one unit: h_j += 2 s_i w_ij, with the new s_i."""
    units.state[unit] = units.movable[unit] = -units.state[unit]
    change = 2 * units.state[unit]
    if network.form == MATRIX:
        fields, row = units.fields, network.matrix[unit]
        for other in range(fields.size):
            fields[other] += change * row[other]
    else:
        _flip_without_matrix(network, units, unit, change)


@inline
def flip_cost(network: Network, units: Units, unit: int) -> float:
    """The rise in energy if a unit flipped."""
    if abs(units.fields[unit]) <= network.tolerance:
        return 0.0
    loss = 2.0 * units.state[unit] * float(units.fields[unit])
    return -math.log1p(-loss) if network.form == EXPONENTIAL else loss


@kernel
def energy(network: Network, units: Units) -> float:
    """E = −½ sᵀW s − bᵀs. For the dense memories, −Σ_μ F(m_μ) or −log Σ_μ exp(m_μ)."""
    if network.form == EXPONENTIAL:
        return -_log_sum_exp(units.loads)
    total = 0.0
    if network.form == POLYNOMIAL:
        for overlap in units.loads:
            total -= _polynomial(overlap, units.state.size, network.degree)
    else:
        for unit in range(units.state.size):
            total -= 0.5 * units.state[unit] * (units.fields[unit] + network.bias[unit])
    return total


@jit
def fields_and_energies(network: Network, states: Spins) -> tuple[Numbers, Floats]:
    """The fields on the units of each state, and its energy."""
    units = new_units(network)
    fields, energies = np.empty(states.shape, units.fields.dtype), np.empty(len(states))
    for index in range(len(states)):
        set_state(network, units, states[index])
        row = fields[index]
        for unit in range(row.size):
            row[unit] = units.fields[unit]
        energies[index] = energy(network, units)
    return fields, energies
