"""A model, the trail it leaves, and the script that repeats all that was done to it."""

import contextlib
from collections.abc import Mapping
from typing import Any

from poise.analysis import PowerLawFit, fit_power_law
from poise.core.errors import InputError
from poise.core.models import build
from poise.lab.live.trail import Trail
from poise.running.assessing import SORN_RANGES
from poise.running.loop import run, stream
from poise.running.recording import Recording
from poise.stimuli import Stimulus


def keywords(values: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in values.items())


class Simulation:
    def __init__(self, kind: str, seed: int, **params: Any) -> None:
        self.model: Any = build(kind, seed, params)
        self.stimulus: Stimulus | None = None
        self.trail = Trail()
        self.trail.add_rows(self.model.advance(0, spikes=True))
        self.trail.add_sample(0, self.model.sample())
        self._lines = [
            f"net = poise.{type(self.model).__name__}({keywords({'seed': seed, **params})})"
        ]
        self._scripted_to = 0

    @property
    def threshold(self) -> int:
        """SORN's avalanche threshold: half the activity that its units aim at."""
        return round(float(self.model.n_exc * self.model.params.target_rate) / 2)

    def advance(self, steps: int) -> None:
        model, trail, record = self.model, self.trail, {"every": 2**62, "synapses": ()}
        for piece in stream(model, steps, stimulus=self.stimulus, record=record, chunk=steps):
            if model.kind == "sorn":
                trail.add_avalanches(piece.activity, self.threshold)
            rasters = {name: getattr(piece, f"late_{name}") for name in model.raster_widths}
            trail.add_rows({"activity": piece.activity, **rasters})
        if model.step >= trail.samples[-1]["step"] + trail.sample_every:
            trail.add_sample(model.step, model.sample())

    def fit(self, name: str) -> PowerLawFit | None:
        """SORN's recent "size" or "duration" on the paper's range, once there are enough."""
        low, high = SORN_RANGES[self.model.n_exc][f"{name}_range"]
        with contextlib.suppress(InputError):
            if self.trail.size.size >= 100:
                return fit_power_law(getattr(self.trail, name), discrete=True, xmin=low, xmax=high)
        return None

    def _run_line(self) -> list[str]:
        steps, stimulus = self.model.step - self._scripted_to, self.stimulus
        if stimulus is None:
            return [f"recording = poise.run(net, {steps})"] * bool(steps)
        given = keywords(stimulus.model_dump(exclude_defaults=True))
        made = f"poise.stimuli.{type(stimulus).__name__}({given})"
        return [f"recording = poise.run(net, {steps}, stimulus={made})"] * bool(steps)

    def _note(self, *lines: str) -> None:
        """What happened before a change describes another network, so its avalanches go."""
        self._lines += [*self._run_line(), *lines]
        self._scripted_to = self.model.step
        self.trail.forget_avalanches()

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
