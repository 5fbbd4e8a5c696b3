"""The births and deaths of synapses, as rows of events."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

EVENT = np.dtype([("step", "i8"), ("post", "i4"), ("pre", "i4"), ("born", "?")])
_LIFE = np.dtype([("post", "i4"), ("pre", "i4"), ("born", "i8"), ("lifetime", "i8"), ("died", "?")])


def events(step: ArrayLike, post: ArrayLike, pre: ArrayLike, born: ArrayLike) -> NDArray[Any]:
    rows = np.empty(np.size(post), EVENT)
    rows["step"], rows["post"], rows["pre"], rows["born"] = step, post, pre, born
    return rows


def existing(matrices: Mapping[str, Any]) -> dict[str, Any]:
    return {name: matrix != 0 for name, matrix in matrices.items()}


def between(before: Mapping[str, Any], now: Mapping[str, Any], step: int) -> dict[str, Any]:
    """The channels of what differs between two results of `existing`."""
    channels = {}
    for name, links in now.items():
        lost, gained = (before[name] > links).nonzero(), (links > before[name]).nonzero()
        channels[f"turnover_{name}"] = np.append(
            events(step, lost[0], lost[1], False), events(step, gained[0], gained[1], True)
        )
    return channels


def lifetimes(rows: NDArray[Any], stop: int) -> NDArray[Any]:
    """One row for each birth. A synapse that is alive at step `stop` has its age so far."""
    rows = rows[np.lexsort((rows["pre"], rows["post"]))]  # stable, so each pair's stay in order
    has_next = np.zeros(rows.size, bool)
    has_next[:-1] = (np.diff(rows["post"]) == 0) & (np.diff(rows["pre"]) == 0)
    lives = np.empty(rows.size, _LIFE)
    lives["post"], lives["pre"], lives["born"] = rows["post"], rows["pre"], rows["step"]
    lives["lifetime"] = np.where(has_next, np.roll(rows["step"], -1), stop) - rows["step"]
    lives["died"] = has_next
    lives = lives[rows["born"]]
    return np.asarray(lives[np.argsort(lives["born"], kind="stable")])
