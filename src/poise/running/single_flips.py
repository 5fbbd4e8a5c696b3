"""One flip, unit by unit, to be watched."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from poise.core.bitsets import unpack
from poise.core.model import Model
from poise.core.parameters import whole_number

if TYPE_CHECKING:
    from poise.rewiring import Rewiring
    from poise.sorn import Sorn


@dataclass(frozen=True, eq=False)
class Flip:
    """One flip, followed until the twins merge or the horizon is reached. Rows are steps."""

    unit: int
    step: int
    states: NDArray[np.bool_] = field(repr=False)
    """The twin that was not flipped."""
    differs: NDArray[np.bool_] = field(repr=False)

    def __str__(self) -> str:
        ending = "Not healed" if self.differs[-1].any() else "Healed"
        steps, size = len(self.differs) - 1, self.differs.sum()
        return f"Unit {self.unit}: size {size:,}. {ending} at step {steps}."


def follow_flip(model: "Sorn | Rewiring", unit: int, horizon: int = 200) -> Flip:
    """Which units differ, step by step, between `model.frozen()` and a twin with one flipped."""
    n = model.raster_widths["spikes"]
    unit, rasters = whole_number("unit", unit, most=n - 1), []
    for flipped in (False, True):
        twin = model.frozen()
        twin.spikes = twin.spikes ^ (flipped & (np.arange(twin.spikes.shape[-1]) == unit))
        first = np.atleast_2d(twin.spikes)[:1, :n].astype(bool)
        rasters.append(np.vstack([first, unpack(twin.advance(horizon, spikes=True)["spikes"], n)]))
    differs = rasters[0] != rasters[1]
    rows = np.flatnonzero(differs.any(axis=1))[-1] + 2
    return Flip(unit, model.step, rasters[0][:rows], differs[:rows])


def largest_flip(model: Model[Any], horizon: int = 200) -> int:
    """The unit whose flip makes the largest avalanche that heals."""
    distances = model.flip_distances(np.arange(model.raster_widths["spikes"]), horizon, None)
    return int(np.argmax(distances.sum(axis=1) * (distances[:, -1] == 0)))
