import numpy as np
import pytest
from rewiring_reference import logistic_noise

import poise
from poise import draws
from poise.plots import runs


@pytest.mark.parametrize("batch", [1, 3])
def test_the_preset_follows_the_literal_rule(batch):
    net = poise.Rewiring(preset="notebook", batch=batch, seed=1)
    on, average, links = np.zeros((batch, 32)), np.zeros((batch, 32)), np.zeros((32, 32))
    for step in range(1000):
        on = 1.0 * (2 * on @ links.T + logistic_noise(1, step, batch, 32) > 0)
        average = 0.1 * on + 0.9 * average
        key = np.uint64(draws.bits(draws.stream_key(1, "rewiring"), step))
        for row in range(batch):
            node, source = (int(32 * draws.uniform(key, 2 * row + which)) for which in (0, 1))
            links[node, source] = int(average[row, node] < 0.2) - int(average[row, node] > 0.8)
    net.advance(1000)
    np.testing.assert_array_equal(net.weights.toarray(), links)
    np.testing.assert_array_equal(np.atleast_2d(net.spikes), on)
    assert np.count_nonzero(links) > 5


def test_its_figure_has_a_panel_for_each_snapshot():
    net = poise.Rewiring(preset="notebook", seed=1)
    figure = runs.link_history(poise.run(net, 600, record={"weights_every": 100}))
    _, counts = figure.axes[-1].get_title().split("\n")
    kept, gained, _ = (int(part.split()[0]) for part in counts.split(", "))
    assert len(figure.axes) == 6 and kept + gained == net.weights.nnz
