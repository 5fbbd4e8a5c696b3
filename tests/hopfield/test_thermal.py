"""Finite temperature, and the common model protocol."""

import itertools

import numpy as np
import pytest
from hopfield.reference import random_patterns

import poise
from poise.hopfield import RULES, hebb_theory


@pytest.mark.parametrize("rule", RULES)
def test_states_are_visited_with_their_boltzmann_probabilities(rule):
    memory = poise.Hopfield(5, rule).learn(random_patterns(3, 5, seed=2))
    states = np.array(list(itertools.product([-1, 1], repeat=5)))[:, ::-1]
    energies = memory.energy(states) / (5 if rule == "hebb" else 1)
    temperature = np.ptp(energies) / 3
    expected = np.exp(-energies / temperature)
    codes = memory.thermal(temperature, seed=1).advance(100_000, spikes=True)["spikes"][:, 0]
    visited = np.bincount(codes, minlength=32) / len(codes)
    assert np.abs(visited - expected / expected.sum()).sum() < 0.04


@pytest.mark.parametrize("temperature", [0, 0.5, 0.8, 1.5])
def test_one_hebbian_memory_follows_the_mean_field_curve(temperature):
    memory = poise.Hopfield(1000, "hebb").learn(random_patterns(1, 1000))
    recording = poise.run(memory.thermal(temperature, seed=0), 500)
    assert recording.overlaps[50:, 0].mean() == pytest.approx(hebb_theory(0, temperature), abs=0.03)


@pytest.mark.parametrize("rule", RULES)
def test_chunks_and_copies_give_the_same_bits(rule):
    memory = poise.Hopfield(37, rule).learn(random_patterns(4, 37))
    whole = memory.thermal(5.0, seed=3).advance(60, spikes=True)
    model = memory.thermal(5.0, seed=3)
    pieces = [model.advance(7, spikes=True), model.copy().advance(53, spikes=True)]
    for name, values in whole.items():
        assert np.array_equal(values, np.concatenate([piece[name] for piece in pieces]))
    on = np.unpackbits(whole["spikes"], axis=1, count=37, bitorder="little").astype(int)
    assert whole["activity"].dtype == np.int32 and np.array_equal(whole["activity"], on.sum(axis=1))
    assert np.allclose(whole["overlaps"], (2 * on - 1) @ memory.patterns.T / 37)


def test_a_stimulus_moves_the_network_to_another_memory():
    patterns = random_patterns(2, 200)
    model = poise.Hopfield(200, "hebb").learn(patterns).thermal(0.2, seed=0)
    model.advance(10, np.tile(2 * patterns[1], (10, 1)))
    assert model.advance(10)["overlaps"][-1, 1] > 0.95


def test_a_resumed_run_equals_an_unbroken_one(tmp_path):
    memory = poise.Hopfield(50).learn(random_patterns(4, 50))
    poise.run(memory.thermal(20.0, seed=1), 100, to=tmp_path / "run")
    poise.resume(tmp_path / "run", until=250)
    unbroken = poise.run(memory.thermal(20.0, seed=1), 250)
    assert np.array_equal(poise.load(tmp_path / "run").overlaps, unbroken.overlaps)
    assert unbroken.activity.std() > 0


def test_a_negative_temperature_is_refused():
    with pytest.raises(poise.InputError, match="temperature"):
        poise.Hopfield(8).learn(np.ones(8)).thermal(-1)
