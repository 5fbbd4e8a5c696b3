"""The SORN as users see it."""

import functools
from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from poise.core.bitsets import pack, unpack
from poise.core.errors import InputError, require_memory
from poise.core.guards import read_only, unmasked
from poise.core.matrices import Matrix, as_dense, as_sparse
from poise.core.model import Arrays, FlipPlan, Model, Ranges, Synapse, binary_state
from poise.core.stepping import Drive, columns_of
from poise.sorn import journal, protocol, state, wiring
from poise.sorn.custom import Rule, simulator, user_function
from poise.sorn.dynamics import Log
from poise.sorn.params import RULES, SornParams
from poise.sorn.spread import follow_flips

_MATRICES = ("ee", "ei", "ie")
_SIZES = {"e": "n_exc", "i": "n_inh"}
_NO_JOURNALS = (journal.CLOSED,) * len(_MATRICES)
_NO_LEARNING = dict.fromkeys(
    (*RULES, "intrinsic_plasticity_inh", "structural_plasticity_ei"), False
)


class _Matrix:
    """`net.w_ee` and its like: a dense [post, pre] copy. Assign a whole matrix to change it."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, net: "Sorn", owner: type | None = None) -> NDArray[np.float64]:
        if net is None:  # looked up on the class, as help() does
            return self
        return read_only(wiring.to_dense(getattr(net._net, self.name[2:])))

    def __set__(self, net: "Sorn", matrix: Matrix) -> None:
        held = getattr(net._net, self.name[2:])
        given = as_dense(self.name, matrix, net.matrix_shapes[self.name[2:]])
        if (given < 0).any():
            raise InputError(f"{self.name} has a negative weight. Give: weights ≥ 0.")
        if held.recurrent and given.diagonal().any():
            raise InputError("w_ee has a self-connection. Give: a zero diagonal.")
        if (outside := np.argwhere((given > 0) & ~wiring.allowed_pairs(held))).size:
            raise InputError(
                f"{self.name} has {len(outside):,} synapses outside allowed_ee or of lesioned "
                f"units, such as [post, pre] = {outside[0].tolist()}. Give: zeros there."
            )
        wiring.assign(held, given)


class Sorn(Model[SornParams]):
    """The self-organising recurrent network (Lazar 2009; Zheng 2013; Del Papa 2017).

    >>> net = Sorn(n_exc=200, seed=1, noise_variance=0.05)

    Other keywords are those of `SornParams`. `rules` are functions `rule(net, step)` that run
    after rule 4 and before normalisation. `activation(drive)` gives a unit's chance of firing, in
    place of the noise. Both are compiled by numba; see docs/extending.md.

    `w_ee`, `w_ei` and `w_ie` replace the random weights, and no EE synapse ever lies where
    `allowed_ee` is 0. Each is a matrix [post, pre], dense or sparse, or a NetworkX graph.
    """

    kind = "sorn"
    matrix_keywords = MappingProxyType(
        {
            "w_ee": "Initial EE weights.",
            "w_ei": "Initial EI weights.",
            "w_ie": "IE weights.",
            "allowed_ee": "Where EE synapses may be.",
        }
    )
    w_ee = _Matrix()
    w_ei = _Matrix()
    w_ie = _Matrix()

    def __init__(
        self,
        n_exc: int | None = None,
        *,
        seed: int | None = None,
        rules: Sequence[Rule] = (),
        activation: Callable[[float], float] | None = None,
        w_ee: Matrix | None = None,
        w_ei: Matrix | None = None,
        w_ie: Matrix | None = None,
        allowed_ee: Matrix | None = None,
        **params: Any,
    ) -> None:
        given = {"w_ee": w_ee, "w_ei": w_ei, "w_ie": w_ie, "allowed_ee": allowed_ee}
        own = {name: as_sparse(name, each, ...) for name, each in given.items() if each is not None}
        sizes = {"n_exc": n_exc, "n_inh": params.pop("n_inh", None)}
        for name, matrix in own.items():
            for population, count in zip(name[-2:], matrix.shape, strict=True):
                sizes[_SIZES[population]] = sizes[_SIZES[population]] or count
        params |= {name: size for name, size in sizes.items() if size is not None}
        self._allocate(self.parameter_class(**params), seed, rules, activation)
        if "allowed_ee" in own:
            allowed = as_dense("allowed_ee", own.pop("allowed_ee"), self.matrix_shapes["ee"])
            wiring.confine(self._net.ee, pack(allowed.T != 0))
        state.initialise(self._net, self.params, self.seed)
        for name, matrix in own.items():
            setattr(self, name, matrix)

    def _allocate(self, params: Any, seed: int | None, rules: Any, activation: Any) -> None:
        super().__init__(params, seed)
        self._n_inh = int(params.resolved()["n_inh"])
        require_memory(
            state.bytes_needed(self.n_exc, self.n_inh),
            f"A network of n_exc = {self.n_exc:,} and n_inh = {self.n_inh:,}",
            "Give fewer units: memory grows with their square.",
        )
        self._net = state.blank(self.n_exc, self.n_inh, self.seed)
        self._constants = state.constants(params)
        self._activation = None if activation is None else user_function(activation)
        self._simulate_frozen: Callable[..., int] | None = None
        self.rules = rules

    def __repr__(self) -> str:
        size = f"{self.n_exc} + {self.n_inh} units"
        return f"<{type(self).__name__}: {size}, seed {self.seed}, step {self.step:,}>"

    @property
    def n_exc(self) -> int:
        return self.params.n_exc

    @property
    def n_inh(self) -> int:
        return self._n_inh

    @property
    def rules(self) -> Sequence[Rule]:
        """The user's own rules. Assign a list to change them between runs."""
        return self._rules

    @rules.setter
    def rules(self, rules: Sequence[Rule]) -> None:
        self._rules = tuple(map(user_function, [rules] if callable(rules) else rules))
        self._simulate: Callable[..., int] | None = None

    @property
    def n_inputs(self) -> int:
        return self.n_exc + self.params.input_to_inh * self.n_inh

    @property
    def raster_widths(self) -> dict[str, int]:
        return {"spikes": self.n_exc, "spikes_inh": self.n_inh}

    @property
    def connection_fraction(self) -> float:
        """The share of the possible EE synapses that exist."""
        return int(self._net.ee.n_synapses[0]) / (self.n_exc * (self.n_exc - 1))

    @property
    def allowed_ee(self) -> NDArray[np.bool_]:
        """[post, pre]: where an EE synapse may be."""
        return read_only(wiring.allowed_pairs(self._net.ee))

    @property
    def signed_weights(self) -> NDArray[np.float64]:
        """W = [[g W_EE, −W_EI], [W_IE, 0]], for s′ = [W s + u + ξ − T ≥ 0] with `simultaneous`."""
        upper = [self.params.gain * self.w_ee, -self.w_ei]
        return read_only(np.block([upper, [self.w_ie, np.zeros((self.n_inh, self.n_inh))]]))

    @property
    def spikes(self) -> NDArray[np.uint8]:
        """The state s of all units, the excitatory ones first. Assign all of it to change it."""
        return read_only(np.concatenate([self._net.exc.now.on, self._net.inh.now.on]))

    @spikes.setter
    def spikes(self, values: ArrayLike) -> None:
        on = binary_state("spikes", values, (self.n_exc + self.n_inh,))
        on[self.lesioned] = 0
        state.set_spikes(self._net.exc.now, on[: self.n_exc])
        state.set_spikes(self._net.inh.now, on[self.n_exc :])

    @property
    def thresholds(self) -> NDArray[np.float64]:
        """The thresholds T of all units, in the order of `spikes`."""
        return read_only(np.concatenate([self._net.exc.threshold, self._net.inh.threshold]))

    @thresholds.setter
    def thresholds(self, values: ArrayLike) -> None:
        given = np.asarray(unmasked("thresholds", values), np.float64)
        shape = (self.n_exc + self.n_inh,)
        if given.shape != shape or not np.isfinite(given).all():
            raise InputError(f"thresholds has shape {given.shape}. Give: {shape}, all finite.")
        self._net.exc.threshold[:], self._net.inh.threshold[:] = np.split(given, [self.n_exc])

    @property
    def target_rates(self) -> NDArray[np.float64]:
        """The target rates h of all units, in the order of `spikes`."""
        return read_only(np.concatenate([self._net.exc.target, self._net.inh.target]))

    def _adapt(self, before: SornParams) -> None:
        self._constants = state.constants(self.params)
        state.set_targets(self._net, self.params, self.seed, before)
        if self.lesioned.size:
            self._cut()

    def _cut(self) -> None:
        state.lesion(self._net, self.lesioned)

    def frozen(self) -> Self:
        """A twin that does not learn."""
        twin = self.copy()
        twin.change(**_NO_LEARNING)
        twin.rules = ()
        return twin

    def _advance_with_turnover(self, steps: int, drive: Drive | None, spikes: bool) -> Arrays:
        journals = tuple(journal.opened(getattr(self._net, name)) for name in _MATRICES)
        return self._advance(steps, drive, spikes, journals)

    def _advance(
        self, steps: int, drive: Drive | None, spikes: bool, journals: Any = _NO_JOURNALS
    ) -> Arrays:
        exc, inh = (
            Log(np.empty(steps, np.int32), np.empty((steps * spikes, units.now.words.size), "u8"))
            for units in (self._net.exc, self._net.inh)
        )
        stimulus = columns_of(drive, steps).rows
        done = 0
        noted: list[list[Any]] = []
        while not noted or done < steps:
            first, logs = self.step + done, (log.from_row(done) for log in (exc, inh))
            arguments = (self._net, self._constants, first, stimulus[done:], *logs, journals)
            if self._simulate is None:
                self._simulate = simulator(self._activation, self._rules, arguments)
            done += self._simulate(*arguments)
            noted.append([journal.taken(each, first) for each in journals if each.rows.size])
        recorded: Arrays = {"activity": exc.activity, "activity_inh": inh.activity}
        for name, pieces in zip(_MATRICES, zip(*noted, strict=True), strict=False):
            recorded[f"turnover_{name}"] = np.concatenate(pieces)
        if spikes:
            for (name, width), log in zip(self.raster_widths.items(), (exc, inh), strict=True):
                recorded[name] = log.raster.view(np.uint8)[:, : -(-width // 8)]
        return recorded

    def sample(self) -> dict[str, float]:
        values = {"connection_fraction": self.connection_fraction}
        for name in _MATRICES:
            matrix = getattr(self._net, name)
            count = int(matrix.n_synapses[0])
            values[f"mean_weight_{name}"] = float((matrix.total / matrix.scale).sum()) / max(
                count, 1
            )
        return values

    @functools.cached_property
    def matrix_shapes(self) -> dict[str, tuple[int, int]]:
        exc, inh = self.n_exc, self.n_inh
        return {"ee": (exc, exc), "ei": (exc, inh), "ie": (inh, exc)}

    def matrices(self) -> dict[str, Any]:
        return {name: getattr(self, f"w_{name}") for name in _MATRICES}

    def per_unit(self) -> Arrays:
        return {"thresholds": self.thresholds, "target_rates": self.target_rates}

    def synapse_weights(self, synapses: Sequence[Synapse]) -> NDArray[np.float64]:
        held = [(getattr(self._net, name), post, pre) for name, post, pre in synapses]
        return np.array([wiring.weight_at(*synapse) for synapse in held])

    def typical_synapses(self) -> list[Synapse]:
        """Five existing synapses of each matrix, evenly spread over its list of them."""
        chosen: list[Synapse] = []
        for name in _MATRICES:
            matrix = getattr(self._net, name)
            places = np.flatnonzero(unpack(matrix.links, matrix.scale.size))
            for place in places[:: max(1, places.size // 5 + 1)]:
                pre, post = divmod(int(place), matrix.scale.size)
                chosen.append((name, post, pre))
        return chosen

    def flip_distances(
        self, units: NDArray[np.int64], horizon: int, drive: NDArray[np.float64] | None
    ) -> NDArray[np.int32]:
        """Twins do not learn, and share their noise. Distances count excitatory units."""
        constants, first = self._constants._replace(**_NO_LEARNING), self.step
        stimulus = np.empty((horizon, 0)) if drive is None else np.ascontiguousarray(drive, float)

        def simulate(net: state.Net, rows: slice, *logs: Log) -> None:
            arguments = (net, constants, first + rows.start, stimulus[rows], *logs, _NO_JOURNALS)
            if self._simulate_frozen is None:
                self._simulate_frozen = simulator(self._activation, (), arguments)
            self._simulate_frozen(*arguments)

        with self.held():  # the twins use the matrices' working space
            return follow_flips(self._net, units, horizon, simulate)

    def usual_steps(self) -> int:
        return protocol.STEPS

    def transient(self, start: int, steps: int) -> int:
        """No step after the paper's transient is left out."""
        return min(super().transient(start, steps), max(0, protocol.TRANSIENT - start))

    def avalanche_threshold(self, activity: NDArray[Any]) -> int:
        return protocol.avalanche_threshold(activity)

    def fit_ranges(self) -> Ranges:
        return protocol.RANGES.get(self.n_exc, {})

    def flip_plan(self, steps: int) -> FlipPlan:
        """The spread depends more on the moment than on the unit, so moments are many."""
        snapshots = int(np.clip(min(200_000, 16_000 + steps // 20) // self.n_exc, 8, 1000))
        return FlipPlan(snapshots, flips=10, spacing=50)

    def user_code(self) -> dict[str, Any]:
        code = {"rules": self._rules, "activation": self._activation}
        return {name: functions for name, functions in code.items() if functions}

    def state(self) -> Arrays:
        arrays: Arrays = {"spikes": self.spikes, "thresholds": self.thresholds}
        arrays["target_rates"] = self.target_rates
        for name in _MATRICES:
            for part, array in wiring.stored(getattr(self._net, name)).items():
                arrays[f"{name}_{part}"] = array
        return arrays

    @classmethod
    def restore(
        cls,
        params: Mapping[str, Any],
        seed: int,
        step: int,
        state: Arrays,
        rules: Sequence[Rule] = (),
        activation: Callable[[float], float] | None = None,
    ) -> Self:
        self = cls.__new__(cls)
        self._allocate(cls.parameter_class(**params), seed, rules, activation)
        self.step, self.spikes, self.thresholds = step, state["spikes"], state["thresholds"]
        net = self._net
        net.exc.target[:], net.inh.target[:] = np.split(state["target_rates"], [self.n_exc])
        for name in _MATRICES:
            parts = {key[3:]: array for key, array in state.items() if key.startswith(f"{name}_")}
            wiring.restore(getattr(net, name), parts)
        return self
