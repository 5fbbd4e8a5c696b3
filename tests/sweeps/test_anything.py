"""Sweeps over rules, matrices, classes, stimuli and trained networks."""

import numpy as np
import pytest
from matplotlib.figure import Figure

import poise
from poise import InputError
from poise.sorn import set_weight

RING = np.roll(np.eye(20), 1, axis=1)


def final(recording):
    net = recording.model()
    links = next(iter(net.matrices().values())) != 0
    return {"links": links.sum(), "step": net.step, "spikes": recording.activity.sum()}


def cut(net, step):
    for post in range(20):
        set_weight(net.ee, post, (post + 1) % 20, 0.0)


def test_rules_and_matrices_are_axes_and_their_runs_are_not_confused(tmp_path):
    def swept(**more):
        settings = {"steps": 50, "measure": final, "out": tmp_path, "structural_plasticity": False}
        return poise.sweep("sorn", n_exc=20, stdp=False, workers=1, **settings, **more)

    grid = {"rules": [[], [cut]], "w_ee": {"one way": RING, "both": RING + RING.T}}
    table = swept(grid=grid).table
    assert table[["rules", "w_ee", "links"]].to_numpy().tolist() == [
        ["none", "one way", 20],
        ["none", "both", 40],
        ["cut", "one way", 0],
        ["cut", "both", 20],
    ]
    assert swept(grid=grid).skipped == 4
    grid["w_ee"]["both"] = RING.T
    assert swept(grid=grid).table["links"].tolist() == [20, 20, 0, 20]
    assert swept().remeasured == 0


def test_a_trained_network_is_the_start_under_each_seed(tmp_path):
    net = poise.Sorn(20, seed=5)
    poise.run(net, 300, to=tmp_path / "trained")
    settings = {"steps": 200, "seeds": [5, 6], "grid": {"gain": [1, 3]}, "measure": final}
    table = poise.sweep(net, out=tmp_path / "a", **settings).table
    assert net.step == 300 and table["step"].tolist() == [500] * 4 and table["spikes"].nunique() > 2
    assert poise.sweep(tmp_path / "trained", out=tmp_path / "a", **settings).skipped == 4
    assert table["spikes"][0] == poise.run(net, 200).activity.sum()
    assert poise.sweep(net, out=tmp_path / "a", **settings).skipped == 0
    with pytest.raises(InputError, match="fixed once"):
        poise.sweep(net, out=tmp_path / "b", steps=5, grid={"n_exc": [30]})


def test_another_seed_keeps_a_random_graph():
    net = poise.Homeostatic(50, degree=3, seed=1)
    assert (net.reseeded(2).copy().graph != net.graph).nnz == 0


def test_classes_and_stimuli_are_axes(tmp_path):
    inputs = {"off": None, "on": lambda step: 1.0}
    grid = {"model": [poise.Rewiring, "homeostatic"], "stimulus": inputs}
    results = poise.sweep(n=20, steps=30, grid=grid, measure=final, out=tmp_path)
    assert results.table["model"].tolist() == ["rewiring"] * 2 + ["homeostatic"] * 2
    assert results.table["spikes"].tolist() == [0, 600, 0, 600]


def test_a_column_of_words_cannot_be_plotted(tmp_path):
    settings = {"n_exc": 20, "steps": 5, "seeds": 1, "workers": 1, "out": tmp_path}
    results = poise.sweep("sorn", measure=lambda _: {"word": "a", "value": 1}, **settings)
    with pytest.raises(poise.InputError, match=r"column of numbers 'word'.*value"):
        results.plot("word", Figure().subplots())


def test_a_job_of_several_rows_counts_once(tmp_path):
    settings = {"n_exc": 20, "steps": 5, "seeds": 2, "workers": 1, "out": tmp_path}
    results = poise.sweep("sorn", measure=lambda _: [{"part": 1}, {"part": 2}], **settings)
    assert len(results.table) == 4 and "2 of 2 jobs" in results.report.summary["findings"][0]


def test_two_axes_give_heat_maps(cli, tmp_path):
    np.save(tmp_path / "ring.npy", RING)
    (file := tmp_path / "phases.toml").write_text(
        'model = "rewiring"\nsteps = 300\nweights = "ring.npy"\nrewiring = false\n'
        "[grid]\nbeta = [1, 2]\nthreshold = [0.1, 0.3, 0.5, 0.7, 0.9]"
    )
    assert cli("sweep", file, "--out", tmp_path / "out")[0] == 0
    assert "A grey cell has no value" in (tmp_path / "out" / "report.html").read_text()
    assert "susceptibility" in (tmp_path / "out" / "table.csv").read_text()
