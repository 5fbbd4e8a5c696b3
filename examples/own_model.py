"""A model of one's own: a random network whose links tune themselves to a target rate.

It gets a run folder, a resume, flips, a report and a sweep. From the command line:

    poise run tuned --import examples/own_model.py --n 300
"""

import numpy as np

import poise


class TunedParams(poise.Parameters):
    n: int = poise.parameter(200, "Units.", fixed=True, ge=10)
    spontaneous: float = poise.parameter(0.002, "Chance of firing without input.", ge=0, le=1)
    target: float = poise.parameter(0.02, "Target rate.", unit="spikes per step", gt=0, lt=1)
    learning_rate: float = poise.parameter(0.002, "Rate of the tuning.", ge=0)


class Tuned(poise.Model[TunedParams]):
    def initial_state(self, rng):
        n = self.params.n
        links = rng.random((n, n)) < 10 / n
        return {"spikes": np.zeros(n, bool), "links": links / 10, "gain": np.full(n, 0.5)}

    def update(self, state, drive, rng):
        """P(on) = gain · (links · spikes) + spontaneous + drive"""
        passed_on = state["gain"] * state["links"][:, state["spikes"]].sum(axis=1)
        state["spikes"] = rng.random(self.params.n) < passed_on + self.params.spontaneous + drive

    def learn(self, state, before, rng):
        """gain += η (target − spikes)"""
        state["gain"] += self.params.learning_rate * (self.params.target - state["spikes"])

    def sample(self):
        return {"mean_gain": self.arrays["gain"].mean()}

    def transient(self, start, steps):
        return steps // 2


if __name__ == "__main__":
    poise.run(Tuned(seed=1), 30_000, to="runs/tuned", overwrite=True)
    recording = poise.resume("runs/tuned", until=60_000)
    print(poise.perturb(recording.model(), snapshots=10, flips=20, spacing=100))
    print(poise.report_run(recording))
    grid = {"spontaneous": [0.002, 0.01]}
    results = poise.sweep(Tuned, steps=60_000, grid=grid, out="runs/tuned-sweep")
    print(results.table[["spontaneous", "mean_gain", "flip_spread", "verdict"]])
