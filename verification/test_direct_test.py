"""The direct test on networks of known kind, and how often its interval holds the truth."""

import collections

import numpy as np
import pytest
from known_networks import KNOWN, branching

import poise
from poise.analysis import assess

SEEDS = range(100, 120)
STATES = 100
DRIFTING = {
    "Rewiring, 1,000 nodes": (lambda: poise.Rewiring(1000, seed=11), 2_000_000, 600_000),
    "Rewiring, 256 nodes": (lambda: poise.Rewiring(256, seed=12), 2_000_000, 600_000),
    "SORN": (lambda: poise.Sorn(seed=13), 3_000_000, 50_000),
    "Homeostatic": (lambda: poise.Homeostatic(seed=14, start_branching=0.99), 10**6, 200_000),
}


def verdicts(networks, **plan):
    found = (assess([0], perturbation=poise.perturb(net, **plan)) for net in networks)
    return collections.Counter(each.verdict for each in found)


@pytest.mark.parametrize("name", KNOWN)
def test_true_verdicts(name):
    build, truth = KNOWN[name]
    networks = list(map(build, SEEDS))
    if name == "a fresh SORN":  # of known kind only if it falls silent: some keep a cycle going
        networks = [net for net in networks if not poise.run(net.copy(), 1000).activity[-1]]
    found = verdicts(networks)
    print(f"\n{name}: {dict(found)}")
    assert found[truth] >= 0.9 * len(networks) > 10 and found.keys() <= {truth, "ambiguous"}


def test_a_branching_of_one_gets_no_side():
    found = verdicts((branching(1, seed) for seed in SEEDS), flips=1000)
    print(f"\nbranching of 1: {dict(found)}")
    assert found.keys() <= {"critical", "ambiguous"} and found["critical"] > len(SEEDS) / 2


def test_the_cutoff_of_a_small_critical_network_is_not_taken_for_a_lack_of_loops():
    params = {"learning_rate": 0, "target_rate": 0.005, "start_branching": 1, "input_share": 0.001}
    for seed in range(100, 130):
        flips = poise.perturb(poise.Homeostatic(256, seed=seed, **params), flips=1000, spacing=100)
        assert flips.growth_span.last <= 10


@pytest.mark.parametrize("name", DRIFTING)
def test_the_interval_covers_the_long_run_value(name):
    """That value is the growth of all states' flips together."""
    build, transient, apart = DRIFTING[name]
    net, found = build(), {None: [], 1000: [], 1: []}
    net.advance(transient)
    for _ in range(STATES):
        for spacing, own in found.items():
            own.append(poise.perturb(net, spacing=spacing, horizon=50))
        net.advance(apart)
    distance = np.mean([each.mean_distance for each in found[None]], axis=0)
    long_run = distance[2:11].sum() / distance[1:10].sum()
    shares = {}
    for spacing, own in found.items():
        low, high = np.transpose([each.growth_interval for each in own])
        shares[spacing] = np.mean((low <= long_run) & (long_run <= high))
        half = np.median(high - low) / 2
        print(f"\n{name}, {long_run:.3f}, spacing {spacing}: {shares[spacing]:.0%}, ± {half:.3f}")
    assert min(shares.values()) >= 0.9
