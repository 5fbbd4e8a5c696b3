"""The rewiring network's moving-average form, stated a second time in `keras.ops`."""

from typing import Any

import keras
from keras import ops

from poise.rewiring import RewiringParams

_SURROGATE_SLOPE = 2.0
"""Gentle enough that a node one link away from its threshold still passes a gradient."""


class _Seed(keras.random.SeedGenerator):  # type: ignore[misc]
    """A given tensor as a seed. Only JAX takes it bare, and a real generator forgets on saving."""

    def __init__(self, tensor: Any) -> None:
        self._tensor = tensor

    def next(self, ordered: bool = True) -> Any:
        return self._tensor


def uniform(key: Any, step: Any, shape: Any) -> Any:
    """Draws that depend on the key and the step alone."""
    backend = keras.backend.backend()
    if backend == "torch":  # it adds the two, so neighbouring keys would share their draws
        key = ops.cast(key, "int64") * 2**31
        step = ops.cast(step, "int64")
    seed = ops.stack([key, step])
    return keras.random.uniform(
        shape, dtype="float32", seed=_Seed(ops.cast(seed, "uint32") if backend == "jax" else seed)
    )


def fire(params: RewiringParams, field: Any, draws: Any, surrogate: bool) -> Any:
    """P(on) = 1 / (1 + exp(−2β(f − θ))); without draws, the likelier state."""
    excess = field - params.threshold
    on = excess > 0
    if draws is not None:
        # One minus the draw lies in (0, 1], so that both tails keep their precision.
        on = ops.logical_xor(on, 1 - draws <= ops.sigmoid(-ops.abs(2 * params.beta * excess)))
    states = ops.cast(on, "float32")
    if surrogate:
        smooth = ops.sigmoid(_SURROGATE_SLOPE * excess)
        return states + (smooth - ops.stop_gradient(smooth))
    return states


def _nth(mask: Any, draw: Any) -> Any:
    """A one-hot choice among the true entries, by a uniform draw; all false if there are none."""
    ranks = ops.cumsum(ops.cast(mask, "int32"))
    return ops.logical_and(
        mask, ranks == 1 + ops.cast(draw * ops.cast(ranks[-1], "float32"), "int32")
    )


def rewire(params: RewiringParams, links: Any, average: Any, due: Any, draws: Any) -> Any:
    """A silent node gains a +1 input, a saturated one a −1 input, and any other loses one."""
    n, margin = params.n, params.margin
    node = ops.minimum(ops.cast(draws[0] * n, "int32"), n - 1)
    row, recent = ops.take(links, node, axis=0), ops.take(average, node)
    weight = ops.cast(recent < margin, "float32") - ops.cast(recent > 1 - margin, "float32")
    free = ops.logical_and(row == 0, ops.arange(n, dtype="int32") != node)
    choices = ops.where(ops.logical_and(weight != 0, ops.any(free)), free, row != 0)
    row = ops.where(ops.logical_and(due, _nth(choices, draws[1])), weight, row)
    return ops.slice_update(links, ops.stack([node, ops.zeros_like(node)]), ops.expand_dims(row, 0))
