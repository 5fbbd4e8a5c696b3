"""A model, the trail it leaves, and what repeats all that was done to it."""

import dataclasses
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from poise.analysis import Avalanches, PowerLawFit, avalanches, fit_power_law
from poise.analysis.steps import USUAL_STEP
from poise.core.errors import if_possible
from poise.core.model import Model
from poise.core.models import model_class
from poise.data import Spikes
from poise.lab.live.trail import ACTIVITY_STEPS, OBSERVED_STEPS, Trail
from poise.running.loop import run, stream
from poise.running.phases import Phase
from poise.running.recording import Record, Recording
from poise.stimuli import Stimulus

_LEAST_FITTED, _GREATEST_MISFIT = 100, 0.05


def keywords(values: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in values.items())


class Simulation:
    def __init__(self, kind: str, seed: int, observe: int | None = None, **params: Any) -> None:
        self.model: Any = model_class(kind)(seed=seed, **params)
        self.threshold: float | None = None
        """That of the last call of `avalanches`."""
        self.stimulus: Stimulus | None = None
        self.trail = Trail()
        self.trail.add_rows(self.model.advance(0, spikes=True))
        self.trail.add_sample(0, self.model.sample())
        self._observe = observe
        self._record = Record(every=None, synapses=(), observe=observe).for_model(self.model)
        self._lines = [
            f"net = poise.{type(self.model).__name__}({keywords({'seed': seed, **params})})"
        ]
        self._scripted_to = 0
        self._replays: list[tuple[Model[Any], list[Phase]]] = []
        """Earlier states, each with the phases that followed it. The last leads to the present."""
        self._begin_replay()

    def _begin_replay(self) -> None:
        self._replays = [*self._replays[-1:], (self.model.copy(), [Phase(0, self.stimulus)])]

    def advance(self, steps: int) -> None:
        model, trail = self.model, self.trail
        for piece in stream(model, steps, stimulus=self.stimulus, record=self._record, chunk=steps):
            rasters = {name: getattr(piece, f"late_{name}") for name in model.raster_widths}
            trail.add_rows({"activity": piece.activity, **rasters})
            if self._observe:
                trail.add_observed(piece.observed_steps, piece.observed_units, model.step)
        trail.add_sample(model.step, model.sample())
        began, phases = self._replays[-1]
        phases[-1] = dataclasses.replace(phases[-1], steps=phases[-1].steps + steps)
        if model.step - began.step >= ACTIVITY_STEPS:
            self._begin_replay()

    def avalanches(self) -> Avalanches:
        """Those since the last change, above the threshold that a run's report would take."""
        activity = self.trail.activity
        if activity.size:
            self.threshold = self.model.avalanche_threshold(activity)
        return avalanches(activity if activity.size else [0], self.threshold)

    def fit(self, found: Avalanches, name: str) -> PowerLawFit | str:
        """A power law of their "size" or "duration" on the model's range, or why there is none."""
        (low, high), values = self.model.fit_ranges()[f"{name}_range"], getattr(found, name)
        count = np.count_nonzero((values >= low) & (values <= high))
        bounded = partial(fit_power_law, discrete=True, xmin=low, xmax=high)
        if count < _LEAST_FITTED or not (fit := if_possible(bounded, values)):
            return "too few to fit"
        is_close = fit.distance <= _GREATEST_MISFIT + count**-0.5  # the second is chance's part
        return fit if is_close and fit.exponent > 1 else "no power law fits"

    def observed(self, steps: int = OBSERVED_STEPS) -> Spikes:
        """What the electrode saw in the last steps."""
        trail, now, names = self.trail, self.model.step, np.array(self._record.observe)
        first = trail.observed_steps.searchsorted(now - steps)
        times: Any = USUAL_STEP * trail.observed_steps[first:]
        spikes = Spikes.indexed(times, names, names.searchsorted(trail.observed_units[first:]))
        return spikes.observed_in(USUAL_STEP * np.array([[max(0, now - steps), max(1, now)]]))

    def _run_line(self) -> list[str]:
        steps, stimulus, more = self.model.step - self._scripted_to, self.stimulus, ""
        if stimulus is not None:
            given = keywords(stimulus.model_dump(exclude_defaults=True))
            more = f", stimulus=poise.stimuli.{type(stimulus).__name__}({given})"
        if self._observe:
            more += f", record=poise.Record(observe={self._observe})"
        return [f"recording = poise.run(net, {steps}{more})"] if steps else []

    def _note(self, what: str, *lines: str) -> None:
        self._lines += [*self._run_line(), *lines]
        self._scripted_to = self.model.step
        self.trail.add_change(self.model.step, what)
        self.trail.add_sample(self.model.step, self.model.sample())

    def change(self, what: str, **values: Any) -> None:
        """Change parameters. `what` says so in a few words, for the plots."""
        if any(getattr(self.model.params, name) != value for name, value in values.items()):
            self.model.change(**values)
            self._note(what, f"net.change({keywords(values)})")
            self._replays[-1][1].append(Phase(0, self.stimulus, values))

    def set_stimulus(self, what: str, stimulus: Stimulus | None) -> None:
        if (stimulus and stimulus.spec()) != (self.stimulus and self.stimulus.spec()):
            self._note(what)
            self.stimulus = stimulus
            self._replays[-1][1].append(Phase(0, stimulus))

    def act(self, what: str, method: str, **arguments: Any) -> None:
        """Call a method of the model, such as `add_links`. No phase of a run can repeat that."""
        getattr(self.model, method)(**arguments)
        self._note(what, f"net.{method}({keywords(arguments)})")
        self._replays = []
        self._begin_replay()

    def script(self) -> str:
        """Python that brings a new network to this very state, and judges its last steps."""
        lines = ["import poise", "", *self._lines, *self._run_line(), "print(net)"]
        seen = f"recording.observed().select({USUAL_STEP} * (recording.stop - {OBSERVED_STEPS}))"
        data = seen if self._observe else f"recording.activity[-{ACTIVITY_STEPS}:]"
        if self.model.step:
            lines.append(f"print(poise.analysis.assess({data}))")
        return "\n".join([*lines, ""])

    def replay(self) -> Callable[[], Recording]:
        """What runs the last million steps or more again, in any thread, to the present state."""
        phases = [phase for _, own in self._replays for phase in own]
        return partial(run, self._replays[0][0].copy(), phases, record={"observe": self._observe})
