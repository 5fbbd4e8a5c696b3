"""The direct test of criticality: flip one unit, and watch the difference spread or heal."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from poise.core.bitsets import unpack
from poise.core.model import Model
from poise.core.parameters import whole_number
from poise.core.seedwise import margin
from poise.draws import stream_key
from poise.running.loop import stream
from poise.running.phases import checked_phases
from poise.stimuli import Stimulus

if TYPE_CHECKING:
    from poise.rewiring import Rewiring
    from poise.sorn import Sorn

_DISTANCES_AT_ONCE = 4_000_000


@dataclass(frozen=True)
class Perturbation:
    """What single flips did. `poise.analysis.assess` takes this as its `perturbation`."""

    branching: float
    """The mean number of units that differ one step after a flip."""
    branching_interval: tuple[float, float]
    """Its 95% interval, from the spread between snapshots (between flips, if there is one)."""
    unhealed: float
    """The share of flips whose twins had not merged at the horizon."""
    flips: int
    horizon: int
    size: NDArray[np.int64] = field(repr=False)
    """For each flip that healed, the summed Hamming distance, the flip itself included."""
    duration: NDArray[np.int64] = field(repr=False)
    """For each flip that healed, the steps until the twins merged."""
    mean_distance: NDArray[np.float64] = field(repr=False)
    """The mean Hamming distance at steps 0 to `horizon`, over all flips."""


def perturb(
    model: Model[Any],
    *,
    snapshots: int = 40,
    flips: int = 100,
    spacing: int = 1000,
    horizon: int = 200,
    stimulus: Stimulus | None = None,
) -> Perturbation:
    """Compare twins that differ in one unit, with learning off. The model is left as it is.

    A copy of the model runs on, learning, and every `spacing` steps `flips` random units are each
    flipped in turn. SORN twins share their noise and input; rewiring twins run without noise.
    """
    snapshots, flips = whole_number("snapshots", snapshots, 1), whole_number("flips", flips, 2)
    spacing, horizon = (
        whole_number("spacing", spacing, 1),
        whole_number("horizon", horizon, 1, 10**5),
    )
    stimulus = checked_phases(model, (snapshots - 1) * spacing + horizon, stimulus)[0].own_stimulus
    rng = np.random.default_rng([int(stream_key(model.seed, "flips")), model.step])
    running = model.copy()
    stimulus = stimulus and stimulus.shown_to(running)
    onward = stream(running, (snapshots - 1) * spacing, stimulus=stimulus, chunk=spacing)
    first_steps, sizes, durations, summed = [], [], [], np.zeros(horizon + 1)
    for _ in range(snapshots):
        span = (running.step, horizon, model.n_inputs, model.seed)
        drive = stimulus.drive(*span) if stimulus else None
        units = rng.integers(model.raster_widths["spikes"], size=flips)
        for some in np.array_split(units, 1 + flips * horizon // _DISTANCES_AT_ONCE):
            distances = running.flip_distances(some, horizon, drive)
            healed = distances[distances[:, -1] == 0]
            sizes.append(healed.sum(axis=1, dtype=np.int64))
            durations.append(horizon + 1 - np.argmax(healed[:, ::-1] > 0, axis=1))
            first_steps.append(distances[:, 1].copy())
            summed += distances.sum(axis=0)
        next(onward, None)
    spread = np.concatenate(first_steps)
    samples = spread.reshape(snapshots, flips).mean(axis=1) if snapshots > 1 else spread
    half_width = margin(samples.std(ddof=1), samples.size)
    size, branching = np.concatenate(sizes), float(spread.mean())
    return Perturbation(
        branching,
        (max(0.0, float(branching - half_width)), float(branching + half_width)),
        1 - size.size / spread.size,
        spread.size,
        horizon,
        size,
        np.concatenate(durations),
        summed / spread.size,
    )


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
