"""Exponents, bounds and distances against slow, obvious references."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, optimize, special

from poise.analysis.fitting import fit_power_law, sample_power_law
from poise.analysis.fitting.search import Request, beats, find
from poise.analysis.fitting.tally import tally_sample
from poise.core.errors import InputError


def log_mass(exponent, xmin, xmax, discrete):
    if discrete and xmax:
        return special.logsumexp(-exponent * np.log(np.arange(xmin, xmax + 1)))
    if discrete:
        return math.log(special.zeta(exponent, xmin))
    return math.log(
        ((xmax or math.inf) ** (1 - exponent) - xmin ** (1 - exponent)) / (1 - exponent)
    )


def log_likelihood(tail, exponent, xmin, xmax, discrete):
    return -exponent * np.log(tail).sum() - tail.size * log_mass(exponent, xmin, xmax, discrete)


def slow_fit(values, xmin, xmax, discrete):
    """The exponent and the distance."""
    tail = np.sort(values[(values >= xmin) & (values <= (xmax or math.inf))])
    exponent = optimize.minimize_scalar(
        lambda a: -log_likelihood(tail, a, xmin, xmax, discrete),
        bounds=(-30 if xmax else 1.001, 30),
        options={"xatol": 1e-10},
    ).x
    mass = math.exp(log_mass(exponent, xmin, xmax, discrete))
    if discrete:
        support = np.arange(xmin, tail[-1] + 1)
        data = np.searchsorted(tail, support, "right") / tail.size
        return exponent, np.abs(np.cumsum(support**-exponent) / mass - data).max()
    law = (tail ** (1 - exponent) - xmin ** (1 - exponent)) / (1 - exponent) / mass
    return exponent, np.abs(law - np.arange(tail.size) / tail.size).max()


@pytest.mark.parametrize("discrete", [False, True])
@pytest.mark.parametrize(
    ("exponent", "xmin", "xmax"),
    [
        (2.5, 1, None),
        (7.0, 3, None),
        (1.5, 4, 3000),
        (1.0, 1, 500),
        (0.4, 2, 90),
        (0.0, 1, 7),
        (-1.5, 1, 400),
        (-12.0, 5, 40),
    ],
)
def test_the_exponent_maximises_the_exact_likelihood(exponent, xmin, xmax, discrete):
    bounds = {"xmin": xmin, "xmax": xmax, "discrete": discrete}
    values = sample_power_law(exponent, 3000, seed=1, **bounds)
    fit = fit_power_law(values, **bounds)
    assert (fit.exponent, fit.distance) == pytest.approx(slow_fit(values, **bounds), abs=2e-6)
    best = log_likelihood(values, fit.exponent, **bounds)
    drops = [best - log_likelihood(values, end, **bounds) for end in fit.interval]
    assert drops == pytest.approx([1.9207, 1.9207], abs=1e-3)
    assert fit.interval[0] < fit.exponent < fit.interval[1]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("xmax", [None, 150])
@pytest.mark.parametrize("kind", ["reals", "tied reals", "integers"])
def test_the_search_finds_what_trying_every_xmin_finds(kind, xmax, seed):
    rng = np.random.default_rng(seed)
    values = np.append(rng.uniform(1, 8, 70), 8 * (1 + rng.pareto(1.4, 130)))
    values = {"reals": values, "tied reals": values.round(1), "integers": values.round()}[kind]
    discrete, inside = kind == "integers", np.sort(values[values <= (xmax or math.inf)])
    candidates = np.unique(inside[:-9])
    if discrete:
        candidates = candidates[candidates <= np.unique(inside)[-10 if xmax else -3]]
    distances = [slow_fit(values, xmin, xmax, discrete)[1] for xmin in candidates]
    fit = fit_power_law(values, discrete=discrete, xmax=xmax)
    assert fit.xmin == candidates[np.argmin(distances)]
    assert fit.distance == pytest.approx(min(distances), abs=1e-6)
    assert fit.n_tail == np.count_nonzero(inside >= fit.xmin)


@pytest.mark.parametrize("discrete", [False, True])
def test_a_searched_xmax_stops_where_the_law_does(discrete):
    law = sample_power_law(1.5, 50_000, xmax=1000, discrete=discrete, seed=2)
    bump = np.random.default_rng(2).normal(3000, 300, 3000).round()
    fit = fit_power_law(np.append(law, bump), discrete=discrete, xmax="search")
    assert 500 <= fit.xmax <= 1000
    assert fit.exponent == pytest.approx(1.5, abs=0.015)


def test_a_searched_xmax_keeps_the_whole_of_a_true_power_law():
    values = sample_power_law(1.5, 50_000, xmax=10_000, discrete=True, seed=3)
    assert fit_power_law(values, xmin=1, xmax="search").xmax == values.max()


def test_values_far_from_zero_and_close_together_have_a_huge_exponent():
    values = 10**6 - 1 + np.random.default_rng(0).geometric(0.2, 20_000)
    fit = fit_power_law(values, xmin=10**6)
    assert fit.exponent == pytest.approx(-(10**6) * math.log(0.8), rel=0.03)


@pytest.mark.parametrize(("exponent", "xmax"), [(2.2, None), (0.5, 50), (-2, 50)])
def test_density_and_distribution_functions_agree(exponent, xmax):
    reals = fit_power_law(
        sample_power_law(exponent, 500, xmin=2, xmax=xmax, seed=0), xmin=2, xmax=xmax
    )
    assert reals.cdf(9.5) == pytest.approx(integrate.quad(reals.density, 2, 9.5)[0])
    assert reals.ccdf([1, 9.5, math.inf]) == pytest.approx([1, 1 - reals.cdf(9.5), 0])
    values = sample_power_law(exponent, 500, xmin=2, xmax=xmax, discrete=True, seed=0)
    integers, points = fit_power_law(values, xmin=2, xmax=xmax), np.arange(0, 60, 0.5)
    assert integers.cdf(points) == pytest.approx(np.cumsum(integers.density(points)))
    assert integers.ccdf(points) + integers.cdf(points) == pytest.approx(
        1 + integers.density(points)
    )


@pytest.mark.parametrize(("exponent", "xmin", "xmax"), [(2.5, 1, None), (1, 3, 30), (-3, 1, 12)])
def test_discrete_draws_have_the_exact_frequencies(exponent, xmin, xmax):
    draws = sample_power_law(exponent, 200_000, xmin=xmin, xmax=xmax, discrete=True, seed=4)
    support = np.arange(xmin, 13.0)
    expected = draws.size * support**-exponent / math.exp(log_mass(exponent, xmin, xmax, True))
    seen = np.array([np.count_nonzero(draws == value) for value in support])
    assert np.abs((seen - expected) / np.sqrt(expected)).max() < 4


def test_the_callers_array_is_left_alone():
    values = np.array([5.0, 1.0, 3.0, 2.0])
    fit_power_law(values)
    assert values.tolist() == [5, 1, 3, 2]


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        ([], {}, "no values"),
        ([0, 0], {}, "All 2 values are zero"),
        ([3], {}, "only positive value"),
        ([0.3, 0.1 + 0.2], {}, "are equal"),
        ([1, 2, -4], {}, "negative, down to -4"),
        ([1, 2, math.nan], {}, "NaN"),
        ([1, 2, math.inf], {}, "infinite"),
        (["a", "b"], {}, "real numbers"),
        ([[1, 2], [3, 4]], {}, "one column"),
        ([1, 2.5], {"discrete": True}, "whole numbers.*and 2.5"),
        ([1, 2, 3], {"xmin": 9}, "No value lies within xmin = 9"),
        ([1, 2, 3], {"xmin": 9, "xmax": "search"}, "No value lies"),
        ([1, 2, 3], {"xmin": 3, "xmax": 2}, "less than xmax"),
        ([1, 2, 3], {"xmin": 0}, "xmin must be a positive number"),
        ([1, 2, 3], {"xmax": math.nan}, "xmax must be a positive number"),
        ([1, 2, 3], {"xmax": "auto"}, "'search'"),
    ],
)
def test_what_cannot_be_fitted_is_refused_with_its_cause(values, options, message):
    with pytest.raises(InputError, match=message):
        fit_power_law(values, **options)


def test_a_law_without_a_normaliser_cannot_be_sampled():
    with pytest.raises(InputError, match="needs an xmax"):
        sample_power_law(1, 10)


@given(
    st.lists(st.integers(0, 30) | st.integers(0, 10**18), max_size=40)
    | st.lists(st.floats(0, 1e160), max_size=40),
    st.sampled_from([None, 1, 7]),
    st.sampled_from([None, "search", 20, 1e12]),
)
def test_any_sample_gives_a_sound_fit_or_a_refusal(values, xmin, xmax):
    try:
        fit = fit_power_law(values, xmin=xmin, xmax=xmax)
    except InputError:
        return
    assert fit.interval[0] < fit.exponent < fit.interval[1]
    assert 0 <= fit.distance <= 1
    assert 0 < fit.goodness_of_fit(3) <= 1


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("xmax", [math.inf, 3000.0])
@pytest.mark.parametrize("discrete", [False, True])
def test_dismissing_many_candidates_at_once_never_loses_the_best(discrete, xmax, seed):
    rng = np.random.default_rng(seed)
    values = np.append(rng.lognormal(5, 1, 1500 * seed), 300 * (1 + rng.pareto(1.1, 3000)))
    tally, _ = tally_sample(np.ceil(values) if discrete else values)
    search = Request(None, xmax, discrete)
    candidates = tally.values[tally.values <= xmax][:-10].tolist()
    each = [find(tally, search._replace(xmin=xmin)) for xmin in candidates]
    best = min(each, key=lambda found: found.distance)
    assert find(tally, search) == best
    assert [beats(tally, search, best.distance + step) for step in (-1e-9, 1e-9)] == [False, True]


@pytest.mark.parametrize("spacing", [0.004, 1 / 3, 50])
def test_values_on_a_lattice_give_what_the_whole_numbers_give(spacing):
    whole = np.random.default_rng(0).zipf(2.2, 3000)
    expected, found = fit_power_law(whole), fit_power_law(whole * spacing)
    assert (found.exponent, found.n_tail) == (pytest.approx(expected.exponent), expected.n_tail)
    assert found.xmin == pytest.approx(spacing * expected.xmin)
    assert not fit_power_law(whole * spacing, discrete=False).discrete


def test_weights_count_each_value_that_often():
    sample = np.random.default_rng(0).zipf(2.2, 3000)
    values, counts = np.unique(sample, return_counts=True)
    expected, found = fit_power_law(sample), fit_power_law(values, weights=counts)
    assert (found.exponent, found.interval, found.n) == (expected.exponent, expected.interval, 3000)
