"""The SORN's connections develop as in the 2017 authors' program."""

import numpy as np

import poise


def test_density_and_activity_over_fifty_networks():
    runs = [poise.run(poise.Sorn(seed=seed), 100_000) for seed in range(50)]
    percent = 100 * np.array([run.connection_fraction[[10, 20, 50, 100]] for run in runs])
    activity = np.array([run.activity[10_000:].mean() for run in runs])
    print(f"\nDensity at 10k, 20k, 50k, 100k steps: {percent.mean(0)} ± {percent.std(0)}")
    print(f"from {percent.min(0)} to {percent.max(0)}; mean activity {activity.mean():.4f}")
    # The program's one network starts at 9.5%, ours at 10%.
    assert (np.abs(percent.mean(0) - [5.55, 3.81, 1.16, 1.59]) < 3 * percent.std(0)).all()
    assert np.abs(activity - 20).max() < 0.01
