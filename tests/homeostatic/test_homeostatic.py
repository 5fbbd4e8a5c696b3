import json

import homeostatic_reference as reference
import networkx as nx
import numpy as np
import pytest
from recordings import assert_same_run
from scipy import sparse, stats

import poise
from poise import Homeostatic, InputError, stimuli

QUICK = {"n": 200, "degree": 10, "target_rate": 0.02, "input_share": 0.2, "learning_rate": 1e-3}


def hubs(n=120):
    """Units without sources, without targets, and with very many of each."""
    rng = np.random.default_rng(0)
    graph = rng.random((n, n)) < np.outer(rng.random(n), rng.random(n)) ** 3
    graph[:5], graph[:, -5:], graph[20:, 7] = False, False, True
    return graph


CASES = {
    "random": lambda seed: Homeostatic(seed=seed, **QUICK),
    "many spikes": lambda seed: Homeostatic(seed=seed, **QUICK | {"target_rate": 0.5}),
    "hubs": lambda seed: Homeostatic(
        seed=seed, graph=hubs(), target_rate=0.05, input_share=0.1, learning_rate=0.02
    ),
}


def described(raster, alpha):
    activity = raster[len(raster) // 2 :].sum(axis=1)
    memory = np.corrcoef(activity[1:], activity[:-1])[0, 1]
    early = raster[: len(raster) // 4].mean()
    return [early, activity.mean(), activity.std(), memory, alpha.mean(), alpha.std()]


@pytest.mark.parametrize("case", CASES)
def test_it_follows_the_slow_reference_in_distribution(case):
    own, slow = [], []
    for seed in range(12):
        net = CASES[case](seed)
        start = (net.graph.toarray(), net.alpha, net.params)
        slow.append(described(*reference.simulate(*start, 3000, np.random.default_rng(seed))))
        own.append(described(poise.run(net, 3000, record={"spikes": True}).raster(), net.alpha))
    assert np.abs(stats.ttest_rel(own, slow).statistic).max() < 5
    np.testing.assert_allclose(np.mean(own, axis=0), np.mean(slow, axis=0), rtol=0.06)


@pytest.mark.parametrize("case", CASES)
def test_alpha_follows_its_rule_exactly_given_the_spikes(case):
    net, alpha = CASES[case](1), 0
    for spikes in poise.run(net, 5000, record={"spikes": True}).raster():
        alpha = np.clip(alpha + net.params.learning_rate * (net.params.target_rate - spikes), 0, 1)
    np.testing.assert_allclose(net.alpha, alpha, atol=1e-11)


def test_a_spike_reaches_each_target_at_its_own_alpha_and_nobody_else():
    graph, fired = np.zeros((40, 40)), np.zeros(40)
    graph[10:30, 3] = 1
    net = Homeostatic(graph=graph, seed=1, input_share=0, learning_rate=0)
    net.alpha = alpha = np.linspace(0, 0.6, 40)
    for _ in range(4000):
        net.spikes = np.arange(40) == 3
        net.advance(1)
        fired += net.spikes
    expected = 4000 * alpha * graph[:, 3]
    assert (np.abs(fired - expected) <= 4.5 * np.sqrt(expected)).all()


def test_a_stimulus_is_a_chance_of_firing():
    net = Homeostatic(100, seed=1, input_share=0, learning_rate=0)
    drive = np.tile(np.repeat([-1, 0, 0.25, 1], 25), (2000, 1))
    rates = poise.run(net, 2000, stimulus=drive, record={"spikes": True}).raster().mean(axis=0)
    assert rates.reshape(4, 25).mean(axis=1) == pytest.approx([0, 0, 0.25, 1], abs=0.01)


@pytest.mark.parametrize("share", [1, 0.3, 0.05])
def test_it_organises_itself_to_one_less_its_input_share(share):
    net = Homeostatic(
        2000, degree=20, input_share=share, target_rate=0.005, learning_rate=2e-5, seed=1
    )
    assert net.branching() == 0
    recording = poise.run(net, net.usual_steps())
    assert recording.activity[-(10**6) :].mean() == pytest.approx(10, rel=0.02)
    assert recording.branching[-1000:].mean() == pytest.approx(1 - share, abs=0.02)
    assert poise.perturb(net, flips=500).growth == pytest.approx(1 - share, abs=0.03)


def test_the_random_graph_gives_each_unit_distinct_targets_other_than_itself():
    graph = Homeostatic(500, degree=40, seed=1).graph
    assert (graph.sum(axis=0) == 40).all() and not graph.diagonal().any()
    assert graph.sum(axis=1).var() == pytest.approx(40 * (1 - 40 / 499), rel=0.25)
    assert Homeostatic(5, seed=1).graph.sum() == 20


def test_a_graph_may_be_dense_sparse_or_networkx():
    dense = np.eye(4, k=-1)
    chain = nx.DiGraph([(2, 3), (0, 1), (1, 2)])
    for given in (dense, dense.tolist(), sparse.csr_matrix(-3 * dense), chain):
        np.testing.assert_array_equal(Homeostatic(graph=given).graph.toarray(), dense)
    assert Homeostatic(graph=nx.path_graph("abc")).graph.sum() == 4
    assert not poise.run(Homeostatic(graph=np.zeros((3, 3)), input_share=0), 10).activity.any()


@pytest.mark.parametrize("case", CASES)
def test_it_resumes_bit_for_bit_however_it_is_split(case, tmp_path):
    changes = {"input_share": 0.5, "learning_rate": 1e-4}
    phases = [poise.Phase(777), poise.Phase(5000, stimuli.Uniform(low=-1, high=0.05), changes)]
    record = poise.Record(observe=9, every=50)
    whole = poise.run(CASES[case](1), phases, record=record)
    poise.run(
        CASES[case](1),
        [phases[0], poise.Phase(13, phases[1].stimulus, changes)],
        record=record,
        to=tmp_path,
    )
    assert_same_run(poise.resume(tmp_path, until=5777), whole)


def test_flips_are_exact_where_every_spike_is_passed_on():
    graph = np.random.default_rng(1).random((60, 60)) < 0.025
    net = Homeostatic(graph=graph, seed=1, input_share=0, learning_rate=0)
    net.alpha, net.spikes = 1, np.arange(60) % 3 == 0
    plain, twins = net.spikes.astype(bool), net.spikes.astype(bool) ^ np.eye(60, dtype=bool)
    for distances in net.flip_distances(np.arange(60), 12, None).T:
        np.testing.assert_array_equal(distances, (twins != plain).sum(axis=1))
        plain, twins = graph @ plain, twins @ graph.T


def test_the_command_reports_beside_the_theory_and_says_when_it_has_not_settled(cli, tmp_path):
    flags = ["run", "homeostatic", "--n", 1000, "--input-share", 0.1, "--seed", 1, "--json"]
    settled = ["--start-branching", 0.9, "--steps", 200_000, "--out", tmp_path / "a"]
    summary = json.loads(cli(*flags, *settled)[1])
    assert summary["verdict"] == "subcritical" and summary["theory"]["branching"] == 0.9
    assert summary["measures"]["timescale"] == pytest.approx(9.5, rel=0.15)
    assert "theory in brackets" in summary["findings"][1]
    early = json.loads(cli(*flags, "--steps", 5000, "--out", tmp_path / "b")[1])
    assert "has not settled" in early["findings"][0]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"n": 10, "degree": 10}, "at most n − 1"),
        ({"input_share": 2000}, "chance of an input"),
        ({"graph": np.ones((2, 3))}, "square"),
        ({"graph": np.ones((3, 3)), "n": 4}, r"\(4, 4\)"),
        ({"graph": np.ones((3, 3)), "degree": 2}, "has its own"),
        ({"graph": np.full((3, 3), np.nan)}, "holds nan"),
        ({"graph": "ring"}, "a matrix"),
        ({"n": 10**8, "degree": 10**6}, "memory"),
    ],
)
def test_bad_input_is_named(given, message):
    with pytest.raises(InputError, match=message):
        Homeostatic(**given)
