"""The rewiring network as users see it."""

import math
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from poise.core import turnover
from poise.core.errors import InputError, require_memory
from poise.core.files import StrPath, write_whole
from poise.core.guards import read_only, read_only_sparse
from poise.core.matrices import Matrix, as_sparse, cut_off
from poise.core.model import Arrays, FlipPlan, Model, Ranges, binary_state
from poise.core.parameters import whole_number
from poise.core.stepping import Drive, NarrowDrive, columns_of
from poise.draws import stream_key
from poise.rewiring import links, state
from poise.rewiring.dynamics import simulate
from poise.rewiring.links import BLOCK, ONE
from poise.rewiring.params import RewiringParams
from poise.rewiring.spread import count_passed_on, follow_flips
from poise.rewiring.state import LESIONED, blank_history

_MOST_LINKS = 2**31 - 2**20
_RASTER_BYTES = 1_000_000
_LEAST_REWIRINGS = 256
_LINK_VISITS = 3e8
"""What the flips of a report may cost."""


def _fixed_point(weights: Any, n: int) -> Any:
    matrix = as_sparse("weights", weights, (n, n))
    if (outside := matrix.data[~(np.abs(matrix.data) <= 1)]).size:
        raise InputError(f"weights holds {outside[0]}. Give: entries from −1 to 1.")
    matrix.data = np.rint(matrix.data * ONE).astype(np.int64)
    matrix.eliminate_zeros()
    return matrix


def _random_links(n: int, values: NDArray[np.float64], rng: np.random.Generator) -> Any:
    """The values at different random places off the diagonal."""
    post, other = np.divmod(rng.choice(n * (n - 1), values.size, replace=False), n - 1)
    return sparse.coo_array((values, (post, other + (other >= post))), shape=(n, n))


