import pickle

import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV, TimeSeriesSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import poise
from poise.reservoir import Readout, SornReservoir
from poise.running import readout

SYMBOLS = np.random.default_rng(0).integers(4, size=2000)
X = np.eye(4)[SYMBOLS]


def test_a_grid_search_over_a_pipeline_finds_that_memory_needs_recurrence():
    pipeline = make_pipeline(OneHotEncoder(), SornReservoir(100, random_state=0), Readout())
    search = GridSearchCV(pipeline, {"sornreservoir__gain": [0, 1]}, cv=TimeSeriesSplit(2))
    search.fit(SYMBOLS[2:, None], SYMBOLS[:-2])
    without, with_recurrence = search.cv_results_["mean_test_score"]
    assert search.best_params_ == {"sornreservoir__gain": 1} and with_recurrence > without + 0.2


def test_fit_learns_and_transform_does_not():
    unfitted, fitted = (SornReservoir(50, passes=k, random_state=0).fit(X) for k in (0, 1))
    learnt = fitted.network_.w_ee
    fitted.set_params(state="carry").transform(X)
    np.testing.assert_array_equal(fitted.network_.w_ee, learnt)
    assert not np.allclose(unfitted.network_.w_ee, learnt)


def test_reset_repeats_and_carry_goes_on():
    reservoir = SornReservoir(50, noise_variance=0.01, random_state=0).fit(X)
    whole = reservoir.transform(X)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(reservoir)).transform(X), whole)
    reservoir.set_params(state="carry")
    pieces = [reservoir.transform(piece) for piece in np.split(X, [700])]
    np.testing.assert_array_equal(np.concatenate(pieces), whole)


def test_the_internal_state_is_what_the_network_would_do_without_input():
    net = poise.Sorn(50, seed=0, noise_variance=0, gain=1.5).frozen()
    for drive in np.random.default_rng(0).normal(0, 0.5, (20, 1, 50)):
        internal = readout.states(net, 1, drive, internal=True)
        np.testing.assert_array_equal(internal, readout.states(net.copy(), 1, None))


def test_the_readout_is_least_squares_also_with_redundant_units():
    seen = np.random.default_rng(1).random((2000, 6))[:, [0, 1, 2, 3, 4, 5, 5]] < 0.4
    expected = np.linalg.lstsq(seen.astype(float), X)[0]
    np.testing.assert_allclose(readout.fit_readout(seen, SYMBOLS, 4), expected, atol=1e-10)


def test_a_misspelt_choice_is_refused():
    with pytest.raises(ValueError, match="'reset', 'carry'"):
        SornReservoir(state="keep").fit(X)


def test_it_takes_a_random_state_and_passes_scikit_learns_checks():
    from sklearn.utils.estimator_checks import check_estimator

    made = [SornReservoir(20, random_state=np.random.RandomState(0)) for _ in range(2)]
    np.testing.assert_array_equal(*(each.fit_transform(np.eye(9)) for each in made))
    check_estimator(SornReservoir(20, random_state=0), on_skip=None)
