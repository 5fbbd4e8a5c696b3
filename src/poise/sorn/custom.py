"""Users' own plasticity rules and activation functions.

They reach the compiled loop as function pointers, so the loop itself stays in numba's disk cache.
Indices are checked in users' code, so a mistake there raises IndexError.
"""

import contextlib
import functools
import inspect
import math
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import cloudpickle
import numba
import numpy as np
from numba import types
from numpy.typing import NDArray

from poise.core._jit import inline
from poise.core.errors import InputError
from poise.core.identity import describe_function
from poise.draws import quick_log
from poise.sorn.dynamics import simulate
from poise.sorn.freezing import frozen
from poise.sorn.spikes import Firing
from poise.sorn.state import Net
from poise.sorn.weights import Weights, is_allowed, put_raw, weight

_ON_DRIVE = types.void(types.float64[::1])


@inline
def _check(weights: Weights, post: int, pre: int) -> None:
    if not (0 <= post < weights.scale.size and 0 <= pre < weights.links.shape[0]):
        raise IndexError("post or pre is not a unit of this matrix")


@inline
def get_weight(weights: Weights, post: int, pre: int) -> float:
    """In a rule: the weight from `pre` to `post` in `net.ee`, `net.ei` or `net.ie`; 0 if absent."""
    _check(weights, post, pre)
    return weight(weights, post, pre)


@inline
def set_weight(weights: Weights, post: int, pre: int, value: float) -> None:
    """In a rule: set a weight. A positive value creates the synapse; any other deletes it.

    Outside `allowed_ee`, and for a lesioned unit, it does nothing.
    """
    _check(weights, post, pre)
    if not math.isfinite(value):
        raise InputError("A rule set a weight to NaN or infinity. Give: a finite number.")
    if is_allowed(weights, post, pre):
        put_raw(weights, post, pre, max(value, 0.0) * weights.scale[post])
    elif weights.recurrent and post == pre and value > 0:
        raise InputError("A rule made a self-connection. Give set_weight post ≠ pre in net.ee.")


@numba.njit(inline="always")  # type: ignore[untyped-decorator]
def active(spikes: Firing) -> NDArray[np.uint32]:
    """In a rule: the indices of the active units of `net.exc.now`, `net.inh.before` and so on."""
    return spikes.units[: spikes.length[0]]


class UserFunction:
    """A user's function with its constants as they are now, and a description of both."""

    def __init__(self, function: Callable[..., Any]) -> None:
        given = getattr(function, "py_func", function)
        if not inspect.isfunction(given):
            raise InputError(
                f"{function!r} is not allowed as a rule or activation. Give: a function."
            )
        self.py_func, self._description = frozen(given), describe_function(given)

    def __repr__(self) -> str:
        return self._description

    def __getstate__(self) -> bytes:
        return bytes(cloudpickle.dumps(vars(self)))  # pickle could only name the original

    def __setstate__(self, state: bytes) -> None:
        vars(self).update(cloudpickle.loads(state))


Rule = Callable[[Net, int], None] | UserFunction


def user_function(function: Callable[..., Any] | UserFunction) -> UserFunction:
    return function if isinstance(function, UserFunction) else UserFunction(function)


@functools.lru_cache(maxsize=32)
def _compiled(user: UserFunction, signature: Any) -> Any:
    """Counting references makes a rule several times slower, so only one that allocates does it."""
    options = {"boundscheck": True, "error_model": "numpy"}
    with contextlib.suppress(Exception):  # a real mistake comes up again below
        return numba.njit(signature, _nrt=False, **options)(user.py_func)
    try:
        return numba.njit(signature, _nrt=True, **options)(user.py_func)
    except (numba.NumbaError, TypeError) as error:
        raise InputError(
            f"numba cannot compile {user.py_func.__name__}. Give: rule(net, step), which returns "
            f"nothing, or activation(drive), which returns a probability.\n{error}"
        ) from None


@functools.lru_cache(maxsize=16)
def _in_order(signature: Any, first: UserFunction, *others: UserFunction) -> Any:
    head = _compiled(first, signature)
    if not others:
        return head
    tail = _in_order(signature, *others)

    def both(net: Net, step: int) -> None:
        head(net, step)
        tail(net, step)

    return numba.njit(signature, _nrt=False)(both)


@functools.lru_cache(maxsize=16)
def _as_logits(activation: UserFunction) -> Any:
    probability_of = _compiled(activation, types.float64(types.float64))

    def to_logits(drive: NDArray[np.float64]) -> None:
        valid = True
        for unit in range(drive.size):
            drive[unit] = probability_of(drive[unit])
            valid &= 0 <= drive[unit] <= 1
        if not valid:
            raise InputError("The activation function must return a probability from 0 to 1.")
        for unit in range(drive.size):  # ±46, for 0 and 1, lies beyond every draw of the noise
            drive[unit] = quick_log(np.float32((drive[unit] + 1e-20) / (1 - drive[unit] + 1e-20)))

    return numba.njit(_ON_DRIVE, error_model="numpy")(to_logits)


def simulator(
    activation: UserFunction | None, rules: Sequence[UserFunction], example: tuple[Any, ...]
) -> Callable[..., int]:
    """`simulate` with the users' code bound to it, given an example of its other arguments."""
    if activation is None and not rules:
        return functools.partial(simulate, activation=None, own_rules=None)
    known = [numba.typeof(argument) for argument in example]
    on_net = types.void(known[0], types.int64)
    pointers = (activation and _as_logits(activation), _in_order(on_net, *rules) if rules else None)
    for pointer, signature in zip(pointers, (_ON_DRIVE, on_net), strict=True):
        known.append(types.FunctionType(signature) if pointer else types.none)
    with warnings.catch_warnings(action="ignore", category=numba.NumbaExperimentalFeatureWarning):
        entry = simulate.compile(tuple(known))  # type: ignore[attr-defined]
    return lambda *arguments: entry(*arguments, *pointers)
