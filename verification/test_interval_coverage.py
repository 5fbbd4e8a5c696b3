"""The block bootstrap's 95% intervals hold the true value in 90–98% of runs.

Where the truth depends on the fit range, it is the value from a run 100 times as long or more.
"""

import pytest
from intervals import assert_covers

from poise.analysis import (
    avalanche_scaling,
    avalanches,
    branching_ratio,
    controls,
    finite_size_scaling,
    propagation,
)

SEEDS = range(100_000, 100_500)


@pytest.mark.parametrize(
    ("m", "seen", "trial"), [(0.6, 1, None), (0.9, 0.05, None), (0.99, 1, None), (0.99, 1, 200)]
)
def test_multistep_intervals_cover(m, seen, trial):
    intervals = []
    for seed in SEEDS:
        whole = controls.branching(
            300_000 if trial else 100_000, m, units=10**9, drive=1, seed=seed
        )
        activity = controls.subsample(whole, seen, seed=seed)
        intervals.append(branching_ratio(activity.reshape(-1, trial)[::3] if trial else activity))
    name = f"multistep m, {seen:.0%} seen, {f'trials of {trial}' if trial else 'one trial'}"
    assert_covers(name, [each.interval for each in intervals], m)


@pytest.mark.parametrize(("m", "drive"), [(1, None), (0.9, 1)])
def test_offspring_intervals_cover(m, drive):
    runs = (controls.branching(100_000, m, drive=drive, seed=seed) for seed in SEEDS)
    assert_covers("offspring per unit", [propagation(run).interval for run in runs], m)


@pytest.mark.parametrize("seen", [1, 0.1])  # subsampling correlates successive avalanches
def test_scaling_intervals_cover(seen):
    def scaling(steps, seed):
        activity = controls.subsample(controls.branching(steps, seed=seed), seen, seed=seed)
        found = avalanches(activity, 0)
        return avalanche_scaling(
            found.size, found.duration, size_range=(3, 300), duration_range=(3, 30)
        )

    truth, runs = scaling(30_000_000, SEEDS.stop), [scaling(100_000, seed) for seed in SEEDS]
    for name, intervals, value in [
        ("τ", [run.size_interval for run in runs], truth.size_fit.exponent),
        ("α", [run.duration_interval for run in runs], truth.duration_fit.exponent),
        ("γ", [run.growth.interval for run in runs], truth.growth.exponent),
        ("crackling", [run.crackling.interval for run in runs], truth.crackling.deviation),
    ]:
        assert_covers(f"{name}, {seen:.0%} seen", intervals, value)


def test_finite_size_intervals_cover():
    def fitted(steps, seed):
        runs = {
            n: controls.branching(steps, units=n, seed=seed * 10_007 + n) for n in (64, 256, 1024)
        }
        return finite_size_scaling({n: avalanches(run).size for n, run in runs.items()})

    truth, runs = fitted(20_000_000, SEEDS.stop), [fitted(200_000, seed) for seed in SEEDS]
    assert_covers("D", [run.cutoff_interval for run in runs], truth.cutoff_exponent)
    assert_covers("τ from sizes", [run.size_interval for run in runs], truth.size_exponent)
