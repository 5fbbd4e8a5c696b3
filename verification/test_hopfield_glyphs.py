"""With its defaults the memory holds digits and letters, in any font."""

import pytest
from hopfield.fonts import BOLD, REGULAR, exact_recall, rendered

import poise
from poise.hopfield import DIGITS, LETTERS, RULES, glyphs


@pytest.mark.parametrize("size", [8, 16])
@pytest.mark.parametrize("font", BOLD + REGULAR)
@pytest.mark.parametrize(("characters", "least"), [(DIGITS, 0.95), (LETTERS, 0.85)])
def test_all_are_stable_and_recalled_exactly_from_ten_percent_noise(characters, least, font, size):
    memory = poise.Hopfield((size, size)).learn(rendered(font, characters, size))
    share = exact_recall(memory, trials=200)
    print(f"\n{font}, {size}×{size}: {memory.stable.sum()} of {len(memory)} stable, {share:.1%}")
    assert memory.stable.all() and share >= least


@pytest.mark.parametrize("characters", [DIGITS, LETTERS])
def test_the_default_is_the_best_pairwise_rule_on_the_built_in_glyphs(characters):
    shares = {}
    for rule in RULES:
        memory = poise.Hopfield(64, rule).learn(glyphs(characters))
        shares[rule] = exact_recall(memory, trials=200)
        print(f"\n{rule}: {memory.stable.sum()} of {len(memory)} stable, {shares[rule]:.1%}")
    assert shares["hebb"] == 0 and shares["storkey"] < shares["mpf"]
    assert shares["mpf"] >= shares["projection"] - 0.01