class Rewiring(Model[RewiringParams]):
    """A network that rewires itself by its nodes' activity (Landmann et al. 2021).

    >>> net = Rewiring(n=1000, seed=1)

    Other keywords are those of `RewiringParams`. `weights` is a matrix to start from, dense or
    sparse, [post, pre], with entries from −1 to 1; they are kept to the nearest 2⁻³⁰.
    """

    kind = "rewiring"
    takes_narrow_drive = True
    matrix_keywords = MappingProxyType({"weights": "Initial weights, from −1 to 1."})

    def __init__(
        self,
        n: int | None = None,
        *,
        seed: int | None = None,
        weights: Matrix | None = None,
        **params: Any,
    ) -> None:
        if n is None and weights is not None:
            weights = as_sparse("weights", weights)
            n = weights.shape[0]
        if n is not None:
            params["n"] = n
        super().__init__(seed=seed, **params)
        own, n = self.params, self.params.n
        signs = [round(n * own.start_exc), round(n * own.start_inh)]
        n_links = n * (n - 1) if own.start_dense else min(sum(signs), n * (n - 1))
        if weights is not None and n_links:
            raise InputError("weights is not allowed with start_exc, start_inh or start_dense.")
        self._require_room(n_links)
        rng = np.random.default_rng(stream_key(self.seed, "start"))
        if weights is None:
            values = 1 - rng.random(n_links) if own.start_dense else np.repeat([1.0, -1.0], signs)
            weights = _random_links(n, values[:n_links], rng)
        on = (rng.random((own.batch, n)) < own.start_activity).view(np.uint8)
        self._history = blank_history(own)
        self._adopt(_fixed_point(weights, n), on)

    def _require_room(self, n_links: int) -> None:
        n, batch = self.params.n, self.params.batch
        if n_links > _MOST_LINKS:
            raise InputError(f"{n_links:,} links are not allowed. Give: {_MOST_LINKS:,} at most.")
        require_memory(
            state.bytes_needed(n, batch, n_links),
            f"A network of n = {n:,} and batch = {batch:,} with {n_links:,} links",
            "Give fewer nodes or links.",
        )

    def _adopt(
        self,
        fixed: Any,
        on: NDArray[np.uint8],
    ) -> None:
        """Derive all that the kernels need from the weights and the states."""
        own, cut = self.params, self.lesioned
        if cut.size:
            fixed, on = cut_off(fixed, cut), on.copy()
            on[..., cut] = 0
        self._constants = constants = state.constants(own, self.seed)
        self._links = links.from_sparse(fixed, fixed.nnz + 2 * self._most_rewirings)
        self._nodes = state.nodes_for(on, self._links, own.separate_rows, constants.off_up_to, cut)
        self._scratch = state.scratch_for(self._links)

    @property
    def _most_rewirings(self) -> int:
        """In one call of the kernel, which must have room for them."""
        return max(self.params.n, self.params.separate_rows, _LEAST_REWIRINGS)

    def _cut(self) -> None:
        self._adopt(links.to_sparse(self._links), self._nodes.on)

    def __repr__(self) -> str:
        exc, inh = self.degrees
        return (
            f"<{type(self).__name__}: {self.params.n} nodes, K+ {exc:.2f}, K− {inh:.2f}, "
            f"seed {self.seed}, step {self.step:,}>"
        )

    @property
    def n_inputs(self) -> int:
        return self.params.n

    @property
    def raster_widths(self) -> dict[str, int]:
        return {"spikes": self.params.n}

    @property
    def weights(self) -> sparse.csr_array:
        """A read-only SciPy sparse array [post, pre]. Assign a whole matrix to change them."""
        return read_only_sparse((links.to_sparse(self._links) / ONE).tocsr())

    @weights.setter
    def weights(self, matrix: Matrix) -> None:
        self._adopt(_fixed_point(matrix, self.params.n), self._nodes.on)

    @property
    def spikes(self) -> NDArray[np.uint8]:
        """The nodes' states, of shape (n,), or (batch, n) for a batch. Assign to change them."""
        on = self._nodes.on.copy()
        return read_only(on if len(on) > 1 else on[0])

    @spikes.setter
    def spikes(self, values: ArrayLike) -> None:
        on = binary_state("spikes", values, self.spikes.shape).reshape(self._nodes.on.shape)
        self._history.changed_at[(on != self._nodes.on).any(axis=0)] = self.step - 1
        self._adopt(links.to_sparse(self._links), on)

    @property
    def degrees(self) -> tuple[float, float]:
        """The mean numbers (K+, K−) of excitatory and of inhibitory inputs per node."""
        weights = self._links.weight[: self._links.first[-1]]
        excitatory = int(np.count_nonzero(weights > 0))
        return excitatory / self._n_intact, (weights.size - excitatory) / self._n_intact

    @property
    def _n_intact(self) -> int:
        return max(1, self.params.n - self.lesioned.size)

    def branching(self) -> float:
        """The mean number of nodes whose next state changes when one is flipped, without noise."""
        passed_on = count_passed_on(self._links, self._nodes, self._constants.off_up_to)
        return passed_on / (self.params.batch * self._n_intact)

    def add_links(self, count: int, weight: float = 1.0) -> None:
        """Put links between `count` random pairs, in place of any that those pairs have."""
        n = self.params.n
        values = np.full(whole_number("count", count, most=n * (n - 1)), weight)
        new, old = _random_links(n, values, self._intervention_rng()), self.weights
        self.weights = old - old * (new != 0) + new

    def remove_links(self, count: int) -> None:
        """Delete `count` random links, or all if there are fewer."""
        weights = self.weights.copy()
        doomed = self._intervention_rng().permutation(weights.nnz)[: whole_number("count", count)]
        weights.data[doomed] = 0
        self.weights = weights

    def _intervention_rng(self) -> np.random.Generator:
        key = int(stream_key(self.seed, "interventions"))
        return np.random.default_rng([key, self.step, int(self._links.first[-1])])

    def write_graphml(self, path: StrPath) -> None:
        """Write the directed graph for Gephi, Cytoscape, NetworkX or igraph."""
        edges = self.weights.tocoo()
        lines = [
            '<?xml version="1.0" encoding="UTF-8"?>',
            '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">',
            '<key id="weight" for="edge" attr.name="weight" attr.type="double"/>',
            '<graph edgedefault="directed">',
            *(f'<node id="{node}"/>' for node in range(self.params.n)),
            *(
                f'<edge source="{pre}" target="{post}"><data key="weight">{weight}</data></edge>'
                for post, pre, weight in zip(edges.row, edges.col, edges.data, strict=True)
            ),
            "</graph></graphml>\n",
        ]
        write_whole(path, "\n".join(lines).encode())

    def _adapt(self, before: RewiringParams) -> None:
        self._adopt(links.to_sparse(self._links), self._nodes.on)

    def frozen(self) -> Self:
        """A twin without rewiring or noise: θ moves to halfway between two possible fields."""
        twin = self.copy()
        twin.change(rewiring=False, beta=1e12, threshold=(self._constants.off_up_to + 0.5) / ONE)
        return twin

    def _advance_with_turnover(self, steps: int, drive: Drive | None, spikes: bool) -> Arrays:
        noted: list[NDArray[np.int64]] = []
        recorded = self._advance(steps, drive, spikes, noted)
        step, post, pre, former, weight = np.concatenate(noted).T
        events = turnover.events(step, post, pre, weight != 0)
        return recorded | {"turnover_weights": events[(former == 0) | (weight == 0)]}

    def _advance(
        self,
        steps: int,
        drive: Drive | NarrowDrive | None,
        spikes: bool,
        noted: list[Any] | None = None,
    ) -> Arrays:
        n, interval, most = self.params.n, self._constants.interval, self._most_rewirings
        activity = np.empty((steps, self.params.batch), np.int32)
        packed = np.empty((steps * spikes, -(-n // 8)), np.uint8)
        stimulus, reached = columns_of(drive, steps)
        journal = np.empty((most, 5), np.int64)
        # A stretch has few enough rewirings to make room for, and a raster that is quick to pack.
        stretch = most // self.params.separate_rows * (interval or steps or 1)
        stretch = min(stretch, 1 + _RASTER_BYTES // n) if spikes else stretch
        for done in range(0, steps or 1, stretch):
            if self._links.target.size - BLOCK - int(self._links.first[-1]) < most:
                self._adopt(links.to_sparse(self._links), self._nodes.on)
            rows = slice(done, done + stretch)
            raster = np.empty((len(packed[rows]), n), np.uint8)
            arrays = (self._links, self._nodes, self._history, self._scratch, self._constants)
            logs = (activity[rows], raster, journal)
            count = simulate(*arrays, self.step + done, stimulus[rows], reached, *logs)
            if noted is not None:
                noted.append(journal[:count].copy())
            if spikes:
                packed[rows] = np.packbits(raster, axis=1, bitorder="little")
        recorded: Arrays = {"activity": activity[:, 0]}
        if self.params.batch > 1:
            recorded["batch_activity"] = activity
        return recorded | ({"spikes": packed} if spikes else {})

    def sample(self) -> dict[str, float]:
        exc, inh = self.degrees
        return {"degree_exc": exc, "degree_inh": inh, "branching": self.branching()}

    def matrices(self) -> dict[str, Any]:
        return {"weights": self.weights}

    def flip_distances(
        self, units: NDArray[np.int64], horizon: int, drive: NDArray[np.float64] | None
    ) -> NDArray[np.int32]:
        """Twins run without noise or rewiring, from the first state vector of the batch."""
        n, off_up_to = self.params.n, self._constants.off_up_to
        require_memory(8 * n * horizon, f"horizon = {horizon:,}", "Give a shorter one.")
        fixed, fields = links.to_sparse(self._links), np.empty((horizon, n), np.int64)
        on = self._nodes.on[0]
        for step, field in enumerate(fields):
            field[:] = fixed @ on
            if drive is not None:
                field += np.rint(np.clip(drive[step], -(2**31), 2**31) * ONE).astype(np.int64)
            field[self.lesioned] = LESIONED
            on = field > off_up_to
        return follow_flips(self._links, self._nodes.on[0], fields, off_up_to, units)

    def usual_steps(self) -> int:
        """Long enough to settle, from a crowded start too, and to measure the steady state."""
        own = self.params
        degree = own.n if own.start_dense else own.start_exc + own.start_inh
        return math.ceil(max(40, 4 * degree + 20)) * own.n * own.interval

    def flip_ranges(self) -> Ranges:
        """The cutoff of the durations grows as about √n."""
        n = self.params.n
        longest = max(20, min(150, round(1.9 * n**0.5)))
        return {"size_range": (10, max(n, 30)), "duration_range": (10, longest)}

    def drift_steps(self) -> int:
        """Growth forgets itself once about one node in eight has been rewired."""
        own = self.params
        return own.n * own.interval // 2 if own.rewiring else super().drift_steps()

    def flip_plan(self, steps: int) -> FlipPlan:
        spacing = min(1 + self.params.interval * self.params.n // 10, 1 + steps // 100)
        work = _LINK_VISITS / (1 + sum(self.degrees))
        return FlipPlan(snapshots=40, flips=1000, spacing=spacing, affordable_work=work)

    def state(self) -> Arrays:
        edges = self.weights.tocoo()
        arrays = {"post": edges.row, "pre": edges.col, "weight": edges.data}
        return arrays | {"spikes": self._nodes.on.copy(), "recent": self._recent.copy()}

    @classmethod
    def restore(cls, params: Mapping[str, Any], seed: int, step: int, state: Arrays) -> Self:
        self = cls.__new__(cls)
        Model.__init__(self, seed=seed, **params)
        self.step, n = step, self.params.n
        self._history = blank_history(self.params)
        self._recent[:] = state["recent"]
        weights = sparse.coo_array((state["weight"], (state["post"], state["pre"])), shape=(n, n))
        on = binary_state("spikes", state["spikes"], (self.params.batch, n))
        self._adopt(_fixed_point(weights, n), on)
        return self

    @property
    def _recent(self) -> NDArray[Any]:
        """The part of the history that this form's rule reads."""
        history = self._history
        return history.average.reshape(-1) if self.params.form == "average" else history.changed_at
