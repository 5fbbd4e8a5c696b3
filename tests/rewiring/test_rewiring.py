import copy

import networkx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from recordings import assert_same_run
from rewiring_reference import ReferenceRewiring
from scipy import stats
from scipy.special import expit

import poise
from poise import stimuli

QUICK = {"window": 12, "average_rate": 0.2, "margin": 0.1, "rewire_every": 2, "start_activity": 0.4}


def assert_follows(net, steps, drive=None, noisy=False):
    slow = ReferenceRewiring(net)
    for step in range(steps):
        net.advance(1, None if drive is None else drive[step : step + 1])
        slow.advance(0.0 if drive is None else drive[step], noisy)
        assert np.array_equal(np.atleast_2d(net.spikes), slow.on), f"states differ at {step}"
        if step % 7 == 0:
            assert np.array_equal(net.weights.toarray(), slow.w), f"links differ at {step}"
    return slow.moves


@pytest.mark.parametrize("form", [{}, {"form": "average", "batch": 3}], ids=["window", "average"])
class TestAgainstReference:
    def test_without_noise(self, form):
        net = poise.Rewiring(70, seed=1, beta=1e6, start_exc=3, start_inh=1, **QUICK, **form)
        moves = assert_follows(net, 1500)
        assert min(moves["+1"], moves["-1"], moves["lost"]) > 20

    def test_with_the_same_noise_and_input(self, form):
        net = poise.Rewiring(70, seed=2, beta=6, start_exc=12, start_inh=9, **QUICK, **form)
        drive = np.random.default_rng(0).normal(0, 0.1, (800, 70))
        moves = assert_follows(net, 800, drive, noisy=True)
        assert min(moves["+1"], moves["-1"], moves["lost"]) > 10

    def test_from_a_dense_start_where_no_source_is_free(self, form):
        net = poise.Rewiring(20, seed=3, start_dense=True, **QUICK, **form)
        assert assert_follows(net, 300, noisy=True)["overwritten"] > 10

    def test_from_a_matrix_with_self_connections(self, form):
        weights = np.random.default_rng(0).uniform(-1, 1, (12, 12))
        net = poise.Rewiring(weights=weights, seed=4, **QUICK, **form)
        np.testing.assert_allclose(net.weights.toarray(), weights, atol=1e-9)
        assert_follows(net, 600, noisy=True)


@pytest.mark.parametrize(("beta", "threshold"), [(0, 0.5), (1, 0.5), (3, 0), (4, 0.5), (6.7, 0.3)])
def test_firing_frequencies_are_the_sigmoid_of_the_field(beta, threshold):
    """The last two settings take the rare-flip path, and at θ = 0.3 it must thin its candidates."""
    options = {"beta": beta, "threshold": threshold, "start_exc": 1, "start_inh": 0.7}
    net = poise.Rewiring(100, seed=1, rewiring=False, **options)
    raster = poise.run(net, 40_000, record={"spikes": True}).raster()
    fields = raster[:-1] @ net.weights.T
    for field in (-1, 0, 1, 2):
        fired, chance = raster[1:][fields == field], expit(2 * beta * (field - threshold))
        assert fired.size > 300
        assert stats.binomtest(int(fired.sum()), fired.size, chance).pvalue > 1e-4


def test_input_to_a_few_nodes_moves_their_sigmoid_and_no_other():
    net = poise.Rewiring(100, seed=1, beta=4.5, rewiring=False, start_exc=1, start_inh=0.7)
    drive = np.zeros((40_000, 100))
    drive[:, [3, 64, 99]], drive[:, [10, 70]] = 0.4, -0.6
    shown = stimuli.Array(drive)
    raster = poise.run(net, len(drive), stimulus=shown, record={"spikes": True}).raster()
    fields = raster[:-1] @ net.weights.T
    for field, own in ((0, 0), (0, 0.4), (0, -0.6), (1, 0)):
        fired = raster[1:][(fields == field) & (drive[1:] == own)]
        chance = expit(9 * (field + own - 0.5))
        assert fired.size > 10_000
        assert stats.binomtest(int(fired.sum()), fired.size, chance).pvalue > 1e-4


def test_input_to_a_few_nodes_follows_the_reference_without_noise():
    net = poise.Rewiring(70, seed=2, beta=1e6, start_exc=3, start_inh=1, **QUICK)
    rng = np.random.default_rng(0)
    assert_follows(net, 800, rng.normal(0, 1, (800, 70)) * (rng.random((800, 70)) < 0.05))


