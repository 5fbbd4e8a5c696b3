import numpy as np
import pytest

import poise
from poise.stimuli import Symbols, Trials


@pytest.mark.parametrize(
    "stimulus",
    [
        Symbols("AB_C", onset=7, end=2500),
        Symbols("AB", units=[[9, 3, 3], []], gain=-2),
        Symbols("AB", units_per_symbol=60),
        Symbols("AB", gain=0),
        Symbols("_"),
        Trials(["AB", "C"], gap=(1, 4)),
    ],
    ids=["timed", "own units", "many units", "no gain", "blank", "trials"],
)
def test_symbols_act_as_their_full_rows_would(stimulus):
    net = poise.Rewiring(200, seed=1, start_exc=1.0, beta=4.0)
    twin = net.copy()
    activity = poise.run(net, 3000, stimulus=stimulus).activity
    assert np.array_equal(activity, twin.advance(3000, stimulus.drive(0, 3000, 200, 1))["activity"])
    assert np.array_equal(net.spikes, twin.spikes) and not (net.weights != twin.weights).nnz
