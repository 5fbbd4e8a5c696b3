"""One step of the SORN, and the loop over steps."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from poise.core._jit import inline, kernel
from poise.draws import bits, fill_logistic, fill_normal
from poise.sorn import rules
from poise.sorn.journal import Journal, note
from poise.sorn.spikes import Firing, index_spikes
from poise.sorn.state import Net, Population
from poise.sorn.weights import sum_inputs


class Log(NamedTuple):
    """One population's rows of output. A raster without rows is not recorded."""

    activity: NDArray[np.int32]
    raster: NDArray[np.uint64]

    def from_row(self, first: int) -> "Log":
        return Log(self.activity[first:], self.raster[first:]) if first else self


@inline
def excitatory_drive(net: Net, gain: float) -> None:
    """g W_EE x − W_EI y − T_E"""
    ee, ei, exc = net.ee, net.ei, net.exc
    sum_inputs(ee, exc.before)
    sum_inputs(ei, net.inh.before)
    for unit in range(exc.drive.size):
        excitation = gain * ee.summed[unit] / ee.scale[unit]
        exc.drive[unit] = excitation - ei.summed[unit] / ei.scale[unit] - exc.threshold[unit]


@inline
def inhibitory_drive(net: Net, source: Firing) -> None:
    """W_IE x′ − T_I, or with x in place of x′ when both populations update at once"""
    sum_inputs(net.ie, source)
    for unit in range(net.inh.drive.size):
        net.inh.drive[unit] = net.ie.summed[unit] / net.ie.scale[unit] - net.inh.threshold[unit]


@inline
def fire(
    units: Population, stimulus: NDArray[np.float64], mean: float, width: float, activation: Any
) -> None:
    """s′ = [drive + u + ξ ≥ 0], with ξ = mean + width · noise

    With an activation φ, P(s′ = 1) = φ(drive + u + ξ).
    """
    for unit in range(stimulus.size):
        units.drive[unit] += stimulus[unit]
    if activation is not None:
        for unit in range(units.drive.size):
            units.drive[unit] += mean + width * units.noise[unit]
        activation(units.drive)
        for unit in range(units.drive.size):
            units.now.on[unit] = units.drive[unit] + units.logistic[unit] >= 0
    else:
        for unit in range(units.drive.size):
            units.now.on[unit] = units.drive[unit] + (mean + width * units.noise[unit]) >= 0
    for index in range(units.intact.size):
        units.now.octets[index] &= units.intact[index]
    index_spikes(units.now)


@inline
def update_states(
    net: Net, params: Any, step: int, stimulus: NDArray[np.float64], activation: Any
) -> None:
    """Firing with a probability is thresholding its logit under logistic noise."""
    first_draw = step * net.noise.size
    mean = mean_inh = width = width_inh = 0.0
    if activation is not None:
        key = net.firing_key if params.noisy_activation else net.noise_key
        fill_logistic(key, first_draw, net.logistic)
    if activation is None and params.temperature > 0:
        fill_logistic(net.noise_key, first_draw, net.noise)
        width = width_inh = params.temperature
    elif activation is None or params.noisy_activation:
        fill_normal(net.noise_key, first_draw, net.noise)
        mean, width = params.noise_mean, np.sqrt(params.noise_variance)
        mean_inh, width_inh = params.noise_mean_inh, np.sqrt(params.noise_variance_inh)
    n_exc = net.exc.drive.size
    excitatory_drive(net, params.gain)
    fire(net.exc, stimulus[:n_exc], mean, width, activation)
    inhibitory_drive(net, net.exc.before if params.simultaneous else net.exc.now)
    fire(net.inh, stimulus[n_exc:], mean_inh, width_inh, activation)


@inline
def learn(net: Net, params: Any, step: int, own_rules: Any) -> None:
    if params.intrinsic_plasticity:
        rules.intrinsic_plasticity(net.exc, params.intrinsic_rate)
    if params.intrinsic_plasticity_inh:
        rules.intrinsic_plasticity(net.inh, params.intrinsic_rate_inh)
    if params.stdp:
        rules.stdp(net, params)
    if params.structural_plasticity:
        rules.structural_plasticity(net.ee, params, bits(net.growth_key, step))
    if params.structural_plasticity_ei:
        rules.structural_plasticity(net.ei, params, bits(net.growth_key_ei, step))
    if params.istdp:
        rules.istdp(net, params)
    if own_rules is not None:
        own_rules(net, step)
    if params.normalisation:
        rules.normalisation(net.ee, step)
        rules.normalisation(net.ei, step)


@inline
def _remember(units: Population) -> None:
    now, before = units.now, units.before
    for index in range(now.octets.size):
        before.octets[index] = now.octets[index]
    for index in range(now.words.size):
        before.words[index] = now.words[index]
    for index in range(now.length[0] + 4):
        before.units[index] = now.units[index]
    before.length[0] = now.length[0]


@inline
def _record(log: Log, row: int, spikes: Firing) -> None:
    log.activity[row] = spikes.length[0]
    if log.raster.size:
        for index in range(spikes.words.size):
            log.raster[row, index] = spikes.words[index]


@kernel
def simulate(
    net: Net,
    params: Any,
    start: int,
    stimulus: NDArray[np.float64],
    log: Log,
    log_inh: Log,
    journals: tuple[Journal, Journal, Journal],
    activation: Any,
    own_rules: Any,
) -> int:
    """One step for each row of `stimulus`, which has no columns when there is no input.

    Returns the steps taken: fewer, if a journal has filled up.
    """
    for row in range(stimulus.shape[0]):
        _remember(net.exc)
        _remember(net.inh)
        update_states(net, params, start + row, stimulus[row], activation)
        learn(net, params, start + row, own_rules)
        _record(log, row, net.exc.now)
        _record(log_inh, row, net.inh.now)
        has_room = note(journals[0], net.ee, row) & note(journals[1], net.ei, row)
        if not (note(journals[2], net.ie, row) and has_room):
            return row + 1
    return len(stimulus)
