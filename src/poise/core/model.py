"""What every model offers, so that running, recording and saving are written once."""

import contextlib
import copy
import functools
import secrets
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import Any, ClassVar, Generic, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from poise.core.errors import InputError
from poise.core.guards import refuse_new_attribute, unmasked
from poise.core.parameters import Parameters, whole_number

Arrays = dict[str, NDArray[Any]]
Synapse = tuple[str, int, int]
"""The name of a weight matrix, the postsynaptic unit and the presynaptic unit."""
Pools = Mapping[str | int, tuple[int, ...]]
"""For each symbol, the units that it drives."""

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


class Model(ABC, Generic[P]):
    """A network: frozen parameters, a seed, a step count and a state of arrays.

    The same four give the same future, bit for bit, however the steps are split between calls.
    """

    kind: ClassVar[str]
    """The name that run folders store."""
    revision: ClassVar[int] = 1
    """Raised whenever a seed starts to give another run, so that sweeps do not reuse the old."""
    step: int = 0
    pools: Pools = MappingProxyType({})
    """The units of every symbol that this network has been shown. Runs replace it."""

    def __init__(self, params: P, seed: int | None) -> None:
        self._params = params
        self._seed = checked_seed(seed)

    def __setattr__(self, name: str, value: Any) -> None:
        if name.startswith("_"):
            return super().__setattr__(name, value)
        params = vars(self).get("_params")
        if params is not None and name in type(params).model_fields:
            if not params.declarations()[name].fixed:
                raise AttributeError(
                    f"{name} is a parameter. Read it as .params.{name}, and set it with "
                    f".change({name}={value!r:.40})."
                )
            if not np.array_equal(value, getattr(params, name)):
                raise AttributeError(f"{name} is fixed once the network is built.")
        refuse_new_attribute(self, name, type(params).model_fields if params else ())
        value = whole_number(name, value) if name == "step" else value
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

    @property
    def params(self) -> P:
        return self._params

    @property
    def seed(self) -> int:
        return self._seed

    @property
    @abstractmethod
    def n_inputs(self) -> int:
        """The number of units that a stimulus reaches."""

    @property
    @abstractmethod
    def raster_widths(self) -> dict[str, int]:
        """The name of each spike raster, such as "spikes", and its number of units."""

    def advance(
        self, steps: int, drive: ArrayLike | None = None, *, spikes: bool = False
    ) -> Arrays:
        """Take `steps` steps under an input of shape (steps, n_inputs), or under none.

        Returns one row per step for "activity" and the model's other fast quantities. With
        `spikes`, it adds each raster, packed as by `numpy.packbits(..., bitorder="little")`.
        """
        steps = whole_number("steps", steps)
        if drive is not None:
            drive = np.require(np.asarray(unmasked("drive", drive)), np.float64, ["C", "W"])
            if drive.shape != (steps, self.n_inputs):
                raise InputError(
                    f"drive has shape {drive.shape}. Give: (steps, units) = "
                    f"({steps}, {self.n_inputs})."
                )
            if not np.isfinite(drive).all():
                raise InputError("drive holds NaN or infinity. Give: finite numbers.")
        with self.held():
            recorded = self._advance(steps, drive, spikes)
            vars(self)["step"] = self.step + steps
        return recorded

    @abstractmethod
    def _advance(self, steps: int, drive: NDArray[np.float64] | None, spikes: bool) -> Arrays:
        """`advance` on checked arguments, from `self.step`, which it leaves alone."""

    @abstractmethod
    def sample(self) -> dict[str, float]:
        """The present values of the slow quantities. Looking never changes the state."""

    @abstractmethod
    def matrices(self) -> dict[str, Any]:
        """Each weight matrix by name, [post, pre], as a NumPy or SciPy sparse array."""

    @functools.cached_property
    def matrix_shapes(self) -> dict[str, tuple[int, int]]:
        return {name: matrix.shape for name, matrix in self.matrices().items()}

    def synapse_weights(self, synapses: Sequence[Synapse]) -> NDArray[np.float64]:
        """The present weights of some synapses, whose names and indices are valid."""
        matrices = self.matrices() if synapses else {}
        return np.array([matrices[name][post, pre] for name, post, pre in synapses], np.float64)

    def typical_synapses(self) -> list[Synapse]:
        """The synapses to follow when the user chooses none."""
        return []

    def flip_distances(
        self, units: NDArray[np.int64], horizon: int, drive: NDArray[np.float64] | None
    ) -> NDArray[np.int32]:
        """For each unit, the Hamming distance from a twin with it flipped, at each step."""
        raise InputError(f"A {self.kind} network has no perturbation measurement.")

    def user_code(self) -> dict[str, Any]:
        """Users' functions by the keyword that `restore` takes. Run folders store only reprs."""
        return {}

    @abstractmethod
    def state(self) -> Arrays:
        """Copies of the arrays that `restore` needs."""

    @classmethod
    @abstractmethod
    def restore(cls, params: Mapping[str, Any], seed: int, step: int, state: Arrays) -> Self:
        """The model that had these parameters and this state at this step."""

    def copy(self) -> Self:
        """An independent twin, which will see the same noise."""
        return copy.copy(self)

    def __reduce__(self) -> tuple[Any, ...]:
        """Worker processes and `copy.deepcopy` get a restored model, with its arrays aligned."""
        self._require_holder(vars(self).get("_holder"))
        restore = functools.partial(self.restore, **self.user_code())
        arguments = (dict(self.params), self.seed, self.step, self.state())
        return restore, arguments, {"pools": dict(self.pools)}

    def change(self, **changes: Any) -> None:
        """Change parameters from the next step on."""
        with self.held():
            before, self._params = self.params, self.params.changed(**changes)
            self._adapt(before)

    def _adapt(self, before: P) -> None:
        """Bring whatever is derived from the parameters up to date. `before` were the last."""
