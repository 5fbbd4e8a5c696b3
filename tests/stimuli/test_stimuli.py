import functools
import pickle

import numpy as np
import pytest

import poise
from poise import stimuli

ROWS = np.random.default_rng(0).random((300, 30))
EACH_KIND = [
    stimuli.Uniform(low=0.2, high=0.6, onset=40),
    stimuli.Gaussian(mean=0.3, onset=40, end=250),
    stimuli.Patterns(ROWS[:3], hold=4, onset=40),
    stimuli.Array(ROWS, onset=40),
    stimuli.Symbols("abcab", onset=40),
    stimuli.Symbols([3, 1, 2], onset=40, overlap=False),
    stimuli.RandomWords(["ABBC", "DEEF"], onset=40),
]


@pytest.mark.parametrize("stimulus", EACH_KIND, ids=lambda stimulus: stimulus.kind)
class TestEachKind:
    def test_it_is_a_function_of_the_absolute_step(self, stimulus):
        whole = stimulus.drive(0, 200, 30, seed=1)
        assert not whole[:40].any() and whole[40].any()
        assert stimulus.drive(0, 40, 30, seed=1) is None
        for start, steps in ((35, 10), (41, 1), (77, 123)):
            np.testing.assert_array_equal(
                stimulus.drive(start, steps, 30, 1), whole[start:][:steps]
            )

    def test_it_reaches_the_network_from_its_onset(self, stimulus):
        plain = poise.run(poise.Sorn(30, seed=1), 100).activity
        driven = poise.run(poise.Sorn(30, seed=1), 100, stimulus=stimulus).activity
        np.testing.assert_array_equal(driven[:40], plain[:40])
        assert driven[40:50].sum() > plain[40:50].sum()

    def test_a_run_folder_keeps_it(self, stimulus, tmp_path):
        poise.run(poise.Sorn(30, seed=1), 70, stimulus=stimulus, to=tmp_path)
        unbroken = poise.run(poise.Sorn(30, seed=1), 300, stimulus=stimulus)
        np.testing.assert_array_equal(poise.resume(tmp_path, 300).activity, unbroken.activity)


def test_random_inputs_have_their_moments():
    uniform = stimuli.Uniform(low=1, high=3).drive(0, 5000, 50, 1)
    gaussian = stimuli.Gaussian(mean=1, sd=2).drive(0, 5000, 50, 1)
    assert (uniform.mean(), uniform.var()) == pytest.approx((2, 1 / 3), abs=0.01)
    assert (gaussian.mean(), gaussian.std()) == pytest.approx((1, 2), abs=0.02)


def test_words_come_whole_and_each_letter_drives_its_pool():
    words = stimuli.RandomWords(["ABBC", "DEEF"], units_per_symbol=3, gain=2)
    symbols = words.symbols(0, 4000, seed=1)
    text = "".join(words.alphabet[place] for place in symbols)
    assert 450 < text.count("ABBC") == 1000 - text.count("DEEF") < 550
    for row, symbol in zip(words.drive(0, 20, 30, seed=1), symbols, strict=False):
        assert set(np.flatnonzero(row == 2)) == set(words.pools(30, seed=1)[symbol])


def test_a_text_file_gives_the_same_characters_however_it_was_saved(tmp_path):
    (tmp_path / "windows.txt").write_bytes("añb\r\nc".encode("utf-8-sig"))
    assert stimuli.text_file(tmp_path / "windows.txt").sequence == "añb\nc"
    (tmp_path / "old.txt").write_bytes("añb".encode("latin-1"))
    with pytest.raises(ValueError, match=r"old\.txt is not UTF-8"):
        stimuli.text_file(tmp_path / "old.txt")


def test_a_bare_array_starts_with_the_run():
    net, twin = poise.Sorn(30, seed=1), poise.Sorn(30, seed=1)
    net.advance(500), twin.advance(500)
    expected = twin.advance(300, ROWS)["activity"]
    np.testing.assert_array_equal(poise.run(net, 300, stimulus=ROWS).activity, expected)


@pytest.mark.parametrize(
    ("stimulus", "message"),
    [
        (np.zeros((100, 7)), r"shape \(100, 7\).* 30 units"),
        (np.zeros((50, 30)), r"shape \(50, 30\).* 100 rows"),
        (np.zeros(30), r"shape \(30,\).* \(steps, units\)"),
        (np.full((100, 30), np.nan), "NaN"),
        (stimuli.Symbols("abcd", overlap=False), "units_per_symbol = 10 .* at most 7"),
        ("gaussian", "poise.stimuli"),
    ],
)
def test_an_input_that_does_not_fit_is_refused_before_any_work(stimulus, message, tmp_path):
    net = poise.Sorn(30)
    with pytest.raises(ValueError, match=message):
        poise.run(net, 100, stimulus=stimulus, to=tmp_path / "run")
    assert net.step == 0 and not (tmp_path / "run").exists()


