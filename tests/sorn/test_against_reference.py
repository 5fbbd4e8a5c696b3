import numpy as np
import pytest
from sorn_reference import assert_follows

import poise
from poise.sorn import RULES
from poise.sorn.rules import REFRESH_EVERY

pytestmark = pytest.mark.usefixtures("either_layout")
NONE = dict.fromkeys(RULES, False)


def test_the_default_network_follows_the_reference():
    slow = assert_follows(poise.Sorn(seed=1), 1500)
    assert slow.pruned > 100 and slow.grown > 100


@pytest.mark.parametrize("rule", RULES)
def test_each_rule_alone_follows_the_reference_and_acts(rule):
    net = poise.Sorn(70, seed=2, growth_rate=2, **(NONE | {rule: True}))
    net.w_ee, net.w_ei = 0.7 * net.w_ee, 0.9 * net.w_ei
    before = np.r_[net.w_ee.ravel(), net.w_ei.ravel(), net.thresholds]
    assert_follows(net, 600)
    assert np.abs(np.r_[net.w_ee.ravel(), net.w_ei.ravel(), net.thresholds] - before).max() > 9e-4


def test_all_rules_follow_it_through_pruning_growth_empty_rows_and_every_refresh():
    net = poise.Sorn(20, seed=3, stdp_rate=1, istdp_rate=0.03, growth_rate=20, target_rate=0.25)
    slow = assert_follows(net, 2 * 20 * REFRESH_EVERY)
    assert min(slow.pruned, slow.grown, slow.resets, slow.emptied) > 10


def test_a_synapse_that_normalisation_wears_down_is_pruned_on_time():
    net = poise.Sorn(40, seed=4, stdp_rate=0, prune_below=0.02, new_weight=0.3, growth_rate=10)
    assert assert_follows(net, 800).pruned > 50


def test_growth_fills_a_matrix_to_the_last_pair_and_then_stops():
    options = {"structural_plasticity": True, "structural_plasticity_ei": True}
    net = poise.Sorn(30, seed=5, growth_rate=300, **(NONE | options))
    assert assert_follows(net, 300).counted > 0
    assert net.connection_fraction == 1 and net.w_ei.all()


@pytest.mark.parametrize(
    "options",
    [
        {"preset": "text"},
        {"temperature": 0.15},
        {"intrinsic_plasticity_inh": True, "target_rate_inh": 0.2, "target_rate_sd": 0.03},
        {"noise_mean": 0.1, "noise_mean_inh": -0.1, "noise_variance_inh": 0.2, "gain": 1.4},
        {"n_inh": 67, "density_ie": 0.3, "threshold": 0.3, "threshold_inh": 0.2},
        {"input_to_inh": True, "noise_variance": 0},
    ],
    ids=lambda options: next(iter(options)),
)
def test_variants_follow_the_reference_under_input(options):
    net = poise.Sorn(65, seed=6, **options)
    assert_follows(net, 300, np.random.default_rng(0).normal(0, 0.2, (300, net.n_inputs)))


def test_the_text_preset_is_one_equation_with_a_signed_matrix():
    net = poise.Sorn(50, seed=7, preset="text", noise_variance=0, input_to_inh=True)
    for u in np.random.default_rng(0).normal(0.1, 0.3, (200, 60)):
        expected = net.signed_weights @ net.spikes + u - net.thresholds >= 0
        net.advance(1, u[None])
        assert np.array_equal(net.spikes, expected)
