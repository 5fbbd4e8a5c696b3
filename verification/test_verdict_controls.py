"""The verdict on processes of known kind: the confusion matrix of docs/criticality.md.

Each run draws its control's parameters afresh from wide ranges. The rules were calibrated on seeds
below 1000, and these runs start at 100,000.
"""

from collections import Counter
from typing import get_args

import numpy as np
import pytest
from observed import between

from poise.analysis import Verdict, assess, controls

SEEDS = range(100_000, 100_100)
STEPS = 1_000_000
VERDICTS = get_args(Verdict)


class Draw:
    """One run's random parameters, and its controls."""

    def __init__(self, seed):
        self.seed, self.random = seed, np.random.default_rng(seed)

    def between(self, low, high):
        return between(self.random, low, high)

    def branching(self, m, units=(256, 1e5), drive=None, seen=1.0, steps=STEPS):
        activity = controls.branching(
            steps, m, units=round(self.between(*units)), drive=drive, seed=self.seed
        )
        return controls.subsample(activity, seen, seed=self.seed)

    def low_m(self):
        return 1 - self.between(0.1, 0.7)

    def poisson(self, modulation, strength):
        return controls.poisson(
            STEPS,
            self.between(0.1, 50),
            modulation=modulation,
            strength=self.between(*strength),
            timescale=self.between(5, 2000),
            seed=self.seed,
        )

    def noise(self):
        return controls.thresholded_noise(
            STEPS,
            scale=self.between(1, 100),
            level=self.random.uniform(0, 1.5),
            timescale=self.between(5, 2000),
            seed=self.seed,
        )

    def bursts(self):
        period = self.between(20, 2000)
        width, peak = period * self.between(0.01, 0.2), self.between(2, 200)
        return controls.periodic_bursts(
            STEPS, period=period, width=width, peak=peak, seed=self.seed
        )

    def unrelated(self):
        size, duration = self.random.uniform([1.3, 1.5], [1.8, 2.2])
        return controls.unrelated_durations(
            STEPS, size_exponent=size, duration_exponent=duration, seed=self.seed
        )


def mostly(verdict, share=0.9):
    return lambda shares: shares[verdict] >= share


def seldom(*verdicts, share):
    return lambda shares: sum(shares[verdict] for verdict in verdicts) <= share


NOT_DISMISSED = seldom("subcritical", "not-critical", share=0.05)
NOT_FOOLED = seldom("critical", share=0.02)
CONTROLS = {
    "m = 1, 256 units": (lambda d: d.branching(1, (256, 256)), mostly("critical")),
    "m = 1, 4,096 units": (lambda d: d.branching(1, (4096, 4096)), mostly("critical")),
    "m = 1, 100,000 units": (lambda d: d.branching(1, (1e5, 1e5)), mostly("critical")),
    "m = 1, drive 0.003–0.05": (
        lambda d: d.branching(1, drive=d.between(0.003, 0.05)),
        NOT_DISMISSED,
    ),
    "m = 1, drive 0.5–10": (lambda d: d.branching(1, drive=d.between(0.5, 10)), NOT_FOOLED),
    "m = 1, a tenth seen": (lambda d: d.branching(1, seen=0.1), NOT_DISMISSED),
    "m = 1, a hundredth seen": (lambda d: d.branching(1, seen=0.01), NOT_DISMISSED),
    "m = 0.92–0.98": (lambda d: d.branching(1 - d.between(0.02, 0.08)), mostly("subcritical")),
    "m = 0.3–0.9": (lambda d: d.branching(d.low_m()), mostly("subcritical")),
    "m = 0.3–0.9, drive 0.01–10": (
        lambda d: d.branching(d.low_m(), drive=d.between(0.01, 10)),
        mostly("subcritical"),
    ),
    "m = 0.3–0.9, drive 0.1–10, a tenth seen": (
        lambda d: d.branching(d.low_m(), drive=d.between(0.1, 10), seen=0.1),
        mostly("subcritical"),
    ),
    "m = 1.05–1.5": (
        lambda d: d.branching(1 + d.between(0.05, 0.5)),
        seldom("critical", "subcritical", share=0.02),
    ),
    "Poisson, constant rate": (lambda d: d.poisson("constant", (1, 1)), NOT_FOOLED),
    "Poisson, drifting rate": (lambda d: d.poisson("drifting", (0.2, 30)), NOT_FOOLED),
    "Poisson, switching rate": (lambda d: d.poisson("switching", (0.3, 3)), NOT_FOOLED),
    "Poisson, log-normal rate": (lambda d: d.poisson("lognormal", (0.3, 3)), NOT_FOOLED),
    "Thresholded noise": (Draw.noise, NOT_FOOLED),
    "Periodic bursts": (Draw.bursts, NOT_FOOLED),
    "Sizes unrelated to durations": (Draw.unrelated, NOT_FOOLED),
    "m = 1, 200–900 steps": (
        lambda d: d.branching(1, steps=round(d.between(200, 900))),
        mostly("insufficient-data", 1),
    ),
}


@pytest.fixture(scope="module")
def matrix():
    rows = []
    yield rows
    print(f"\n\n| Control | {' | '.join(VERDICTS)} | m reported |\n|---{'|--:' * 7}|")
    for row in rows:
        print(f"| {' | '.join(str(cell or '·') for cell in row)} |")


@pytest.mark.parametrize("name", CONTROLS)
def test_a_control_gets_the_verdict_of_its_kind(name, matrix):
    generate, requirement = CONTROLS[name]
    tally, with_m = Counter(), 0
    for seed in SEEDS:
        assessment = assess(generate(Draw(seed)))
        tally[assessment.verdict] += 1
        with_m += assessment.branching.m is not None
    matrix.append([name, *(tally[verdict] for verdict in VERDICTS), with_m])
    assert requirement({verdict: tally[verdict] / len(SEEDS) for verdict in VERDICTS}), tally
    if name == "Poisson, constant rate":
        assert with_m == 0