def driven_by(net, stimulus, steps=1):
    """The units that a stimulus forces on in each step, in a network that is otherwise silent."""
    net.thresholds = np.full(net.thresholds.size, 100.0)
    raster = poise.run(net, steps, stimulus=stimulus, record={"spikes": True}).raster()
    return [frozenset(np.flatnonzero(row)) for row in raster]


@pytest.mark.parametrize("overlap", [True, False])
class TestASymbolKeepsItsUnits:
    @pytest.fixture
    def strong(self, overlap):
        return {"gain": 1000, "overlap": overlap}

    def test_in_every_stimulus_of_a_network(self, strong):
        net = poise.Sorn(seed=1)
        a, b, c, d = driven_by(net, stimuli.Symbols("ABCD", **strong), 4)
        assert len(b) == 10
        assert driven_by(net, stimuli.Symbols("B", **strong)) == [b]
        assert driven_by(net, stimuli.Symbols(["B"], gain=1000)) == [b]
        assert driven_by(net.frozen(), stimuli.RandomWords(["D"], seed=9, **strong)) == [d]
        assert driven_by(poise.Sorn(seed=1), stimuli.Symbols("C", **strong)) == [c]
        assert driven_by(net, stimuli.Symbols("A", units_per_symbol=4, **strong))[0] < a
        assert driven_by(net, stimuli.Symbols("A", units_per_symbol=15, **strong))[0] > a

    def test_other_letters_drive_other_units(self, strong):
        net = poise.Sorn(seed=1)
        pools = [*driven_by(net, stimuli.Symbols("ABCD", **strong), 4)]
        pools += driven_by(net, stimuli.Symbols("WXYZ", **strong), 4)
        assert len(set(pools)) == 8
        assert strong["overlap"] or len(frozenset().union(*pools)) == 80

    def test_across_copies_folders_and_resumes(self, strong, tmp_path):
        """W would have the units of C, had C not come first in an earlier run."""
        net = poise.Sorn(seed=1)
        poise.run(net, 4, stimulus=stimuli.Symbols("ABCD", **strong))
        twin, probe = pickle.loads(pickle.dumps(net)), stimuli.Symbols("WB", **strong)
        poise.run(net, [poise.Phase(4), poise.Phase(10, probe)], to=tmp_path)
        unbroken = poise.run(twin, [poise.Phase(4), poise.Phase(50, probe)])
        resumed = poise.resume(tmp_path, 58)
        np.testing.assert_array_equal(resumed.late_spikes[-40:], unbroken.late_spikes[-40:])
        assert resumed.model().pools == twin.pools and set(twin.pools) == set("ABCDW")

    def test_and_a_blank_drives_none(self, strong):
        sizes = map(len, driven_by(poise.Sorn(seed=1), stimuli.Symbols("A_B_", **strong), 4))
        assert list(sizes) == [10, 0, 10, 0]
        assert not stimuli.Symbols([0], blank=0, **strong).drive(0, 3, 30, seed=1).any()


def test_pools_that_cannot_be_apart_are_refused_and_leave_no_trace():
    net, apart = poise.Sorn(30, seed=1), functools.partial(stimuli.Symbols, overlap=False)
    with pytest.raises(ValueError, match="overlap = False cannot be met"):
        poise.run(net, [poise.Phase(5, apart("AB")), poise.Phase(5, apart("CD"))])
    assert (net.step, dict(net.pools)) == (0, {})


def test_a_text_file_has_no_blank(tmp_path):
    (tmp_path / "code.txt").write_text("_")
    assert stimuli.text_file(tmp_path / "code.txt").drive(0, 1, 30, seed=1).sum() == 10


def test_new_letters_get_their_own_units_on_separate_twins_too():
    net, apart = poise.Sorn(seed=1), functools.partial(stimuli.Symbols, overlap=False, gain=1000)
    poise.run(net, 0, stimulus=apart("ABCD"))
    alone = [driven_by(net.frozen(), apart(letter))[0] for letter in "WXYZ"]
    assert alone == driven_by(net.frozen(), apart("WXYZ"), 4) and len(set(alone)) == 4


def test_a_network_keeps_units_that_the_user_chose():
    net = poise.Sorn(30, seed=1)
    poise.run(net, 2, stimulus=stimuli.Symbols("AB", units=[[0, 1], [2, 3]]))
    assert driven_by(net, stimuli.Symbols("B", units_per_symbol=2, gain=1000)) == [{2, 3}]


def test_a_stimulus_that_was_used_can_still_be_copied_with_a_change():
    used = stimuli.Symbols(sequence="abc")
    assert used.alphabet == ("a", "b", "c")
    assert used.replace(sequence="xy").alphabet == ("x", "y")
