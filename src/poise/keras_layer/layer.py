"""The layer."""

from collections.abc import Callable
from typing import Any, Literal, Self

import keras
import numpy as np
from keras import ops
from numpy.typing import NDArray

from poise.core.errors import InputError, require_memory, unknown_name
from poise.core.model import checked_seed
from poise.core.parameters import Parameters, parameter, whole_number
from poise.draws import stream_key
from poise.keras_layer import rule
from poise.rewiring import Rewiring, RewiringParams

_LAYER_KEYWORDS = ("name", "trainable", "dtype")
_LAST_STEP = 2**31 - 1
_USUAL_NODES, _USUAL_STEPS = 512, 8
_FEATURES_OF_A_NODE, _MOST_DRIVEN_BY_ONE = 2, 0.35
"""A feature that reached more nodes would overwrite what the network remembers."""
_ORGANISING_REWIRINGS = 12
"""For each node."""
_AT_A_HALF = RewiringParams(threshold=0.5)
_FORMAT_1 = {"input_as": "state", "always_noisy": True}


class LayerOptions(Parameters):
    steps: int | None = parameter(
        None, f"Steps for each input. Default: {_USUAL_STEPS}; as a cell or with states, 1.", ge=1
    )
    input_as: Literal["drive", "state"] = parameter(
        "drive", "The input drives the nodes throughout, or is their initial state."
    )
    input_gain: float = parameter(1.0, "Factor on the drive.", ge=0)
    surrogate_gradient: bool = parameter(
        False, "Pass a sigmoid's gradient through each node, so that earlier layers learn."
    )
    always_noisy: bool = parameter(
        False, "Keep the noise outside training. A prediction then depends on its place in a batch."
    )


