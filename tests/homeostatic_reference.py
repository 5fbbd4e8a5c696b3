"""The homeostatic network as its equations read: a draw for every link of every spike."""

import numpy as np


def simulate(graph, alpha, params, steps, rng, drive=0.0):
    """The raster, and the last α. `graph` is dense, [post, pre]."""
    alpha, raster = np.array(alpha), np.zeros((steps + 1, len(graph)), bool)
    for step in range(steps):
        links = graph[:, raster[step]]
        passed_on = (links & (rng.random(links.shape) < alpha[:, None])).any(axis=1)
        from_outside = rng.random(len(graph)) < params.input_share * params.target_rate
        spikes = raster[step + 1] = passed_on | from_outside | (rng.random(len(graph)) < drive)
        alpha = np.clip(alpha + params.learning_rate * (params.target_rate - spikes), 0, 1)
    return raster[1:], alpha
