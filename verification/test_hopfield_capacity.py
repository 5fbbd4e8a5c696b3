"""Each rule holds as many random patterns as it is known to."""

import numpy as np
import pytest

from poise.hopfield import hebb_theory, measure_capacity

# Load: the expected overlap at n = 1000, and its spread between networks.
HEBB = {
    0.10: (0.998, 0.001),
    0.12: (0.992, 0.003),
    0.14: (0.95, 0.02),
    0.16: (0.75, 0.06),
    0.20: (0.37, 0.02),
}


def test_hebbs_overlap_collapses_between_loads_014_and_02():
    measured = measure_capacity("hebb", list(HEBB), n=1000, networks=40, cues=200)
    print(f"\n{measured}")
    expected, spread = np.transpose(list(HEBB.values()))
    assert np.all(np.abs(measured.overlaps.mean(axis=1) - expected) < spread)


@pytest.mark.parametrize(
    ("rule", "holds", "fails"), [("storkey", 0.25, 0.5), ("projection", 0.9, None), ("mpf", 1.5, 2)]
)
def test_better_rules_keep_random_patterns_stable_at_higher_loads(rule, holds, fails):
    measured = measure_capacity(rule, [holds, fails] if fails else [holds], n=128, networks=10)
    print(f"\n{measured}")
    assert measured.stable[0].mean() >= 0.99
    assert fails is None or measured.stable[1].mean() < 0.9


@pytest.mark.parametrize(("load", "temperature"), [(0.1, 0), (0.02, 0.6), (0.05, 0.4), (0.08, 0.2)])
def test_a_large_hebbian_network_follows_the_mean_field_theory(load, temperature):
    measured = measure_capacity(
        "hebb", [load], n=4000, networks=3, cues=20, temperature=temperature
    )
    theory = hebb_theory(load, temperature)
    print(f"\nload {load}, T {temperature}: {measured.overlaps.mean():.4f}, theory {theory:.4f}")
    assert measured.overlaps.mean() == pytest.approx(theory, abs=0.01)
