"""What every model offers, so that running, recording, saving and reporting are written once."""

import contextlib
import copy
import functools
import secrets
import threading
import typing
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, ClassVar, Generic, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from poise.core import models, stepping, turnover
from poise.core.errors import InputError
from poise.core.guards import read_only, refuse_new_attribute, unit_numbers, unmasked
from poise.core.parameters import Parameters, whole_number
from poise.core.stepping import Arrays as Arrays
from poise.core.stepping import Drive, NarrowDrive

Synapse = tuple[str, int, int]
"""The name of a weight matrix, the postsynaptic unit and the presynaptic unit."""
Pools = Mapping[str | int, tuple[int, ...]]
"""For each symbol, the units that it drives."""
Ranges = dict[str, tuple[float, float]]
"""A "size_range" and a "duration_range" for power-law fits. One that is missing is searched."""

_BASE_ATTRIBUTES = {"_params", "_seed", "_arrays", "_holder", "_lesioned"}
_BASE_ATTRIBUTES |= {"step", "pools", "matrix_shapes"}

P = TypeVar("P", bound=Parameters)


def checked_seed(seed: int | None) -> int:
    """The seed given, or a fresh one that is short enough to type."""
    return secrets.randbits(31) if seed is None else whole_number("seed", seed, most=2**63 - 1)


def binary_state(name: str, values: ArrayLike, shape: tuple[int, ...]) -> NDArray[np.uint8]:
    """A checked copy of a state of zeros and ones."""
    given = np.asarray(unmasked(name, values))
    if given.shape != shape:
        raise InputError(f"{name} has shape {given.shape}. Give: {shape}.")
    if not ((given == 0) | (given == 1)).all():
        raise InputError(f"{name} holds other values than 0 and 1. Give: zeros and ones.")
    return given.astype(np.uint8)


@dataclass(frozen=True)
class FlipPlan:
    """How a run's report perturbs its network: the keywords of `poise.perturb`."""

    snapshots: int = 40
    flips: int = 50
    spacing: int = 100
    horizon: int = 200
    affordable_work: float | None = None
    """If given, fewer `flips` are made where their summed sizes would exceed this."""


