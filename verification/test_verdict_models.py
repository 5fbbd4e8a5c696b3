"""What the verdict finds on poise's own models at their defaults: neither sits at a spread of 1."""

import pytest

import poise
from poise.analysis import assess
from poise.running.perturbation import perturb

MODELS = {
    "SORN": (poise.Sorn, 2_000_000, 3_000_000),
    "Rewiring": (poise.Rewiring, 1_000_000, 1_000_000),
}


@pytest.mark.parametrize("name", MODELS)
def test_neither_model_is_called_critical(name):
    build, transient, steps = MODELS[name]
    verdicts = []
    print("\n\n| Model | Seed | Activity alone | Spread of a flip | Unhealed | With flips |")
    for seed in range(1, 6):
        network = build(seed=seed)
        activity = poise.run(network, transient + steps).activity[transient:]
        flips = perturb(network)
        alone, direct = assess(activity), assess(activity, perturbation=flips)
        spread = "{:.2f} to {:.2f}".format(*flips.branching_interval)
        print(
            f"| {name} | {seed} | {alone.verdict} | {spread} | {flips.unhealed:.0%} | "
            f"{direct.verdict} | {alone.reasons[0]}"
        )
        verdicts += [alone.verdict, direct.verdict]
    assert "critical" not in verdicts
