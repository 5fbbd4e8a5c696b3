"""The verdict on generators that share no code with `controls`: docs/criticality.md's second table.

Each run draws its parameters afresh. The rules were developed on seeds below 1000, and these runs
start at 200,000.
"""

from collections import Counter
from typing import get_args

import numpy as np
import other_systems as make
import pytest
from joblib import Parallel, delayed
from observed import between

from poise.analysis import Verdict, assess

SEEDS = range(200_000, 200_100)
STEPS = 1_000_000


def network(rng, m=1.0, units=(256, 1e5), steps=STEPS, resting=0):
    return make.network(rng, steps, m, round(between(rng, *units)), resting)


def briefer(rng):
    """Spike times take eight bytes each, so these are a third as long."""
    return network(rng, units=(256, 2e4), steps=STEPS // 3)


def dead_electrodes(rng):
    return make.through_dead_electrodes(rng, network(rng), round(between(rng, 60, 4000)))


def ising(rng, which):
    return make.ising(rng, 100_000, round(between(rng, 12, 24)))[which]


def at_least(share, *verdicts):
    return lambda tally: sum(tally[each] for each in verdicts) >= share * tally.total()


def at_most(share, *verdicts):
    return lambda tally: sum(tally[each] for each in verdicts) <= share * tally.total()


CRITICAL = at_least(0.9, "critical")
NOT_DISMISSED = at_most(0.05, "subcritical", "not-critical")
KEPT = at_least(0.95, "critical", "ambiguous")
NOT_FOOLED = at_most(0.02, "critical", "supercritical")
NO_SIDE = at_most(0.02, "subcritical", "supercritical")
SYSTEMS = {
    "m = 1, 256 units": (lambda r: network(r, units=(256, 256)), CRITICAL),
    "m = 1, 4,096 units": (lambda r: network(r, units=(4096, 4096)), CRITICAL),
    "m = 1, 100,000 units": (lambda r: network(r, units=(1e5, 1e5)), CRITICAL),
    "m = 0.3–0.9": (lambda r: network(r, r.uniform(0.3, 0.9)), at_least(0.9, "subcritical")),
    "m = 0.97 or 0.98, 10⁴–10⁶ steps": (
        lambda r: network(r, r.choice([0.97, 0.98]), steps=round(between(r, 1e4, 1e6))),
        at_most(0.1, "critical"),
    ),
    "m = 0.98, 10⁵ steps": (lambda r: network(r, 0.98, steps=100_000), at_most(0.1, "critical")),
    "m = 1, a tenth seen": (lambda r: r.binomial(network(r), 0.1), NOT_DISMISSED),
    "m = 1, a hundredth seen": (lambda r: r.binomial(network(r), 0.01), NOT_DISMISSED),
    "m = 1, 1% background spikes": (lambda r: make.with_background(r, network(r)), KEPT),
    "m = 1, 10% duplicates": (lambda r: make.with_duplicates(r, network(r)), KEPT),
    "m = 1, an artefact every 2,500 steps": (lambda r: make.with_artefacts(r, network(r)), KEPT),
    "m = 1, units with a dead time": (lambda r: network(r, resting=1), KEPT),
    "m = 1, electrodes with a dead time": (dead_electrodes, KEPT),
    "m = 1, one spike off the clock": (
        lambda r: make.with_one_spike_off_the_clock(r, briefer(r)),
        KEPT,
    ),
    "m = 1, two recordings pasted": (lambda r: make.pasted(r, briefer(r), briefer(r)), KEPT),
    "m = 1, two series of counts pasted": (lambda r: np.append(briefer(r), briefer(r)), KEPT),
    "m = 1, float32 times from 10,000 s": (lambda r: make.in_single_precision(briefer(r)), KEPT),
    "m = 1.05–1.5": (
        lambda r: network(r, 1 + between(r, 0.05, 0.5), (256, 2000), STEPS // 3),
        at_most(0.02, "critical", "subcritical"),
    ),
    "binomial(1000, expit(2·OU))": (
        lambda r: make.sigmoid_drive(r, STEPS, between(r, 5, 2000)),
        NOT_FOOLED,
    ),
    "poisson(1000·OU²)": (lambda r: make.squared_drive(r, STEPS, between(r, 5, 2000)), NOT_FOOLED),
    "Independent bursts": (
        lambda r: make.independent_bursts(r, STEPS, between(r, 2, 100)),
        NOT_FOOLED,
    ),
    "Ising model at T_c, up spins": (lambda r: ising(r, 0), NO_SIDE),
    "Ising model at T_c, flips": (lambda r: ising(r, 1), NO_SIDE),
    "Critical integrate-and-fire network": (
        lambda r: make.integrate_and_fire(r, STEPS // 3, round(between(r, 300, 3000))),
        NO_SIDE,
    ),
}
VERDICTS = get_args(Verdict)


def verdict_of(generate, seed):
    return assess(generate(np.random.default_rng(seed))).verdict


@pytest.mark.parametrize("name", SYSTEMS)
def test_no_verdict_is_confidently_wrong(name):
    generate, requirement = SYSTEMS[name]
    tally = Counter(Parallel(-1)(delayed(verdict_of)(generate, seed) for seed in SEEDS))
    print(f"\n| {name} | {' | '.join(str(tally[each] or '·') for each in VERDICTS)} |")
    assert requirement(tally), tally
