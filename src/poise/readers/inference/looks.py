"""What a column's numbers look like, whatever it is called."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from poise.core.arrays import Numbers
from poise.core.errors import InputError
from poise.readers.containers.table import Column

_VALUES_SAMPLED = 100_000
_RISES_TO_A_FALL = 4
_USUAL_COUNT = 100
_LEAST_PERSISTENCE = 0.1
_STANDARD_ERRORS = 4
_STEP_TOLERANCE = 0.1
_LEAST_STEPS_TO_SHOW_A_GAP = 21
_EVEN_SHARE_DESPITE_GAPS = 0.9
_LEAST_RASTER_UNITS = 4
_LEAST_TO_SHOW_A_BELL, _MOST_SPREAD_OF_A_BELL = 50, 0.3
_LEVELS, _LEAST_SMOOTHNESS = (20, 100_000), 0.9


def ascends(values: Numbers) -> bool:
    """Whether values mostly rise, as times do, also when they come one unit after another."""
    steps = np.diff(values[:_VALUES_SAMPLED])
    rises, falls = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
    return bool(_RISES_TO_A_FALL * falls < rises and (rises > 2 or rises == steps.size))


def _persists(values: Numbers) -> bool:
    """Whether each value resembles the one before, as in a signal and not in shuffled times."""
    ranks = np.unique(values, return_inverse=True)[1]
    least_correlation = _LEAST_PERSISTENCE + _STANDARD_ERRORS / ranks.size**0.5
    return bool(np.mean(np.diff(ranks) ** 2) < 2 * ranks.var() * (1 - least_correlation))


def look(column: Column) -> Literal["times", "counts"] | None:
    """What the numbers can only be; None if they could be either."""
    values = column.present[:_VALUES_SAMPLED]
    if values.size < 2:
        return "counts" if column.whole else "times"
    if ascends(values):
        return "times"
    repeats = np.unique(values).size <= max(values.size / 2, 2)
    if column.whole:
        is_activity = repeats and (np.median(values) <= _USUAL_COUNT or _persists(values))
        return "counts" if is_activity else None
    return None if repeats or _persists(values) or values.min() < 0 else "times"


def is_bell_shaped(values: Numbers) -> bool:
    """Whether values out of order crowd around their middle, as amplitudes do and times do not."""
    if values.size < _LEAST_TO_SHOW_A_BELL or ascends(values):
        return False
    least, low, high, most = np.quantile(values[:_VALUES_SAMPLED], [0.001, 0.25, 0.75, 0.999])
    return bool(high - low < _MOST_SPREAD_OF_A_BELL * (most - least))


def bin_step(column: Column) -> float | None:
    """The step of a column that marks equal bins, in any order; None for uneven times."""
    steps = np.diff(np.sort(column.present))
    usual = np.median(steps) if steps.size > 1 else 0
    even = np.abs(steps - usual) < _STEP_TOLERANCE * usual
    if usual > 0 and even.all():
        return float(steps.mean())
    if steps.size >= _LEAST_STEPS_TO_SHOW_A_GAP and even.mean() > _EVEN_SHARE_DESPITE_GAPS:
        raise InputError(
            f"Its {column} marks bins of {usual:g}, but not after "
            f"{np.sort(column.present)[even.argmin()]:g}. Every bin needs one row, empty bins too. "
            "If these are spike times, give --kind times."
        )
    return None


def is_raster(columns: Sequence[Column]) -> bool:
    """Whether many columns are mostly silent, as units are and as columns of labels are not."""
    return len(columns) >= _LEAST_RASTER_UNITS and all(
        c.whole and c.present.min(initial=1) == 0 for c in columns
    )


def is_measured(whole: Numbers) -> bool:
    """Neighbouring values of a measurement are about as frequent, and neighbouring units are not.

    Units that are numbered by their rate would look the same, but they count from 0 or 1.
    """
    if not whole.size or whole.min() <= 1 or not _LEVELS[0] <= np.ptp(whole) <= _LEVELS[1]:
        return False
    counts = np.bincount((whole - whole.min()).astype(np.int64))
    excess = counts - counts.mean()
    return bool(excess[1:] @ excess[:-1] > _LEAST_SMOOTHNESS * (excess @ excess))
