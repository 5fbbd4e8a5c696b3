"""Saved memories."""

import json
from pathlib import Path

import numpy as np
import pytest
from hopfield.reference import random_patterns

import poise
from poise.hopfield import RULES, ModernHopfield, glyphs, load_memory

VERSION_1 = Path(__file__).with_name("memory_v1.npz")


def test_a_file_of_format_version_1_opens_whole():
    memory = poise.Hopfield.load(VERSION_1)
    assert (memory.rule, memory.shape, memory.names) == ("mpf", (8, 8), ("L", "T", "über"))
    assert memory.patterns.dtype == bool and np.array_equal(memory.patterns, glyphs("LTU"))
    assert memory.energy(memory.patterns) == pytest.approx([-425.02045, -425.94452, -425.67718])
    assert memory.recall(memory.add_noise(glyphs("T")[0], 0.1, seed=0)).outcome.memory == 1


@pytest.mark.parametrize("count", [0, 4])
@pytest.mark.parametrize("rule", RULES)
def test_a_loaded_memory_is_the_one_that_was_saved_and_learns_on(rule, count, tmp_path):
    memory = poise.Hopfield((5, 6), rule, degree=4 if rule == "polynomial" else None)
    if count:
        memory.learn(random_patterns(count, 30))
    loaded, states = load_memory(memory.save(tmp_path / "m")), random_patterns(9, 30, seed=1)
    assert repr(loaded) == repr(memory) and loaded.names == memory.names
    assert np.array_equal(loaded.energy(states), memory.energy(states))
    assert np.array_equal(*(each.learn(states[0]).energy(states) for each in (loaded, memory)))


def test_a_modern_memory_is_saved_and_told_apart(tmp_path):
    greys = np.random.default_rng(0).random((2, 3, 3))
    path = ModernHopfield(9, beta=2).learn(greys, "ab").save(tmp_path / "m.npz")
    loaded = ModernHopfield.load(path)
    assert (loaded.beta, loaded.names) == (2, ("a", "b")) and np.array_equal(loaded.patterns, greys)
    with pytest.raises(poise.InputError, match="holds a ModernHopfield"):
        poise.Hopfield.load(path)


def test_saving_replaces_a_file_only_when_asked(tmp_path):
    path = tmp_path / "thesis"
    path.write_text("precious")
    with pytest.raises(poise.InputError, match="exists"):
        poise.Hopfield(4).save(path)
    assert path.read_text() == "precious"
    assert load_memory(poise.Hopfield(4).save(path, overwrite=True)).n == 4


def test_a_changed_or_cut_file_is_named_or_reads_the_same(tmp_path):
    good, path = VERSION_1.read_bytes(), tmp_path / "hurt.npz"
    original, refused = load_memory(VERSION_1), 0
    places = [*range(0, len(good) - 400, 23), *range(len(good) - 400, len(good))]
    changed = [good[:at] + bytes([good[at] ^ 0x11]) + good[at + 1 :] for at in places]
    for content in [*changed, b"", good[:100], good[:-1]]:
        path.write_bytes(content)
        try:
            memory = load_memory(path)
        except poise.InputError as error:
            assert "hurt.npz is damaged" in str(error)
            refused += 1
        else:
            assert memory.names == original.names
            assert np.array_equal(memory.patterns, original.patterns)
            assert np.array_equal(memory.weights, original.weights)
    assert refused > len(changed) / 2


@pytest.mark.parametrize(
    ("header", "arrays", "message"),
    [
        ({"version": 2}, {}, "Upgrade poise"),
        ({"names": ["L"]}, {}, "damaged"),
        ({}, {"bias": np.zeros(3)}, "weights do not fit"),
        ({}, {"patterns": np.array([print], object)}, "damaged"),
    ],
)
def test_a_newer_inconsistent_or_pickled_file_is_refused(header, arrays, message, tmp_path):
    with np.load(VERSION_1) as saved:
        text = json.dumps(json.loads(str(saved["header"])) | header)
        np.savez(tmp_path / "m.npz", **(dict(saved) | {"header": text} | arrays))
    with pytest.raises(poise.InputError, match=message):
        load_memory(tmp_path / "m.npz")
