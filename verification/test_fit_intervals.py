"""Claim: 95% intervals of a power law's exponent cover it 90 to 98% of the time."""

import numpy as np
import pytest
from intervals import assert_covers

from poise.analysis.fitting import fit_power_law, sample_power_law


def with_body(discrete, seed):
    """2,000 values of exponent 2.5 from 10 on, after 2,000 that are spread evenly below."""
    rng = np.random.default_rng(seed)
    body = rng.integers(1, 10, 2000) if discrete else rng.uniform(1, 10, 2000)
    return np.append(body, sample_power_law(2.5, 2000, xmin=10, discrete=discrete, seed=rng))


@pytest.mark.parametrize("discrete", [False, True])
@pytest.mark.parametrize("size", [30, 3000])
@pytest.mark.parametrize(("exponent", "xmax"), [(2.5, None), (1.5, 10_000), (0.5, 100)])
def test_with_given_bounds(exponent, xmax, size, discrete):
    bounds = {"xmin": 1, "xmax": xmax, "discrete": discrete}
    samples = (sample_power_law(exponent, size, seed=seed, **bounds) for seed in range(1000))
    intervals = [fit_power_law(x, **bounds).interval for x in samples if np.ptp(x)]
    assert_covers(f"{bounds}, {size=}", intervals, exponent)


@pytest.mark.parametrize("discrete", [False, True])
@pytest.mark.parametrize("body", [False, True])
@pytest.mark.parametrize("xmax", [None, "search"])
def test_with_searched_bounds(xmax, body, discrete):
    def sample(seed):
        pure = sample_power_law(2.5, 2000, discrete=discrete, seed=seed)
        return with_body(discrete, seed) if body else pure

    intervals = [fit_power_law(sample(seed), xmax=xmax).interval for seed in range(1000)]
    assert_covers(f"{discrete=}, {body=}, {xmax=}", intervals, 2.5)


@pytest.mark.parametrize("discrete", [False, True])
def test_by_bootstrap_with_a_searched_xmin(discrete):
    fits = (fit_power_law(with_body(discrete, seed)) for seed in range(300))
    intervals = [fit.bootstrap_interval(200, seed) for seed, fit in enumerate(fits)]
    assert_covers(f"bootstrap, {discrete=}", intervals, 2.5)
