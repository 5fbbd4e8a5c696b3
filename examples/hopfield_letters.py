"""Teach the alphabet by each rule, and see what becomes of noisy letters."""

import poise
from poise.hopfield import LETTERS, RULES, glyphs

letters = glyphs(LETTERS)
memory = poise.Hopfield((8, 8)).learn(letters, names=LETTERS)
cues = memory.add_noise(letters, 0.1, seed=0)

for rule, title in RULES.items():
    network = memory.with_rule(rule)
    result = network.recall(cues)
    exact = sum(outcome.memory == index for index, outcome in enumerate(result.outcome))
    print(f"{title}: {network.stable.sum()} stable, {exact} recalled; A gives {result.outcome[0]}")
