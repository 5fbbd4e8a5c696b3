"""Networks whose side of criticality follows from how they are built."""

import numpy as np

import poise


def fixed(weights, seed, **params):
    return poise.Rewiring(weights=weights, seed=seed, rewiring=False, **params)


def hub(seed):
    weights = np.zeros((200, 200))
    weights[10:, :10] = 1
    return fixed(weights, seed)


def layers(seed):
    """Each of 25 layers amplifies, and nothing comes back."""
    rng, layer = np.random.default_rng(seed), np.arange(1000) // 40
    forward = (layer[:, None] == layer + 1) & (rng.random((1000, 1000)) < 0.05)
    return fixed(forward * 1.0, seed)


def chaotic(n, seed, inputs=8):
    rng = np.random.default_rng(seed)
    return rng.choice([-1.0, 1.0], (n, n)) * (rng.random((n, n)) < inputs / n)


def core(seed, with_hub=False):
    weights = np.zeros((1000, 1000))
    weights[:200, :200] = chaotic(200, seed)
    weights[300:, 200:210] = with_hub
    return fixed(weights, seed, start_activity=0.3)


def branching(m, seed):
    return poise.Homeostatic(seed=seed, start_branching=m, learning_rate=0, input_share=0)


KNOWN = {
    "a hub": (hub, "subcritical"),
    "amplifying layers": (layers, "subcritical"),
    "a long chain": (lambda seed: fixed(np.eye(120, k=-1), seed), "subcritical"),
    "a fresh SORN": (lambda seed: poise.Sorn(seed=seed, noise_variance=0).frozen(), "subcritical"),
    "a chaotic core": (core, "supercritical"),
    "a core beside a hub": (lambda seed: core(seed, with_hub=True), "supercritical"),
    "dense chaos": (
        lambda seed: fixed(chaotic(100, seed, 100), seed, start_activity=0.5),
        "supercritical",
    ),
    "branching of 0.95": (lambda seed: branching(0.95, seed), "subcritical"),
    "branching of 1.05": (lambda seed: branching(1.05, seed), "supercritical"),
}
