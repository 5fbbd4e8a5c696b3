from types import SimpleNamespace

import numpy as np
import pytest
from waiting import until

import poise
from poise.lab.live import Simulation, Worker
from poise.lab.live.trail import Trail
from poise.running.single_flips import follow_flip


def test_avalanches_that_span_turns_are_those_of_the_whole_run():
    simulation = Simulation("sorn", 1)
    for steps in np.random.default_rng(0).integers(1, 40, 200).tolist():
        simulation.advance(steps)
    whole = poise.run(poise.Sorn(seed=1), simulation.model.step)
    found, expected = simulation.avalanches(), poise.analysis.avalanches(whole.activity, 10)
    np.testing.assert_array_equal(found.size, expected.size)
    np.testing.assert_array_equal(simulation.trail.recent["spikes"], whole.late_spikes[-300:])


def test_the_trail_stays_bounded_and_keeps_a_dip():
    trail, values = Trail(), np.random.default_rng(0).random(20_000)
    values[777] = -5
    for step, value in enumerate(values):
        trail.add_sample(step, {"degree": value})
    steps, kept = trail.series("degree")
    assert steps.size <= 600 and steps[[0, kept.argmin(), -1]].tolist() == [0, 777, 19_999]
    np.testing.assert_array_equal(trail.series("degree", recent=True)[1], values[-500:])


def test_only_what_falls_off_as_a_power_law_gets_a_fit():
    simulation = Simulation("sorn", 1)
    law = poise.analysis.sample_power_law(1.5, 3000, xmin=10, discrete=True, seed=0)
    fits = [
        simulation.fit(SimpleNamespace(size=own), "size") for own in (law, law[:50], np.arange(900))
    ]
    assert fits[0].exponent == pytest.approx(1.5, abs=0.05)
    assert fits[1:] == ["too few to fit", "no power law fits"]


def test_a_refused_change_leaves_the_worker_and_the_script_sound():
    worker = Worker(lambda: Simulation("sorn", 1), speed=100)
    with pytest.raises(ValueError, match="gain = -1"):
        worker.ask(lambda: worker.simulation.change("gain", gain=-1)).result(60)
    assert "gain" not in worker.ask(lambda: worker.simulation.script()).result(60)
    worker.stop()
    worker.thread.join(60)
    assert not worker.thread.is_alive()


@pytest.mark.parametrize("threshold", [0.5, 0])
def test_a_followed_flip_is_the_one_that_is_measured(threshold):
    net = poise.Rewiring(
        50, seed=1, start_exc=1.5, start_inh=1, start_activity=0.3, threshold=threshold
    )
    for unit, distances in enumerate(net.flip_distances(np.arange(50), 30, None)):
        seen = follow_flip(net, unit, 30).differs.sum(axis=1)
        np.testing.assert_array_equal(np.pad(seen, (0, 31 - seen.size)), distances)


def test_an_error_in_a_turn_pauses_the_worker_and_later_calls_are_answered():
    worker = Worker(lambda: Simulation("sorn", 1), speed=100)
    worker.ask(lambda: setattr(worker.simulation, "stimulus", "no stimulus")).result(60)
    worker.ask(lambda: setattr(worker, "running", True)).result(60)
    until(lambda: worker.failure)
    assert worker.ask(lambda: worker.running).result(60) is False
    assert "no stimulus" in str(worker.failure)
    worker.stop()
    with pytest.raises(RuntimeError, match="stopped"):
        worker.ask(list).result(10)


def test_the_labs_threshold_is_the_reports_also_far_from_the_target_rate(monkeypatch):
    monkeypatch.setattr("poise.lab.live.trail.ACTIVITY_STEPS", 10_000)
    params = {
        "n_exc": 50,
        "intrinsic_plasticity": False,
        "istdp": False,
        "noise_mean": 0.8,
        "noise_mean_inh": -1,
    }
    simulation = Simulation("sorn", 1, **params)
    for _ in range(3):
        simulation.advance(7000)
    activity = poise.run(poise.Sorn(seed=1, **params), 21_000).activity
    np.testing.assert_array_equal(simulation.trail.activity, activity[-10_000:])
    assert simulation.avalanches().threshold == round(activity[-10_000:].mean() / 2) > 5
