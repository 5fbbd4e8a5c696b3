import copy

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import poise
from poise.sorn import RULES

SETTINGS = st.fixed_dictionaries(
    {"n_exc": st.integers(2, 90), "seed": st.integers(0, 10**6)},
    optional={
        "n_inh": st.integers(1, 70),
        "preset": st.sampled_from(["program", "text"]),
        "noise_variance": st.floats(0, 5),
        "growth_rate": st.floats(0, 1000),
        "target_rate": st.floats(1e-6, 1),
        "structural_plasticity_ei": st.booleans(),
        "new_weight": st.floats(1e-12, 1),
        "max_weight": st.floats(1e-6, 1e6),
        **dict.fromkeys(["stdp_rate", "istdp_rate", "density_ee", "density_ei"], st.floats(0, 1)),
        **dict.fromkeys(RULES[:4], st.booleans()),
    },
)


@settings(max_examples=150)
@given(SETTINGS)
def test_weights_stay_normalised_positive_and_finite(options):
    net = poise.Sorn(**options)
    net.advance(1500)
    for w in net.matrices().values():
        assert np.isfinite(w).all() and (w >= 0).all()
        np.testing.assert_allclose(w.sum(axis=1), w.any(axis=1), rtol=0, atol=1e-9)
    assert not net.w_ee.diagonal().any() and np.isfinite(net.thresholds).all()
    assert net.connection_fraction == (net.w_ee > 0).sum() / (net.n_exc * (net.n_exc - 1))


@given(SETTINGS, st.lists(st.integers(0, 300), min_size=2, max_size=6))
def test_any_chunking_gives_the_same_bits(options, chunks):
    whole, pieces = poise.Sorn(**options), poise.Sorn(**options)
    expected = whole.advance(sum(chunks))["activity"]
    activity = []
    for steps in chunks:
        activity.extend(pieces.advance(steps)["activity"])
        pieces = copy.deepcopy(pieces)
    np.testing.assert_array_equal(activity, expected)
    np.testing.assert_equal(pieces.state(), whole.state())


@pytest.mark.parametrize("seed", range(3))
def test_density_and_activity_match_the_authors_program(seed):
    # The program gives 5.55% and 1.16%; the margins cover the spread between networks.
    recording = poise.run(poise.Sorn(seed=seed), 50_000)
    assert 0.054 < recording.connection_fraction[10] < 0.060
    assert 0.009 < recording.connection_fraction[50] < 0.016
    assert recording.activity[10_000:].mean() == pytest.approx(20, abs=0.02)


def test_every_unit_starts_with_an_input_and_without_a_self_connection():
    net = poise.Sorn(30, seed=1, density_ee=0, density_ei=0, density_ie=0)
    assert all(((w > 0).sum(axis=1) == 1).all() for w in net.matrices().values())
    assert not net.w_ee.diagonal().any()


def test_presets_swap_the_threshold_ranges():
    program, text = (poise.Sorn(seed=1, preset=name).thresholds for name in ("program", "text"))
    assert program[:200].max() > 0.9 and program[200:].max() < 0.5
    assert text[:200].max() < 0.5 and text[200:].max() > 0.8


def test_temperature_gives_the_sigmoid():
    net = poise.Sorn(100, seed=1, temperature=0.5, gain=0, threshold=0.4).frozen()
    net.w_ei = np.zeros((100, 20))
    assert net.advance(20_000)["activity"].mean() / 100 == pytest.approx(0.3100, abs=0.002)


def test_units_reach_their_own_target_rates():
    net = poise.Sorn(60, seed=1, target_rate_sd=0.03, intrinsic_plasticity_inh=True)
    recording = poise.run(net, 50_000, record={"spikes": True})
    rates = np.r_[recording.raster().mean(0), recording.raster("spikes_inh").mean(0)]
    assert net.target_rates.std() > 0.02
    np.testing.assert_allclose(rates, net.target_rates, atol=0.003)


def test_mean_weights_are_those_of_the_existing_synapses():
    net = poise.Sorn(50, seed=1)
    net.advance(3000)
    for name, w in net.matrices().items():
        assert net.sample()[f"mean_weight_{name}"] == pytest.approx(w[w > 0].mean())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"noise_variance": -1}, r"noise_variance = -1 .* ≥ 0"),
        ({"stdp_rate": float("nan")}, r"stdp_rate = nan .* finite"),
        ({"n_exc": 20.5}, r"n_exc = 20.5 .* whole number ≥ 2"),
        ({"noise_varience": 1}, r"'noise_varience'.*Did you mean 'noise_variance'"),
        ({"preset": "paper"}, r"preset = 'paper' .* 'program', 'text'"),
        ({"threshold_min": 2}, r"threshold_min = 2.* threshold_max = 1"),
        ({"seed": -1}, r"seed = -1 .* ≥ 0"),
        ({"n_exc": 10**6}, r"n_exc = 1000000 .* ≤ 50,000"),
    ],
)
def test_a_bad_parameter_is_named_with_its_value_and_what_is_allowed(options, message):
    with pytest.raises(ValueError, match=message):
        poise.Sorn(**options)


def test_a_network_too_large_for_memory_is_refused(monkeypatch):
    monkeypatch.setattr("psutil.virtual_memory", lambda: type("Memory", (), {"available": 8e9}))
    with pytest.raises(ValueError, match=r"n_exc = 40,000 .* GB of memory, and 8.0 GB is free"):
        poise.Sorn(40_000)


def test_fixed_parameters_cannot_change():
    with pytest.raises(ValueError, match="n_exc cannot change from 20 to 30"):
        poise.Sorn(20).change(n_exc=30)


def test_a_write_into_a_copy_of_the_weights_fails_instead_of_being_lost():
    net = poise.Sorn(20, seed=1)
    with pytest.raises(ValueError, match="read-only"):
        net.w_ee[0, 1] = 0.5
    with pytest.raises(ValueError, match="self-connection"):
        net.w_ee = np.eye(20)


def test_packed_matrices_give_the_bits_of_whole_rows(monkeypatch):
    def channels():
        net = poise.Sorn(70, seed=1, growth_rate=5, structural_plasticity_ei=True)
        phases = [poise.Phase(1500), poise.Phase(1500, lesion=[3, 75])]
        record = {"turnover": True, "weights_every": 500, "every": 50}
        first = poise.run(net, phases, record=record)
        twin = net.copy()
        twin.w_ee, twin.w_ei = 0.9 * net.w_ee, net.w_ei
        later = poise.run(twin, 500, record=record)
        return [getattr(each, name) for each in (first, later) for name in each.channels]

    whole = channels()
    monkeypatch.setattr("poise.sorn.state._PACKED_FROM", {"ee": 0, "ei": 0})
    assert all(np.array_equal(*pair) for pair in zip(whole, channels(), strict=True))
