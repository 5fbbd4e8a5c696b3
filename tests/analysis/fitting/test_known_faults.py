"""Inputs on which other packages have been seen to go wrong. The samples are NumPy's own."""

import numpy as np
import pytest

from poise.analysis.fitting import fit_power_law
from poise.core.errors import InputError


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_both_bounds_enter_the_continuous_likelihood(rng):
    values = (1 + rng.random(50_000) * (10**-0.7 - 1)) ** (-1 / 0.7)
    assert fit_power_law(values, xmin=1, xmax=10).exponent == pytest.approx(1.7, abs=0.025)


@pytest.mark.parametrize("exponent", [3.5, 12])
def test_the_exponent_has_no_cap(rng, exponent):
    values = 1 + rng.pareto(exponent - 1, 50_000)
    assert fit_power_law(values).exponent == pytest.approx(exponent, rel=0.02)


def test_small_integers_are_not_fitted_by_a_continuous_approximation(rng):
    assert fit_power_law(rng.zipf(2.5, 50_000), xmin=1).exponent == pytest.approx(2.5, abs=0.025)


def test_the_law_is_normalised_over_its_range_and_not_over_the_values_seen(rng):
    support = np.arange(1, 10_001)
    values = rng.choice(support, 500, p=support**-1.5 / (support**-1.5).sum())
    assert fit_power_law(values, xmin=1, xmax=10_000).exponent == pytest.approx(1.5, abs=0.08)


def test_zeros_are_dropped_and_counted(rng):
    values = rng.zipf(2, 2000)
    fit = fit_power_law(np.append(values, np.zeros(300)))
    assert (fit.n_zeros, fit.n, fit.exponent) == (300, 2000, fit_power_law(values).exponent)


@pytest.mark.parametrize("discrete", [False, True])
def test_equal_values_are_refused(discrete):
    with pytest.raises(InputError, match="All 50 positive values are equal, at 7"):
        fit_power_law([7] * 50, discrete=discrete)


@pytest.mark.parametrize("discrete", [False, True])
def test_the_search_for_xmin_has_no_limit(rng, discrete):
    values = np.append(rng.uniform(1, 5e6, 4000), 5e6 * (1 + rng.pareto(1.5, 4000))).round()
    fit = fit_power_law(values, discrete=discrete)
    assert fit.xmin > 4e6
    assert fit.exponent == pytest.approx(2.5, abs=0.12)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("discrete", [False, True])
def test_a_lognormal_at_its_power_law_limit_is_said_to_be(discrete, seed):
    rng = np.random.default_rng(seed)
    values = rng.zipf(2.5, 5000) if discrete else 1 + rng.pareto(1.5, 5000)
    comparison = fit_power_law(values, xmin=1).compare("lognormal")
    assert comparison.at_limit
    assert "power-law limit" in comparison.note
    assert comparison.favours != "lognormal"
