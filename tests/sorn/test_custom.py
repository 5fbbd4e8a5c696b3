import numpy as np
import pytest
from sorn_reference import assert_follows

import poise
from poise.sorn import active, get_weight, set_weight


def coincidence(rate):
    def strengthen(net, step):
        for post in active(net.exc.now):
            for pre in active(net.exc.now):
                old = get_weight(net.ee, post, pre)
                if old > 0:
                    set_weight(net.ee, post, pre, old + rate)

    return strengthen


def raise_thresholds(net, step):
    change = np.full(3, 0.001)  # a rule may allocate
    net.inh.threshold[step % 10] += change[0]


def test_own_rules_follow_their_equations():
    def expected(slow, x_new):
        slow.ee += 0.01 * np.outer(x_new, x_new) * (slow.ee > 0)
        slow.t_i[slow.step % 10] += 0.001

    net = poise.Sorn(50, seed=1, rules=[coincidence(0.01), raise_thresholds])
    assert_follows(net, 400, own_rule=expected)


def test_an_own_activation_sets_the_chance_of_firing():
    net = poise.Sorn(100, seed=1, gain=0, activation=lambda drive: min(max(drive, 0.0), 1.0))
    net = net.frozen()
    net.w_ei = np.zeros((100, 20))
    net.thresholds = np.r_[np.repeat([0.5, -0.2, -0.7, -3], 25), np.zeros(20)]
    rates = poise.run(net, 8000, record={"spikes": True}).raster().mean(axis=0)
    np.testing.assert_allclose(rates.reshape(4, 25).mean(axis=1), [0, 0.2, 0.7, 1], atol=0.005)
    assert not rates[:25].any() and (rates[75:] == 1).all()
    with pytest.raises(ValueError, match="probability"):
        poise.run(poise.Sorn(20, activation=lambda drive: 2.0), 1)


def test_a_run_resumes_only_with_the_same_rule(tmp_path):
    def network():
        return poise.Sorn(40, seed=1, rules=[coincidence(0.01)])

    poise.run(network(), 500, to=tmp_path)
    for wrong in ({}, {"rules": [coincidence(0.02)]}):
        with pytest.raises(ValueError, match=r"strengthen\(rate=0.01\)"):
            poise.resume(tmp_path, 1000, **wrong)
    resumed = poise.resume(tmp_path, 1000, rules=[coincidence(0.01)])
    np.testing.assert_array_equal(resumed.activity, poise.run(network(), 1000).activity)


def test_mistakes_in_a_rule_raise_errors():
    with pytest.raises(IndexError):
        poise.run(poise.Sorn(20, rules=[raise_thresholds]), 10)
    with pytest.raises(ValueError, match=r"Give: rule\(net, step\)"):
        poise.run(poise.Sorn(20, rules=[lambda net, step: net.no_such_field]), 10)
    with pytest.raises(ValueError, match=r"Give: rule\(net, step\)"):
        poise.run(poise.Sorn(20, rules=[lambda net: None]), 10)
