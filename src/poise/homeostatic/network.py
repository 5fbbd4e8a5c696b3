"""The homeostatic network as users see it."""

import math
from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from poise.core.errors import InputError
from poise.core.guards import read_only, read_only_sparse, unmasked
from poise.core.matrices import Matrix, as_sparse, cut_off
from poise.core.model import Arrays, FlipPlan, Model, Synapse, binary_state
from poise.core.stepping import Drive, NarrowDrive, columns_of
from poise.homeostatic import dynamics, theory
from poise.homeostatic.dynamics import Clock, Units
from poise.homeostatic.graph import Graph, from_sparse, in_degrees, random_graph
from poise.homeostatic.params import HomeostaticParams
from poise.homeostatic.spread import follow_flips

_MEASURED_STEPS = 2_000_000
_LEAST_MEASURED = 0.1
"""Of a run that has only just settled."""
_STEPS_WITHOUT_INPUT = 2000
_RATE_TOLERANCES, _STRETCHES, _SURE_ERRORS = (0.05, 0.25), 20, 3
_SWINGS_IN_A_DRIFT = 3
_SPIKES_FOLLOWED = 2e7
"""What the flips of a report may cost."""


def _rate_tolerance(activity: NDArray[Any]) -> float:
    """Wider where the rate of so short a run is known less well."""
    means = [part.mean() for part in np.array_split(activity, min(_STRETCHES, activity.size))]
    error = np.std(means) / len(means) ** 0.5 / (np.mean(means) or 1)
    return float(np.clip(_SURE_ERRORS * error, *_RATE_TOLERANCES))


