"""The experiments at their stated sizes, against the published and the regression values.

The regression values come from a separate implementation of the same equations, with other seeds.
"""

import numpy as np
import pandas as pd
import pytest

from poise.experiments import run_experiment

COUNTING = {
    "plastic": {4: 1.00, 8: 0.98, 14: 0.92, 20: 0.89},
    "plastic, with noise": {4: 0.67, 8: 0.42, 14: 0.17, 20: 0.13},
}
SEQUENCES_WITH_NOISE = {10: 0.97, 20: 0.95, 50: 0.95, 100: 0.84}
SD_OF_ACTIVITY = {0.005: 13.5, 0.05: 6.7, 5.0: 4.4}
HEBB_OVERLAP = {0.1: 0.998, 0.12: 0.992, 0.14: 0.95, 0.16: 0.75, 0.2: 0.37}


def table(name, file, folder):
    run_experiment(name, folder)
    return pd.read_csv(folder / file)


def assert_near(values, by, expected, rounding):
    """A regression value is of a few networks, so it lies within three of one network's SD."""
    groups = values.groupby(by).agg(["mean", "std"]).loc[list(expected)]
    print(f"\n{groups.assign(expected=list(expected.values()))}")
    assert (np.abs(groups["mean"] - list(expected.values())) <= 3 * groups["std"] + rounding).all()


def test_fifty_networks_give_the_published_exponents(tmp_path):
    """0.1 is about twice the sampling error of a pool of 50, whose members scatter by 0.3."""
    pooled = run_experiment("avalanches", tmp_path, size="full", n_exc=200).summary["pooled"]
    print(f"\n{pooled}")
    measured = [
        pooled[name] for name in ("size_exponent", "duration_exponent", "size_against_duration")
    ]
    assert pooled["networks"] == 50 and measured == pytest.approx([1.23, 1.34, 1.3], abs=0.1)


def test_counting(tmp_path):
    rows = table("counting", "counting.csv", tmp_path)
    for network, expected in COUNTING.items():
        own = rows[rows["network"] == network]
        assert_near(own["accuracy"], own["n"], expected, 0.005)


def test_random_sequences(tmp_path):
    rows = table("random-sequence", "random_sequence.csv", tmp_path)
    own = rows[rows["network"] == "plastic, with noise"]
    assert_near(own["accuracy"], own["length"], SEQUENCES_WITH_NOISE, 0.005)


def test_noise(tmp_path):
    rows = table("noise", "network.csv", tmp_path)
    assert_near(rows["activity_sd"], rows["noise_variance"], SD_OF_ACTIVITY, 0.05)


def test_an_untrained_network_with_intrinsic_plasticity(tmp_path):
    rows, branch = table("frozen", "branches.csv", tmp_path), "untrained, intrinsic plasticity"
    assert_near(rows["size_exponent"], rows["branch"], {branch: 1.22}, 0.005)
    assert_near(rows["size_against_duration"], rows["branch"], {branch: 0.98}, 0.005)


def test_hebbs_rule(tmp_path):
    rows = table("capacity", "hebb.csv", tmp_path)
    assert_near(rows["overlap"], rows["load"], HEBB_OVERLAP, 0.005)
