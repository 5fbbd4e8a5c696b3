"""The weights of a SORN's synapses, and how long new ones live."""

import numpy as np
from matplotlib import pyplot
from scipy import stats

import poise
from poise import Record
from poise.plots import distributions, runs

net = poise.Sorn(seed=1)
poise.run(net, 300_000)
recording = poise.run(net, 300_000, record=Record(turnover=True, per_unit=["thresholds"]))
figure, (left, middle, right) = pyplot.subplots(1, 3, figsize=(11, 3.5), layout="constrained")

weights = net.w_ee[net.w_ee > 0]
print(f"{weights.size:,} weights, with a skewness of {stats.skew(weights):.1f}")
strongest = np.sort(weights)[-weights.size // 5 :]
print(f"The strongest fifth holds {strongest.sum() / weights.sum():.0%} of all weight")
runs.weight_distribution(weights, left, label="EE weight")

# Only synapses born in the first half, so that each has had the time to show a long life.
lives = recording.lifetimes("ee")
lives = lives[lives["born"] < recording.start + recording.steps / 2]
ended = lives["lifetime"][lives["died"]]
print(f"{lives.size:,} births, with a median life of {np.median(lives['lifetime']):.0f} steps")
fit = poise.analysis.fit_power_law(ended, xmin=100, xmax=100_000)
print(f"From 100 to 100,000 steps, lifetimes fall off with the exponent {fit.exponent:.2f}")
distributions.distribution(ended, fit, ax=middle)
middle.set_xlabel("Lifetime in steps")

right.plot(recording.sample_steps, recording.thresholds[:, :3], linewidth=0.7)
right.set(xlabel="Step", ylabel="Thresholds of three units")
right.locator_params("x", nbins=3)
figure.savefig("synapses.png")
