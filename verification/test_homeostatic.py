"""The homeostatic network against theory, and against a separate implementation's values."""

import pytest

import poise
from poise.analysis import assess, bimodality, collective_correlation

# input_share: branching, timescale in steps
REGRESSION = {
    1: (0.006, None),
    0.1: (0.900, 9.4),
    0.01: (0.991, 85),
    0.001: (1.007, 387),
    0.0001: (1.014, 1420),
}


def settled(seed=1, **params):
    net = poise.Homeostatic(seed=seed, **params)
    poise.run(net, 20_000_000, record={"every": None})
    return poise.run(net, 3_600_000, record={"observe": 60})


@pytest.mark.parametrize("share", REGRESSION)
def test_branching_timescale_and_rate(share):
    recording = settled(input_share=share)
    # Drift is taken far beyond the longest timescale, since this network has none.
    whole, seen = (
        collective_correlation(data, step=1, drift=100_000).timescale
        for data in (poise.Counts(recording.activity), recording.observed(step=1))
    )
    branching, rate = recording.branching.mean(), recording.activity.mean() / 10_000
    multistep = poise.analysis.branching_ratio(recording.activity).timescale
    regime = assess(recording.activity, find_gaps=False).regime
    print(f"\n{share}: {branching:.3f}, {whole}, {seen}, {multistep}, rate {rate:.6f}, {regime}")
    expected, timescale = REGRESSION[share]
    assert branching == pytest.approx(expected, abs=0.003) and rate == pytest.approx(1e-3, rel=0.01)
    if timescale:
        assert (whole, seen) == pytest.approx((timescale, timescale), rel=0.2)


def test_weak_input_and_quick_learning_give_bursts():
    ratio = bimodality(settled(input_share=1e-4, learning_rate=1e-5).activity).ratio
    print(f"\nbimodality {ratio:.1f}")
    assert ratio > 3
