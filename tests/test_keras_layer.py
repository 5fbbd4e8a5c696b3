import keras
import numpy as np
import pytest
from keras import ops
from rewiring_reference import logistic_noise, rewiring_draws
from scipy.special import expit

import poise
from poise.keras_layer import CriticalLayer

QUICK = {"average_rate": 0.25, "margin": 0.1, "rewire_every": 2}
STATES = (np.random.default_rng(0).random((50, 32)) < 0.3).astype("float32")


def inject_kernel_draws(layer, net, steps):
    """The layer overrules a node where 1 − draw ≤ its chance of that; the kernel adds noise."""
    twin, rows = net.copy(), []
    for step in range(steps):
        on = np.atleast_2d(twin.spikes)
        fires = on @ twin.weights.T > twin.params.threshold
        noise = logistic_noise(net.seed, step, *on.shape).astype(float)
        rows.append(expit(np.where(fires, -noise, noise)))
        twin.advance(1)
    choices = [rewiring_draws(net.seed, step) for step in range(steps)]
    tables = [ops.convert_to_tensor(np.array(table, "float32")) for table in (rows, choices)]
    layer.draws = lambda step, shape: [ops.take(table, step, axis=0) for table in tables]


@pytest.mark.parametrize("start", [{"start_exc": 2, "start_inh": 1}, {"start_dense": True}])
def test_the_layer_follows_the_kernel_under_the_same_draws(start):
    options = {"form": "average", "batch": 3, "beta": 3.5, "start_activity": 0.3}
    net = poise.Rewiring(24, seed=1, **options, **QUICK, **start)
    layer, states, first = CriticalLayer.from_rewiring(net, steps=100), net.spikes, net.weights
    inject_kernel_draws(layer, net, 400)
    for _ in range(4):
        states = ops.convert_to_numpy(layer(states.astype("float32"), training=True))
        net.advance(100)
        np.testing.assert_array_equal(states, net.spikes)
        np.testing.assert_allclose(layer.links.numpy(), net.weights.toarray(), atol=1e-7)
        np.testing.assert_allclose(layer.average.numpy(), net.state()["recent"], atol=1e-5)
    assert (net.weights != first).nnz > 30


def test_its_own_noise_has_the_right_rate():
    states = CriticalLayer(seed=1, beta=2)(np.zeros((2000, 100)))
    assert float(ops.mean(states)) == pytest.approx(expit(-2), abs=0.003)


def model_with_layer():
    layer = CriticalLayer(steps=10, seed=1, start_exc=1.5, **QUICK)
    model = keras.Sequential([keras.Input((32,)), layer, keras.layers.Dense(1)])
    model.compile("sgd", "mse")
    return model, layer


def fit(model):
    model.fit(STATES, STATES[:, 0], batch_size=16, shuffle=False, verbose=0)


def test_it_rewires_under_fit_and_not_under_predict_at_any_batch_size():
    model, layer = model_with_layer()
    start = layer.get_weights()
    assert model.predict(STATES, batch_size=7, verbose=0).shape == (50, 1)
    np.testing.assert_equal(layer.get_weights(), start)
    fit(model)
    assert layer.step.numpy() == 40 and (layer.links.numpy() != start[0]).any()


def test_a_saved_model_goes_on_exactly(tmp_path):
    model, _ = model_with_layer()
    fit(model)
    model.save(tmp_path / "model.keras")
    loaded = keras.saving.load_model(tmp_path / "model.keras")
    fit(model)
    fit(loaded)
    np.testing.assert_equal(loaded.get_weights(), model.get_weights())


def test_conversion_both_ways_keeps_the_network():
    net = poise.Rewiring(32, seed=1, form="average", batch=2, beta=5, **QUICK)
    net.advance(500)
    back = CriticalLayer.from_rewiring(net).to_rewiring(net.spikes)
    assert (back.params, back.step, back.seed) == (net.params, 500, 1)
    np.testing.assert_array_equal(back.advance(300)["activity"], net.advance(300)["activity"])


def test_bad_settings_are_named():
    with pytest.raises(ValueError, match="Did you mean 'beta'"):
        CriticalLayer(betta=3)
    with pytest.raises(ValueError, match=r"Give: \(batch, 10\)"):
        CriticalLayer(n=10)(STATES)
