from pathlib import Path

import keras
import numpy as np
import pytest
from keras import ops
from rewiring_reference import logistic_noise, rewiring_draws
from scipy.special import expit
from sklearn.datasets import load_digits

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
    layer = CriticalLayer.from_rewiring(net, steps=100, input_as="state")
    states, first = net.spikes, net.weights
    inject_kernel_draws(layer, net, 400)
    for _ in range(4):
        states = ops.convert_to_numpy(layer(states.astype("float32"), training=True))
        net.advance(100)
        np.testing.assert_array_equal(states, net.spikes)
        np.testing.assert_allclose(
            ops.convert_to_numpy(layer.links), net.weights.toarray(), atol=1e-7
        )
        np.testing.assert_allclose(layer.average.numpy(), net.state()["recent"], atol=1e-5)
    assert (net.weights != first).nnz > 30


def test_its_own_noise_has_the_right_rate():
    states = CriticalLayer(seed=1, beta=2, input_as="state")(np.zeros((2000, 100)), training=True)
    assert float(ops.mean(states)) == pytest.approx(expit(-2), abs=0.003)


def model_with_layer():
    layer = CriticalLayer(steps=10, seed=1, n=32, rewiring=True, start_exc=1.5, **QUICK)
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
    back = CriticalLayer.from_rewiring(net, input_as="state").to_rewiring(net.spikes)
    assert (back.params, back.step, back.seed) == (net.params, 500, 1)
    np.testing.assert_array_equal(back.advance(300)["activity"], net.advance(300)["activity"])


def test_bad_settings_are_named():
    with pytest.raises(ValueError, match="Did you mean 'beta'"):
        CriticalLayer(betta=3)
    with pytest.raises(ValueError, match=r"Give: \(batch, 10\)"):
        CriticalLayer(n=10, input_as="state")(STATES)


def trained(layers, inputs, labels, epochs, split):
    """The model and its held-out accuracy."""
    keras.utils.set_random_seed(0)
    readout = keras.layers.Dense(int(labels.max()) + 1, activation="softmax")
    model = keras.Sequential([keras.Input(inputs.shape[1:]), *layers, readout])
    model.compile(keras.optimizers.Adam(0.01), "sparse_categorical_crossentropy")
    model.fit(inputs[:split], labels[:split], batch_size=100, epochs=epochs, verbose=0)
    predicted = model.predict(inputs[split:], batch_size=500, verbose=0).argmax(axis=1)
    return model, np.mean(predicted == labels[split:])


def test_by_default_it_keeps_the_digits():
    images, labels = load_digits(return_X_y=True)
    images, layer = (images > 7).astype("float32"), CriticalLayer(seed=1)
    plain, with_layer = (trained(own, images, labels, 12, 1300)[1] for own in ([], [layer]))
    print(f"digits: {plain:.3f} alone, {with_layer:.3f} with the layer")
    assert with_layer >= plain - 0.03 > 0.8
    assert len(np.unique(ops.convert_to_numpy(layer(images)))) == 9
    assert 1 < sum(layer.to_rewiring().degrees) < 3


def test_as_a_cell_it_solves_a_delayed_xor_and_is_saved(tmp_path):
    bits = np.random.default_rng(0).integers(2, size=(2500, 10, 1))
    labels, bits = bits[:, -4, 0] ^ bits[:, -5, 0], bits.astype("float32")
    cell = CriticalLayer(n=256, seed=1)
    model, accuracy = trained([keras.layers.RNN(cell)], bits, labels, 15, 2000)
    print(f"XOR: {accuracy:.3f}")
    assert accuracy >= 0.95
    model.save(tmp_path / "cell.keras")
    loaded = keras.saving.load_model(tmp_path / "cell.keras")
    np.testing.assert_equal(*(ops.convert_to_numpy(each(bits[:9])) for each in (model, loaded)))


@pytest.mark.parametrize("input_as", ["drive", "state"])
def test_a_prediction_does_not_depend_on_the_batch(input_as):
    layer = CriticalLayer(3, n=32, seed=1, beta=1, start_exc=1.5, input_as=input_as)
    model = keras.Sequential([keras.Input((32,)), layer])
    whole = model.predict(STATES, batch_size=50, verbose=0)
    np.testing.assert_array_equal(model.predict(STATES, batch_size=7, verbose=0), whole)
    assert len(np.unique(whole, axis=0)) > len(STATES) / 2


@pytest.mark.filterwarnings("ignore:Gradients do not exist")
@pytest.mark.parametrize("surrogate", [False, True])
def test_earlier_layers_learn_through_a_surrogate_gradient_alone(surrogate):
    first = keras.layers.Dense(8)
    layer = CriticalLayer(3, n=32, seed=1, surrogate_gradient=surrogate)
    model = keras.Sequential([keras.Input((32,)), first, layer, keras.layers.Dense(1)])
    model.compile("sgd", "mse")
    before = first.get_weights()[0].copy()
    fit(model)
    assert (first.get_weights()[0] != before).any() == surrogate


def test_a_network_becomes_a_driven_layer_of_any_width(tmp_path):
    net = poise.Rewiring(40, seed=1, start_exc=1.5, start_inh=0.5)
    model = keras.Sequential([keras.Input((32,)), CriticalLayer.from_rewiring(net)])
    model.save(tmp_path / "model.keras")
    loaded = keras.saving.load_model(tmp_path / "model.keras")
    assert (loaded.layers[0].to_rewiring().weights != net.weights).nnz == 0
    np.testing.assert_equal(*(ops.convert_to_numpy(each(STATES)) for each in (model, loaded)))


def test_a_stored_driven_layer_keeps_its_behaviour():
    stored = Path(__file__).parent / "stored" / "format2"
    model, then = keras.saving.load_model(stored / "layer.keras"), np.load(stored / "layer.npz")
    np.testing.assert_allclose(ops.convert_to_numpy(model(then["inputs"])), then["predicted"])


def test_a_layer_of_format_1_keeps_its_behaviour():
    stored = Path(__file__).parent / "stored" / "format1"
    model, then = keras.saving.load_model(stored / "layer.keras"), np.load(stored / "layer.npz")
    outputs = [model(then["inputs"], training=index > 0) for index in range(4)]
    outputs = np.array([ops.convert_to_numpy(each) for each in outputs])
    assert outputs.shape == (4, 12, 16) and {*outputs.ravel()} == {0, 1}
    if keras.backend.backend() == "jax":  # where it was made: each back end has its own noise
        np.testing.assert_array_equal(outputs, [then["predicted"], *then["trained"]])
        np.testing.assert_array_equal(model.layers[0].links.numpy(), then["links"])
