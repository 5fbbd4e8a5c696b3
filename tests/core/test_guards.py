"""Mistakes that would otherwise change nothing, or the wrong thing, without a word."""

import numpy as np
import pytest

import poise
from poise import analysis


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("stdp", False, r"\.change\(stdp=False\)"),
        ("n_inh", 7, "fixed"),
        ("preset", "text", "fixed"),
        ("threshholds", 0, "Did you mean 'thresholds'"),
        ("activation", abs, "no attribute"),
    ],
)
def test_setting_what_a_network_would_not_read_is_refused(name, value, message):
    with pytest.raises(AttributeError, match=message):
        setattr(poise.Sorn(20), name, value)


def test_the_other_models_refuse_it_too():
    memory = poise.Hopfield(4).learn([1, 1, 0, 0])
    for model, name in (
        (poise.Rewiring(9), "beta"),
        (memory, "noise"),
        (memory.thermal(1), "temperature"),
    ):
        with pytest.raises(AttributeError, match=name):
            setattr(model, name, 3)


@pytest.mark.filterwarnings("ignore::scipy.sparse.SparseEfficiencyWarning")
@pytest.mark.parametrize(
    "write",
    [
        "net.weights[0, 1] = 0.5",
        "net.weights[2, 0] = 0.5",
        "net.weights[2, :] = 0.5",
        "net.weights.data[:] = 0",
        "net.weights.setdiag(1)",
        "empty.weights[0, 1] = 1",
        "memory.weights[0, 1] = 0",
        "memory.with_rule('hebb').weights[0, 1] = 0",
        "memory.bias[0] = 1",
        "memory.thermal(1).spins[0] = 1",
    ],
)
def test_a_write_to_a_copy_of_the_weights_raises(write):
    scope = {"net": poise.Rewiring(weights=np.eye(3, k=1)), "empty": poise.Rewiring(3)}
    with pytest.raises(ValueError, match="read-only"):
        exec(write, scope | {"memory": poise.Hopfield(4).learn([1, 1, 0, 0])})


def test_read_only_weights_can_be_computed_with_and_assigned_anew():
    net = poise.Rewiring(30, seed=1, start_exc=2, start_inh=1)
    dense = net.weights.toarray()
    assert (net.weights.sum(), net.weights.max(), abs(net.weights).sum()) == (30, 1, 90)
    net.weights = net.weights * 0.5
    np.testing.assert_array_equal(net.weights.toarray(), dense / 2)


def test_resume_refuses_a_keyword_that_it_would_ignore(tmp_path):
    poise.run(poise.Sorn(20), 1000, to=tmp_path)
    with pytest.raises(ValueError, match=r"steps is not allowed.*until="):
        poise.resume(tmp_path, steps=2000)


@pytest.mark.parametrize(
    "use",
    [
        analysis.assess,
        analysis.assess_spikes,
        analysis.avalanches,
        lambda values: analysis.assess_spikes(np.arange(20.0), values),
        lambda values: analysis.branching_ratio([values, values]),
        lambda values: poise.run(poise.Sorn(20), 1, stimulus=values[None]),
        lambda values: poise.Sorn(20).advance(1, values[None]),
        lambda values: poise.Hopfield(20).learn(values),
    ],
)
def test_a_mask_is_never_dropped(use):
    use(np.ma.array(np.arange(20) % 2, mask=False))
    with pytest.raises(ValueError, match="masked entries"):
        use(np.ma.array(np.arange(20) % 2, mask=np.arange(20) == 3))