class Model(Generic[P]):
    """A network: frozen parameters, a seed, a step count and a state of arrays.

    The same four give the same future, bit for bit, however the steps are split between calls.

    A model of your own subclasses `Model[YourParameters]`, and defines `initial_state` and
    `update`; see docs/extending.md. A compiled one overrides `_advance`, `raster_widths`, `state`,
    `restore` and `flip_distances` instead.
    """

    kind: ClassVar[str]
    """The name that run folders store. By default the class's, in lower case."""
    parameter_class: ClassVar[type[Parameters]] = Parameters
    revision: ClassVar[int] = 1
    """Raised whenever a seed starts to give another run, so that sweeps do not reuse the old."""
    matrix_keywords: ClassVar[Mapping[str, str]] = {}
    """The constructor's keywords that take a matrix, each with a description for its flag."""
    takes_narrow_drive: ClassVar[bool] = False
    """Whether `_advance` also takes a `NarrowDrive`."""
    _lesioned: NDArray[np.int64] = read_only(np.empty(0, np.int64))
    step: int = 0
    pools: Pools = MappingProxyType({})
    """The units of every symbol that this network has been shown. Runs replace it."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls.kind = vars(cls).get("kind", cls.__name__.lower())
        bases = vars(cls).get("__orig_bases__", ())
        for named in (argument for base in bases for argument in typing.get_args(base)):
            if isinstance(named, type) and issubclass(named, Parameters):
                cls.parameter_class = named
        if (
            cls._advance is not Model._advance
            and vars(cls).keys() & {"update", "learn"}
            and "_advance" not in vars(cls)
        ):
            raise InputError(
                f"{cls.__name__} inherits a compiled step, which calls neither update nor learn. "
                "Subclass poise.Model, or give a Sorn its own rules."
            )
        models.register(cls)

    def __init__(self, params: P | None = None, seed: int | None = None, **values: Any) -> None:
        """Give the parameters by name, or as one object."""
        models.require_own_kind(type(self))
        if params is not None and (values or not isinstance(params, Parameters)):
            raise InputError(f"{type(self).__name__} takes its parameters by name.")
        self._params = typing.cast(P, self.parameter_class(**values)) if params is None else params
        self._seed = checked_seed(seed)
        self._arrays = stepping.copied(self.initial_state(np.random.default_rng(self._seed)))

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.params}, seed {self.seed}, step {self.step:,}>"

    @property
    def params(self) -> P:
        return self._params

    @property
    def seed(self) -> int:
        return self._seed

    # What a model defines.

    def initial_state(self, rng: np.random.Generator) -> Arrays:
        """All arrays that the future depends on. "spikes" has a 0 or 1 for each unit."""
        return {}

    def update(self, state: Arrays, drive: Drive, rng: np.random.Generator) -> None:
        """One step: change `state`, given each unit's input. Draw from `rng` and nothing else."""
        raise InputError(f"{type(self).__name__} must define initial_state and update.")

    def learn(self, state: Arrays, before: NDArray[Any], rng: np.random.Generator) -> None:
        """After each `update`, except during flips. `before` are the spikes before it."""

    def sample(self) -> dict[str, float]:
        """The present values of the slow quantities. Looking never changes the state."""
        return {}

    def matrices(self) -> dict[str, Any]:
        """Each weight matrix by name, [post, pre], as a NumPy or SciPy sparse array."""
        return {name: array for name, array in self.arrays.items() if array.ndim == 2}

    def per_unit(self) -> Arrays:
        """The quantities that have a value for each unit, by name, for `Record(per_unit=...)`."""
        return {name: array for name, array in self.arrays.items() if array.ndim == 1}

    # How its runs are analysed.

    def usual_steps(self) -> int:
        """The length of `poise run` without --steps."""
        return 100_000

    def transient(self, start: int, steps: int) -> int:
        """Of `steps` steps under constant conditions from step `start`, those to leave out."""
        return 2 * steps // 5

    def avalanche_threshold(self, activity: NDArray[Any]) -> float | None:
        """None leaves it to `poise.analysis.default_threshold`."""
        return None

    def fit_ranges(self) -> Ranges:
        """For the avalanches of its activity."""
        return {}

    def flip_ranges(self) -> Ranges:
        """For the avalanches that follow a flip."""
        return {}

    def drift_steps(self) -> int:
        """After so many steps, the growth of a flip no longer depends on what it is now."""
        return 500

    def sustains_itself(self) -> bool:
        """Where nothing but input can end a silence: whether the activity goes on without it."""
        return False

    def theory(self) -> dict[str, float | None]:
        """What theory expects of some measures or slow quantities, by name, for the report."""
        return {}

    def caveats(self, activity: NDArray[Any]) -> dict[str, str]:
        """Warnings for the report, as headline and text, given the activity that it analyses."""
        return {}

    def flip_plan(self, steps: int) -> FlipPlan | None:
        """The flips after a run of `steps` steps, or None for none."""
        can_flip = self._arrays or type(self).flip_distances is not Model.flip_distances
        return FlipPlan(spacing=min(100, 1 + steps // 100)) if can_flip else None

    # What follows from those.

    @property
    def arrays(self) -> Arrays:
        """The arrays of `initial_state` as they are now, read-only."""
        return {
            name: array if stepping.is_sparse(array) else read_only(np.asarray(array).view())
            for name, array in self._arrays.items()
        }

    @property
    def raster_widths(self) -> dict[str, int]:
        """The name of each spike raster, such as "spikes", and its number of units."""
        if np.ndim(self._arrays.get("spikes", 0)) != 1:
            raise InputError('initial_state must return "spikes": a 0 or 1 for each unit.')
        return {"spikes": self._arrays["spikes"].size}

    @property
    def n_units(self) -> int:
        """Of all rasters together."""
        return sum(self.raster_widths.values())

    @property
    def n_inputs(self) -> int:
        """The number of units that a stimulus reaches."""
        return self.raster_widths["spikes"]

    @functools.cached_property
    def matrix_shapes(self) -> dict[str, tuple[int, int]]:
        return {name: matrix.shape for name, matrix in self.matrices().items()}

    def advance(
        self,
        steps: int,
        drive: ArrayLike | None = None,
        *,
        spikes: bool = False,
        turnover: bool = False,
    ) -> Arrays:
        """Take `steps` steps under an input of shape (steps, n_inputs), or under none.

        Returns one row per step for "activity" and the model's other fast quantities. With
        `spikes`, it adds each raster, packed as by `numpy.packbits(..., bitorder="little")`. With
        `turnover`, it adds the births and deaths of each matrix's synapses.
        """
        if vars(self).get("_holder") != threading.get_ident():  # in a run, it is held already
            with self.held():
                return Model.advance(self, steps, drive, spikes=spikes, turnover=turnover)
        steps = whole_number("steps", steps)
        if not (drive is None or isinstance(drive, NarrowDrive)):
            drive = np.require(np.asarray(unmasked("drive", drive)), np.float64, ["C", "W"])
            if drive.shape != (steps, self.n_inputs):
                raise InputError(
                    f"drive has shape {drive.shape}. Give: (steps, units) = "
                    f"({steps}, {self.n_inputs})."
                )
            if not np.isfinite(drive).all():
                raise InputError("drive holds NaN or infinity. Give: finite numbers.")
        stop = self.step + steps
        recorded = (self._advance_with_turnover if turnover else self._advance)(
            steps, drive, spikes
        )
        vars(self)["step"] = stop
        return recorded

    def _input(self, steps: int, drive: Drive | None) -> Drive:
        return np.broadcast_to(0.0 if drive is None else drive, (steps, self.n_inputs))

    def _advance(self, steps: int, drive: Drive | None, spikes: bool) -> Arrays:
        """`advance` on checked arguments, from `self.step`, which it leaves alone."""
        states = stepping.states(self, self._arrays, self._input(steps, drive), learning=True)
        return stepping.recorded(states, steps, self.raster_widths["spikes"], spikes)

    def _advance_with_turnover(self, steps: int, drive: Drive | None, spikes: bool) -> Arrays:
        """By comparing the matrices after every step."""
        links = turnover.existing(self.matrices())
        pieces = [self._advance(0, None, spikes) | turnover.between(links, links, self.step)]
        for row in range(steps):
            piece = self._advance(1, None if drive is None else drive[row : row + 1], spikes)
            before, links = links, turnover.existing(self.matrices())
            pieces.append(piece | turnover.between(before, links, self.step))
            vars(self)["step"] = self.step + 1
        return {name: np.concatenate([piece[name] for piece in pieces]) for name in pieces[0]}

    def flip_distances(
        self, units: NDArray[np.int64], horizon: int, drive: Drive | None
    ) -> NDArray[np.int32]:
        """For each unit, the Hamming distance from a twin with it flipped, at each step."""
        if not self._arrays:
            raise InputError(f"A {self.kind} network has no perturbation measurement.")
        return stepping.flip_distances(self, self._arrays, self._input(horizon, drive), units)

    def synapse_weights(self, synapses: Sequence[Synapse]) -> NDArray[np.float64]:
        """The present weights of some synapses, whose names and indices are valid."""
        matrices = self.matrices() if synapses else {}
        return np.array([matrices[name][post, pre] for name, post, pre in synapses], np.float64)

    def typical_synapses(self) -> list[Synapse]:
        """The synapses to follow when the user chooses none."""
        return []

    def change(self, **changes: Any) -> None:
        """Change parameters from the next step on."""
        with self.held():
            before, self._params = self.params, self.params.changed(**changes)
            self._adapt(before)

    def _adapt(self, before: P) -> None:
        """Bring whatever is derived from the parameters up to date. `before` were the last."""

    @property
    def lesioned(self) -> NDArray[np.int64]:
        """The units that have been lesioned."""
        return self._lesioned

    def lesion(self, units: ArrayLike) -> None:
        """Silence some units and cut them off, for good. They are numbered as in `spikes`."""
        more = np.setdiff1d(self.checked_lesion(units), self._lesioned)
        if more.size:
            with self.held():
                self._lesioned = read_only(np.union1d(self._lesioned, more))
                self._cut()

    def checked_lesion(self, units: ArrayLike) -> NDArray[np.int64]:
        if not self._arrays and type(self)._cut is Model._cut:
            raise InputError(f"A {self.kind} network cannot be lesioned.")
        return unit_numbers("lesion", units, self.n_units)

    def _cut(self) -> None:
        """Carry out `lesioned`. A step in NumPy then keeps those units silent."""
        self._arrays["spikes"][self._lesioned] = 0

    # Saving and copying.

    def user_code(self) -> dict[str, Any]:
        """Users' functions by the keyword that `restore` takes. Run folders store only reprs."""
        return {}

    def state(self) -> Arrays:
        """Copies of the arrays that `restore` needs."""
        if self._arrays:
            stepping.require_nothing_else_matters(self, _BASE_ATTRIBUTES, self.seed)
        return stepping.flattened(self._arrays)

    @classmethod
    def restore(cls, params: Mapping[str, Any], seed: int, step: int, state: Arrays) -> Self:
        """The model that had these parameters and this state at this step."""
        model = cls(seed=seed, **params)
        model.step, model._arrays = step, stepping.unflattened(state)
        return model

    def stored_state(self) -> Arrays:
        """`state`, and what every model has."""
        return self.state() | ({"lesioned": self._lesioned} if self._lesioned.size else {})

    @classmethod
    def from_stored(
        cls, params: Mapping[str, Any], seed: int, step: int, state: Arrays, **user_code: Any
    ) -> Self:
        """`restore`, from a `stored_state`."""
        own = {name: array for name, array in state.items() if name != "lesioned"}
        model = cls.restore(params, seed, step, own, **user_code)
        if "lesioned" in state:
            model.lesion(state["lesioned"])
        return model

    def reseeded(self, seed: int, **user_code: Any) -> Self:
        """A twin that will see other noise, and may get other functions of the user's."""
        if self._arrays:
            stepping.require_nothing_else_matters(self, _BASE_ATTRIBUTES, seed)
        arguments = (dict(self.params), checked_seed(seed), self.step, self.stored_state())
        twin = self.from_stored(*arguments, **self.user_code() | user_code)
        twin.pools = dict(self.pools)
        return twin

    def copy(self) -> Self:
        """An independent twin, which will see the same noise."""
        return copy.copy(self)

    def __reduce__(self) -> tuple[Any, ...]:
        """Worker processes and `copy.deepcopy` get a restored model, with its arrays aligned."""
        self._require_holder(vars(self).get("_holder"))
        restore = functools.partial(self.from_stored, **self.user_code())
        arguments = (dict(self.params), self.seed, self.step, self.stored_state())
        return restore, arguments, {"pools": dict(self.pools)}

    # Guards.

    def __setattr__(self, name: str, value: Any) -> None:
        if name.startswith("_"):
            return super().__setattr__(name, value)
        if name == "step":
            self._require_holder(vars(self).get("_holder"))
            is_plain = type(value) is int and value >= 0
            return super().__setattr__(name, value if is_plain else whole_number(name, value))
        params = vars(self).get("_params")
        if params is not None and name in vars(params):
            if not params.declarations()[name].fixed:
                raise AttributeError(
                    f"{name} is a parameter. Read it as .params.{name}, and set it with "
                    f".change({name}={value!r:.40})."
                )
            if not np.array_equal(value, getattr(params, name)):
                raise AttributeError(f"{name} is fixed once the network is built.")
        if "_holder" in vars(self) and vars(self).get("_arrays") and name != "pools":
            self._require_holder(vars(self)["_holder"])
            raise AttributeError(
                f"{name} would not be saved, copied or flipped. Keep it in the state, as an array."
            )
        refuse_new_attribute(self, name, vars(params) if params else ())
        with self.held():
            return super().__setattr__(name, value)

    @contextlib.contextmanager
    def held(self) -> Iterator[None]:
        """Refuse other threads meanwhile: kernels release the GIL, and share scratch space."""
        thread = threading.get_ident()
        outermost = vars(self).get("_holder") != thread
        self._require_holder(vars(self).setdefault("_holder", thread))  # atomic
        try:
            yield
        finally:
            if outermost:
                del vars(self)["_holder"]

    def _require_holder(self, holder: int | None) -> None:
        if holder not in (None, threading.get_ident()):
            raise InputError(
                "Another thread is running this network. Give each thread its own, made "
                "beforehand with .copy()."
            )
