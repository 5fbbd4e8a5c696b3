"""Exponents, collapses and fluctuations against cases whose answer is known."""

import numpy as np
import pytest
from scipy.signal import welch
from scipy.stats import spearmanr

from poise import InputError
from poise.analysis import (
    avalanche_scaling,
    avalanches,
    controls,
    dfa,
    finite_size_scaling,
    kappa,
    power_spectrum,
    sample_power_law,
    shape_collapse,
    size_against_duration,
)


def test_size_equal_to_duration_squared_has_slope_two():
    duration = sample_power_law(2, 5000, discrete=True, xmax=1000, seed=0)
    assert size_against_duration(duration**2, duration).exponent == pytest.approx(2)


def test_only_durations_in_the_range_are_fitted():
    duration = np.repeat(np.arange(1, 101), 10)
    size = np.where(duration <= 20, 3 * duration**1.5, 1)
    result = size_against_duration(size, duration, (2, 20))
    assert (result.exponent, result.prefactor) == pytest.approx((1.5, 3))
    assert result.mean_size == pytest.approx(size[::10])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([1, 2], [1]), "2 sizes but 1 durations"),
        (([1, 2], [3, 3]), "two different durations"),
        (([1, 2], [0, 1]), "duration holds 0"),
        (([1, 2], [1, 2], (5, 2)), "duration_range"),
    ],
)
def test_an_impossible_slope_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        size_against_duration(*arguments)


def test_critical_branching_has_the_mean_field_exponents():
    found = avalanches(controls.branching(2_000_000, units=10**6))
    scaling = avalanche_scaling(found.size, found.duration)
    assert scaling.size_fit.exponent == pytest.approx(1.5, abs=0.03)
    assert scaling.duration_fit.exponent == pytest.approx(2, abs=0.12)
    assert scaling.growth.exponent == pytest.approx(2, abs=0.12)
    assert abs(scaling.crackling.deviation) < 0.15


def test_successive_correlation_is_spearmans():
    found = avalanches(controls.poisson(100_000, modulation="lognormal"))
    expected = spearmanr(found.size[1:], found.size[:-1]).statistic
    measured = avalanche_scaling(found.size, found.duration).successive_correlation
    assert measured == pytest.approx(expected, abs=1e-3)


def test_kappa_orders_too_few_and_too_many_large_avalanches():
    steep, critical, flat = (
        kappa(sample_power_law(exponent, 100_000, xmax=1000, seed=0)) for exponent in (2, 1.5, 1.2)
    )
    assert critical == pytest.approx(1, abs=0.005)
    assert steep < 0.95 and flat > 1.05


def test_self_similar_shapes_collapse_at_their_exponent():
    def parabola(duration):
        time = (np.arange(duration) + 0.5) / duration
        return [0, *(duration**0.7 * time * (1 - time))]

    activity = np.concatenate([*(parabola(duration) for duration in (20, 40, 80) * 20), [0]])
    result = shape_collapse(activity, 0)
    assert result.exponent == pytest.approx(1.7, abs=0.01)
    assert result.error < 0.01


def test_the_cutoff_grows_with_the_network_only_at_criticality():
    def fitted(m):
        runs = {n: controls.branching(1_000_000, m, units=n, seed=n) for n in (500, 2000, 8000)}
        return finite_size_scaling({n: avalanches(run).size for n, run in runs.items()})

    critical = fitted(1.0)
    assert critical.cutoff_exponent == pytest.approx(1, abs=0.15)
    assert critical.size_exponent == pytest.approx(1.5, abs=0.08)
    assert abs(fitted(0.8).cutoff_exponent) < 0.1


def test_dfa_matches_the_obvious_loop():
    signal = np.random.default_rng(0).poisson(3, 2000)
    result, profile = dfa(signal), np.cumsum(signal - signal.mean())
    for window, fluctuation in zip(result.window, result.fluctuation, strict=True):
        time, pieces = np.arange(window), profile[: 2000 // window * window].reshape(-1, window)
        rest = [piece - np.polyval(np.polyfit(time, piece, 1), time) for piece in pieces]
        assert fluctuation == pytest.approx(np.sqrt(np.mean(np.square(rest))))


def test_noise_and_a_walk_have_their_known_exponents():
    noise = np.random.default_rng(0).standard_normal(200_000)
    assert [dfa(noise).exponent, dfa(noise.cumsum()).exponent] == pytest.approx(
        [0.5, 1.5], abs=0.05
    )
    spectra = [power_spectrum(noise).exponent, power_spectrum(noise.cumsum()).exponent]
    assert spectra == pytest.approx([0, 2], abs=0.06)


def test_the_spectrum_is_welchs():
    noise = np.random.default_rng(0).standard_normal(8192)
    frequency, power = welch(noise, fs=250, nperseg=1024)
    result = power_spectrum(noise, bin_width=0.004)
    assert result.frequency[:5] == pytest.approx(frequency[2:7])
    assert result.power[:5] == pytest.approx(power[2:7])


@pytest.mark.parametrize("measure", [dfa, power_spectrum])
def test_a_constant_or_short_signal_is_refused(measure):
    with pytest.raises(InputError, match="no fluctuations"):
        measure(np.ones(1000))
    with pytest.raises(InputError, match="has 10 steps"):
        measure(np.arange(10))


def test_dfa_keeps_its_digits_under_a_steep_trend():
    values = np.arange(100_000.0) + np.random.default_rng(0).normal(size=100_000)
    found = dfa(values, (16, 1000))
    for window, fluctuation in zip(found.window, found.fluctuation, strict=True):
        pieces = values[: values.size // window * window].reshape(-1, window)
        profiles = (pieces - pieces.mean(axis=1, keepdims=True)).cumsum(axis=1)
        squares = np.polyfit(np.arange(window), profiles.T, 1, full=True)[1]
        assert fluctuation == pytest.approx(np.sqrt(squares.mean() / window), rel=1e-4)
