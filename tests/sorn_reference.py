"""The SORN as its equations read: dense, slow, and fed the same draws as the kernel."""

import numpy as np

from poise import draws
from poise.sorn.weights import GUESSES


def bits(key, counter):
    return np.uint64(draws.bits(key, counter))


class ReferenceSorn:
    def __init__(self, net):
        self.p = type("Values", (), net.params.resolved())
        self.ee, self.ei, self.ie = net.w_ee.copy(), net.w_ei.copy(), net.w_ie.copy()
        n = net.n_exc
        self.x, self.y = np.split(net.spikes.astype(float), [n])
        self.t_e, self.t_i = np.split(net.thresholds.copy(), [n])
        self.h_e, self.h_i = np.split(net.target_rates, [n])
        self.seed, self.step = net.seed, net.step
        self.pruned = self.grown = self.resets = self.emptied = self.counted = 0

    def noise(self):
        p, n = self.p, len(self.x)
        drawn = np.empty(-(-(n + len(self.y)) // 32) * 32, np.float32)
        fill = draws.fill_logistic if p.temperature else draws.fill_normal
        fill(draws.stream_key(self.seed, "noise"), self.step * drawn.size, drawn)
        exc, inh = drawn[:n].astype(float), drawn[n : n + len(self.y)].astype(float)
        if p.temperature:
            return p.temperature * exc, p.temperature * inh
        return (
            p.noise_mean + np.sqrt(p.noise_variance) * exc,
            p.noise_mean_inh + np.sqrt(p.noise_variance_inh) * inh,
        )

    def grow(self, w, allowed, purpose):
        key = bits(draws.stream_key(self.seed, purpose), self.step)
        expected = self.p.growth_rate * allowed.sum() / (200 * 199)
        for synapse in range(int(expected + draws.uniform(key, 0))):
            own = bits(key, 1 + synapse)
            free = ((w == 0) & allowed).T.ravel()
            if not free.any():
                return
            guesses = (int(draws.uniform(own, guess) * w.size) for guess in range(GUESSES))
            place = next((guess for guess in guesses if free[guess]), None)
            if place is None:
                place = np.flatnonzero(free)[int(draws.uniform(own, GUESSES) * free.sum())]
                self.counted += 1
            pre, post = divmod(place, len(w))
            w[post, pre] = self.p.new_weight
            self.grown += 1

    def advance(self, u=0.0, u_inh=0.0, own_rule=None):
        p, x, y = self.p, self.x, self.y
        xi_e, xi_i = self.noise()
        x_new = (p.gain * self.ee @ x - self.ei @ y + u + xi_e - self.t_e >= 0).astype(float)
        seen = x if p.simultaneous else x_new
        y_new = (self.ie @ seen + u_inh + xi_i - self.t_i >= 0).astype(float)
        if p.intrinsic_plasticity:
            self.t_e += p.intrinsic_rate * (x_new - self.h_e)
        if p.intrinsic_plasticity_inh:
            self.t_i += p.intrinsic_rate_inh * (y_new - self.h_i)
        if p.stdp:
            exists = self.ee > 0
            self.ee += p.stdp_rate * (np.outer(x_new, x) - np.outer(x, x_new)) * exists
            self.ee = np.minimum(self.ee, p.max_weight)
            self.ee[self.ee < p.prune_below] = 0
            self.pruned += (exists & (self.ee == 0)).sum()
            self.emptied += (exists.any(1) & ~self.ee.any(1)).sum()
        if p.structural_plasticity:
            self.grow(self.ee, ~np.eye(len(x), dtype=bool), "growth")
        if p.structural_plasticity_ei:
            self.grow(self.ei, np.ones(self.ei.shape, bool), "growth_ei")
        if p.istdp:
            exists = self.ei > 0
            self.ei -= p.istdp_rate * np.outer(1 - x_new * (1 + 1 / p.istdp_target), y) * exists
            self.resets += (exists & (self.ei <= 0)).sum()
            self.ei[exists & (self.ei <= 0)] = p.istdp_reset
            self.ei = np.minimum(self.ei, p.max_weight)
        if own_rule:
            own_rule(self, x_new)
        if p.normalisation:
            for w in (self.ee, self.ei):
                total = w.sum(axis=1, keepdims=True)
                np.divide(w, total, out=w, where=total > 0)
        self.x, self.y = x_new, y_new
        self.step += 1


def assert_follows(net, steps, drive=None, own_rule=None):
    """Run both side by side, comparing after every step. Returns the reference."""
    slow, n = ReferenceSorn(net), net.n_exc
    for step in range(steps):
        if drive is None:
            net.advance(1)
            slow.advance(own_rule=own_rule)
        else:
            net.advance(1, drive[step : step + 1])
            slow.advance(drive[step, :n], drive[step, n:] if net.n_inputs > n else 0.0, own_rule)
        assert np.array_equal(net.spikes, np.r_[slow.x, slow.y]), f"spikes differ at {step}"
        for fast, expected in ((net.w_ee, slow.ee), (net.w_ei, slow.ei), (net.w_ie, slow.ie)):
            assert np.array_equal(fast > 0, expected > 0), f"synapses differ at {step}"
            assert np.abs(fast - expected).max() < 1e-11, f"weights differ at {step}"
        assert np.abs(net.thresholds - np.r_[slow.t_e, slow.t_i]).max() < 1e-12
    return slow
