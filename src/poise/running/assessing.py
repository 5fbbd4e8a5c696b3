"""Judging a run, by its model's own transient, threshold, fit ranges and plan of flips."""

import dataclasses
from functools import partial
from typing import Any

import numpy as np

from poise.analysis import Assessment, Perturbation, assess
from poise.analysis.assessing import decided_by_flips
from poise.core.arrays import Numbers
from poise.core.errors import MissingCodeError, require_memory
from poise.core.forks import meanwhile
from poise.core.model import FlipPlan, Model
from poise.core.models import is_built_in
from poise.data import Counts
from poise.running.perturbation import DRIFTS_SPANNED, perturb
from poise.running.recording import Recording
from poise.running.stretches import Stretch, stretches
from poise.stimuli import Stimulus

_BYTES_A_STEP = 30
_TRIAL_FLIPS = 20
_NO_FLIPS = (
    "Flips could not be made, because the run had its own rules or activation, which a folder does "
    "not store. This verdict rests on the activity alone, and flips may overturn it. In Python, "
    "pass them again: poise.report_run(recording, rules=[...])."
)


def _flips(model: Model[Any], plan: FlipPlan, stimulus: Stimulus | None) -> Perturbation:
    settings = dataclasses.asdict(plan)
    if work := settings.pop("affordable_work"):
        trial = perturb(model, snapshots=1, flips=_TRIAL_FLIPS, stimulus=stimulus)
        affordable = work / (plan.snapshots * trial.mean_distance.sum())
        settings["flips"] = int(np.clip(affordable, 2, plan.flips))
    # Waiting for a slow network to drift could take far longer than its run did.
    drift = model.drift_steps()
    if plan.snapshots * plan.spacing < DRIFTS_SPANNED * drift:
        drift = 0
    return perturb(model, **settings, stimulus=stimulus, drift=drift)


class Assessor:
    """A run's stretches, and its final network, which may lack the user's functions."""

    def __init__(self, recording: Recording, **user_code: Any) -> None:
        require_memory(
            _BYTES_A_STEP * recording.steps,
            f"The analysis of {recording.steps:,} steps",
            "The run is safe: load it, and analyse a part of its activity.",
        )
        self.recording, self.stretches = recording, stretches(recording)
        try:
            self.model, self._is_whole = recording.model(**user_code), True
        except MissingCodeError:
            if user_code.keys() - {"insist"}:
                raise
            self.model, self._is_whole = recording.model(**user_code, without_code=True), False

    def for_model(self, counts: Counts) -> Numbers:
        """A user's model gets 64 bits, in which its arithmetic does not overflow."""
        return counts.values if is_built_in(type(self.model)) else counts.activity

    def _judged(self, first: int, stop: int, settings: dict[str, Any]) -> Assessment:
        model, offset = self.model, self.recording.start
        counts = Counts(self.recording.counts().values[first - offset : stop - offset], start=first)
        own: dict[str, Any] = {
            "threshold": model.avalanche_threshold(self.for_model(counts)),
            **model.fit_ranges(),
        }
        chosen = {name: value for name, value in settings.items() if value is not None}
        flawless: dict[str, Any] = {"find_gaps": False, "find_artefacts": False}  # a simulation
        return assess(counts, **own | chosen | flawless)

    def of_stretch(self, stretch: Stretch, **settings: Any) -> Assessment:
        """Judge one stretch, after its transient. `settings` are those of `assess`."""
        first = stretch.start + self.model.transient(stretch.start, stretch.steps)
        return self._judged(first, stretch.stop, settings)

    def of_part(self, start: float | None, stop: float | None, **settings: Any) -> Assessment:
        """Judge these very steps, from their activity alone."""
        part = self.recording.counts().select(start, stop)
        return self._judged(round(part.start), round(part.stop), settings)

    def of_end(self, **settings: Any) -> Assessment:
        """Judge the last stretch, with flips of the final network under the same input."""
        last, plan = self.stretches[-1], self.model.flip_plan(self.recording.steps)
        units = np.arange(self.model.raster_widths["spikes"])
        if plan is None or np.isin(units, self.model.lesioned).all():
            return self.of_stretch(last, **settings)
        if not self._is_whole:
            found = self.of_stretch(last, **settings)
            return dataclasses.replace(found, reasons=[*found.reasons, _NO_FLIPS])
        stimulus = last.stimulus and last.stimulus.endless()
        with meanwhile(partial(_flips, self.model, plan, stimulus)) as flips:
            alone = self.of_stretch(last, **settings)
            return decided_by_flips(alone, flips(), self.model.flip_ranges())
