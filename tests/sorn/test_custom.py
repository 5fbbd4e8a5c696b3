import pickle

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


@pytest.mark.usefixtures("either_layout")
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


CONSTANTS = """
import numba, numpy as np, types
settings = types.ModuleType("settings")
TABLE = np.zeros(1)
@numba.njit
def helper():
    return RATE
def by_global(net, step):
    net.exc.threshold[0] += RATE
def by_array(net, step):
    net.exc.threshold[0] += TABLE[0]
def by_helper(net, step):
    net.exc.threshold[0] += helper()
def by_module(net, step):
    net.exc.threshold[0] += settings.rate
"""


@pytest.mark.parametrize("rule", ["by_global", "by_array", "by_helper", "by_module"])
def test_a_rule_keeps_the_constants_that_it_had_when_it_joined(rule):
    scope, nets = {"__name__": "users"}, []
    exec(CONSTANTS, scope)
    for rate in (0.0, 0.5):
        scope["RATE"] = scope["TABLE"][0] = scope["settings"].rate = rate
        scope["helper"]()
        nets.append(poise.Sorn(20, seed=1, intrinsic_plasticity=False, rules=[scope[rule]]))
    nets[0], start = pickle.loads(pickle.dumps(nets[0])), nets[0].thresholds[0]
    described = {poise.run(net, 10).info["user_code"]["rules"] for net in nets}
    assert [net.thresholds[0] - start for net in nets] == pytest.approx([0, 5])
    assert len(described) == 2


def lower_targets(net, step):
    net.exc.target[step % 50] *= 0.99


def test_targets_that_a_rule_has_set_outlast_changes_and_resumes(tmp_path):
    def network():
        return poise.Sorn(50, seed=1, rules=[lower_targets])

    changes = {"noise_variance": 0.02, "target_rate": 0.2}
    poise.run(network(), [poise.Phase(3000, changes=changes)], to=tmp_path)
    resumed = poise.resume(tmp_path, 6000, rules=[lower_targets])
    net = network()
    unbroken = poise.run(net, [poise.Phase(6000, changes=changes)])
    np.testing.assert_array_equal(resumed.activity, unbroken.activity)
    net.change(gain=2, target_rate_inh=0.3)
    assert net.target_rates == pytest.approx([0.2 * 0.99**120] * 50 + [0.3] * 10)
    net.change(target_rate=0.1)
    assert (net.target_rates[:50] == 0.1).all()


def test_a_user_may_insist_on_another_rule_but_not_on_none(tmp_path):
    poise.run(poise.Sorn(40, seed=1, rules=[coincidence(0.01)]), 50, to=tmp_path)
    with pytest.raises(ValueError, match="insist=True"):
        poise.resume(tmp_path, 100, rules=[coincidence(0.02)])
    with pytest.raises(ValueError, match="pass the same functions"):
        poise.resume(tmp_path, 100, insist=True)
    resumed = poise.resume(tmp_path, 100, rules=[coincidence(0.02)], insist=True)
    assert "rate=0.02" in resumed.info["user_code"]["rules"]


def test_a_report_without_the_runs_rule_says_that_it_lacks_the_flips(cli, tmp_path):
    in_memory = poise.run(poise.Sorn(50, seed=1, rules=[lower_targets]), 5000)
    folder = poise.save(in_memory, tmp_path / "run")
    for command in ("report", "analyze"):
        assert "Flips could not be made" in cli(command, folder, "--json")[1]
    whole = poise.report_run(poise.load(folder), rules=[lower_targets])
    assert whole.findings == poise.report_run(in_memory, tmp_path / "other").findings
    assert "could not be made" not in str(whole)
