import numpy as np
import pytest

import poise
from poise import InputError, Phase
from poise.running.stretches import stretches
from poise.stimuli import Array, Function, Gaussian, Patterns, Symbols, Trials, Uniform

TRIALS = Trials(["ABC", "D", ("go", "A")], probabilities=[5, 3, 2], gap=(2, 6), onset=7)


def ramp(step):
    return step % 10 / 10


def test_trials_follow_their_chances_and_gaps_and_are_recorded():
    net = poise.Sorn(50, seed=1)
    recording = poise.run(net, 30_000, stimulus=TRIALS)
    onsets, labels = recording.trial_onsets, recording.trial_labels
    shares = [np.mean(labels == label) for label in ("ABC", "D", "go A")]
    assert onsets[0] == 7 and shares == pytest.approx([0.5, 0.3, 0.2], abs=0.03)
    words = {"ABC": ["A", "B", "C"], "D": ["D"], "go A": ["go", "A"]}
    expected = np.full(30_003, -1)
    for onset, label in zip(onsets, labels, strict=True):
        expected[onset : onset + len(words[label])] = [*map(TRIALS.alphabet.index, words[label])]
    np.testing.assert_array_equal(TRIALS.symbols(0, 30_000, net.seed), expected[:30_000])
    assert {*np.diff(onsets) - [len(words[label]) for label in labels[:-1]]} == {2, 3, 4, 5, 6}
    driven = TRIALS.shown_to(net).drive(0, 1000, 50, net.seed).sum(axis=1)
    np.testing.assert_array_equal(driven, 10 * (expected[:1000] >= 0))


@pytest.mark.parametrize(
    "stimulus",
    [TRIALS, TRIALS + Gaussian(targets=[3, 1], onset=500) + Gaussian(), Function(ramp) + TRIALS],
)
def test_a_protocol_resumes_exactly(stimulus, tmp_path):
    whole = poise.run(poise.Sorn(50, seed=1), 12_000, stimulus=stimulus)
    part = poise.run(poise.Sorn(50, seed=1), 777, stimulus=stimulus)
    resumed = poise.resume(poise.save(part, tmp_path), 12_000, functions=[ramp])
    for name in ("activity", "trial_onsets", "trial_labels"):
        np.testing.assert_array_equal(getattr(resumed, name), getattr(whole, name))


def test_a_function_is_needed_again_for_a_resume_and_not_for_a_report(tmp_path):
    recording = poise.run(poise.Sorn(20, seed=1), 300, stimulus=ramp, to=tmp_path)
    assert poise.report_run(recording).summary["stretches"][0]["conditions"] == "input from ramp"
    for functions in ([], [lambda step: 0]):
        with pytest.raises(InputError, match=r"functions=\[...\]"):
            poise.resume(tmp_path, 400, functions=functions)


def test_a_function_counts_from_its_onset():
    rows = Function(lambda step: [step, -step], targets=[2, 0], onset=5).drive(4, 3, 3, 0)
    assert rows.tolist() == [[0, 0, 0], [0, 0, 0], [-1, 0, 1]]


@pytest.mark.parametrize("value", [None, np.nan, [1, 2], "high"])
def test_what_a_function_returns_is_checked(value):
    with pytest.raises(InputError, match="At step 0, the stimulus's function returned"):
        poise.run(poise.Sorn(20), 5, stimulus=lambda step: value)


def test_a_sum_is_that_of_its_parts_and_like_noises_are_independent():
    one, other = Gaussian(onset=3), Symbols("AB", end=9)
    parts = [each.drive(0, 12, 30, 1) for each in (one, other, one + other)]
    np.testing.assert_array_equal(parts[0] + parts[1], parts[2])
    twice = (Gaussian(sd=1) + Gaussian(sd=1)).drive(0, 1000, 100, 1)
    assert twice.var() == pytest.approx(2, rel=0.03)
    with pytest.raises(InputError, match="Give one a seed"):
        Trials(["A", "B"]) + Trials(["C", "D"])


def test_a_report_is_cut_where_a_part_of_a_sum_starts():
    recording = poise.run(poise.Sorn(20), [Phase(100, Uniform() + Gaussian(onset=40, end=70))])
    assert [(each.start, each.conditions) for each in stretches(recording)] == [
        (0, "uniform input"),
        (40, "uniform input and gaussian input"),
        (70, "uniform input"),
    ]


@pytest.mark.parametrize(
    "stimulus",
    [
        Uniform(low=0.1),
        Patterns(np.ones((1, 4))),
        Array(np.ones((20, 4))),
        Symbols("AB", units_per_symbol=2, overlap=False),
        Symbols("AB", units_per_symbol=4),
    ],
)
def test_input_reaches_its_targets_and_no_other_unit(stimulus):
    aimed = stimulus.replace(targets=np.isin(range(30), [4, 9, 11, 29]))
    aimed.check(30, 20)
    assert np.flatnonzero(aimed.drive(0, 20, 30, 1).any(axis=0)).tolist() == [4, 9, 11, 29]


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Gaussian(targets=[20]), "from 0 to 19"),
        (lambda: Gaussian(targets=[1, 1]), "different units"),
        (lambda: Gaussian(targets=[]), "different units"),
        (lambda: Trials(["A", ""]), "no empty word"),
        (lambda: Trials(["A"], probabilities=[1, 2]), "one for each"),
        (lambda: Trials(["A"], probabilities=[0]), "not all 0"),
        (lambda: Trials(["A"], gap=(3, 2)), "least, most"),
        (lambda: Function(3), "a function of the step"),
    ],
)
def test_bad_protocols_are_refused(build, message):
    with pytest.raises(InputError, match=message):
        poise.run(poise.Sorn(20), 5, stimulus=build())
