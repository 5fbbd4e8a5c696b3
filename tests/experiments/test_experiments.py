import json
import re

import numpy as np
import pandas as pd
import pytest

import poise
from poise.experiments import EXPERIMENTS, counting, edge_of_learning, inputs
from poise.experiments.measures import scores


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_every_experiment_runs_to_a_report_with_figures(cli, tmp_path, name):
    code, out, _ = cli("experiment", name, "--quick", "--workers", 1, "--out", tmp_path, "--json")
    summary = json.loads(out)
    assert code == 0 and summary["failed"] == 0 and len(summary["findings"]) > 2
    said = " ".join(summary["findings"])
    assert re.search(r"\d\.\d|\d%", said) and not re.search(
        r"\b(nan|inf|None)\b|[=:(] ?–|is –", said
    ), said
    assert len(summary["task"].split()) > 10 and len(summary["conclusion"].split()) > 5
    # At this size, structured input leaves the activity above the threshold nearly throughout.
    unfitted = [each for each in summary["findings"] if re.search("too few|cannot be", each)]
    assert len(unfitted) <= (name == "inputs")
    assert "<img" in (tmp_path / "report.html").read_text() and list(tmp_path.glob("*.csv"))
    assert name in cli("experiment", "--list")[1]


def test_each_input_arrives_at_its_onset_and_not_before():
    rows = inputs.network(seed=0, transient=3000, checkpoints=[-500, 0], window=500)
    before, after = ({row["input"]: row for row in rows[which::2]} for which in (0, 1))
    for name in ("uniform", "Gaussian", "structured"):
        np.testing.assert_array_equal(before[name]["size"], before["none"]["size"])
        assert after[name]["first_steps_activity"] > after["none"]["first_steps_activity"] + 5


def test_the_three_inputs_have_the_same_mean_and_variance():
    for stimulus in filter(None, inputs.inputs_from(0).values()):
        drive = stimulus.drive(0, 2000, 200, seed=0)
        assert (drive.mean(), drive.var()) == pytest.approx((0.05, 0.0475), rel=0.03)


def test_repeating_the_current_letter_scores_the_trivial_baseline():
    symbols = counting.words(8).symbols(0, 1001, seed=0)
    scores = counting.scores(symbols[:-1], symbols[1:])
    assert scores == pytest.approx({"accuracy": 7 / 9, "last_letter": 0})


def test_a_plastic_network_counts():
    assert counting.counting("plastic", 4, seed=0)["last_letter"] > 0.9


def test_a_network_without_links_has_no_memory():
    net = poise.Rewiring(256, seed=0, rewiring=False)
    assert abs(edge_of_learning.memory_capacity(net, 3000)) < 0.1


def test_the_text_experiment_scores_a_users_file_without_seeing_the_test(cli, tmp_path):
    random = "".join(np.random.default_rng(0).choice(list("<ab>"), 3000))
    (tmp_path / "text.txt").write_text(random)
    flags = ["--quick", "--workers", 1, "--out", tmp_path / "out", "--json"]
    scores = json.loads(cli("experiment", "text", "--text", tmp_path / "text.txt", *flags)[1])
    assert all(0.18 < accuracy < 0.32 for accuracy in scores["accuracy"].values())
    assert "&lt;a" in (tmp_path / "out" / "report.html").read_text()


def test_an_unknown_experiment_or_option_is_named(cli):
    assert "Did you mean 'noise'" in cli("experiment", "noize")[2]
    assert "no option n_exc" in cli("experiment", "noise", "--n-exc", 50)[2]


def test_pooled_exponents_are_those_of_all_networks_avalanches_together(tmp_path):
    pooled = poise.experiments.run_experiment(
        "avalanches", tmp_path, size="quick", n_exc=200
    ).summary["pooled"]
    runs = [poise.run(poise.Sorn(seed=seed), 30_000).activity[12_000:] for seed in range(2)]
    found = [poise.analysis.avalanches(activity, threshold=10) for activity in runs]
    for name, (low, high) in {"size": (10, 1500), "duration": (6, 60)}.items():
        values = np.concatenate([getattr(each, name) for each in found])
        expected = poise.analysis.fit_power_law(values, xmin=low, xmax=high).exponent
        assert pooled[f"{name}_exponent"] == pytest.approx(expected)


def curve(spreads, best, noise=0.01):
    """Scores of 12 seeds that peak at the setting whose spread is `best`."""
    rng = np.random.default_rng(0)
    rows = [
        (seed, setting, (spread == best) + rng.normal(0, noise), spread)
        for seed in range(12)
        for setting, spread in enumerate(spreads)
    ]
    table = pd.DataFrame(rows, columns=["seed", "setting", "memory", "memory_growth"])
    return edge_of_learning.peak_of(table, "memory")


CROSSING = [0.3, 0.6, 1.0, 1.6, 2.0]


@pytest.mark.parametrize(
    ("curves", "sides", "answer"),
    [
        ([(CROSSING, 1.0)], ["at"], "Yes."),
        ([(CROSSING, 1.0), ([0.2, 0.4, 0.6], 0.4)], ["at", "below"], "Yes."),
        ([(CROSSING, 1.0), (CROSSING, 1.6)], ["at", "above"], "Not as a rule."),
        ([(CROSSING, 0.6)], ["below"], "Not as a rule."),
        ([(CROSSING, 1.0), (CROSSING, 1.0, 100)], ["at", "perhaps at"], "It is open."),
        ([([0.2, 0.4, 0.6], 0.6)], ["below"], "It is open."),
    ],
)
def test_the_answer_on_the_edge_follows_from_the_curves_that_cross_it(curves, sides, answer):
    peaks = {(f"knob {k}", "memory"): curve(*each) for k, each in enumerate(curves)}
    assert [peak["side"] for peak in peaks.values()] == sides
    assert edge_of_learning.answer(peaks)[0].startswith(answer)


def test_a_measures_score_counts_pairs_and_tosses_a_coin_for_what_is_missing():
    rows = pd.DataFrame({"distance": [1, 1, 2, 3], "up": [1, 2, 3, 4], "gap": [1, 2, np.nan, 4]})
    assert scores.in_order(rows, rows, "up") == 1
    assert scores.in_order(rows, rows, "gap") == pytest.approx((2 + 3 / 2) / 5)
    assert scores.in_order(rows, rows.assign(up=rows["up"] + 10), "up") == 0.5
    assert scores.told_apart(rows, rows, "up") == 0.5
    assert scores.told_apart(rows, rows.assign(up=rows["up"] + 10), "up") == 1
