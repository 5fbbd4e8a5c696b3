"""The two branching ratios, and the controls that they are tried on."""

import numpy as np
import pytest

from poise import InputError
from poise.analysis import avalanches, branching_ratio, controls, propagation


def driven(steps, m, seed=0):
    return controls.branching(steps, m, units=10**9, drive=1, seed=seed)


def test_slopes_are_the_pooled_regression_slopes():
    trials = driven(100 * 50, 0.8).reshape(100, 50)
    result = branching_ratio(trials, max_lag=12)
    expected = [
        np.polyfit(trials[:, :-k].ravel(), trials[:, k:].ravel(), 1)[0] for k in range(1, 13)
    ]
    assert result.slopes == pytest.approx(expected)


@pytest.mark.parametrize("m", [0.6, 0.9, 0.98, 0.998])
@pytest.mark.parametrize("seen", [1, 0.02])
def test_subsampling_leaves_m_as_it_is(m, seen):
    result = branching_ratio(controls.subsample(driven(1_000_000, m), seen))
    assert 1 - result.m == pytest.approx(1 - m, rel=0.25)
    assert (result.amplitude > 0.9) == (seen == 1)


def test_short_trials_are_not_biased_by_their_own_means():
    trials = driven(1_000_000, 0.99).reshape(-1, 200)[::5]
    assert branching_ratio(trials).m == pytest.approx(0.99, abs=0.002)


def test_one_long_trial_has_an_interval_that_narrows_with_length():
    short, long = (branching_ratio(driven(steps, 0.9)) for steps in (10_000, 1_000_000))
    assert long.interval[0] < long.m < long.interval[1]
    assert 5 < np.ptp(short.interval) / np.ptp(long.interval) < 20


def test_the_timescale_is_in_the_unit_of_the_bin():
    result = branching_ratio(driven(100_000, 0.9), bin_width=0.004)
    assert result.timescale == pytest.approx(-0.004 / np.log(result.m))
    assert result.timescale_interval[0] < result.timescale < result.timescale_interval[1]


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: controls.poisson(100_000, 5), "no significant correlation"),
        (lambda: controls.poisson(100_000, 0.002), "no significant correlation"),
        (lambda: controls.periodic_bursts(100_000, period=150), "peaks again after 150 bins"),
        (lambda: np.arange(100_000) // 1000, "too long"),
        (lambda: driven(10**6, 0.7) * 40 + driven(10**6, 0.99, seed=1), "one exponential"),
        (lambda: np.full(1000, 3), "never changes"),
        (lambda: [1, 2, 3], "takes 256 steps"),
    ],
)
def test_there_is_no_m_without_an_exponential_decay(make, reason):
    result = branching_ratio(make())
    assert result.m is None and result.interval is None
    assert reason in result.reason


def test_ragged_trials_are_refused():
    with pytest.raises(InputError, match="equal length"):
        branching_ratio([[1, 2, 3], [1, 2]])


@pytest.mark.parametrize(("m", "drive"), [(1, None), (1.05, None), (0.8, 2)])
def test_offspring_and_drive_are_measured_free_of_saturation(m, drive):
    result = propagation(controls.branching(1_000_000, m, units=500, drive=drive))
    assert result.m == pytest.approx(m, abs=0.01)
    assert result.drive == pytest.approx(drive or 0, abs=0.06)
    assert result.variance_exponent == pytest.approx(1, abs=0.1)
    assert abs(result.memory) < 0.02


def test_unseen_units_show_as_memory_and_noise_as_flat_variance():
    assert propagation(controls.subsample(controls.branching(200_000), 0.1)).memory > 0.3
    assert propagation(controls.thresholded_noise(200_000, timescale=300)).variance_exponent < 0.3


@pytest.mark.parametrize(
    "control",
    [
        controls.branching,
        controls.poisson,
        controls.thresholded_noise,
        controls.periodic_bursts,
        controls.unrelated_durations,
    ],
)
def test_a_control_is_counts_that_depend_on_the_seed_alone(control):
    first = control(5000, seed=1)
    assert first.shape == (5000,) and first.dtype == np.int64 and first.min() >= 0
    assert np.array_equal(first, control(5000, seed=1))
    assert not np.array_equal(first, control(5000, seed=2))
    with pytest.raises(InputError, match="steps"):
        control(-1)


@pytest.mark.parametrize("modulation", ["drifting", "switching", "lognormal"])
def test_shared_rates_have_the_mean_and_timescale_asked_for(modulation):
    activity = controls.poisson(500_000, 10, modulation=modulation, strength=0.3, timescale=20)
    assert activity.mean() == pytest.approx(10, rel=0.02)
    assert branching_ratio(activity).timescale == pytest.approx(20, rel=0.1)


def test_subcritical_avalanches_have_the_mean_size_of_theory():
    sizes = avalanches(controls.branching(1_000_000, 0.8, units=10**9)).size
    assert sizes.mean() == pytest.approx(1 / (1 - 0.8), rel=0.02)
