"""Claim: for samples of a power law, the bootstrap's p-values are uniform."""

import numpy as np
import pytest
from scipy import stats

from poise.analysis.fitting import fit_power_law, sample_power_law

SAMPLES, SIZE, RESAMPLES = 400, 1000, 99


@pytest.mark.parametrize("discrete", [False, True])
@pytest.mark.parametrize(
    ("xmin", "xmax"), [(1, None), (1, 1000), (None, None), (None, 1000), (None, "search")]
)
def test_p_values_are_uniform_under_the_null(xmin, xmax, discrete):
    def p_value(seed):
        end = None if xmax == "search" else xmax
        values = sample_power_law(1.8, SIZE, xmax=end, discrete=discrete, seed=seed)
        fit = fit_power_law(values, discrete=discrete, xmin=xmin, xmax=xmax)
        return fit.goodness_of_fit(RESAMPLES, seed=SAMPLES + seed)

    p = np.array([p_value(seed) for seed in range(SAMPLES)])
    tenths = np.histogram(p - 1e-9, 10, (0, 1))[0]
    uniformity = stats.chisquare(tenths).pvalue
    print(f"\n{discrete=}, {xmin=}, {xmax=}: {np.mean(p <= 0.1):.1%} rejected at 0.1; ", end="")
    print(f"tenths {tenths}, χ² p = {uniformity:.3f}")
    assert uniformity > 0.001


@pytest.mark.parametrize("discrete", [False, True])
def test_a_power_law_tail_on_another_body_is_not_rejected_too_often(discrete):
    def p_value(seed):
        rng = np.random.default_rng(seed)
        body = rng.integers(1, 10, SIZE // 2) if discrete else rng.uniform(1, 10, SIZE // 2)
        tail = sample_power_law(1.8, SIZE // 2, xmin=10, discrete=discrete, seed=rng)
        return fit_power_law(np.append(body, tail)).goodness_of_fit(RESAMPLES, seed=SAMPLES + seed)

    p = np.array([p_value(seed) for seed in range(SAMPLES)])
    print(
        f"\n{discrete=}, with a body: {np.mean(p <= 0.1):.1%} rejected at 0.1; mean {p.mean():.2f}"
    )
    assert stats.binomtest(int(np.sum(p <= 0.1)), SAMPLES, 0.1, "greater").pvalue > 0.001
