"""The arrays and constants that the SORN's kernels work on, and their initial values."""

import collections
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from poise.core._jit import kernel
from poise.core.bitsets import pack, words_for
from poise.draws import stream_key
from poise.sorn.params import SornParams
from poise.sorn.spikes import Firing, index_spikes, silence
from poise.sorn.weights import Weights, aligned_zeros, lazy_zeros, unconnected
from poise.sorn.wiring import confine, wire

_PACKED_FROM = {"ee": 70_000, "ei": 500_000}
"""With fewer pairs, whole rows are faster as vectors. EE is a twentieth full, and EI a fifth."""
_LIVE = [name for name, declared in SornParams.declarations().items() if not declared.fixed]
Constants: Any = collections.namedtuple("Constants", _LIVE)  # type: ignore[misc]


class Population(NamedTuple):
    now: Firing
    before: Firing
    threshold: NDArray[np.float64]
    target: NDArray[np.float64]
    """Each unit's target rate."""
    drive: NDArray[np.float64]
    """Each unit's input less its threshold, before noise."""
    noise: NDArray[np.float32]
    logistic: NDArray[np.float32]
    """The draws that turn an activation's chances into spikes."""
    intact: NDArray[np.uint64]
    """In the layout of `Firing.octets`: 1 for each unit that is not lesioned."""


class Net(NamedTuple):
    exc: Population
    inh: Population
    ee: Weights
    ei: Weights
    ie: Weights
    noise: NDArray[np.float32]
    logistic: NDArray[np.float32]
    """The memory of both populations' draws, each made in one pass."""
    found: NDArray[np.uint64]
    """Working space for `find_synapses`."""
    firing_key: np.uint64
    noise_key: np.uint64
    growth_key: np.uint64
    growth_key_ei: np.uint64


def constants(params: SornParams) -> Any:
    """The parameters that may change during a run, as kernels read them; 0 is no temperature."""
    values = params.resolved() | {"temperature": params.temperature or 0.0}
    return Constants(*(values[name] for name in _LIVE))


def bytes_needed(n_exc: int, n_inh: int) -> int:
    """The three matrices, and as much again twice for a copy of them and for working space."""
    return 3 * 8 * n_exc * (n_exc + 2 * n_inh)


def blank(n_exc: int, n_inh: int, seed: int) -> Net:
    draws = aligned_zeros(2, -(-(n_exc + n_inh) // 32) * 32, dtype=np.float32)

    def population(n_units: int, start: int) -> Population:
        vectors = [aligned_zeros(n_units) for _ in range(3)]
        vectors += list(draws[:, start : start + n_units])
        intact = np.full(8 * words_for(n_units), 0x0101010101010101, np.uint64)
        return Population(silence(n_units), silence(n_units), *vectors, intact)  # type: ignore[call-arg]

    return Net(
        population(n_exc, 0),
        population(n_inh, n_exc),
        unconnected(n_exc, n_exc, packed=n_exc * n_exc >= _PACKED_FROM["ee"], recurrent=True),
        unconnected(n_exc, n_inh, packed=n_exc * n_inh >= _PACKED_FROM["ei"]),
        unconnected(n_inh, n_exc, packed=False),
        draws[0],
        draws[1],
        lazy_zeros(n_exc * n_exc, dtype=np.uint64),
        *(stream_key(seed, purpose) for purpose in ("firing", "noise", "growth", "growth_ei")),
    )


@kernel
def set_spikes(spikes: Firing, on: NDArray[np.uint8]) -> None:
    for unit in range(on.size):
        spikes.on[unit] = on[unit]
    index_spikes(spikes)


def lesion(net: Net, units: NDArray[np.int64]) -> None:
    """The units stay off, and get no synapse. Their target is 0, so their thresholds stay."""
    is_intact = np.ones(net.exc.drive.size + net.inh.drive.size, bool)
    is_intact[units] = False
    exc, inh = np.split(is_intact, [net.exc.drive.size])
    for population, own in ((net.exc, exc), (net.inh, inh)):
        population.intact.view(np.uint8)[: own.size] = own
        population.target[:] *= own
        set_spikes(population.now, population.now.on & own)
    for weights, post, pre in ((net.ee, exc, exc), (net.ei, exc, inh), (net.ie, inh, exc)):
        confine(weights, pack(post) * pre[:, None])


def initialise(net: Net, params: SornParams, seed: int) -> None:
    rng = np.random.default_rng(stream_key(seed, "start"))
    wire(net.ee, params.density_ee, rng)
    wire(net.ei, params.density_ei, rng)
    wire(net.ie, params.density_ie, rng)
    net.exc.threshold[:] = rng.uniform(*params.threshold_range(""), net.exc.threshold.size)
    net.inh.threshold[:] = rng.uniform(*params.threshold_range("_inh"), net.inh.threshold.size)
    set_spikes(net.exc.now, (rng.random(params.n_exc) < params.start_activity).view(np.uint8))
    set_targets(net, params, seed)


def set_targets(net: Net, params: SornParams, seed: int, before: SornParams | None = None) -> None:
    """Target rates are normal about their mean, clipped to [0, 1]; a unit keeps its rank.

    A population whose mean and spread are as `before` keeps its targets, which a rule may have set.
    """
    rng = np.random.default_rng(stream_key(seed, "targets"))
    values, earlier = params.resolved(), before.resolved() if before else {}
    for population, mean in ((net.exc, "target_rate"), (net.inh, "target_rate_inh")):
        spread = params.target_rate_sd * rng.standard_normal(population.target.size)
        if any(values[name] != earlier.get(name) for name in (mean, "target_rate_sd")):
            population.target[:] = np.clip(values[mean] + spread, 0, 1)
