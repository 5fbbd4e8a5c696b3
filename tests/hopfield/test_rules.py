"""The rules and update orders against slow references."""

import numpy as np
import pytest
from hopfield import reference
from hopfield.fonts import BOLD, exact_recall, rendered
from hopfield.reference import random_patterns
from scipy.special import logsumexp

import poise
from poise.hopfield import DIGITS, LETTERS, ORDERS, RULES, glyphs, rules


@pytest.fixture
def two_lines():
    row, column = -np.ones((2, 8, 8), int)
    row[3] = column[:, 3] = 1
    return poise.Hopfield(64, rule="hebb").learn(row).learn(column), row, column


def test_both_lines_have_the_classic_energy(two_lines):
    memory, row, column = two_lines
    assert memory.energy(row) == memory.energy(column) == -2632


def test_seven_single_pixels_give_the_row_and_the_rest_give_the_column(two_lines):
    memory, _, column = two_lines
    outcomes = memory.recall(2 * np.eye(64, dtype=int) - 1, order="sequential").outcome
    rows = [24, 25, 26, 28, 29, 30, 31]
    assert [outcome.memory for outcome in outcomes] == [int(cell not in rows) for cell in range(64)]
    assert np.array_equal(memory.recall(-np.ones((8, 8)), order="sequential").state, column)


def test_synchronous_updates_from_the_blank_grid_end_in_a_named_cycle(two_lines):
    result = two_lines[0].recall(-np.ones(64), order="synchronous")
    assert (result.outcome.kind, result.outcome.period, result.outcome.memory) == ("cycle", 2, None)
    assert np.array_equal(result.trajectory[-1], result.trajectory[-3])


@pytest.mark.parametrize(("count", "n"), [(2, 9), (4, 64), (6, 65), (20, 130), (131, 70)])
def test_hebb_matches_the_classic_form_bit_for_bit_ties_included(count, n):
    patterns, cues = random_patterns(count, n), random_patterns(30, n, seed=1)
    weights, memory = reference.hebb_weights(patterns), poise.Hopfield(n, "hebb").learn(patterns)
    expected = [reference.classic_recall(weights, cue) for cue in cues]
    assert np.array_equal(memory.weights, weights)
    assert np.array_equal(memory.recall(cues, order="sequential").state, expected)


@pytest.mark.parametrize("order", ORDERS)
def test_a_zero_field_keeps_the_state(order):
    memory = poise.Hopfield(2, "hebb").learn([[1, 1], [1, -1]])
    cues = [[1, 1], [1, -1], [-1, 1], [-1, -1]]
    assert memory.recall(cues, order).state.tolist() == cues


def test_weights_do_not_overflow_with_hundreds_of_patterns():
    patterns = np.concatenate([np.tile(random_patterns(1, 40), (200, 1)), random_patterns(60, 40)])
    weights, cues = reference.hebb_weights(patterns), random_patterns(20, 40, seed=2)
    states = poise.Hopfield(40, "hebb").learn(patterns).recall(cues, "sequential").state
    assert weights.max() > 127
    assert np.array_equal(states, [reference.classic_recall(weights, cue) for cue in cues])


@pytest.mark.parametrize("count", [5, 50])
def test_storkey_matches_its_equation(count):
    patterns = random_patterns(count, 16)
    weights = poise.Hopfield(16, "storkey").learn(patterns).weights
    assert np.allclose(weights, reference.storkey_weights(patterns))


def test_projection_is_the_pseudoinverse_rule_even_with_a_repeated_pattern():
    patterns = random_patterns(8, 30)[[0, 1, 2, 3, 4, 5, 6, 7, 0]]
    expected = np.linalg.pinv(patterns) @ patterns * (1 - np.eye(30))
    assert np.allclose(poise.Hopfield(30, "projection").learn(patterns).weights, expected)


def test_probability_flow_reaches_a_minimum_over_all_symmetric_weights():
    patterns = random_patterns(60, 12)  # too many to hold, so the minimum is finite
    memory = poise.Hopfield(12).learn(patterns)
    pull = patterns * np.exp(-patterns * (patterns @ memory.weights + memory.bias)) / 60
    gradient = (pull.T @ patterns + patterns.T @ pull) * (1 - np.eye(12))
    assert np.abs(gradient).max() < 1e-3 and np.abs(pull.sum(axis=0)).max() < 1e-3


