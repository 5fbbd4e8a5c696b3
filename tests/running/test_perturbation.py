import numpy as np
import pytest

import poise
from poise import stimuli


def test_a_chain_gives_its_known_sizes_and_durations():
    found = poise.perturb(poise.Rewiring(weights=np.eye(5, k=-1), seed=1), snapshots=1, flips=500)
    np.testing.assert_array_equal(found.size, found.duration)
    assert set(found.size) == {1, 2, 3, 4, 5} and found.unhealed == 0
    assert found.branching_interval[0] < 0.8 < found.branching_interval[1]


def test_a_ring_never_heals():
    ring = poise.Rewiring(weights=np.roll(np.eye(5), 1, axis=0), seed=1, rewiring=False)
    found = poise.perturb(ring, snapshots=3, flips=10)
    assert (found.branching, found.unhealed, found.size.size) == (1, 1, 0)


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


@pytest.mark.parametrize("kind", [poise.Sorn, poise.Rewiring])
def test_measuring_leaves_the_model_as_it_is_and_repeats(kind):
    net = kind(50, seed=1)
    net.advance(30_000)
    before = net.state()
    first, second = (poise.perturb(net, snapshots=3, flips=20) for _ in range(2))
    np.testing.assert_equal(net.state(), before)
    np.testing.assert_equal(vars(first), vars(second))
    assert net.step == 30_000
