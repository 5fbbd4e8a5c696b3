"""Users' matrices, lesions, and the records of thresholds and synapses."""

import networkx
import numpy as np
import pandas as pd
import pytest
from scipy import io, sparse, stats

import poise
from poise import InputError, Phase, Record
from poise.core import turnover
from poise.readers.matrices import read_matrix
from poise.sorn import set_weight

RING = np.isin((np.arange(70) - np.arange(70)[:, None]) % 70, [1, 2, 3, 69])


class Hebbian(poise.Model):
    def initial_state(self, rng):
        return {"spikes": np.zeros(70, bool), "w": np.zeros((70, 70)), "rate": np.zeros(70)}

    def update(self, state, drive, rng):
        state["spikes"] = rng.random(70) < 0.1 + drive

    def learn(self, state, before, rng):
        state["w"] = np.outer(state["spikes"], before) * 1.0


MODELS = {
    "sorn": lambda: poise.Sorn(70, seed=1, growth_rate=5, structural_plasticity_ei=True),
    "rewiring": lambda: poise.Rewiring(
        70, seed=1, window=3, rewire_every=1, threshold=-0.5, beta=1
    ),
    "notebook": lambda: poise.Rewiring(70, seed=1, preset="notebook", batch=3),
    "homeostatic": lambda: poise.Homeostatic(70, seed=1, target_rate=0.1, start_branching=0.9),
    "own": lambda: Hebbian(seed=1),
}
CUT = [0, 5, 64, 69]


def everywhere(net, step):
    post, pre = step % 70, step // 70 % 70
    if post != pre:
        set_weight(net.ee, post, pre, 0.1)


def test_no_synapse_ever_lies_outside_those_allowed(tmp_path):
    net = poise.Sorn(seed=1, allowed_ee=sparse.csr_array(RING), growth_rate=20, rules=[everywhere])
    poise.run(net, 2000, to=tmp_path, record=Record(turnover=True))
    recording = poise.resume(tmp_path, 6000, rules=[everywhere])
    events = recording.turnover_ee
    assert net.n_exc == 70 and events.size > 300 and RING[events["post"], events["pre"]].all()
    np.testing.assert_array_equal(recording.model(rules=[everywhere]).allowed_ee, RING)
    with pytest.raises(InputError, match="outside allowed_ee"):
        net.w_ee = RING.T


def test_growth_is_even_over_the_allowed_pairs_at_the_usual_rate_for_each():
    net = poise.Sorn(seed=1, allowed_ee=RING, stdp_rate=0, prune_below=1, growth_rate=100)
    lives = poise.run(net, 20_000, record=Record(turnover=True)).lifetimes("ee")
    counts = np.bincount(70 * lives["post"] + lives["pre"], minlength=4900)[RING.ravel()]
    assert counts.mean() == pytest.approx(20_000 * 100 / (200 * 199), rel=0.1)
    assert counts.all() and stats.chisquare(counts).pvalue > 0.001


@pytest.mark.parametrize("form", [np.asarray, sparse.coo_matrix, lambda w: networkx.DiGraph(w.T)])
def test_a_matrix_may_be_dense_sparse_or_a_graph(form):
    weights = RING / 4
    np.testing.assert_array_equal(poise.Sorn(w_ee=form(weights)).w_ee, weights)
    np.testing.assert_array_equal(poise.Rewiring(weights=form(weights)).weights.toarray(), weights)
    np.testing.assert_array_equal(poise.Homeostatic(graph=form(weights)).graph.toarray(), RING)


WRITERS = {
    "w.npy": np.save,
    "w.npz": lambda path, w: sparse.save_npz(path, sparse.csr_array(w)),
    "w.mtx": lambda path, w: io.mmwrite(path, sparse.coo_array(w)),
    "w.graphml": lambda path, w: networkx.write_graphml(networkx.DiGraph(w.T), path),
    "w.txt": np.savetxt,
    "pandas.csv": lambda path, w: pd.DataFrame(w).to_csv(path),
    "no index.CSV": lambda path, w: pd.DataFrame(w).to_csv(path, index=False),
    "named.csv": lambda path, w: (
        pd.DataFrame(w)
        .rename(index="u{}".format, columns="u{}".format)
        .to_csv(path, sep=";", decimal=",")
    ),
}


@pytest.mark.parametrize("name", WRITERS)
def test_a_matrix_is_read_as_users_save_it(name, tmp_path):
    WRITERS[name](tmp_path / name, RING / 4)
    np.testing.assert_array_equal(read_matrix(tmp_path / name).toarray(), RING / 4)


def test_matrices_and_lesions_by_flag_and_in_toml(cli, tmp_path):
    np.save(tmp_path / "ring.npy", RING)
    np.save(tmp_path / "w.npy", RING / 4)
    config = tmp_path / "run.toml"
    config.write_text('allowed_ee = "ring.npy"\n[[phases]]\nsteps = 50\nlesion = [3]')
    flags = ["--config", config, "--w-ee", tmp_path / "w.npy", "--out", tmp_path / "run"]
    assert cli("run", "sorn", *flags)[0] == 0
    net = poise.load(tmp_path / "run").model()
    assert net.lesioned.tolist() == [3] and net.w_ee[RING].mean() > 0.2
    assert "holds no matrix" in cli("run", "rewiring", "--weights", config)[2]


