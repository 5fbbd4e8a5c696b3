"""The five plasticity rules. x and y are the states before a step, and x′ the one after it."""

from typing import Any

import numpy as np

from poise.core._jit import inline
from poise.draws import bits, uniform
from poise.sorn.state import Net, Population
from poise.sorn.weights import (
    Weights,
    connect_at_random,
    find_synapses,
    prune_inputs,
    refresh,
    replace_raw,
)

REFRESH_EVERY = 64
"""Steps between exact renormalisations of one unit's inputs; the units take turns."""
_DRIFT = 32.0
_PAIRS_AMONG_200 = 200 * 199


@inline
def intrinsic_plasticity(units: Population, rate: float) -> None:
    """T_i += η (x′_i − h_i)"""
    for unit in range(units.threshold.size):
        units.threshold[unit] += rate * (units.now.on[unit] - units.target[unit])


@inline
def stdp(net: Net, params: Any) -> None:
    """w_ij += η (x′_i x_j − x_i x′_j) on existing EE synapses; cap, and delete the weak."""
    ee, before, now = net.ee, net.exc.before, net.exc.now
    for first, then, change in ((before, now, params.stdp_rate), (now, before, -params.stdp_rate)):
        for at in range(find_synapses(ee, first, then, net.found)):
            pre, slot = divmod(net.found[at], np.uint64(1 << 32))
            post: Any = ee.targets[pre, slot] if ee.packed else np.uint32(slot)
            if not (first.on[post] & then.on[pre]):  # else the two terms cancel
                scale = ee.scale[post]
                raw = min(ee.raw[pre, slot] + change * scale, params.max_weight * scale)
                replace_raw(ee, post, pre, slot, raw if raw >= params.prune_below * scale else 0.0)
    # Normalisation alone can wear a synapse down, too.
    worn = False
    for post in range(ee.scale.size):
        worn |= ee.least[post] < params.prune_below * ee.scale[post]
    if worn:
        for post in range(ee.scale.size):
            if ee.least[post] < params.prune_below * ee.scale[post]:
                prune_inputs(ee, post, params.prune_below)


@inline
def structural_plasticity(weights: Weights, params: Any, key: np.uint64) -> None:
    """On average, growth_rate · pairs / (200 · 199) new synapses, among the pairs allowed."""
    expected = params.growth_rate * weights.n_allowed[0] / _PAIRS_AMONG_200
    for synapse in range(int(expected + uniform(key, 0))):
        if not connect_at_random(weights, params.new_weight, bits(key, 1 + synapse)):
            break


@inline
def istdp(net: Net, params: Any) -> None:
    """w_ij += −η y_j (1 − x′_i (1 + 1/μ)) on existing EI synapses; reset at 0, and cap."""
    ei, fired, inhibitors = net.ei, net.exc.now.on, net.inh.before
    rise, fall = params.istdp_rate / params.istdp_target, -params.istdp_rate
    change = ei.summed
    for post in range(change.size):
        # A product, since a choice between the two would not vectorise.
        change[post] = (fired[post] * rise + (1.0 - fired[post]) * fall) * ei.scale[post]
    for at in range(inhibitors.length[0]):
        pre = inhibitors.units[at]
        row, targets = ei.raw[pre], ei.targets[pre]
        for slot in range(ei.degree[pre] if ei.packed else change.size):
            unit = np.uint64(targets[slot] if ei.packed else slot)
            old, scale = row[slot], ei.scale[unit]
            new = old + change[unit]
            new = min(new if new > 0 else params.istdp_reset * scale, params.max_weight * scale)
            new = new if old > 0 else 0.0
            row[slot] = new
            ei.total[unit] += new - old


@inline
def _has_drifted(total: float) -> bool:
    """A running sum far from 1 has lost digits, or is the rounding error of an empty row."""
    return (total != 0) & ((total < 1 / _DRIFT) | (total > _DRIFT))


@inline
def normalisation(weights: Weights, step: int) -> None:
    """w_ij /= Σ_j w_ij. A unit without inputs keeps none."""
    total = weights.total
    if step % REFRESH_EVERY == 0:
        refresh(weights, step // REFRESH_EVERY % total.size)
    drifted = False
    for post in range(total.size):
        drifted |= _has_drifted(total[post])
    if drifted:
        for post in range(total.size):
            if _has_drifted(total[post]):
                refresh(weights, post)
    for post in range(total.size):
        weights.scale[post] = total[post] if total[post] > 0 else 1.0
