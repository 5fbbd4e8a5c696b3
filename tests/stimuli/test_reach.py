import numpy as np
import pytest

import poise
from poise.stimuli import Function, Gaussian, Symbols, Trials


@pytest.mark.parametrize(
    "stimulus",
    [
        Symbols("AB_C", onset=7, end=2500),
        Symbols("AB", units=[[9, 3, 3], []], gain=-2),
        Symbols("AB", units_per_symbol=60),
        Symbols("AB", gain=0),
        Symbols("_"),
        Trials(["AB", "C"], gap=(1, 4)),
        Gaussian(sd=0.5, targets=[150, 2, 70]),
        Symbols("AB")
        + Gaussian(sd=0.5, targets=range(40), onset=100)
        + Function(lambda step: 0.5, targets=[5]),
        Symbols("AB") + Gaussian(sd=0.1),
    ],
    ids=[
        "timed",
        "own units",
        "many units",
        "no gain",
        "blank",
        "trials",
        "aimed",
        "sum",
        "wide sum",
    ],
)
@pytest.mark.parametrize(
    "make",
    [
        lambda: poise.Rewiring(200, seed=1, start_exc=1.0, beta=4.0),
        lambda: poise.Homeostatic(200, seed=1, degree=10, start_branching=0.8),
    ],
    ids=["rewiring", "homeostatic"],
)
def test_an_input_to_few_units_acts_as_its_full_rows_would(make, stimulus):
    net, twin = make(), make()
    activity = poise.run(net, 3000, stimulus=stimulus).activity
    assert np.array_equal(activity, twin.advance(3000, stimulus.drive(0, 3000, 200, 1))["activity"])
    assert all(np.array_equal(own, twin.state()[name]) for name, own in net.state().items())
