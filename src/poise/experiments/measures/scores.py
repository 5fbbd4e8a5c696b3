"""How well a measure orders recordings: the share of pairs that it puts in the right order.

A half is chance. A tie, or a value that is missing, counts as the toss of a coin.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def _signs(first: Any, second: Any, column: str) -> NDArray[np.float64]:
    apart = np.subtract.outer(first[column].to_numpy(float), second[column].to_numpy(float))
    return np.asarray(np.nan_to_num(np.sign(apart)))


def in_order(first: Any, second: Any, name: str) -> float:
    """Of pairs with one row from each table: those whose greater distance has the greater value."""
    truth = _signs(first, second, "distance")
    return float(0.5 + 0.5 * (truth * _signs(first, second, name))[truth != 0].mean())


def told_apart(networks: Any, look_alikes: Any, name: str) -> float:
    """Of pairs of a network and a look-alike of its timescale: those on the more usual side."""
    alike = _signs(networks, look_alikes, "distance") == 0
    return float(0.5 + 0.5 * abs(_signs(networks, look_alikes, name)[alike].mean()))
