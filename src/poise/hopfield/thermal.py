"""A Hopfield network at finite temperature, as a model that `poise.run` records."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from poise import draws
from poise.core._jit import jit
from poise.core.guards import read_only
from poise.core.model import Arrays, Model
from poise.core.parameters import Parameters, parameter
from poise.hopfield import fields, rules
from poise.hopfield.fields import Network, Spins, Units, fill_overlaps, flip, flip_cost
from poise.hopfield.rules import DEFAULT_DEGREE, DEFAULT_RULE, Factors


class ThermalParameters(Parameters):
    temperature: float = parameter(
        0.5,
        "Strength of the noise. With Hebb's rule and few memories, recall is lost at 1.",
        usual=(0, 2),
        ge=0,
    )
    rule: str = parameter(DEFAULT_RULE, "The rule that set the weights.", fixed=True)
    degree: int = parameter(DEFAULT_DEGREE, "The power in the polynomial rule.", fixed=True, ge=2)


@jit
def _glauber_steps(
    network: Network,
    units: Units,
    patterns: NDArray[np.uint64],
    keys: tuple[np.uint64, np.uint64],
    first_step: int,
    temperature: float,
    energy_unit: float,
    drive: NDArray[np.float64],
    activity: NDArray[np.int32],
    overlaps: NDArray[np.float32],
    spikes: NDArray[np.uint8],
) -> None:
    """In each step, n units picked at random flip with P = 1 / (1 + exp(ΔE / T)) (Glauber 1963)."""
    n = units.state.size
    noise, words = np.empty(n, np.float32), np.empty(patterns.shape[1], np.uint64)
    sums, octets = np.empty(len(patterns), np.int32), words.view(np.uint8)
    for step in range(activity.size):
        counter = (first_step + step) * n
        draws.fill_logistic(keys[0], counter, noise)
        for update in range(n):
            unit = int(draws.uniform(keys[1], counter + update) * n)
            cost = flip_cost(network, units, unit) / energy_unit
            if drive.size:
                cost += 2 * units.state[unit] * drive[step, unit]
            if cost < temperature * noise[update]:
                flip(network, units, unit)
        fill_overlaps(units.state, patterns, words, sums)
        activity[step] = (units.state.sum() + n) // 2
        for memory in range(sums.size):
            overlaps[step, memory] = sums[memory] / n
        for place in range(spikes.shape[1]):
            spikes[step, place] = octets[place]


class ThermalHopfield(Model[ThermalParameters]):
    """Glauber dynamics of a trained memory. `Hopfield.thermal` makes one.

    A step is n updates of units picked at random. It records "activity", the number of units that
    are on, and "overlaps" with every memory. A stimulus adds to the fields. Hebb's weights are
    divided by n here, so that temperatures are those of the literature.
    """

    kind = "hopfield"

    def __init__(
        self,
        patterns: Spins,
        factors: Factors | None,
        start: Spins,
        seed: int | None = None,
        **settings: Any,
    ) -> None:
        super().__init__(seed=seed, **settings)
        self._patterns, self._packed, self._factors = patterns, fields.packed(patterns), factors
        self._network = rules.assemble(self.params.rule, self.params.degree, patterns, factors)
        self._energy_unit = float(start.size if self.params.rule == "hebb" else 1)
        self._keys = draws.stream_key(self.seed, "noise"), draws.stream_key(self.seed, "order")
        self._units = fields.new_units(self._network)
        fields.set_state(self._network, self._units, start)

    @property
    def spins(self) -> Spins:
        """The present state, as ±1."""
        return read_only(self._units.state.copy())

    @property
    def n_inputs(self) -> int:
        return self._units.state.size

    @property
    def raster_widths(self) -> dict[str, int]:
        return {"spikes": self.n_inputs}

    def _advance(self, steps: int, drive: NDArray[np.float64] | None, spikes: bool) -> Arrays:
        activity = np.empty(steps, np.int32)
        overlaps = np.empty((steps, len(self._patterns)), np.float32)
        raster = np.empty((steps, (self.n_inputs + 7) // 8 if spikes else 0), np.uint8)
        _glauber_steps(
            self._network,
            self._units,
            self._packed,
            self._keys,
            self.step,
            self.params.temperature,
            self._energy_unit,
            np.empty((0, 0)) if drive is None else drive,
            activity,
            overlaps,
            raster,
        )
        recorded: Arrays = {"activity": activity, "overlaps": overlaps}
        return recorded | {"spikes": raster} if spikes else recorded

    def sample(self) -> dict[str, float]:
        return {"energy": fields.energy(self._network, self._units) / self._energy_unit}

    def matrices(self) -> dict[str, Any]:
        """The weights as "w", unless the network is one that keeps no matrix."""
        matrix = self._network.matrix
        return {"w": matrix / self._energy_unit} if matrix.size else {}

    def state(self) -> Arrays:
        # The fields carry the rounding of every flip so far, which the future depends on.
        arrays = {"patterns": self._patterns, "spins": self.spins, "fields": self._units.fields}
        weights = self._factors._asdict() if self._factors else {}
        return {name: array.copy() for name, array in (arrays | weights).items()}

    @classmethod
    def restore(cls, params: Mapping[str, Any], seed: int, step: int, state: Arrays) -> Self:
        factors = Factors(*(state[name] for name in Factors._fields)) if "basis" in state else None
        model = cls(state["patterns"], factors, state["spins"], seed, **params)
        model._units.fields[:], model.step = state["fields"], step
        return model

    def __repr__(self) -> str:
        return f"ThermalHopfield({self.n_inputs} units, {self.params}, step={self.step})"
