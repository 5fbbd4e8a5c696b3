"""The plan of a run: phases, each with its steps, stimulus and parameter changes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from poise import stimuli
from poise.core.errors import InputError
from poise.core.model import Model
from poise.core.parameters import whole_number

MAX_STEP = 10**13
"""Keeps every random stream's counter within 64 bits."""

Input = stimuli.Stimulus | ArrayLike | Callable[[int], ArrayLike] | None


@dataclass(frozen=True)
class Phase:
    """Some steps under one stimulus. Its `changes` to the parameters hold from its first step on.

    >>> poise.run(net, [Phase(20_000), Phase(5000, changes={"stdp": False})])
    """

    steps: int
    stimulus: Input = None
    """A `poise.stimuli.Stimulus`, a function of the absolute step, or a (steps, units) array that
    starts with the phase."""
    changes: Mapping[str, Any] = field(default_factory=dict)
    lesion: Any = ()
    """Units that are silent and unconnected from its first step on."""

    @property
    def own_stimulus(self) -> stimuli.Stimulus | None:
        """`stimulus`, in a phase that has been checked or stored, and so holds no bare array."""
        assert self.stimulus is None or isinstance(self.stimulus, stimuli.Stimulus)
        return self.stimulus

    def spec(self) -> dict[str, Any]:
        stimulus = self.own_stimulus and self.own_stimulus.spec()
        lesion = {"lesion": list(self.lesion)} if self.lesion else {}
        return {"steps": self.steps, "stimulus": stimulus, "changes": dict(self.changes), **lesion}

    @classmethod
    def from_spec(cls, spec: Mapping[str, Any]) -> "Phase":
        stimulus = spec["stimulus"] and stimuli.from_spec(spec["stimulus"])
        return cls(spec["steps"], stimulus, spec["changes"], tuple(spec.get("lesion", ())))


def _as_stimulus(given: Any, start: int) -> stimuli.Stimulus | None:
    if given is None or isinstance(given, stimuli.Stimulus):
        return given
    if isinstance(given, list | tuple) and given and isinstance(given[0], stimuli.Stimulus):
        raise InputError("stimulus is a list. Give: one + other for both at once, or phases.")
    if isinstance(given, np.ndarray | list | tuple):
        return stimuli.Array(values=given, onset=start)
    if callable(given) and not isinstance(given, type):
        return stimuli.Function(function=given)
    raise InputError(
        f"stimulus = {given!r:.60} is not allowed. Give: one of poise.stimuli, such as "
        "Gaussian(sd=0.1), a function of the step, or an array of shape (steps, units)."
    )


def checked_phases(
    model: Model[Any],
    steps: int | Sequence[Phase],
    stimulus: Input = None,
    start: int | None = None,
) -> list[Phase]:
    """The phases of a run from step `start`, all checked against the model before any is begun."""
    if not isinstance(model, Model):
        raise InputError(
            f"{model!r:.60} cannot be run. Give: a model, such as a Sorn or a memory's thermal(T)."
        )
    if not isinstance(steps, list | tuple):
        steps = [Phase(steps, stimulus)]  # type: ignore[arg-type]
    elif stimulus is not None or not steps or not all(isinstance(one, Phase) for one in steps):
        raise InputError("Give: a number of steps, or a list of Phase that hold their own stimuli.")
    checked, params, step = [], model.params, model.step if start is None else start
    pools = model.pools
    for phase in steps:
        own = _as_stimulus(phase.stimulus, step)
        count = whole_number("steps", phase.steps, most=MAX_STEP - step)
        step += count
        if own is not None:
            own.check(model.n_inputs, step)
            pools = own.for_network(pools, model.n_inputs, model.seed)[1]
        params = params.changed(**phase.changes)
        changes = {name: getattr(params, name) for name in phase.changes}
        has_lesion = not (isinstance(phase.lesion, tuple | list) and not phase.lesion)
        lesion = model.checked_lesion(phase.lesion).tolist() if has_lesion else ()
        checked.append(Phase(count, own, changes, tuple(lesion)))
    return checked