def test_rare_flips_fall_on_all_nodes_alike():
    net = poise.Rewiring(30, seed=1, beta=5, rewiring=False)
    counts = poise.run(net, 300_000, record={"spikes": True}).raster().sum(axis=0)
    assert stats.chisquare(counts).pvalue > 0.001


@given(
    st.sampled_from([{}, {"form": "average", "batch": 2}, {"start_dense": True}]),
    st.sampled_from([2, 5, 30]),
    st.integers(2, 40),
    st.lists(st.integers(0, 400), min_size=2, max_size=5),
)
def test_any_chunking_gives_the_same_bits(options, beta, n, chunks):
    whole, pieces = (poise.Rewiring(n, seed=n, beta=beta, **QUICK, **options) for _ in range(2))
    expected = whole.advance(sum(chunks), spikes=True)["spikes"]
    rows = []
    for steps in chunks:
        rows.append(pieces.advance(steps, spikes=True)["spikes"])
        pieces = copy.deepcopy(pieces)
    np.testing.assert_array_equal(np.concatenate(rows), expected)
    np.testing.assert_equal(pieces.state(), whole.state())


@pytest.mark.parametrize("form", [{}, {"form": "average", "batch": 3}])
def test_a_resumed_run_equals_an_unbroken_one(form, tmp_path):
    stimulus = stimuli.Symbols("abc", onset=3000, end=5000)
    options = {"stimulus": stimulus, "record": {"weights_every": 3000, "spikes": True}}
    poise.run(poise.Rewiring(100, seed=1, **form), 4321, to=tmp_path, **options)
    unbroken = poise.run(poise.Rewiring(100, seed=1, **form), 20_000, **options)
    assert_same_run(poise.resume(tmp_path, 20_000), unbroken)


def test_it_organises_itself_and_an_unevolved_network_does_not():
    def branching(**options):
        net = poise.Rewiring(256, seed=1, start_exc=4, start_inh=4, start_activity=0.3, **options)
        return poise.run(net, 4_000_000 if net.params.rewiring else 20_000).branching

    assert 1.05 < branching()[2000:].mean() < 1.2
    assert not 1.05 < branching(rewiring=False)[10:].mean() < 1.2


def test_a_network_that_never_fires_fills_up_without_overrunning():
    net = poise.Rewiring(40, seed=1, beta=30, rewire_every=1)
    assert not poise.run(net, 20_000).activity.any()
    assert net.degrees == (39, 0) and not net.weights.diagonal().any()


def test_branching_and_avalanches_are_those_of_flipped_copies():
    net = poise.Rewiring(60, seed=1, start_exc=2, start_inh=1, start_activity=0.4)
    net.advance(50)
    w, distances = net.weights.toarray(), []
    twins, plain = net.spikes ^ np.eye(60, dtype=int), net.spikes
    for _ in range(31):
        distances.append((twins != plain).sum(axis=1))
        twins, plain = twins @ w.T > 0.5, w @ plain > 0.5
    np.testing.assert_array_equal(net.flip_distances(np.arange(60), 30, None).T, distances)
    assert net.branching() == pytest.approx(distances[1].mean())


def test_start_degrees_are_exact_and_links_can_be_added_and_removed():
    net = poise.Rewiring(200, seed=1, start_exc=2.5, start_inh=1)
    assert net.degrees == (2.5, 1) and not net.weights.diagonal().any()
    net.remove_links(600)
    assert net.weights.nnz == 100
    net.remove_links(1000)
    net.add_links(400, -1)
    assert net.degrees == (0, 2)


def test_graphml_opens_with_the_same_links(tmp_path):
    net = poise.Rewiring(30, seed=1, start_exc=2, start_inh=1)
    net.write_graphml(tmp_path / "net.graphml")
    graph = networkx.read_graphml(tmp_path / "net.graphml")
    np.testing.assert_array_equal(networkx.to_numpy_array(graph).T, net.weights.toarray())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weights": np.full((3, 3), 2)}, "weights holds 2.0.* −1 to 1"),
        ({"weights": np.full((3, 3), np.nan)}, "weights holds nan"),
        ({"weights": np.zeros((3, 4))}, r"shape \(3, 4\)"),
        ({"weights": np.zeros((3, 3)), "start_exc": 1}, "not allowed with start_exc"),
        ({"n": 5, "start_exc": 9}, "at most n − 1 = 4"),
        ({"batch": 4}, "form = 'average'"),
        ({"beta": -1}, "beta = -1"),
        ({"n": 10**6, "start_dense": True}, "links are not allowed"),
    ],
)
def test_bad_settings_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        poise.Rewiring(**options)
