import numpy as np
import pytest
from known_networks import KNOWN

import poise
from poise import stimuli


def verdict(flips):
    return poise.analysis.assess([0], perturbation=flips).verdict


def test_a_chain_gives_its_known_sizes_and_durations():
    found = poise.perturb(poise.Rewiring(weights=np.eye(5, k=-1), seed=1), snapshots=1, flips=500)
    np.testing.assert_array_equal(found.size, found.duration)
    assert set(found.size) == {1, 2, 3, 4, 5} and found.unhealed == 0
    assert found.branching_interval[0] < 0.8 < found.branching_interval[1]


def test_a_ring_never_heals():
    ring = poise.Rewiring(weights=np.roll(np.eye(5), 1, axis=0), seed=1, rewiring=False)
    found = poise.perturb(ring, snapshots=3, flips=10)
    assert (found.branching, found.growth, found.unhealed, found.size.size) == (1, 1, 1, 0)
    assert verdict(found) == "ambiguous"


def test_sorn_distances_are_those_of_frozen_twins_with_the_same_noise_and_input():
    net = poise.Sorn(60, seed=1, gain=2)
    net.advance(2000)
    drive = stimuli.Gaussian(sd=0.1).drive(2000, 50, 60, seed=1)

    def raster(unit):
        twin = net.frozen()
        twin.spikes = net.spikes ^ (np.arange(72) == unit)
        return poise.run(twin, 50, stimulus=drive, record={"spikes": True}).raster()

    expected = np.array([(raster(unit) != raster(-1)).sum(axis=1) for unit in range(60)])
    assert expected[:, 9].any() and not expected[:, 9].all()
    np.testing.assert_array_equal(net.flip_distances(np.arange(60), 50, drive)[:, 1:], expected)


@pytest.mark.parametrize("kind", [poise.Sorn, poise.Rewiring, poise.Homeostatic])
def test_measuring_leaves_the_model_as_it_is_and_repeats(kind):
    net = kind(50, seed=1)
    net.advance(30_000)
    before = net.state()
    first, second = (poise.perturb(net, snapshots=3, flips=20) for _ in range(2))
    np.testing.assert_equal(net.state(), before)
    np.testing.assert_equal(vars(first), vars(second))
    assert net.step == 30_000


@pytest.mark.parametrize("name", KNOWN)
def test_networks_of_known_kind_get_their_true_verdicts(name):
    build, truth = KNOWN[name]
    flips = poise.perturb(build(1))
    assert verdict(flips) == truth and (flips.growth > 1) == (truth == "supercritical")


def test_the_first_step_can_point_the_wrong_way():
    hub, core = (poise.perturb(KNOWN[name][0](1)) for name in ("a hub", "a chaotic core"))
    assert hub.branching_interval[0] > 1 > core.branching_interval[1]


def test_one_step_gives_no_growth_and_no_verdict():
    flips = poise.perturb(poise.Sorn(50, seed=1), snapshots=2, horizon=1)
    assert np.isnan(flips.growth) and flips.branching > 0
    assert verdict(flips) == "insufficient-data"


def test_snapshots_that_are_close_together_get_an_interval_that_allows_for_drift():
    net = poise.Rewiring(256, seed=1)
    poise.run(net, 1_000_000)
    now, long_run = (poise.perturb(net, spacing=1, flips=400, drift=each) for each in (0, None))
    assert now.growth == long_run.growth and (now.long_run, long_run.long_run) == (False, True)
    assert np.ptp(long_run.growth_interval) > 2 * np.ptp(now.growth_interval)


@pytest.mark.parametrize(("threshold", "condition"), [(5, "silent"), (-5, "saturated")])
def test_a_report_flags_a_network_that_is_stuck(tmp_path, threshold, condition):
    net = poise.Rewiring(50, seed=1, threshold=threshold, rewiring=False)
    report = poise.report_run(poise.run(net, 3000), tmp_path)
    assert any(f"The network is {condition}." in each for each in report.findings)
    assert "flipped and an unflipped twin" in report.path.read_text()
    assert poise.perturb(poise.Sorn(50, seed=1), snapshots=2).condition is None


def test_a_network_that_stays_active_without_input_is_supercritical_although_flips_fade():
    net = poise.Homeostatic(2000, seed=1, start_branching=1.2, learning_rate=0)
    net.advance(2000)
    flips = poise.perturb(net, snapshots=8, spacing=100, drift=0)
    assert flips.growth < 0.9
    assert poise.analysis.assess([0], perturbation=flips).verdict == "supercritical"