class Homeostatic(Model[HomeostaticParams]):
    """A branching network that tunes itself to a target rate (Zierenberg et al. 2018).

    >>> net = Homeostatic(n=1000, input_share=0.1, seed=1)

    Other keywords are those of `HomeostaticParams`. `graph` replaces the random graph: a matrix
    [post, pre], dense or sparse, whose entries other than 0 are links; or a NetworkX graph.
    """

    kind = "homeostatic"
    takes_narrow_drive = True
    matrix_keywords = MappingProxyType({"graph": "The links, in place of random ones."})

    def __init__(
        self,
        n: int | None = None,
        *,
        seed: int | None = None,
        graph: Matrix | None = None,
        **params: Any,
    ) -> None:
        own = None
        if graph is not None:
            if params.get("degree") is not None:
                raise InputError("degree is not allowed with a graph, which has its own.")
            links = as_sparse("graph", graph, None if n is None else (n, n))
            own, n = from_sparse(links), links.shape[0]
        if n is not None:
            params["n"] = n
        super().__init__(seed=seed, **params)
        self._connect(own)
        self._renew(np.minimum(self.params.start_branching / self._units.in_degree.clip(1), 1))

    def _connect(self, own: Graph | None) -> None:
        n, self._is_random = self.params.n, own is None
        self._graph = own or random_graph(n, self.params.targets_of_each, self.seed)
        self._units = Units(np.zeros(n), in_degrees(self._graph), np.empty(n, np.uint32))
        self._scratch, self._clock = dynamics.scratch_for(self._graph), Clock(0, 0, 0.0)
        self._constants = self._derived()

    def _derived(self) -> dynamics.Constants:
        return dynamics.constants(self.params, self.seed, self._degree)

    def _renew(self, alpha: NDArray[np.float64]) -> None:
        self._units.base[:] = alpha
        self._clock = Clock(
            self._clock.firing, 0, dynamics.renew(self._units, 0.0, self._constants)
        )

    def _adapt(self, before: HomeostaticParams) -> None:
        alpha, self._constants = self.alpha, self._derived()
        self._renew(alpha)

    def _cut(self) -> None:
        links = cut_off(self.graph, self.lesioned)
        if links.nnz < self._graph.target.size:
            alpha, active = self.alpha, self._active
            self._connect(from_sparse(links))
            self._set_active(active)
            self._renew(alpha)
        self._set_active(self._active[np.isin(self._active, self.lesioned, invert=True)])
        self._scratch.fires[self.lesioned] = 1  # as if they had fired already, so they never do

    def _set_active(self, units: NDArray[Any]) -> None:
        self._units.active[: units.size] = units
        self._clock = self._clock._replace(firing=units.size)

    def reseeded(self, seed: int, **user_code: Any) -> Self:
        held = self.copy()
        held._is_random = False  # another seed would give another graph
        return Model.reseeded(held, seed, **user_code)

    def __repr__(self) -> str:
        return (
            f"<{type(self).__name__}: {self.params.n:,} units, branching {self.branching():.3f}, "
            f"seed {self.seed}, step {self.step:,}>"
        )

    @property
    def raster_widths(self) -> dict[str, int]:
        return {"spikes": self.params.n}

    @property
    def _degree(self) -> float:
        return self._graph.target.size / self.params.n

    @property
    def _active(self) -> NDArray[np.uint32]:
        return self._units.active[: self._clock.firing]

    @property
    def graph(self) -> sparse.csr_array:
        """A read-only SciPy sparse array [post, pre], true where there is a link."""
        first, target, n = *self._graph, self.params.n
        links = sparse.csc_array((np.ones(target.size, bool), target, first), (n, n))
        return read_only_sparse(links.tocsr())

    @property
    def alpha(self) -> NDArray[np.float64]:
        """For each unit, the chance that a source's spike makes it fire. Assign to change them."""
        return read_only((self._units.base + self._constants.rise * self._clock.age).clip(0, 1))

    @alpha.setter
    def alpha(self, values: ArrayLike) -> None:
        given, n = np.asarray(unmasked("alpha", values), float), self.params.n
        if given.shape not in ((), (n,)) or not ((given >= 0) & (given <= 1)).all():
            raise InputError(f"alpha is not allowed. Give: one chance from 0 to 1, or {n:,}.")
        self._renew(given)

    @property
    def spikes(self) -> NDArray[np.uint8]:
        """The units' states. Assign to change them."""
        return read_only(np.bincount(self._active, minlength=self.params.n).astype(np.uint8))

    @spikes.setter
    def spikes(self, values: ArrayLike) -> None:
        active = np.flatnonzero(binary_state("spikes", values, (self.params.n,)))
        self._set_active(np.setdiff1d(active, self.lesioned))

    def branching(self) -> float:
        """The spikes that one spike causes in a silent network: the mean of α × in-degree."""
        intact = max(1, self.params.n - self.lesioned.size)
        return float(np.sum(self.alpha * self._units.in_degree) / intact)

    def frozen(self) -> Self:
        """A twin whose α stay as they are."""
        twin = self.copy()
        twin.change(learning_rate=0.0)
        return twin

    def _advance(self, steps: int, drive: Drive | NarrowDrive | None, spikes: bool) -> Arrays:
        activity = np.empty(steps, np.int32)
        raster = np.zeros((steps * spikes, -(-self.params.n // 8)), np.uint8)
        network = (self._graph, self._units, self._clock, self._constants, self._scratch)
        stimulus = columns_of(drive, steps)
        self._clock = Clock(*dynamics.simulate(*network, self.step, *stimulus, activity, raster))
        return {"activity": activity, "spikes": raster} if spikes else {"activity": activity}

    def _advance_with_turnover(self, steps: int, drive: Drive | None, spikes: bool) -> Arrays:
        raise InputError("turnover is not allowed: a homeostatic network's graph never changes.")

    def per_unit(self) -> Arrays:
        return {"alpha": self.alpha}

    def sample(self) -> dict[str, float]:
        return {"branching": self.branching()}

    def matrices(self) -> dict[str, Any]:
        return {"weights": sparse.diags_array(self.alpha) @ self.graph}

    @property
    def matrix_shapes(self) -> dict[str, tuple[int, int]]:
        return {"weights": (self.params.n, self.params.n)}

    def synapse_weights(self, synapses: Sequence[Synapse]) -> NDArray[np.float64]:
        (first, target), alpha = self._graph, self.alpha
        return np.array(
            [
                alpha[post] * (post in target[first[pre] : first[pre + 1]])
                for _, post, pre in synapses
            ]
        )

    def flip_distances(
        self, units: NDArray[np.int64], horizon: int, drive: Drive | None
    ) -> NDArray[np.int32]:
        """Twins do not learn, and share their input and the fate of each spike."""
        network = (self._graph, self.alpha.copy(), self._clock.bound, self._active.copy())
        stimulus = columns_of(drive, horizon).rows
        chosen = np.asarray(units, np.uint32)
        return follow_flips(*network, self._constants, self._scratch, self.step, stimulus, chosen)

    @property
    def _settled_at(self) -> int:
        return math.ceil(theory.settling_time(self.params, self._degree))

    def usual_steps(self) -> int:
        return int(float(f"{self._settled_at + _MEASURED_STEPS:.2g}"))

    def transient(self, start: int, steps: int) -> int:
        if start < self._settled_at < start + steps:
            return min(self._settled_at - start, int((1 - _LEAST_MEASURED) * steps))
        return super().transient(start, steps)

    def drift_steps(self) -> int:
        """Branching swings about its mean, at an angular frequency of 1 / √(adaptation time)."""
        time = theory.reaction_time(self.params, self._degree)
        return super().drift_steps() if math.isinf(time) else round(_SWINGS_IN_A_DRIFT * time)

    def sustains_itself(self) -> bool:
        twin = self.frozen()
        twin.change(input_share=0.0)
        return bool(twin.advance(_STEPS_WITHOUT_INPUT)["activity"][-1])

    def flip_plan(self, steps: int) -> FlipPlan:
        spacing = min(1 + self.drift_steps() // 5, 1 + steps // 100)
        return FlipPlan(flips=1000, spacing=spacing, affordable_work=_SPIKES_FOLLOWED)

    def theory(self) -> dict[str, float | None]:
        if not self.params.learning_rate:
            return {}
        m, rate = (
            theory.branching(self.params),
            max(self.params.target_rate, self.params.input_rate),
        )
        values = {"branching": m, "growth": m, "timescale": theory.timescale(self.params)}
        return {"mean_activity": rate * (self.params.n - self.lesioned.size), **values}

    def caveats(self, activity: NDArray[Any]) -> dict[str, str]:
        found, expected = {}, self.theory().get("mean_activity")
        if not (expected and activity.size):
            return {}
        if self.step < self._settled_at:
            found["The network has not settled."] = (
                f"That takes about {self._settled_at:,} steps. Run longer, raise learning_rate, "
                "or give start_branching."
            )
        elif abs(activity.mean() / expected - 1) > _rate_tolerance(activity):
            found["The network is not at its target rate."] = (
                f"It fired at {activity.mean() / expected:.0%} of it. It may still be adapting to "
                "a change, fire in bursts too rare to average, or have a stimulus or a graph that "
                "keeps units from their target."
            )
        if theory.is_input_too_weak(self.params, self._degree):
            reaction = theory.reaction_time(self.params, self._degree)
            found["The theory of the timescale does not hold here."] = (
                f"The input is so weak that homeostasis, which answers within {reaction:,.0f} "
                "steps, shapes the fluctuations. Weaker input still gives bursts."
            )
        return found

    def state(self) -> Arrays:
        """A random graph is not stored, since the seed gives it again."""
        arrays: Arrays = {"base": self._units.base.copy(), "active": self._active.copy()}
        arrays |= {"age": np.array(self._clock.age), "bound": np.array(self._clock.bound)}
        own = {} if self._is_random else self._graph._asdict()
        return arrays | {name: array.copy() for name, array in own.items()}

    @classmethod
    def restore(cls, params: Mapping[str, Any], seed: int, step: int, state: Arrays) -> Self:
        self = cls.__new__(cls)
        Model.__init__(self, seed=seed, **params)
        self._connect(Graph(state["first"], state["target"]) if "target" in state else None)
        self.step, firing = step, state["active"].size
        self._units.base[:], self._units.active[:firing] = state["base"], state["active"]
        self._clock = Clock(firing, int(state["age"]), float(state["bound"]))
        return self
