#!/usr/bin/env python3
"""Fixed speed baselines: each model as a careful NumPy or SciPy user would write it.

Speed targets are ratios to these figures, taken in the same run on one thread.
Run it to print them, or import it. It measures; it is no reference for results.
"""

import os

for _name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ.setdefault(_name, "1")

import time

import numpy as np
import scipy.sparse


def sorn_steps_per_second(n: int = 200, steps: int = 3000) -> float:
    """Dense float32 SORN with all five plasticity rules."""
    rng = np.random.default_rng(0)
    m, f4 = n // 5, np.float32

    def weights(rows: int, columns: int, density: float) -> np.ndarray:
        w = rng.random((rows, columns), f4) * (rng.random((rows, columns)) < density)
        return w / np.maximum(w.sum(1, keepdims=True), f4(1e-6))

    ee, ei, ie = weights(n, n, 0.1), weights(n, m, 0.2), weights(m, n, 1.0)
    np.fill_diagonal(ee, 0)
    present = ei > 0
    t_e, t_i = rng.random(n, f4), rng.random(m, f4) / 2
    x, y = (rng.random(n) < 0.1).astype(f4), np.zeros(m, f4)
    sigma = f4(0.05**0.5)
    start = time.process_time()
    for _ in range(steps):
        new = (ee @ x - ei @ y + sigma * rng.standard_normal(n, f4) > t_e).astype(f4)
        t_e += f4(0.01) * (new - f4(0.1))
        causal = np.outer(f4(0.004) * new, x)
        ee += (causal - causal.T) * (ee > 0)
        np.clip(ee, 0, 1, out=ee)
        if rng.random() < 0.1:
            i, j = rng.integers(n, size=2)
            if i != j and ee[i, j] == 0:
                ee[i, j] = 0.001
        ei += np.outer(f4(0.011) * new - f4(0.001), y) * present
        ei[present & (ei <= 0)] = 0.001
        ee /= np.maximum(ee.sum(1, keepdims=True), f4(1e-6))
        ei /= np.maximum(ei.sum(1, keepdims=True), f4(1e-6))
        x, y = new, (ie @ new + sigma * rng.standard_normal(m, f4) > t_i).astype(f4)
    return steps / (time.process_time() - start)


def rewiring_steps_per_second(n: int = 1000, steps: int = 10_000) -> float:
    """Sparse update of a network with the steady state's degrees. Rewiring is left out."""
    rng = np.random.default_rng(0)
    links = 2 * n
    signs = np.where(rng.random(links) < 0.75, 1.0, -1.0)
    w = scipy.sparse.csr_array((signs, rng.integers(n, size=(2, links))), shape=(n, n))
    state = (rng.random(n) < 0.3).astype(float)
    start = time.process_time()
    for _ in range(steps):
        state = (rng.random(n) < 1 / (1 + np.exp(10 - 20 * (w @ state)))).astype(float)
    return steps / (time.process_time() - start)


def hopfield_task(n: int, cues: int) -> tuple[np.ndarray, np.ndarray]:
    """0.1 n random patterns, and cues with a tenth of their bits flipped."""
    rng = np.random.default_rng(0)
    patterns = rng.choice(np.array([-1, 1], np.int8), (n // 10, n))
    flips = np.where(rng.random((cues, n)) < 0.1, -1, 1).astype(np.int8)
    return patterns, patterns[rng.integers(len(patterns), size=cues)] * flips


def hopfield_seconds(n: int = 1024, cues: int = 100) -> tuple[float, float]:
    """Seconds to store by Hebb's rule, and seconds per cue recalled in index order."""
    patterns, states = (a.astype(np.float32) for a in hopfield_task(n, cues))
    start = time.process_time()
    w = patterns.T @ patterns
    np.fill_diagonal(w, 0)
    stored = time.process_time()
    for state in states:
        field = w @ state
        at = 0
        while (unstable := np.flatnonzero(field * state < 0)).size:
            i = unstable[np.searchsorted(unstable, at) % unstable.size]
            state[i] = -state[i]
            field += 2 * state[i] * w[i]
            at = i + 1
    return stored - start, (time.process_time() - stored) / cues


def homeostatic_steps_per_second(n: int = 10_000, steps: int = 10_000) -> float:
    """A settled network of degree 100 at an input share of 0.01, visiting only active units."""
    rng = np.random.default_rng(0)
    rate, learning = 1e-3, 1e-6
    targets = rng.integers(n, size=(n, 100), dtype=np.int32)
    alpha = 0.99 / np.bincount(targets.ravel(), minlength=n)
    active = rng.integers(n, size=10)
    start = time.process_time()
    for _ in range(steps):
        reached = targets[active].ravel()
        driven = rng.integers(n, size=rng.poisson(0.01 * rate * n))
        active = np.union1d(reached[rng.random(reached.size) < alpha[reached]], driven)
        alpha += learning * rate
        alpha[active] -= learning
    return steps / (time.process_time() - start)


if __name__ == "__main__":
    for size, count in ((200, 3000), (800, 200)):
        print(f"SORN      n={size:<5} {sorn_steps_per_second(size, count):>9,.0f} steps/s")
    for size in (1000, 4000):
        print(f"rewiring  n={size:<5} {rewiring_steps_per_second(size):>9,.0f} steps/s")
    for size in (1024, 4096):
        store, recall = hopfield_seconds(size)
        print(
            f"Hopfield  n={size:<5} store {store * 1e3:.1f} ms, recall {recall * 1e3:.2f} ms a cue"
        )
