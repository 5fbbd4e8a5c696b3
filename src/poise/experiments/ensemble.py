"""SORN avalanches, measured in one network and pooled over many."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from poise.analysis import avalanche_scaling, avalanches
from poise.analysis.scaling import EXPONENTS
from poise.core.seedwise import plus_minus
from poise.experiments.study import advance, arrays
from poise.plots.distributions import distribution
from poise.report.page import Panels, Table
from poise.sorn import Sorn
from poise.sorn.protocol import RANGES, avalanche_threshold
from poise.sweeps import Results

_CLOSE_FIT = 0.05


def threshold_without_input(net: Sorn) -> int:
    """One threshold for all conditions that a network is then compared under."""
    return avalanche_threshold(advance(net.copy(), 20_000))


def measured(
    activity: NDArray[Any], n_exc: int = 200, threshold: int | None = None
) -> dict[str, Any]:
    """A row for one stretch of one network's activity, with its avalanches."""
    found = avalanches(activity, avalanche_threshold(activity) if threshold is None else threshold)
    scaling = avalanche_scaling(found.size, found.duration, **RANGES.get(n_exc, {}))
    return {
        "mean_activity": activity.mean(),
        "activity_sd": activity.std(),
        "avalanches": scaling.count,
        **scaling.exponents,
        "size": found.size.astype(np.int32),
        "duration": found.duration.astype(np.int32),
    }


class Pool:
    """The avalanches of some rows of a table, fitted together on the paper's ranges."""

    def __init__(self, results: Results, rows: Any, n_exc: int = 200) -> None:
        self.rows = rows
        self.size = np.concatenate(arrays(results, rows, "size"))
        self.duration = np.concatenate(arrays(results, rows, "duration"))
        self.scaling = avalanche_scaling(self.size, self.duration, **RANGES.get(n_exc, {}))
        fit = self.scaling.size_fit
        self.numbers = {
            "networks": len(rows),
            "avalanches": self.size.size,
            **self.scaling.exponents,
            "size_distance": fit.distance if fit else math.nan,
            "activity_sd": rows["activity_sd"].mean(),
        }

    @property
    def sizes_in_words(self) -> str:
        if not (fit := self.scaling.size_fit):
            return "too few avalanches to fit"
        return f"τ = {fit.exponent:.2f} at a KS distance of {fit.distance:.3f}"


def pools_by(results: Results, column: str, rows: Any = None) -> dict[Any, Pool]:
    table = results.table if rows is None else rows
    return {value: Pool(results, some) for value, some in table.groupby(column, sort=False)}


def _overlay(pools: Mapping[Any, Pool], name: str, prefix: str = "") -> Any:
    """A panel with the distribution of "size" or "duration" in each pool."""

    def draw(ax: Axes) -> None:
        for label, pool in pools.items():
            distribution(getattr(pool, name), label=f"{prefix}{label}", ax=ax)
        ax.set_xlabel("Size" if name == "size" else "Duration (steps)")

    return draw


def compared(pools: Mapping[Any, Pool], heading: str, prefix: str = "") -> list[Panels | Table]:
    """The pools' distributions on shared axes, and a table of their fits."""
    rows = [
        [
            f"{label}",
            pool.numbers["networks"],
            pool.size.size,
            *(f"{pool.numbers[name]:.2f}".replace("nan", "–") for name in EXPONENTS),
            f"{pool.numbers['size_distance']:.3f}".replace("nan", "–"),
            plus_minus(pool.rows["activity_sd"], 1),
        ]
        for label, pool in pools.items()
    ]
    header = (heading, "Networks", "Avalanches", "τ", "α", "γ", "KS of sizes", "SD of activity")
    caption = (
        "τ is the exponent of size, α of duration, and γ of mean size against duration, on the "
        "paper's ranges. A greater KS distance means a worse power law. ± is between networks."
    )
    draw = [_overlay(pools, name, prefix) for name in ("size", "duration")]
    return [Panels("Pooled avalanches.", draw, height=3.4), Table(header, rows, caption)]


def numbers_of(pools: Mapping[Any, Pool]) -> dict[str, Any]:
    return {str(label): pool.numbers for label, pool in pools.items()}


def power_laws_among(pools: Mapping[str, Pool]) -> str:
    """In which conditions the sizes fall off as a power law, and in which they do not."""
    holds = {
        name: pool.numbers["size_distance"] <= _CLOSE_FIT and pool.numbers["size_exponent"] > 1
        for name, pool in pools.items()
    }
    yes, no = ("; ".join(name for name in pools if holds[name] == side) for side in (True, False))
    law = f"a power law (τ above 1, at a KS distance of up to {_CLOSE_FIT})"
    if not yes:
        return f"In no condition do the sizes follow {law}."
    return f"The sizes follow {law} {yes}." + (f" They do not {no}." if no else "")
