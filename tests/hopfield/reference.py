"""Slow, obvious versions of the rules and of recall."""

import numpy as np


def random_patterns(count, n, seed=0):
    return np.random.default_rng(seed).choice([-1, 1], (count, n))


def hebb_weights(patterns):
    weights = sum(np.outer(pattern, pattern) for pattern in patterns)
    np.fill_diagonal(weights, 0)
    return weights


def storkey_weights(patterns):
    n = patterns.shape[1]
    weights = np.zeros((n, n))
    for pattern in patterns:
        local = (weights @ pattern)[:, None] - weights * pattern  # h_ij leaves out i and j
        across = local * pattern
        weights = weights + (np.outer(pattern, pattern) - across - across.T) / n
        np.fill_diagonal(weights, 0)
    return weights


def pairwise_energy(weights, bias=0):
    return lambda state: -state @ weights @ state / 2 - np.sum(bias * state)


def flip_costs(energy, state):
    return np.array([energy(state * (1 - 2 * flip)) - energy(state) for flip in np.eye(len(state))])


def classic_recall(weights, cue):
    state, changed = cue.copy(), True
    while changed:
        changed = False
        for unit in range(len(state)):
            field = weights[unit] @ state
            if field * state[unit] < 0:
                state[unit], changed = np.sign(field), True
    return state


def greedy_recall(energy, cue):
    state = cue.copy()
    while (costs := flip_costs(energy, state)).min() < -1e-9:
        state[np.flatnonzero(costs < costs.min() + 1e-9)[0]] *= -1
    return state
