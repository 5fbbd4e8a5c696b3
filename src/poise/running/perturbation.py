"""The direct test of criticality: flip one unit, and watch the difference spread or heal."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from poise.analysis import Perturbation, growth
from poise.core.arrays import Floats, Range
from poise.core.errors import InputError
from poise.core.model import Model
from poise.core.parameters import whole_number
from poise.core.progress import Progress, following
from poise.core.seedwise import margin
from poise.draws import stream_key
from poise.running.phases import MAX_STEP, checked_phases
from poise.stimuli import Stimulus

_DISTANCES_AT_ONCE, _INPUTS_AT_ONCE, _UNIT_STEPS_AT_ONCE = 4_000_000, 250_000, 20_000_000
DRIFTS_SPANNED, _MOST_BATCHES = 8, 40
_LEAST_USUAL_SPACING = 1000
_MOST_UNIT_STEPS = 2e10
"""Of waiting for a network to drift, unless the caller asks for more."""
_FLIPS_IN_A_REPEAT = 0.25
_SILENT_STEPS, _SATURATED_UNITS = 0.9, 0.9


class _Flipper:
    """A copy of a model that runs on, and is flipped now and then."""

    def __init__(
        self, model: Model[Any], stimulus: Stimulus | None, reached: Callable[[int], object]
    ) -> None:
        self._reached = reached
        self.running = model.copy()
        self._stimulus = stimulus and stimulus.shown_to(self.running)
        self._rng = np.random.default_rng([int(stream_key(model.seed, "flips")), model.step])
        self._intact = np.setdiff1d(np.arange(model.raster_widths["spikes"]), model.lesioned, True)
        self.n_units = self._intact.size
        if not self.n_units:
            raise InputError("Every unit is lesioned, so there is none to flip.")
        self._steps = self._silent_steps = self._spikes = 0

    def run(self, steps: int) -> None:
        at_once = 1 + (_INPUTS_AT_ONCE if self._stimulus else _UNIT_STEPS_AT_ONCE) // self.n_units
        for done in range(0, steps, at_once):
            count = min(at_once, steps - done)
            activity = self.running.advance(count, self._drive(count))["activity"]
            self._steps += count
            self._reached(self._steps)
            self._silent_steps += count - int(np.count_nonzero(activity))
            self._spikes += int(activity.sum())

    def flip(self, flips: int, horizon: int) -> NDArray[np.int32]:
        units = self._intact[self._rng.integers(self.n_units, size=flips)]
        return self.running.flip_distances(units, horizon, self._drive(horizon))

    def _drive(self, steps: int) -> Floats | None:
        model, stimulus = self.running, self._stimulus
        return stimulus.drive(model.step, steps, model.n_inputs, model.seed) if stimulus else None

    @property
    def condition(self) -> str | None:
        if self._silent_steps >= _SILENT_STEPS * self._steps:
            return "silent"
        return (
            "saturated" if self._spikes >= _SATURATED_UNITS * self.n_units * self._steps else None
        )


class _Tally:
    """The distances of flips, summed over consecutive batches of equal size."""

    def __init__(self, flips: int, batches: int, horizon: int) -> None:
        self._flips, self._done = flips, 0
        self._sums = np.zeros((batches, horizon + 1))
        self.differing = np.zeros(horizon + 1, np.int64)
        self.sizes: list[NDArray[np.int64]] = []
        self.durations: list[NDArray[np.int64]] = []

    def add(self, distances: NDArray[np.int32]) -> None:
        batch = (self._done + np.arange(len(distances))) * len(self._sums) // self._flips
        for each in np.unique(batch):
            self._sums[each] += distances[batch == each].sum(axis=0)
        self._done += len(distances)
        self.differing += np.count_nonzero(distances, axis=0)
        healed = distances[distances[:, -1] == 0]
        self.sizes.append(healed.sum(axis=1, dtype=np.int64))
        self.durations.append(growth.durations(healed))

    @property
    def by_batch(self) -> Floats:
        return np.asarray(self._sums * len(self._sums) / self._flips)


def _tallied(
    flipper: _Flipper, snapshots: int, flips: int, spacing: int, horizon: int, batches: int
) -> _Tally:
    tally, at_once = _Tally(snapshots * flips, batches, horizon), 1 + _DISTANCES_AT_ONCE // horizon
    for snapshot in range(snapshots):
        flipper.run(spacing if snapshot else 0)
        for done in range(0, flips, at_once):
            tally.add(flipper.flip(min(at_once, flips - done), horizon))
    return tally


def _estimate(by_batch: Floats, repeats: list[Floats], span: growth.Span) -> tuple[float, Range]:
    value, departures = growth.growth(by_batch, span)
    half = margin(departures.std(ddof=1), departures.size)
    if repeats:
        # Successive differences, so that a network on its way elsewhere is judged as it is now.
        means = np.vstack([by_batch.mean(axis=0), *repeats])
        steps, seen = np.diff(growth.growth(means, span)[1]), means[:, slice(*span)].sum(axis=1)
        # Where fewer units differed than is usual, the growth is known less well.
        rarity = max(1, seen.mean() / seen[0]) if seen[0] else 1
        half = max(half, margin(math.sqrt(rarity * np.sum(steps**2) / 2), steps.size))
    return value, (max(0.0, float(value - half)), float(value + half))


def _affordable_drift(model: Model[Any], stimulus: Any) -> int:
    drift = model.drift_steps()
    is_costly = DRIFTS_SPANNED * drift * model.raster_widths["spikes"] > _MOST_UNIT_STEPS
    runs_out = stimulus is not None and not (isinstance(stimulus, Stimulus) and stimulus.endless())
    return 0 if is_costly or runs_out else drift


def perturb(
    model: Model[Any],
    *,
    snapshots: int = 40,
    flips: int = 100,
    spacing: int | None = None,
    horizon: int = 200,
    stimulus: Stimulus | None = None,
    drift: int | None = None,
    progress: Progress = None,
) -> Perturbation:
    """Compare twins that differ in one unit, with learning off. The model is left as it is.

    A copy of the model runs on, learning, and every `spacing` steps `flips` random units are each
    flipped in turn. Twins share their noise and input; rewiring twins run without noise.

    `drift` is the number of steps after which the network has forgotten its present growth. The
    default is the model's own, and by default the snapshots span eight of those. If they span
    less, the measurement is repeated later on, for its intervals alone. With a `drift` of 0, or one
    snapshot, the intervals are those of the present state.
    """
    if not isinstance(model, Model):
        raise InputError(
            f"{model!r:.60} cannot be flipped. Give: a network, such as a recording's .model()."
        )
    snapshots, flips = whole_number("snapshots", snapshots, 1), whole_number("flips", flips, 2)
    horizon = whole_number("horizon", horizon, 1, 10**5)
    drift = _affordable_drift(model, stimulus) if drift is None else drift
    drift = whole_number("drift", drift, most=MAX_STEP) * (snapshots > 1)
    usual = max(_LEAST_USUAL_SPACING, math.ceil(DRIFTS_SPANNED * drift / snapshots))
    spacing = usual if spacing is None else whole_number("spacing", spacing, 1)
    stimulus = checked_phases(model, (snapshots - 1) * spacing + horizon, stimulus)[0].own_stimulus

    independent = snapshots * spacing // drift if drift else DRIFTS_SPANNED
    batches = min(int(np.clip(independent, DRIFTS_SPANNED, _MOST_BATCHES)), snapshots)
    batches = batches if snapshots > 1 else min(flips, _MOST_BATCHES)
    n_repeats = DRIFTS_SPANNED if independent < DRIFTS_SPANNED else 0
    total = (1 + n_repeats) * (snapshots - 1) * spacing + n_repeats * drift + horizon
    with following(progress, "steps", total) as reached:
        flipper = _Flipper(model, stimulus, reached)
        tally = _tallied(flipper, snapshots, flips, spacing, horizon, batches)
        flipper.run(horizon)
        by_batch, condition, n_units = tally.by_batch, flipper.condition, flipper.n_units
        span = growth.sustained_span(by_batch, tally.differing, n_units) if horizon > 1 else None
        repeats, differing, fewer = [], tally.differing, math.ceil(_FLIPS_IN_A_REPEAT * flips)
        for _ in range(n_repeats):
            flipper.run(drift)
            again = _tallied(flipper, snapshots, fewer, spacing, span.last if span else 1, 1)
            repeats.append(again.by_batch[0])
            differing = differing[: again.differing.size] + again.differing
    distance = by_batch.mean(axis=0)
    if repeats and span and span.last == horizon:  # a lack of loops may not outlast the drift
        span = growth.sustained_span(np.array([distance, *repeats]), differing, n_units)
    by_batch = by_batch[:, : repeats[0].size if repeats else None]
    size = np.concatenate(tally.sizes)
    return Perturbation(
        *(_estimate(by_batch, repeats, span) if span else (math.nan, (math.nan, math.nan))),
        span or growth.Span(1, 1),
        *_estimate(by_batch, repeats, growth.Span(0, 1)),
        late_distance=growth.late(distance),
        unhealed=1 - size.size / (snapshots * flips),
        long_run=drift > 0,
        condition=condition,
        flips=snapshots * flips,
        horizon=horizon,
        size=size,
        duration=np.concatenate(tally.durations),
        mean_distance=distance,
        differing=tally.differing,
        sustains_itself=flipper.running.sustains_itself(),
    )
