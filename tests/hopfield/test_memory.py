"""What a caller of `Hopfield` can rely on."""

import tracemalloc

import numpy as np
import pytest
from hopfield.reference import random_patterns

import poise
from poise.hopfield import DIGITS, RULES, ModernHopfield, glyphs, hebb_theory, measure_capacity
from poise.hopfield.cues import shifted


@pytest.fixture(scope="module")
def digits():
    return poise.Hopfield(64).learn(glyphs(DIGITS), DIGITS)


@pytest.mark.parametrize("shape", [(64,), (1, 64), (8, 8), (1, 8, 8)])
@pytest.mark.parametrize(
    ("dtype", "off"), [(bool, 0), (np.uint8, 0), (int, 0), (np.int8, -1), (np.float32, -1)]
)
def test_a_state_comes_back_in_the_cues_coding_and_shape(digits, shape, dtype, off):
    expected = np.where(glyphs("7"), 1, off).astype(dtype).reshape(shape)
    cue = digits.add_noise(expected, 0.05, seed=0)
    kept, state = cue.copy(), digits.recall(cue).state
    assert state.dtype == dtype and np.array_equal(state, expected)
    assert np.array_equal(cue, kept) and np.count_nonzero(cue != expected) == 3


def test_zeros_and_ones_are_learnt_as_off_and_on():
    patterns = random_patterns(3, 20)
    from_bits = poise.Hopfield(20, "hebb").learn((patterns + 1) // 2)
    assert np.array_equal(from_bits.weights, poise.Hopfield(20, "hebb").learn(patterns).weights)
    assert set(from_bits.recall(np.ones(20)).state) == {0, 1}


def test_transposed_and_read_only_arrays_are_read_as_they_look(digits):
    cues = np.asfortranarray(glyphs("42"))
    cues.flags.writeable = False
    assert [outcome.memory for outcome in digits.recall(cues).outcome] == [4, 2]


@pytest.mark.parametrize("rule", RULES)
def test_learning_adds_and_forgetting_takes_away_exactly(rule):
    patterns, states = random_patterns(5, 40), random_patterns(9, 40, seed=1)
    stepwise = poise.Hopfield(40, rule).learn(patterns[:2]).learn(patterns[2]).learn(patterns[3:])
    at_once = poise.Hopfield(40, rule).learn(patterns)
    assert np.array_equal(stepwise.energy(states), at_once.energy(states))
    without = poise.Hopfield(40, rule).learn(patterns[[0, 2, 3, 4]])
    assert np.array_equal(stepwise.forget("1").energy(states), without.energy(states))
    assert stepwise.learn(patterns[1]).names == ("0", "2", "3", "4", "5")


def test_one_more_pattern_costs_nothing_for_each_that_is_held():
    patterns = random_patterns(20_000, 8)
    memory = poise.Hopfield(8, "hebb").learn(patterns).learn(patterns[0])
    tracemalloc.start()
    memory.learn(patterns[1])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(memory) == 20_002


def test_a_result_is_not_changed_by_later_learning_or_by_edits_to_its_state(digits):
    memory = digits.copy()
    result = memory.recall(glyphs("9")[0])
    memory.forget(0)
    result.state[:] = False
    assert str(result.outcome) == "memory 9" and len(digits) == 10


def test_outcomes_name_the_inverse_the_mixture_and_the_spurious_state():
    patterns = random_patterns(4, 400)
    memory = poise.Hopfield(400, "hebb").learn(patterns, "abcd")
    mixture = np.sign(patterns[0] - patterns[1] + patterns[3])
    outcomes = memory.recall([patterns[2], -patterns[2], mixture]).outcome
    assert list(map(str, outcomes)) == ["memory c", "inverse of c", "mixture of a, −b, d"]
    assert [outcome.memory for outcome in outcomes] == [2, None, None]
    stray = memory.add_noise(patterns[1], 0.1, seed=0)
    held = memory.recall(stray, known=np.ones(400), clamp=True)
    assert str(held.outcome) == "spurious state, 40 cells from b"


def test_states_of_an_overloaded_network_are_not_passed_off_as_mixtures():
    memory = poise.Hopfield(500, "hebb").learn(random_patterns(150, 500))
    assert {outcome.kind for outcome in memory.recall(memory.patterns).outcome} == {"spurious"}


@pytest.mark.parametrize("rule", ["projection", "mpf", "exponential"])
def test_hidden_cells_are_filled_in_whatever_they_held(digits, rule):
    known = np.arange(64).reshape(8, 8) < 40
    for junk in (False, True):
        cues = np.where(known, glyphs(DIGITS), junk)
        result = digits.with_rule(rule).recall(cues, known=known, clamp=True)
        assert np.array_equal(result.state, glyphs(DIGITS))


def test_clamped_cells_keep_even_a_wrong_value(digits):
    cue, known = glyphs("3")[0], np.arange(64) < 40
    cue[0, 0] ^= True
    assert digits.recall(cue, known=known, clamp=True).state[0, 0] == cue[0, 0]
    assert digits.recall(cue, known=known).outcome.memory == 3


@pytest.mark.parametrize("shift", [(0, 0), (1, 0), (0, -2), (-2, 1)])
def test_alignment_undoes_a_shift(shift):
    patterns = np.pad(glyphs(DIGITS), ((0, 0), (2, 2), (2, 2)))
    memory = poise.Hopfield((12, 12)).learn(patterns)
    result = memory.recall(memory.add_noise(shifted(patterns, *shift, 0), 0.05, seed=0), align=2)
    assert np.array_equal(result.state, patterns) and np.all(result.shift == np.negative(shift))


def test_alignment_restores_what_the_edge_cut_off():
    memory = poise.Hopfield(64).learn(glyphs("HOSX6"))
    result = memory.recall(shifted(glyphs("HOSX6"), 0, 1, 0), align=2)
    assert [outcome.memory for outcome in result.outcome] == [0, 1, 2, 3, 4]


def test_the_number_of_threads_does_not_change_a_result():
    memory = poise.Hopfield(300, "hebb").learn(random_patterns(50, 300))
    cues = random_patterns(2000, 300, seed=1)
    one, three = (memory.recall(cues, "random", seed=5, threads=count) for count in (1, 3))
    assert np.array_equal(one.state, three.state)
    assert not np.array_equal(one.state, memory.recall(cues, "random", seed=6).state)


def test_a_memory_with_a_close_neighbour_tolerates_less_noise():
    patterns = random_patterns(3, 200)
    patterns[1, 4:] = patterns[0, 4:]
    patterns[1, :4] = -patterns[0, :4]
    report = poise.Hopfield(200, "exponential").learn(patterns).stability()
    assert report.stable.all() and report.tolerance[:2].max() < 0.25 < report.tolerance[2]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda m: m.recall(np.full(64, np.nan)), "nan"),
        (lambda m: m.learn(np.r_[np.nan, np.ones(63)]), "nan"),
        (lambda m: m.learn(np.arange(64) % 3 - 1), "-1, 0, 1"),
        (lambda m: m.learn(255 * glyphs("A")), "0, 255"),
        (lambda m: m.learn(np.ones(63)), r"shape \(63,\)"),
        (lambda m: m.learn(np.ones((4, 16))), "8×8"),
        (lambda m: m.learn([[1] * 64, [1]]), "different sizes"),
        (lambda m: m.learn(np.ones((0, 64))), "empty"),
        (lambda m: m.recall("seven"), "array of numbers"),
        (lambda m: m.recall(np.ones(64), order="sequentail"), "Did you mean 'sequential'"),
        (lambda m: m.recall(np.ones(64), clamp=True), "known="),
        (lambda m: m.recall(np.ones((3, 64)), known=np.ones((2, 64))), "2 masks for 3"),
        (lambda m: m.add_noise(np.ones(64), 10), "from 0 to 1"),
        (lambda m: m.forget(10), "≤ 9"),
        (lambda m: m.with_rule("exponential").weights, "no matrix"),
        (lambda m: poise.Hopfield(64, rule="heb"), "Did you mean 'hebb'"),
        (lambda m: poise.Hopfield(64, degree=3), "polynomial"),
        (lambda m: poise.Hopfield(0), "size"),
        (lambda m: poise.Hopfield(10**12), "at most"),
        (lambda m: poise.Hopfield(4).recall(np.ones(4), align=1), "images"),
        (lambda m: ModernHopfield(4).learn([0, 1, 2, np.nan]), "NaN"),
        (lambda m: measure_capacity("hebb", [-1]), "loads"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(digits, call, message):
    weights = digits.weights.copy()
    with pytest.raises(poise.InputError, match=message):
        call(digits)
    assert digits.names == tuple(DIGITS) and np.array_equal(digits.patterns, glyphs(DIGITS))
    assert np.array_equal(digits.weights, weights)


@pytest.fixture(scope="module")
def greys():
    textures = np.random.default_rng(0).random((5, 12, 12))
    return np.linspace(0.2, 1, 5)[:, None, None] * (0.6 + 0.4 * textures)


@pytest.mark.parametrize("scale", [1, 255])
def test_the_modern_memory_returns_dim_pictures_where_the_dot_product_does_not(greys, scale):
    cues = scale * (greys + np.random.default_rng(1).normal(0, 0.1, greys.shape))
    result = ModernHopfield((12, 12)).learn(scale * greys).recall(cues)
    assert np.allclose(result.state, scale * greys) and np.all(np.diff(result.energies) < 1e-6)
    textbook = ModernHopfield((12, 12), similarity="dot").learn(scale * greys).recall(cues)
    assert [outcome.memory for outcome in textbook.outcome] == [4] * 5


def test_the_modern_memory_ignores_hidden_cells_and_names_a_blend(greys):
    known = np.arange(144).reshape(12, 12) < 40
    cue = np.where(known, greys[0], 1)
    assert ModernHopfield(144).learn(greys).recall(cue, known=known).outcome.memory == 0
    assert ModernHopfield(144, beta=0.01).learn(greys).recall(cue).outcome.kind == "mixture"


def test_the_theory_has_the_known_limits():
    assert hebb_theory(0.1379) == pytest.approx(0.967, abs=0.002) and hebb_theory(0.1381) == 0
    alone = hebb_theory(0, 0.7)
    assert alone == pytest.approx(np.tanh(alone / 0.7)) and alone > 0.8
    assert hebb_theory(0.05, 0.5) > 0.85 and hebb_theory(0.05, 0.6) == 0


def test_capacity_falls_with_load_and_each_load_stands_alone():
    both = measure_capacity("hebb", [0.05, 0.3], n=200, networks=2)
    assert both.overlaps[0].min() > 0.99 and both.overlaps[1].max() < 0.7
    alone = measure_capacity("hebb", [0.3], n=200, networks=2)
    assert np.array_equal(alone.overlaps[0], both.overlaps[1])
    assert abs(measure_capacity("hebb", [0.01], n=200, temperature=2.0).overlaps.mean()) < 0.1


def test_many_grey_memories_take_linear_memory_and_the_closest_pair_stays_apart():
    greys = np.random.default_rng(0).random((20_000, 16))
    greys[777] = greys[12_345] + 1e-3
    memory = ModernHopfield(16)
    for grey in greys[:5000]:
        memory.learn(grey)
    tracemalloc.start()
    found = memory.learn(greys[5000:]).recall(greys[[777, 12_345, 3]])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert [str(outcome) for outcome in found.outcome] == ["memory 777", "memory 12345", "memory 3"]
    assert peak < 20 * greys.nbytes


def test_a_number_names_a_single_pattern():
    assert poise.Hopfield(64).learn(glyphs("7")[0], np.int64(7)).names == ("7",)


def test_memories_may_share_a_name(tmp_path):
    patterns = np.random.default_rng(0).choice([-1, 1], (3, 64))
    memory = poise.Hopfield(64).learn(patterns, ["a", "b", "a"])
    memory = poise.Hopfield.load(memory.save(tmp_path / "m.npz"))
    found = [(each.memory, str(each)) for each in memory.recall(patterns).outcome]
    assert found == [(0, "memory a"), (1, "memory b"), (2, "memory a")]
    with pytest.raises(ValueError, match="2 memories are named 'a'"):
        memory.index("a")
    with pytest.raises(ValueError, match='"1" for the name'):
        poise.Hopfield(64).learn(patterns, [1, 0, 1]).forget(1)
    assert (memory.copy().forget(0).names, memory.forget("a").names) == (("b", "a"), ("b",))
