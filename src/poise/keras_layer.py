"""The rewiring network's moving-average form as a Keras 3 layer (extra `keras`).

The rule is stated here a second time, in `keras.ops`, so that it can run on any backend and device.
"""

import os
from importlib.util import find_spec
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from poise.core.errors import InputError, require_extra, require_memory
from poise.core.model import checked_seed
from poise.core.parameters import whole_number
from poise.rewiring import Rewiring, RewiringParams

require_extra("keras", "keras")

if not (find_spec("tensorflow") or find_spec("torch")):  # Keras would still look for TensorFlow
    os.environ.setdefault("KERAS_BACKEND", "jax")

import keras  # noqa: E402
from keras import ops  # noqa: E402

_LAYER_KEYWORDS = ("name", "trainable", "dtype")
_LAST_STEP = 2**31 - 1


def _nth(mask: Any, draw: Any) -> Any:
    """A one-hot choice among the true entries, by a uniform draw; all false if there are none."""
    ranks = ops.cumsum(ops.cast(mask, "int32"))
    return ops.logical_and(
        mask, ranks == 1 + ops.cast(draw * ops.cast(ranks[-1], "float32"), "int32")
    )


@keras.saving.register_keras_serializable(package="poise")
class CriticalLayer(keras.layers.Layer):  # type: ignore[misc]
    """Takes (batch, n) states of 0 and 1, updates them `steps` times, and returns them.

    >>> layer = CriticalLayer(steps=20, seed=1)

    While training, the layer also rewires itself by the moving average of each node's activity
    over the batch. Otherwise nothing in it changes, so the same input gives the same output.
    Other keywords are those of `RewiringParams`, except that n and batch come from the input.
    """

    def __init__(self, steps: int = 1, *, seed: int | None = None, **keywords: Any) -> None:
        own = {name: keywords.pop(name) for name in _LAYER_KEYWORDS if name in keywords}
        super().__init__(autocast=False, **own)
        self.steps, self.seed = whole_number("steps", steps, 1), checked_seed(seed)
        self.params = RewiringParams(**{"form": "average", **keywords})
        if self.params.form != "average" or self.params.batch != 1:
            raise InputError("The layer has form = 'average', and takes its batch from the input.")
        self._given = keywords

    def build(self, input_shape: tuple[int | None, ...]) -> None:
        n = self._given.get("n", input_shape[-1])
        if len(input_shape) != 2 or n is None or input_shape[-1] != n:
            raise InputError(f"The input has shape {input_shape}. Give: (batch, {n or 'nodes'}).")
        require_memory(16 * n * n, f"A layer of n = {n:,}", "Its matrix is dense; use Rewiring.")
        self.params = self.params.replace(n=n)
        self.input_spec = keras.InputSpec(ndim=2, axes={1: n})

        def held(name: str, shape: tuple[int, ...], dtype: str) -> Any:
            return self.add_weight(
                shape, "zeros", dtype, trainable=False, autocast=False, name=name
            )

        self.links = held("links", (n, n), "float32")
        self.average = held("average", (n,), "float32")
        self.step = held("step", (), "int32")
        self.key = held("key", (), "int32")  # a weight, because saving resets a SeedGenerator
        self.key.assign(self.seed % 2**30)
        self.links.assign(Rewiring(seed=self.seed, **dict(self.params)).weights.toarray())

    def draws(self, step: Any, shape: Any) -> tuple[Any, Any]:
        """A step's uniform draws: one for each state, and two for a rewiring."""
        kind = "uint32" if keras.backend.backend() == "jax" else "int32"
        seeds = [ops.cast(ops.stack([2 * self.key + which, step]), kind) for which in (0, 1)]
        noise = keras.random.uniform(shape, dtype="float32", seed=seeds[0])
        return noise, keras.random.uniform((2,), dtype="float32", seed=seeds[1])

    def _fire(self, states: Any, links: Any, draws: Any) -> Any:
        """P(on) = 1 / (1 + exp(−2β(f − θ)))"""
        drive = (
            2
            * self.params.beta
            * (ops.matmul(states, ops.transpose(links)) - self.params.threshold)
        )
        # One minus the draw lies in (0, 1], so that both tails keep their precision.
        unlikely = 1 - draws <= ops.sigmoid(-ops.abs(drive))
        return ops.cast(ops.logical_xor(drive > 0, unlikely), "float32")

    def _rewire(self, links: Any, average: Any, due: Any, draws: Any) -> Any:
        """A silent node gains a +1 input, a saturated one a −1 input, and any other loses one."""
        n, margin = self.params.n, self.params.margin
        node = ops.minimum(ops.cast(draws[0] * n, "int32"), n - 1)
        row, recent = ops.take(links, node, axis=0), ops.take(average, node)
        weight = ops.cast(recent < margin, "float32") - ops.cast(recent > 1 - margin, "float32")
        free = ops.logical_and(row == 0, ops.arange(n, dtype="int32") != node)
        choices = ops.where(ops.logical_and(weight != 0, ops.any(free)), free, row != 0)
        row = ops.where(ops.logical_and(due, _nth(choices, draws[1])), weight, row)
        return ops.slice_update(links, [node, 0], ops.expand_dims(row, 0))

    def call(self, inputs: Any, training: bool = False) -> Any:
        params, first = self.params, ops.convert_to_tensor(self.step)
        learning = bool(training and self.trainable)

        def update(index: Any, carried: tuple[Any, Any, Any]) -> tuple[Any, Any, Any]:
            states, links, average = carried
            step = first + ops.cast(index, "int32")
            noise, choice = self.draws(step, ops.shape(states))
            states = self._fire(states, links, noise)
            if learning:
                rate = params.average_rate
                average = rate * ops.mean(states, axis=0) + (1 - rate) * average
            if learning and params.rewiring:
                interval, wait = min(params.interval, _LAST_STEP), min(params.wait, _LAST_STEP)
                due = ops.logical_and((step + 1) % interval == 0, step + 1 >= wait)
                links = self._rewire(links, average, due, choice)
            return states, links, average

        start = (ops.cast(inputs > 0.5, "float32"), self.links, self.average)
        carried = tuple(map(ops.convert_to_tensor, start))
        states, links, average = ops.fori_loop(0, self.steps, update, carried)
        if learning:
            self.links.assign(links)
            self.average.assign(average)
            self.step.assign(first + self.steps)
        return ops.cast(states, self.compute_dtype)

    def compute_output_shape(self, input_shape: Any) -> Any:
        return input_shape

    def get_config(self) -> dict[str, Any]:
        given = self.params.model_dump(include=set(self._given))
        base = super().get_config()
        own = {name: base[name] for name in _LAYER_KEYWORDS}
        return {**own, **given, "steps": self.steps, "seed": self.seed}

    def to_rewiring(self, states: NDArray[Any] | None = None) -> Rewiring:
        """A network with these links, averages and step, and a (batch, n) array as its states."""
        if not self.built:
            raise InputError("The layer has no links yet. Call it on some states first.")
        on = np.zeros((1, self.params.n)) if states is None else np.atleast_2d(states)
        links = ops.convert_to_numpy(self.links)
        post, pre = links.nonzero()
        state = {"post": post, "pre": pre, "weight": links[post, pre], "spikes": on}
        state["recent"] = ops.convert_to_numpy(self.average)
        params = dict(self.params.replace(batch=len(on)))
        return Rewiring.restore(params, self.seed, int(ops.convert_to_numpy(self.step)), state)

    @classmethod
    def from_rewiring(cls, net: Rewiring, steps: int = 1, **keywords: Any) -> Self:
        """A layer that goes on from a network. A window-form one starts its average afresh."""
        params = dict(net.params) | {"form": "average", "batch": 1}
        layer = cls(steps, seed=net.seed, **params, **keywords)
        layer.build((None, net.params.n))
        layer.links.assign(net.weights.toarray())
        if net.params.form == "average":
            layer.average.assign(net.state()["recent"])
            layer.step.assign(whole_number("step", net.step, most=_LAST_STEP))
        return layer
