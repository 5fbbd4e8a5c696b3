"""How Del Papa, Priesemann and Triesch (2017) analyse a SORN's run."""

from typing import Any

from numpy.typing import NDArray

from poise.core.model import Ranges

STEPS = 5_000_000
TRANSIENT = 2_000_000
RANGES: dict[int, Ranges] = {
    50: {"duration_range": (2, 10), "size_range": (3, 100)},
    100: {"duration_range": (4, 30), "size_range": (4, 200)},
    200: {"duration_range": (6, 60), "size_range": (10, 1500)},
    400: {"duration_range": (8, 100), "size_range": (30, 3000)},
    800: {"duration_range": (10, 150), "size_range": (70, 7000)},
}
"""The fit ranges, by the number of excitatory units."""


def avalanche_threshold(activity: NDArray[Any], share: float = 0.5) -> int:
    """Half the mean activity, or another `share` of it, rounded."""
    return round(share * float(activity.mean())) if activity.size else 0
