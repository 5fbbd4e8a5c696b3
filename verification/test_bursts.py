"""Network bursts are found where they are, and not in cascades or under a shared drive.

The rule was developed on `controls` and public cultures. These generators share no code with those.
"""

import numpy as np
import pytest
from joblib import Parallel, delayed
from observed import STEP, between, ou, seen, shared_rate
from other_systems import network
from scipy.signal import lfilter

from poise.analysis import assess

SEEDS, STEPS = range(300_000, 300_050), 150_000


def separate_avalanches(rng, m):
    """With a pause of about 0.4 to 4 s after each, and a part of the spikes seen."""
    counts, pause = (
        network(rng, STEPS // 8, m, round(between(rng, 256, 1e4))),
        between(rng, 100, 1000),
    )
    repeats = np.where(counts == 0, rng.geometric(1 / pause, counts.size), 1)
    return rng.binomial(np.repeat(counts, repeats)[:STEPS], between(rng, 0.03, 1))


def bursts(rng, seconds, background=0.01):
    """Every 5 to 20 s on average, fading in 0.05 to 0.8 s, and differing in size by about 40%."""
    steps, gap = round(seconds / STEP), between(rng, 5, 20) / STEP
    onsets = (rng.gamma(8, gap / 8, 200).cumsum() - gap / 2).astype(int).clip(0)
    jumps = np.zeros(steps)
    jumps[onsets[onsets < steps]] = rng.lognormal(0, 0.4, np.count_nonzero(onsets < steps))
    gain = lfilter([1], [1, -np.exp(-STEP / between(rng, 0.05, 0.8))], jumps)
    return seen(
        rng, background + gain / gain.mean(), round(between(rng, 12, 60)), rate=between(rng, 1, 8)
    )


CASES = {
    "bursts, 10 minutes": (lambda r: bursts(r, 600), 0.9, 1),
    "bursts on a background": (lambda r: bursts(r, 600, between(r, 0.3, 2)), 0.8, 1),
    "bursts, 1 minute": (lambda r: bursts(r, 60), 0.8, 1),
    "separate critical avalanches": (lambda r: separate_avalanches(r, 1.0), 0, 0.1),
    "separate subcritical avalanches": (lambda r: separate_avalanches(r, 0.9), 0, 0.05),
    "a driven network": (
        lambda r: seen(r, shared_rate(r, between(r, 0.04, 0.8), 600), 30, rate=between(r, 0.2, 5)),
        0,
        0.05,
    ),
    "a log-normal drive": (
        lambda r: seen(r, np.exp(ou(r, STEPS, between(r, 10, 250))), 30, rate=between(r, 0.1, 3)),
        0,
        0.05,
    ),
}


def has_bursts(generate, seed):
    return bool(assess(generate(np.random.default_rng(seed))).measures["burst_share"])


@pytest.mark.parametrize("name", CASES)
def test_bursts_are_told_from_other_activity(name):
    generate, least, most = CASES[name]
    found = Parallel(-1)(delayed(has_bursts)(generate, seed) for seed in SEEDS)
    print(f"\n{name}: bursts in {sum(found)} of {len(found)}")
    assert least <= np.mean(found) <= most
