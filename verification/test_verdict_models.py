"""What the verdict finds on poise's own models at their defaults, with flips and without."""

import collections

import pytest

import poise
from poise.analysis import assess

MODELS = {
    "SORN": (poise.Sorn, 2_000_000, 3_000_000),
    "Rewiring": (poise.Rewiring, 1_000_000, 1_000_000),
}


@pytest.mark.parametrize("name", MODELS)
def test_activity_alone_does_not_contradict_the_flips(name):
    build, transient, steps = MODELS[name]
    pairs = collections.Counter()
    for seed in range(1, 6):
        network = build(seed=seed)
        activity = poise.run(network, transient + steps).activity[transient:]
        direct = assess(activity, perturbation=poise.perturb(network))
        pairs[assess(activity).verdict, direct.verdict] += 1
    print(f"\n{name}, from activity alone and with flips: {dict(pairs)}")
    assert all(alone in (direct, "ambiguous", "not-critical") for alone, direct in pairs)
