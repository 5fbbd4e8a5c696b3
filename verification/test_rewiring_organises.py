"""The rewiring network reaches one steady state from any start, and only by rewiring."""

import numpy as np
import pytest

import poise
from poise.analysis import avalanche_scaling

# Mean and standard deviation over seeds of a separate implementation, at n = 1000.
EXPECTED = {
    "K+": (1.45, 0.03),
    "K−": (0.50, 0.03),
    "branching": (1.11, 0.01),
    "size exponent": (1.64, 0.04),
    "duration exponent": (2.24, 0.09),
    "size against duration": (1.80, 0.08),
}
STARTS = [0, 2, 4]


def steady(net, steps=None):
    recording = poise.run(net, steps or net.usual_steps())
    channels = (recording.degree_exc, recording.degree_inh, recording.branching)
    return [values[values.size * 2 // 3 :].mean() for values in channels]


def measured(start, seed, rewiring):
    options = {"start_exc": start, "start_inh": start, "rewiring": rewiring}
    net = poise.Rewiring(1000, seed=seed, **options)
    means = steady(net, None if rewiring else 20_000)
    flips = poise.perturb(net, flips=1000 if rewiring else 20, spacing=10_000 if rewiring else 100)
    ranges = {"size_range": (10, 1000), "duration_range": (10, 60)}
    scaling = avalanche_scaling(flips.size, flips.duration, **ranges)
    fits = (scaling.size_fit, scaling.duration_fit, scaling.growth)
    return [*means, *(fit.exponent if fit else np.nan for fit in fits), flips.unhealed]


def misses(start, rewiring):
    """The quantities whose mean over eight seeds is over two standard deviations off."""
    values = np.array([measured(start, seed, rewiring) for seed in range(8)])
    print(f"\nstart ({start}, {start}), rewiring {rewiring}")
    for name, column in zip([*EXPECTED, "unhealed"], values.T, strict=True):
        print(f"  {name}: {column.mean():.3f} ± {column.std(ddof=1):.3f}")
    pairs = zip(EXPECTED.items(), values.mean(axis=0), strict=False)
    return [name for (name, (mean, sd)), value in pairs if not abs(value - mean) <= 2 * sd]


@pytest.mark.parametrize("start", STARTS)
def test_every_start_reaches_the_same_state(start):
    assert not misses(start, rewiring=True)


@pytest.mark.parametrize("start", STARTS)
def test_an_unevolved_network_fails_the_same_check(start):
    assert {"K+", "K−", "branching"} <= set(misses(start, rewiring=False))


@pytest.mark.parametrize(
    "options",
    [
        {"n": 256},
        {"n": 4000},
        {"n": 256, "form": "average"},
        {"n": 256, "form": "average", "batch": 16},
        {"n": 1000, "form": "average", "batch": 4},
    ],
    ids=str,
)
def test_branching_settles_a_little_above_one_and_not_without_rewiring(options):
    evolved = [steady(poise.Rewiring(seed=seed, **options))[2] for seed in range(3)]
    unevolved = (
        poise.Rewiring(seed=0, rewiring=False, start_exc=k, start_inh=k, **options) for k in STARTS
    )
    fixed = [steady(net, 20_000)[2] for net in unevolved]
    print(f"\n{options}: evolved {np.round(evolved, 3)}, unevolved {np.round(fixed, 3)}")
    assert all(1.05 < branching < 1.2 for branching in evolved)
    assert not any(1.05 < branching < 1.2 for branching in fixed)
