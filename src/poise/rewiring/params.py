"""The parameters of the rewiring network (Landmann, Baumgarten and Bornholdt 2021)."""

import math
from typing import Any, Literal, Self

import pydantic

from poise.core.errors import InputError
from poise.core.parameters import Parameters, parameter

_NOTEBOOK = {"n": 32, "form": "average", "beta": 1.0, "threshold": 0.0, "rewire_every": 1}
_NOTEBOOK |= {"average_rate": 0.1, "margin": 0.2}


class RewiringParams(Parameters):
    """See docs/rewiring.md for the equations."""

    n: int = parameter(1000, "Nodes.", fixed=True, ge=2, le=10_000_000)
    preset: Literal["paper", "notebook"] = parameter(
        "paper",
        "The rule of the 2021 paper, or the literal one of a public notebook, with its constants "
        "as defaults.",
        fixed=True,
    )
    form: Literal["window", "average"] = parameter(
        "window", "Judge recent activity by a window, or by a moving average.", fixed=True
    )
    batch: int = parameter(
        1, "State vectors that share the matrix, in the average form.", fixed=True, ge=1, le=65_536
    )
    beta: float = parameter(10.0, "Inverse temperature β.", usual=(2, 15), ge=0, le=10**12)
    threshold: float = parameter(0.5, "Threshold θ.", ge=-1_000_000, le=1_000_000)

    rewiring: bool = parameter(True, "Links change with activity.")
    rewire_every: int | None = parameter(
        None,
        "Interval between rewirings. Default: max(100, 100 · window / n); average form: 20.",
        unit="steps",
        ge=1,
        le=10**12,
    )
    window: int = parameter(
        1000,
        "A node that was off, or on, for this long is silent, or saturated.",
        unit="steps",
        usual=(100, 3000),
        ge=1,
        le=10**9,
    )
    average_rate: float = parameter(0.005, "Rate α of the moving average.", ge=1e-9, le=1)
    margin: float = parameter(
        0.01, "A moving average within this ε of 0 is silent, and of 1 saturated.", gt=0, le=0.5
    )

    start_exc: float = parameter(0.0, "Initial +1 inputs per node.", fixed=True, ge=0)
    start_inh: float = parameter(0.0, "Initial −1 inputs per node.", fixed=True, ge=0)
    start_dense: bool = parameter(False, "Start with all links, uniform on (0, 1).", fixed=True)
    start_activity: float = parameter(0.0, "Chance that a node starts on.", fixed=True, ge=0, le=1)

    @property
    def interval(self) -> int:
        """`rewire_every`, with its default filled in."""
        if self.rewire_every is not None:
            return self.rewire_every
        return 20 if self.form == "average" else max(100, math.ceil(100 * self.window / self.n))

    @property
    def wait(self) -> int:
        """Steps before the first rewiring: a window, or the time the average takes to saturate."""
        if self.form == "window":
            return self.window
        if self.average_rate == 1 or self.preset == "notebook":
            return 1
        return math.ceil(math.log(self.margin) / math.log1p(-self.average_rate))

    @property
    def separate_rows(self) -> int:
        """The rows of the batch that each have their own average, and their own rewiring."""
        return self.batch if self.preset == "notebook" else 1

    @pydantic.model_validator(mode="before")
    @classmethod
    def _with_preset(cls, values: dict[str, Any]) -> dict[str, Any]:
        return _NOTEBOOK | values if values.get("preset") == "notebook" else values

    @pydantic.model_validator(mode="after")
    def _agree(self) -> Self:
        if self.preset == "notebook" and self.form != "average":
            raise InputError("form = 'window' is not allowed with preset = 'notebook'.")
        if (degree := self.start_exc + self.start_inh) > self.n - 1:
            raise InputError(
                f"start_exc + start_inh = {degree} is not allowed. "
                f"Give: at most n − 1 = {self.n - 1}."
            )
        if self.start_dense and degree:
            raise InputError("start_dense = True is not allowed with start_exc or start_inh.")
        if self.batch > 1 and self.form == "window":
            raise InputError(f"batch = {self.batch} is not allowed. Give: 1, or form = 'average'.")
        return self
