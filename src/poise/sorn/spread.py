"""How a single flip spreads, with learning off and the same noise in both twins."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from poise.sorn.dynamics import Log
from poise.sorn.spikes import silence
from poise.sorn.state import Net, Population, set_spikes

_FIRST_LOOK, _LATER_BY = 6, 3
"""Most flips heal soon, so the twins are compared after 6 steps, then after 18, and so on."""


class _Twin:
    """Spikes of its own on a network's weights and thresholds, which it never changes."""

    def __init__(self, net: Net, horizon: int) -> None:
        def own(units: Population) -> Population:
            return units._replace(now=silence(units.drive.size), before=silence(units.drive.size))

        self._net = net._replace(exc=own(net.exc), inh=own(net.inh))
        self.exc, self.inh = (
            Log(np.empty(horizon, np.int32), np.empty((horizon, units.now.words.size), np.uint64))
            for units in (net.exc, net.inh)
        )
        self.steps = 0

    def restart(self, exc: NDArray[np.uint8], inh: NDArray[np.uint8]) -> None:
        set_spikes(self._net.exc.now, exc)
        set_spikes(self._net.inh.now, inh)
        self.steps = 0

    def run_to(self, stop: int, simulate: Callable[..., None]) -> None:
        if stop > self.steps:
            rows, self.steps = slice(self.steps, stop), stop
            logs = (Log(log.activity[rows], log.raster[rows]) for log in (self.exc, self.inh))
            simulate(self._net, rows, *logs)


def follow_flips(
    net: Net, units: NDArray[np.int64], horizon: int, simulate: Callable[..., Any]
) -> NDArray[np.int32]:
    """Distances count excitatory units. `simulate(net, rows, log, log_inh)` takes some steps."""
    plain, flipped = _Twin(net, horizon), _Twin(net, horizon)
    plain.restart(net.exc.now.on, net.inh.now.on)
    distances = np.zeros((len(units), horizon + 1), np.int32)
    distances[:, 0] = 1
    for unit, distance in zip(units, distances, strict=True):
        start = net.exc.now.on.copy()
        start[unit] ^= 1
        flipped.restart(start, net.inh.now.on)
        stop, merged = 0, False
        while stop < horizon and not merged:
            stop = min(horizon, max(_LATER_BY * stop, _FIRST_LOOK))
            plain.run_to(stop, simulate)
            flipped.run_to(stop, simulate)
            merged = all(
                one.raster[stop - 1].tobytes() == other.raster[stop - 1].tobytes()
                for one, other in ((plain.exc, flipped.exc), (plain.inh, flipped.inh))
            )
        differ = plain.exc.raster[:stop] ^ flipped.exc.raster[:stop]
        distance[1 : stop + 1] = np.bitwise_count(differ).sum(axis=1)
    return distances
