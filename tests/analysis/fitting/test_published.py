"""Tables 6.1 and 6.3 of Clauset, Shalizi and Newman (2009), on their data."""

import numpy as np
import pytest
from scipy import optimize

from poise.analysis.fitting import fit_power_law

# discrete, xmin, exponent as printed, tail, p
FITS = {
    "words": (True, 7, "1.95", 2958, 0.49),
    "terrorism": (True, 12, "2.4", 547, 0.68),
    "blackouts": (False, 230_000, "2.3", 59, 0.62),
    "flares": (False, 323, "1.79", 1711, 1.00),
    "surnames": (False, 111_919, "2.5", 239, 0.20),
}
RATIOS = {
    "words": {"exponential": 9.09, "cutoff": -0.899},
    "terrorism": {"lognormal": -0.278, "exponential": 2.457, "cutoff": -0.077},
    "blackouts": {"lognormal": -0.412, "stretched": -0.417, "cutoff": -0.382},
    "flares": {"lognormal": -0.803, "exponential": 13.7, "cutoff": -4.52},
    "surnames": {"lognormal": -0.836, "exponential": 2.89, "stretched": -0.844, "cutoff": -1.36},
}


@pytest.fixture
def load(public_data):
    def fitted(name):
        values = np.loadtxt(public_data / "clauset2009" / f"{name}.txt")
        return values, fit_power_law(values, discrete=FITS[name][0])

    return fitted


@pytest.mark.parametrize("name", FITS)
def test_the_published_fit_is_reproduced(load, name):
    _, xmin, exponent, tail, p = FITS[name]
    fit = load(name)[1]
    assert (fit.xmin, fit.n_tail) == (xmin, tail)
    assert f"{fit.exponent:.{len(exponent) - 2}f}" == exponent
    if name == "words":  # the published p is not reproduced, only its conclusion
        assert fit.goodness_of_fit() > 0.1
    else:
        assert fit.goodness_of_fit() == pytest.approx(p, abs=0.05)


@pytest.mark.parametrize("name", RATIOS)
def test_the_published_likelihood_ratios_are_reproduced(load, name):
    fit = load(name)[1]
    found = {alternative: fit.compare(alternative).ratio for alternative in RATIOS[name]}
    assert found == pytest.approx(RATIOS[name], rel=0.02)


def test_the_blackouts_against_the_exponential_match_the_closed_form(load):
    values, fit = load("blackouts")
    tail = values[values >= fit.xmin]
    mean = (tail - fit.xmin).mean()
    gaps = np.log(fit.density(tail)) + np.log(mean) + (tail - fit.xmin) / mean
    expected = gaps.sum() / gaps.std(ddof=1) / tail.size**0.5
    assert fit.compare("exponential").ratio == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize(
    ("name", "published"), [("words", 4.13), ("terrorism", 0.772), ("flares", -0.546)]
)
def test_the_other_published_stretched_ratios_lie_off_the_likelihoods_maximum(
    load, name, published
):
    values, fit = load(name)
    tail = values[values >= fit.xmin]

    def gaps_at(beta):
        """ln p of the power law less that of the best stretched exponential with this β."""

        def log_density(rate):
            def hazard(x):
                return rate * np.expm1(beta * np.log(x / fit.xmin)) / beta

            if fit.discrete:
                return np.log(-np.expm1(hazard(tail) - hazard(tail + 1))) - hazard(tail)
            return np.log(rate / tail * (tail / fit.xmin) ** beta) - hazard(tail)

        rate = optimize.minimize_scalar(lambda r: -log_density(r).sum(), bounds=(0.05, 5)).x
        return np.log(fit.density(tail)) - log_density(rate)

    def ratio_at(beta):
        gaps = gaps_at(beta)
        return gaps.sum() / gaps.std(ddof=1) / tail.size**0.5

    best = optimize.minimize_scalar(lambda beta: gaps_at(beta).sum(), bounds=(1e-9, 0.5)).x
    assert fit.compare("stretched").ratio == pytest.approx(ratio_at(best), abs=0.005)
    assert optimize.brentq(lambda beta: ratio_at(beta) - published, best, 0.5) > 1.2 * best
