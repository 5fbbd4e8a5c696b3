"""Means over seeds, with their intervals."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from poise.core.intervals import t_margin

if TYPE_CHECKING:
    import pandas as pd


def margin(sd: Any, count: Any) -> Any:
    """Half the width of the 95% t interval of a mean; NaN for a single value."""
    return t_margin(sd / np.sqrt(count), count)


def over_seeds(table: "pd.DataFrame", by: Sequence[str], column: str) -> "pd.DataFrame":
    """For each combination of `by`, in order of appearance: mean, sd, count and margin."""
    grouped = table.astype({column: float}).groupby(list(by), sort=False, dropna=False)[column]
    means = grouped.agg(mean="mean", sd="std", count="count").reset_index()
    return means.assign(margin=margin(means["sd"], means["count"]))


def plus_minus(values: Any, digits: int = 2) -> str:
    """The mean and the standard deviation of the values that exist."""
    known = np.asarray(values, float)
    known = known[np.isfinite(known)]
    if known.size < 2:
        return f"{known[0]:.{digits}f}" if known.size else "–"
    return f"{known.mean():.{digits}f} ± {known.std(ddof=1):.{digits}f}"