@pytest.mark.parametrize("kind", MODELS)
def test_a_lesion_lasts_under_input_and_across_a_resume(kind, tmp_path):
    strong, record = poise.stimuli.Uniform(low=-1, high=1.5), Record(spikes=True, every=None)
    phases = [Phase(100), Phase(200, strong, lesion=CUT)]
    poise.run(MODELS[kind](), phases, record=record, to=tmp_path)
    resumed = poise.resume(tmp_path, 1000)
    whole = poise.run(MODELS[kind](), [phases[0], Phase(900, strong, lesion=CUT)], record=record)
    np.testing.assert_array_equal(resumed.spikes, whole.spikes)
    assert np.flatnonzero(~resumed.raster()[100:].any(axis=0)).tolist() == CUT
    net = resumed.model().copy()
    links = sparse.csr_array(next(iter(net.matrices().values()))).toarray()
    assert links.any() and not links[CUT].any() and not links[:, CUT].any()
    assert net.lesioned.tolist() == CUT and np.isfinite(
        poise.perturb(net, snapshots=1, flips=3).growth
    )


def test_an_inhibitory_unit_is_numbered_as_in_spikes_and_thresholds_of_lesioned_units_stay():
    net = poise.Sorn(50, seed=1, intrinsic_plasticity_inh=True)
    net.lesion([2, 53])
    before = net.thresholds[[2, 53]]
    recording = poise.run(net, [Phase(500, changes={"target_rate": 0.2})], record={"spikes": True})
    assert not recording.raster("spikes_inh")[:, 3].any()
    assert not net.w_ei[:, 3].any() and not net.w_ie[3].any() and not net.w_ie[:, 2].any()
    np.testing.assert_array_equal(net.thresholds[[2, 53]], before)


@pytest.mark.parametrize("units", [[84], [-1], [1.5], "all", [[1, 2]]])
def test_a_lesion_of_no_unit_is_refused_before_the_run(units):
    net = poise.Sorn(70)
    with pytest.raises(InputError, match="units from 0 to 83"):
        poise.run(net, [Phase(10), Phase(10, lesion=units)])
    assert net.step == 0


@pytest.mark.parametrize("kind", ["sorn", "rewiring", "notebook", "own"])
def test_births_and_deaths_are_those_that_polling_sees(kind):
    net, polled = MODELS[kind](), []
    phases = [Phase(150), Phase(150, lesion=CUT)]
    recording = poise.run(net.copy(), phases, record=Record(turnover=True))
    for step in range(300):
        for act in (lambda step=step: step == 150 and net.lesion(CUT), lambda: net.advance(1)):
            before = turnover.existing(net.matrices())
            act()
            polled.append(turnover.between(before, turnover.existing(net.matrices()), step))
    for name in polled[0]:
        expected = np.concatenate([each[name] for each in polled]).tolist()
        found = getattr(recording, name).tolist()
        # Two rows of a batch may make and undo one link within a step.
        assert {*expected} <= {*found} and len(found) - len(expected) <= 2 * (kind == "notebook")
    assert sum(getattr(recording, name).size for name in polled[0]) > 30


def test_a_full_journal_loses_nothing():
    net = poise.Sorn(seed=1, growth_rate=300, prune_below=0.5)
    before = np.count_nonzero(net.w_ee)
    born = net.advance(500, turnover=True)["turnover_ee"]["born"]
    assert born.size > 200_000 and before + 2 * born.sum() - born.size == np.count_nonzero(net.w_ee)


def test_lifetimes_pair_each_birth_with_its_death():
    rows = turnover.events([1, 2, 5, 7, 9], [0, 3, 3, 0, 3], [1, 4, 4, 1, 4], [0, 1, 0, 1, 1])
    lives = [(3, 4, 2, 3, True), (0, 1, 7, 13, False), (3, 4, 9, 11, False)]
    assert turnover.lifetimes(rows, 20).tolist() == lives


def test_thresholds_are_sampled_and_a_misspelt_quantity_is_named():
    net = poise.Sorn(50, seed=1)
    recording = poise.run(net, 1500, record=Record(per_unit="thresholds"))
    assert recording.thresholds.shape == (151, 60)
    np.testing.assert_array_equal(recording.thresholds[-1], net.thresholds)
    with pytest.raises(InputError, match="Did you mean 'thresholds'"):
        poise.run(net, 1, record=Record(per_unit=["threshold"]))


def heaviside(drive):
    return 1.0 if drive >= 0 else 0.0


def test_a_step_as_the_activation_under_noise_is_the_plain_network():
    own = poise.Sorn(50, seed=1, activation=heaviside, noisy_activation=True)
    np.testing.assert_array_equal(
        *(poise.run(net, 2000).activity for net in (own, poise.Sorn(50, seed=1)))
    )


def test_named_columns_and_numbered_nodes_keep_their_units(tmp_path):
    frame = pd.DataFrame(RING / 4).rename(index="u{}".format, columns="u{}".format).iloc[:, ::-1]
    frame.to_csv(tmp_path / "w.csv")
    graph = networkx.DiGraph(sorted(zip(*1 + np.argwhere(RING).T[::-1], strict=True))[::-1])
    for given in (frame, read_matrix(tmp_path / "w.csv"), graph):
        np.testing.assert_array_equal(poise.Sorn(allowed_ee=given).allowed_ee, RING)
