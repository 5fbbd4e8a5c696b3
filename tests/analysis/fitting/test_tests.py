"""The goodness of fit, and the comparisons with other laws."""

import numba
import numpy as np
import pytest
from scipy import stats

from poise.analysis.fitting import fit_power_law, sample_power_law
from poise.core.errors import InputError


@pytest.mark.parametrize("xmax", [None, 200, "search"])
@pytest.mark.parametrize("discrete", [False, True])
def test_the_bootstrap_accepts_a_power_law_and_rejects_an_exponential(discrete, xmax):
    """For a true law p is uniform, so the mean of 30 is 0.5 with a standard deviation of 0.053."""
    laws = [sample_power_law(2, 500, discrete=discrete, seed=seed) for seed in range(30)]
    p = [
        fit_power_law(law, xmin=1, xmax=xmax).goodness_of_fit(39, seed)
        for seed, law in enumerate(laws)
    ]
    assert np.mean(p) == pytest.approx(0.5, abs=4 * 0.053)
    rng = np.random.default_rng(0)
    other = rng.geometric(0.1, 2000) + (0 if discrete else rng.random(2000))
    assert fit_power_law(other, xmin=1, xmax=xmax).goodness_of_fit(99) < 0.1


def test_resampling_depends_on_the_seed_and_not_on_the_threads(monkeypatch):
    fit = fit_power_law(sample_power_law(2, 3000, seed=0))
    results = []
    for threads in (1, 2):
        monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", threads)
        results.append((fit.goodness_of_fit(40, seed=5), fit.bootstrap_interval(40, seed=5)))
    assert results[0] == results[1]
    assert fit.bootstrap_interval(40, seed=6) != results[0][1]


def test_with_given_bounds_the_two_intervals_agree():
    fit = fit_power_law(sample_power_law(2, 5000, discrete=True, seed=0), xmin=2)
    assert fit.bootstrap_interval() == pytest.approx(fit.interval, abs=0.01)


@pytest.mark.parametrize("xmax", [None, 60])
@pytest.mark.parametrize("discrete", [False, True])
@pytest.mark.parametrize(
    ("name", "source", "parameters"),
    [
        ("exponential", stats.expon(scale=20), {"rate": 0.05}),
        ("lognormal", stats.lognorm(0.8, scale=np.exp(2.5)), {"mu": 2.5, "sigma": 0.8}),
        ("stretched", stats.weibull_min(0.6, scale=15), {"beta": 0.6, "scale": 15}),
        ("cutoff", stats.gamma(0.5, scale=25), {"exponent": 0.5, "rate": 0.04}),
    ],
)
def test_each_alternative_wins_on_its_own_data(name, source, parameters, discrete, xmax):
    values = source.rvs(200_000, random_state=0)
    if discrete:
        values = np.floor(values) if name == "stretched" else values.round()
    comparison = fit_power_law(values, discrete=discrete, xmin=3, xmax=xmax).compare(name)
    assert (comparison.favours, comparison.at_limit) == (name, False)
    assert comparison.ratio < -5
    assert comparison.parameters == pytest.approx(parameters, rel=0.06)


def test_the_lognormal_ratio_is_vuongs_with_scipys_density():
    values = np.random.default_rng(1).lognormal(9, 0.3, 5000)
    fit = fit_power_law(values, xmin=0.01)  # so far below the data that it truncates nothing
    logs = np.log(values)
    gaps = np.log(fit.density(values)) - stats.lognorm(
        logs.std(), scale=np.exp(logs.mean())
    ).logpdf(values)
    expected = gaps.sum() / gaps.std(ddof=1) / values.size**0.5
    assert fit.compare("lognormal").ratio == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("name", ["lognormal", "stretched", "cutoff"])
def test_curvature_is_found_in_a_narrow_range_too(name):
    values = np.random.default_rng(0).normal(1e6, 10, 2000)
    assert fit_power_law(values, xmin=1e6).compare(name).favours == name


def test_a_comparison_needs_a_known_law_and_enough_values():
    with pytest.raises(InputError, match="Did you mean 'lognormal'"):
        fit_power_law([1, 2, 3]).compare("log-normal")
    with pytest.raises(InputError, match="3 distinct values"):
        fit_power_law([1, 1, 2]).compare("lognormal")
    with pytest.raises(InputError, match="resamples = 0"):
        fit_power_law([1, 2, 3]).goodness_of_fit(0)
