"""A model, the trail it leaves, and the script that repeats all that was done to it."""

import contextlib
from collections.abc import Mapping
from typing import Any

from poise.analysis import Avalanches, PowerLawFit, avalanches, fit_power_law
from poise.core.errors import InputError
from poise.core.models import model_class
from poise.lab.live.trail import Trail
from poise.running.loop import run, stream
from poise.running.recording import Recording
from poise.stimuli import Stimulus

_LEAST_FITTED = 100


def keywords(values: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in values.items())


class Simulation:
    def __init__(self, kind: str, seed: int, **params: Any) -> None:
        self.model: Any = model_class(kind)(seed=seed, **params)
        self.threshold: float | None = None
        """That of the last call of `avalanches`."""
        self.stimulus: Stimulus | None = None
        self.trail = Trail()
        self.trail.add_rows(self.model.advance(0, spikes=True))
        self.trail.add_sample(0, self.model.sample())
        self._lines = [
            f"net = poise.{type(self.model).__name__}({keywords({'seed': seed, **params})})"
        ]
        self._scripted_to = 0

    def advance(self, steps: int) -> None:
        model, trail, record = self.model, self.trail, {"every": None, "synapses": ()}
        for piece in stream(model, steps, stimulus=self.stimulus, record=record, chunk=steps):
            rasters = {name: getattr(piece, f"late_{name}") for name in model.raster_widths}
            trail.add_rows({"activity": piece.activity, **rasters})
        if model.step >= trail.samples[-1]["step"] + trail.sample_every:
            trail.add_sample(model.step, model.sample())

    def avalanches(self) -> Avalanches:
        """Those since the last change, above the threshold that a run's report would take."""
        activity = self.trail.activity
        if activity.size:
            self.threshold = self.model.avalanche_threshold(activity)
        return avalanches(activity if activity.size else [0], self.threshold)

    def fit(self, found: Avalanches, name: str) -> PowerLawFit | None:
        """Their "size" or "duration" on the model's range, once there are enough."""
        low, high = self.model.fit_ranges()[f"{name}_range"]
        with contextlib.suppress(InputError):
            if len(found) >= _LEAST_FITTED:
                return fit_power_law(getattr(found, name), discrete=True, xmin=low, xmax=high)
        return None

    def _run_line(self) -> list[str]:
        steps, stimulus = self.model.step - self._scripted_to, self.stimulus
        if not steps:
            return []
        if stimulus is None:
            return [f"recording = poise.run(net, {steps})"]
        given = keywords(stimulus.model_dump(exclude_defaults=True))
        made = f"poise.stimuli.{type(stimulus).__name__}({given})"
        return [f"recording = poise.run(net, {steps}, stimulus={made})"]

    def _note(self, *lines: str) -> None:
        """What happened before a change describes another network, so its avalanches go."""
        self._lines += [*self._run_line(), *lines]
        self._scripted_to = self.model.step
        self.trail.forget_activity()

    def act(self, method: str, **arguments: Any) -> None:
        """Call a method of the model, such as `change` or `add_links`."""
        getattr(self.model, method)(**arguments)
        self._note(f"net.{method}({keywords(arguments)})")
        self.trail.add_sample(self.model.step, self.model.sample())

    def set_stimulus(self, stimulus: Stimulus | None) -> None:
        self._note()
        self.stimulus = stimulus

    def script(self) -> str:
        """Python that brings a new network to this very state."""
        return "\n".join(["import poise", "", *self._lines, *self._run_line(), ""])

    def as_run(self) -> Recording:
        """The present state and stimulus as a run of no steps, ready to be resumed."""
        return run(self.model.copy(), 0, stimulus=self.stimulus)
