"""Independent random input."""

from typing import Self

import numpy as np
import pydantic

from poise.core._jit import jit
from poise.core.errors import InputError
from poise.core.parameters import parameter
from poise.draws import fill_normal, fill_uniform
from poise.stimuli.base import LARGE, Drive, Stimulus, draw_key


class Uniform(Stimulus):
    """Independent uniform input to each unit at each step; constant if `low` equals `high`."""

    kind = "uniform"
    low: float = parameter(0.0, "Least input.", ge=-LARGE, le=LARGE)
    high: float = parameter(0.5, "Greatest input.", ge=-LARGE, le=LARGE)

    @pydantic.model_validator(mode="after")
    def _is_ordered(self) -> Self:
        if self.low > self.high:
            raise InputError(f"low = {self.low} is not allowed. Give: at most high = {self.high}.")
        return self

    def _rows(self, first: int, count: int, n_units: int, seed: int) -> Drive:
        rows = np.empty((count, n_units))
        fill_uniform(draw_key(seed), first * n_units, rows.ravel())
        rows *= self.high - self.low
        rows += self.low
        return rows


class Gaussian(Stimulus):
    """Independent Gaussian input to each unit at each step."""

    kind = "gaussian"
    mean: float = parameter(0.0, "Mean input.", ge=-LARGE, le=LARGE)
    sd: float = parameter(0.25, "Standard deviation of the input.", ge=0, le=LARGE)

    def _rows(self, first: int, count: int, n_units: int, seed: int) -> Drive:
        rows = np.empty((count, n_units))
        _fill_gaussian(draw_key(seed), first, self.mean, self.sd, rows)
        return rows


@jit
def _fill_gaussian(key: np.uint64, first: int, mean: float, sd: float, rows: Drive) -> None:
    draws = np.empty(-(-rows.shape[1] // 32) * 32, np.float32)
    for row in range(rows.shape[0]):
        fill_normal(key, (first + row) * draws.size, draws)
        for unit in range(rows.shape[1]):
            rows[row, unit] = mean + sd * draws[unit]
