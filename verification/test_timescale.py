"""The collective timescale on known processes, seen for 30 minutes at 5 spikes a second."""

import numpy as np
import pytest
from observed import STEP, ou, seen, shared_rate

from poise.analysis import assess, collective_correlation

SEEDS = range(400_000, 400_040)
QUIRKS = ("dead time", "slow rates", "bursts")


def generator(seed, *setting):
    return np.random.default_rng([seed, *repr(setting).encode()])


@pytest.mark.parametrize("units", [20, 200])
@pytest.mark.parametrize("timescale", [0.04, 0.2, 0.8])
def test_the_timescale_is_near_the_truth_and_its_interval_covers(timescale, units):
    covered = []
    for quirk in QUIRKS:
        rows = []
        for seed in SEEDS:
            rng = generator(seed, timescale, units, quirk)
            gain = shared_rate(rng, timescale, mean_activity=40)
            found = collective_correlation(seen(rng, gain, units, quirk, timescale / 5))
            rows.append([found.timescale or np.nan, *(found.timescale_interval or [np.nan] * 2)])
        value, low, high = np.array(rows).T / timescale
        covered.append((low <= 1) & (high >= 1))
        print(
            f"\n{1000 * timescale:.0f} ms, {units} units, {quirk}: median {np.nanmedian(value):.2f}"
            f" of the truth, {np.mean(abs(value - 1) <= 0.2):.0%} within 20%, "
            f"{covered[-1].mean():.0%} covered",
            end="",
        )
        assert abs(np.median(value) - 1) <= 0.2
    assert np.mean(covered) >= 0.9


@pytest.mark.parametrize("units", [20, 200])
@pytest.mark.parametrize("quirk", QUIRKS)
def test_uncoupled_units_are_independent(quirk, units):
    regimes = []
    for seed in SEEDS:
        rng = generator(seed, units, quirk)
        regimes.append(assess(seen(rng, shared_rate(rng, None), units, quirk, 0.05)).regime)
    print(f"\n{units} units, {quirk}: {regimes.count('independent')} of {len(SEEDS)}", end="")
    assert regimes.count("independent") >= 0.95 * len(SEEDS)


STEPS = round(1800 / STEP)
COURSE = np.arange(STEPS) / STEPS
DRIFTS = {
    "a ramp": lambda rng: 0.3 + 1.4 * COURSE,
    "a rundown": lambda rng: 0.3 + 3 * np.exp(-8 * COURSE),
    "a cycle of 5 minutes": lambda rng: 1 + 0.7 * np.sin(12 * np.pi * COURSE + rng.uniform(0, 6)),
    "a wandering over 2 minutes": lambda rng: np.exp(0.5 * ou(rng, STEPS, 120 / STEP)),
    "a change of state": lambda rng: np.where(rng.uniform(0.2, 0.8) > COURSE, 0.4, 1.6),
}


@pytest.mark.parametrize("drift", DRIFTS)
def test_drift_neither_makes_a_timescale_nor_lengthens_one(drift):
    alone, on_top = [], []
    for seed in SEEDS[:20]:
        rng = generator(seed, drift)
        gain = DRIFTS[drift](rng)
        alone.append(assess(seen(rng, gain, 50)).measures["timescale"])
        found = collective_correlation(seen(rng, gain * shared_rate(rng, 0.1), 50))
        on_top.append((found.timescale or np.nan) / 0.1)
    print(f"\n{drift}: a timescale in {20 - alone.count(None)} of 20; ", end="")
    print(f"100 ms is measured as {np.median(on_top):.2f} of that", end="")
    assert alone.count(None) >= 19
    assert abs(np.median(on_top) - 1) <= 0.2
