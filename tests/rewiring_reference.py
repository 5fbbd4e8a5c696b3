"""The rewiring network as its equations read: dense, slow, and fed the same draws as the kernel."""

import numpy as np

from poise import draws


def bits(seed, purpose, counter):
    return np.uint64(draws.bits(draws.stream_key(seed, purpose), counter))


def logistic_noise(seed, step, batch, n):
    """What the kernel draws when noise is frequent."""
    noise = np.empty((batch, n), np.float32)
    for row in range(batch):
        draws.fill_logistic(bits(seed, "noise", step * batch + row), 0, noise[row])
    return noise


def rewiring_draws(seed, step):
    return [draws.uniform(bits(seed, "rewiring", step), index) for index in range(2)]


class ReferenceRewiring:
    def __init__(self, net):
        self.p, self.seed, self.step = net.params, net.seed, 0
        self.w, self.on = net.weights.toarray(), np.atleast_2d(net.spikes).astype(float)
        self.past, self.average = [], np.zeros(self.p.n)
        self.moves = dict.fromkeys(["+1", "-1", "lost", "overwritten"], 0)

    def advance(self, u=0.0, noisy=False):
        p = self.p
        drive = 2 * p.beta * (self.on @ self.w.T + u - p.threshold)
        noise = logistic_noise(self.seed, self.step, *self.on.shape) if noisy else 0
        self.on = (drive + noise > 0).astype(float)
        self.past = [*self.past, self.on[0]][-p.window :]
        self.average = p.average_rate * self.on.mean(axis=0) + (1 - p.average_rate) * self.average
        self.step += 1
        if self.step % p.interval == 0 and self.step >= p.wait:
            self.rewire(*rewiring_draws(self.seed, self.step - 1))

    def rewire(self, node_draw, source_draw):
        p, node = self.p, int(node_draw * self.p.n)
        if p.form == "window":
            recent = [state[node] for state in self.past]
            silent, saturated = not any(recent), all(recent)
        else:
            silent, saturated = self.average[node] < p.margin, self.average[node] > 1 - p.margin
        inputs = np.flatnonzero(self.w[node])
        free = np.setdiff1d(np.arange(p.n), [node, *inputs])
        if silent or saturated:
            choices = free if free.size else inputs
            self.w[node, choices[int(source_draw * choices.size)]] = 1 if silent else -1
            self.moves["overwritten" if not free.size else "+1" if silent else "-1"] += 1
        elif inputs.size:
            self.w[node, inputs[int(source_draw * inputs.size)]] = 0
            self.moves["lost"] += 1
