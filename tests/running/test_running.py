import tracemalloc

import numpy as np
import pytest
from recordings import assert_same_run

import poise
from poise import Phase, Record, stimuli
from poise.running import loop

EVERYTHING = Record(spikes=True, every=70, weights_every=450, synapses=[("ei", 3, 1), ("ie", 0, 2)])
PHASES = [
    Phase(700),
    Phase(600, stimuli.Gaussian(), {"stdp": False, "target_rate": 0.2}),
    Phase(700, changes={"stdp": True}),
]


def network():
    return poise.Sorn(40, seed=1)


def test_recording_does_not_change_the_run():
    bare = network()
    activity = bare.advance(2000)["activity"]
    recording = poise.run(network(), 2000, record=EVERYTHING)
    np.testing.assert_array_equal(recording.activity, activity)
    np.testing.assert_equal(recording.model().state(), bare.state())


def test_channels_hold_what_the_network_did():
    recording, net = poise.run(network(), 2000, record=EVERYTHING), network()
    np.testing.assert_array_equal(recording.raster().sum(axis=1), recording.activity)
    np.testing.assert_array_equal(
        recording.raster("spikes_inh").sum(axis=1), recording.activity_inh
    )
    np.testing.assert_array_equal(recording.early_spikes, recording.spikes[:400])
    np.testing.assert_array_equal(recording.late_spikes, recording.spikes[-400:])
    np.testing.assert_array_equal(recording.sample_steps, np.arange(0, 2000, 70))
    np.testing.assert_array_equal(recording.snapshot_steps, np.arange(0, 2000, 450))
    net.advance(210)
    assert recording.connection_fraction[3] == net.connection_fraction
    assert list(recording.synapse_weights[3]) == [net.w_ei[3, 1], net.w_ie[0, 2]]
    np.testing.assert_array_equal(recording.raster()[209], net.spikes[:40])
    net.advance(690)
    np.testing.assert_array_equal(recording.weights("ee", 900).toarray(), net.w_ee)


def test_a_stream_gives_the_run_in_pieces():
    whole = poise.run(network(), 2000, record=EVERYTHING)
    pieces = list(poise.stream(network(), 2000, record=EVERYTHING, chunk=300))
    assert [(piece.start, piece.steps) for piece in pieces[-2:]] == [(1500, 300), (1800, 200)]
    for name in whole.channels:
        if not name.startswith("late_"):
            rows = np.concatenate([getattr(piece, name) for piece in pieces])
            np.testing.assert_array_equal(rows, getattr(whole, name))


def test_phases_are_runs_with_changes_between_them():
    net, activity = network(), []
    for phase in PHASES:
        net.change(**phase.changes)
        activity.extend(poise.run(net, phase.steps, stimulus=phase.stimulus).activity)
    np.testing.assert_array_equal(poise.run(network(), PHASES).activity, activity)


def test_a_folder_holds_the_same_as_memory(tmp_path):
    on_disk = poise.run(network(), PHASES, record=EVERYTHING, to=tmp_path)
    assert_same_run(on_disk, poise.run(network(), PHASES, record=EVERYTHING))
    assert on_disk.info["versions"]["poise"] == poise.__version__


def test_a_run_resumed_from_any_part_equals_an_unbroken_one(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "_HELD_BYTES", 0)
    record = EVERYTHING.model_copy(update={"every": 330})  # each sample ends a part
    unbroken = poise.run(network(), PHASES, record=record)
    poise.run(network(), PHASES, record=record, to=tmp_path)
    parts = sorted(tmp_path.glob("*.h5"))
    assert len(parts) > 10
    monkeypatch.undo()
    for kept in range(len(parts) - 2, 0, -1):
        for part in sorted(tmp_path.glob("*.h5"))[kept:]:
            part.unlink()
        assert not poise.load(tmp_path).finished
        assert_same_run(poise.resume(tmp_path), unbroken)


def test_a_run_made_longer_equals_one_that_was_planned_so(tmp_path):
    poise.run(network(), 0, record=EVERYTHING, to=tmp_path)
    for until in (130, 1900, 2000):
        longer = poise.resume(tmp_path, until)
    assert_same_run(longer, poise.run(network(), 2000, record=EVERYTHING))
    with pytest.raises(ValueError, match=r"until = 10 .* ≥ 2,000"):
        poise.resume(tmp_path, 10)


def test_memory_does_not_grow_with_a_run_on_disk(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "_HELD_BYTES", 100_000)
    poise.run(network(), 10, to=tmp_path / "warm")
    tracemalloc.start()
    recording = poise.run(network(), 1_000_000, record={"spikes": True}, to=tmp_path / "long")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < recording.spikes.nbytes / 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"steps": -5}, "steps = -5 .* ≥ 0"),
        ({"steps": 10**12}, "GB of memory.* to="),
        ({"steps": [Phase(5), Phase(5, changes={"stpd": False})]}, "Did you mean 'stdp'"),
        ({"steps": 5, "record": {"spiks": True}}, "Did you mean 'spikes'"),
        ({"steps": 5, "record": "spikes"}, r"Record\(spikes=True"),
        ({"steps": 5, "record": {"synapses": [("ei", 0, 8)]}}, "pre from 0 to 7"),
    ],
)
def test_a_bad_request_is_refused_before_any_work(arguments, message):
    net = network()
    with pytest.raises(ValueError, match=message):
        poise.run(net, **arguments)
    assert net.step == 0


def test_a_channel_that_was_not_recorded_says_how_to_get_it():
    with pytest.raises(AttributeError, match=r"poise\.Record"):
        _ = poise.run(network(), 5).spikes