@keras.saving.register_keras_serializable(package="poise")
class CriticalLayer(keras.layers.Layer):  # type: ignore[misc]
    """Drives an organised rewiring network by its input, and returns each node's mean activity.

    >>> layer = CriticalLayer(seed=1)
    >>> recurrent = keras.layers.RNN(CriticalLayer(seed=1))

    Other keywords are those of `LayerOptions`, and of `RewiringParams` in the average form.
    With `input_as="state"` it takes (batch, n) states of 0 and 1 and returns the last ones; it
    then starts empty, and rewires itself while training.
    """

    def __init__(
        self, steps: int | None = None, *, seed: int | None = None, **keywords: Any
    ) -> None:
        def taken(names: Any) -> dict[str, Any]:
            return {name: keywords.pop(name) for name in names if name in keywords}

        super().__init__(autocast=False, **taken(_LAYER_KEYWORDS))
        self.options = LayerOptions(steps=steps, **taken(LayerOptions.declarations()))
        known = [*LayerOptions.declarations(), "seed", *RewiringParams.declarations()]
        for name in keywords.keys() - known:
            raise unknown_name("parameter", name, known)
        self.seed, self._is_driven = checked_seed(seed), self.options.input_as == "drive"
        usual = {"n": _USUAL_NODES, "rewiring": False} if self._is_driven else {}
        self.params = RewiringParams(**{"form": "average", **usual, **keywords})
        if (self.params.form, self.params.batch, self.params.preset) != ("average", 1, "paper"):
            raise InputError(
                "The layer has form = 'average' and preset = 'paper', and takes its batch from the "
                "input. For anything else, use poise.Rewiring."
            )
        self._given = tuple(usual | keywords)
        self.state_size = self.output_size = self.params.n

    @property
    def steps(self) -> int:
        return self.options.steps or (_USUAL_STEPS if self._is_driven else 1)

    def build(self, input_shape: tuple[int | None, ...]) -> None:
        width = input_shape[-1]
        n = self.params.n if "n" in self._given else width or 0
        if len(input_shape) != 2 or width is None or not (self._is_driven or width == n):
            raise InputError(
                f"The input has shape {input_shape}. Give: (batch, "
                f"{'features' if self._is_driven else n or 'nodes'}); for sequences, put the layer "
                "into keras.layers.RNN."
            )
        self.input_spec = keras.InputSpec(ndim=2, axes={1: width})
        if not hasattr(self, "links"):
            self.params = self.params.replace(n=n)
            self._build_network(self._first_network)
        if self._is_driven:
            rng = np.random.default_rng(stream_key(self.seed, "projection"))
            reaches = rng.random((width, n)) < min(_FEATURES_OF_A_NODE / width, _MOST_DRIVEN_BY_ONE)
            self.projection = self._held("projection", (width, n), "float32")
            self.projection.assign(rng.choice([-1.0, 1.0], (width, n)) * reaches)

    def _held(self, name: str, shape: tuple[int, ...], dtype: str) -> Any:
        return self.add_weight(shape, "zeros", dtype, trainable=False, autocast=False, name=name)

    def _build_network(self, network: Callable[[], Rewiring]) -> None:
        n = self.params.n
        require_memory(16 * n * n, f"A layer of n = {n:,}", "Its matrix is dense; use Rewiring.")
        self.links = self._held("links", (n, n), "float32")
        self.average = self._held("average", (n,), "float32")
        self.step = self._held("step", (), "int32")
        self.key = self._held("key", (), "int32")
        self.key.assign(self.seed % 2**30)
        self.links.assign(network().weights.toarray())

    def _first_network(self) -> Rewiring:
        own = self.params
        if not self._is_driven or own.start_exc or own.start_inh or own.start_dense:
            return Rewiring(seed=self.seed, **dict(own))
        net = Rewiring(own.n, seed=self.seed)
        for _ in range(_ORGANISING_REWIRINGS):
            net.advance(own.n * net.params.interval)
        return net

    def draws(self, step: Any, shape: Any) -> tuple[Any, Any]:
        """A step's uniform draws: one for each state, and two for a rewiring."""
        return rule.uniform(2 * self.key, step, shape), rule.uniform(2 * self.key + 1, step, (2,))

    def _run(self, states: Any, drive: Any, steps: int, training: bool, rewires: bool) -> Any:
        """The last states, and their mean over the steps."""
        params, options, first = self.params, self.options, ops.convert_to_tensor(self.step)
        is_noisy = training or options.always_noisy
        interval, wait = min(params.interval, _LAST_STEP), min(params.wait, _LAST_STEP)

        def update(index: Any, carried: tuple[Any, ...]) -> tuple[Any, ...]:
            states, total, links, average = carried
            step = first + ops.cast(index, "int32")
            noise, choice = self.draws(step, ops.shape(states)) if is_noisy else (None, None)
            field = ops.matmul(states, ops.transpose(links)) + drive
            states = rule.fire(params, field, noise, options.surrogate_gradient)
            if rewires:
                rate = params.average_rate
                average = rate * ops.mean(ops.stop_gradient(states), axis=0) + (1 - rate) * average
            if rewires and params.rewiring:
                due = ops.logical_and((step + 1) % interval == 0, step + 1 >= wait)
                links = rule.rewire(params, links, average, due, choice)
            return states, total + states, links, average

        # A copy of the links, since torch needs them as they were for the gradient.
        links = ops.copy(self.links) if rewires else self.links
        start = (states, ops.zeros_like(states), links, self.average)
        carried = tuple(map(ops.convert_to_tensor, start))
        carried = update(0, carried) if steps == 1 else ops.fori_loop(0, steps, update, carried)
        if rewires:
            self.links.assign(carried[2])
            self.average.assign(carried[3])
            self.step.assign(first + steps)
        zero_or_nan = 0 * ops.stop_gradient(ops.convert_to_tensor(drive))  # NaN stays NaN
        return carried[0], carried[1] / steps + zero_or_nan

    def _drive(self, inputs: Any) -> Any:
        """A feature of 0 pushes as hard as one of 1, the other way."""
        centred = 2 * ops.cast(inputs, "float32") - 1
        return self.options.input_gain * ops.matmul(centred, self.projection)

    def call(self, inputs: Any, states: Any = None, training: bool = False) -> Any:
        """With `states`, it is a cell of `keras.layers.RNN`."""
        training, learns = bool(training), bool(training and self.trainable)
        if states is not None:
            return self._call_as_cell(inputs, states)
        if self._is_driven:
            drive = self._drive(inputs)
            _, output = self._run(ops.zeros_like(drive), drive, self.steps, training, learns)
        else:
            given = ops.cast(inputs, "float32")
            start = rule.fire(_AT_A_HALF, given, None, self.options.surrogate_gradient)
            output, _ = self._run(start, 0.0, self.steps, training, learns)
        return ops.cast(output, self.compute_dtype)

    def _call_as_cell(self, inputs: Any, states: Any) -> Any:
        if not self._is_driven or self.params.rewiring or self.options.always_noisy:
            raise InputError(
                "As a cell, the layer is driven, and has fixed links and no noise. Leave out "
                "input_as, rewiring and always_noisy."
            )
        before = ops.cast(states[0] if isinstance(states, list | tuple) else states, "float32")
        both = self._run(before, self._drive(inputs), self.options.steps or 1, False, False)
        last, mean = (ops.cast(each, self.compute_dtype) for each in both)
        return mean, [last]

    def compute_output_shape(self, input_shape: Any) -> Any:
        return (input_shape[0], self.params.n) if self._is_driven else input_shape

    def get_config(self) -> dict[str, Any]:
        base = super().get_config()
        own = {name: base[name] for name in _LAYER_KEYWORDS} | self.options.model_dump()
        return own | self.params.model_dump(include={*self._given}) | {"seed": self.seed}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        return cls(**(config if "input_as" in config else _FORMAT_1 | config))

    def to_rewiring(self, states: NDArray[Any] | None = None) -> Rewiring:
        """A network with these links, averages and step, and a (batch, n) array as its states."""
        if not hasattr(self, "links"):
            raise InputError("The layer has no links yet. Call it on some input first.")
        on = np.zeros((1, self.params.n)) if states is None else np.atleast_2d(states)
        links = ops.convert_to_numpy(self.links)
        post, pre = links.nonzero()
        state = {"post": post, "pre": pre, "weight": links[post, pre], "spikes": on}
        state["recent"] = ops.convert_to_numpy(self.average)
        params = dict(self.params.replace(batch=len(on)))
        return Rewiring.restore(params, self.seed, int(ops.convert_to_numpy(self.step)), state)

    @classmethod
    def from_rewiring(cls, net: Rewiring, steps: int | None = None, **keywords: Any) -> Self:
        """A layer with a network's links and constants."""
        if not isinstance(net, Rewiring):
            raise InputError(f"net = {net!r:.60} is not allowed. Give: a poise.Rewiring.")
        rewires = net.params.rewiring and keywords.get("input_as") == "state"
        params = dict(net.params) | {"form": "average", "batch": 1, "rewiring": rewires}
        layer = cls(steps, **{"seed": net.seed, **params, **keywords})
        layer._build_network(lambda: net)
        if net.params.form == "average":
            layer.average.assign(net.state()["recent"])
            layer.step.assign(whole_number("step", net.step, most=_LAST_STEP))
        if not layer._is_driven:
            layer.build((None, net.params.n))
        return layer
