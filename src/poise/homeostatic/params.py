"""The parameters of the homeostatic network (Zierenberg, Wilting and Priesemann 2018)."""

from typing import Self

import pydantic

from poise.core.errors import InputError
from poise.core.parameters import Parameters, parameter


class HomeostaticParams(Parameters):
    """See docs/homeostatic.md for the equations."""

    n: int = parameter(10_000, "Units.", fixed=True, ge=2, le=100_000_000)
    degree: int | None = parameter(
        None, "Random targets of each unit. Default: 100, or all others.", fixed=True, ge=1
    )
    target_rate: float = parameter(
        1e-3, "The rate that each unit aims for.", unit="spikes a step", ge=1e-9, lt=1
    )
    input_share: float = parameter(
        0.01,
        "The rate that input alone gives, over the target. Branching settles near 1 less this.",
        usual=(1e-4, 1),
        ge=0,
    )
    learning_rate: float = parameter(
        1e-6, "The fall of a unit's α at each of its spikes.", usual=(1e-7, 1e-4), ge=0, le=1
    )
    start_branching: float = parameter(
        0.0,
        "Initial α of each unit, times its in-degree. 1 − input_share skips the settling.",
        fixed=True,
        ge=0,
    )

    @property
    def targets_of_each(self) -> int:
        return self.degree or min(100, self.n - 1)

    @property
    def input_rate(self) -> float:
        return self.input_share * self.target_rate

    @pydantic.model_validator(mode="after")
    def _agree(self) -> Self:
        if self.targets_of_each > self.n - 1:
            raise InputError(
                f"degree = {self.degree} is not allowed. Give: at most n − 1 = {self.n - 1}."
            )
        if self.input_rate > 1:
            raise InputError(
                f"input_share × target_rate = {self.input_rate:g} is the chance of an input. "
                "Give: at most 1."
            )
        return self