def energy_function(memory):
    patterns, n = memory.patterns, memory.n
    if memory.rule == "exponential":
        return lambda state: -logsumexp(patterns @ state)
    if memory.rule == "polynomial":
        return lambda state: -n / 3 * np.sum(np.maximum(patterns @ state / n, 0) ** 3)
    return reference.pairwise_energy(memory.weights, memory.bias)


def taught(rule, count=7, n=30):
    degree = 3 if rule == "polynomial" else None
    return poise.Hopfield(n, rule, degree=degree).learn(random_patterns(count, n))


@pytest.mark.parametrize("rule", RULES)
def test_greedy_recall_takes_the_steepest_flip(rule):
    memory, cues = taught(rule), random_patterns(6, 30, seed=3)
    expected = [reference.greedy_recall(energy_function(memory), cue) for cue in cues]
    assert np.array_equal(memory.recall(cues).state, expected)


@pytest.mark.parametrize("order", ["sequential", "random", "greedy"])
@pytest.mark.parametrize("rule", RULES)
def test_recall_falls_in_energy_flip_by_flip_to_a_fixed_point(rule, order):
    memory, cues = taught(rule, count=14, n=70), random_patterns(3, 70, seed=4)
    energy, result = energy_function(memory), memory.recall(cues, order, seed=1)
    for index, (path, energies) in enumerate(zip(result.trajectory, result.energies, strict=True)):
        assert np.array_equal(path[[0, -1]], [cues[index], result.state[index]])
        assert np.all((path[1:] != path[:-1]).sum(axis=1) == 1)
        assert np.allclose(energies, [energy(state) for state in path])
        assert np.all(np.diff(energies) < 0) and np.isclose(energies[-1], result.energy[index])
        assert reference.flip_costs(energy, path[-1]).min() > -1e-9


@pytest.mark.parametrize("rule", RULES)
def test_a_synchronous_step_flips_every_unstable_unit(rule):
    memory = taught(rule)
    energy = energy_function(memory)
    result = memory.recall(random_patterns(5, 30, seed=5), "synchronous")
    for path, outcome in zip(result.trajectory, result.outcome, strict=True):
        after = [np.where(reference.flip_costs(energy, now) < -1e-9, -now, now) for now in path]
        assert np.array_equal(after[:-1], path[1:])
        assert np.array_equal(after[-1], path[-outcome.period])


@pytest.mark.parametrize("rule", ["hebb", "storkey", "projection", "mpf"])
def test_recall_without_a_matrix_gives_the_same_states(rule, monkeypatch):
    cues = random_patterns(20, 150, seed=6)
    with_matrix = taught(rule, 4, 150).recall(cues).state
    monkeypatch.setattr(rules, "_SMALL_MATRIX_BYTES", 0)
    factored = taught(rule, 4, 150)
    assert not factored.thermal(1.0).matrices()
    assert np.array_equal(factored.recall(cues).state, with_matrix)


@pytest.mark.parametrize("font", [None, BOLD[0]])
@pytest.mark.parametrize(("characters", "least"), [(DIGITS, 0.95), (LETTERS, 0.85)])
def test_the_default_rule_holds_digits_and_letters(font, characters, least):
    memory = poise.Hopfield(64).learn(rendered(font, characters) if font else glyphs(characters))
    assert memory.stable.all() and exact_recall(memory) >= least


@pytest.mark.parametrize("rule", ["projection", "mpf", "exponential"])
def test_two_memories_that_differ_in_one_cell_are_both_held(rule):
    twin = glyphs("O")[0]
    twin[3, 3] = True
    assert poise.Hopfield(64, rule).learn([*glyphs(LETTERS), twin]).stable.all()


def test_hebb_holds_none_of_the_digits_and_says_so():
    report = poise.Hopfield(64, "hebb").learn(glyphs(DIGITS)).stability()
    assert not report.stable.any() and not report.tolerance.any()
    assert str(report).count("unstable") == 10
