"""Power-law fits beside igraph (C) and powerlaw, on one thread."""

import os

os.environ["NUMBA_NUM_THREADS"] = "1"

from harness import process, seconds, table

import tempfile
import warnings
from pathlib import Path

import igraph
import numpy as np
import powerlaw

from poise.analysis.fitting import ALTERNATIVES, fit_power_law, sample_power_law

warnings.simplefilter("ignore")
KINDS = {"continuous, Pareto 2.5": False, "discrete, Zipf 1.5": True}


def sample(size, discrete):
    rng = np.random.default_rng(0)
    return rng.zipf(1.5, size).astype(float) if discrete else 1 + rng.pareto(1.5, size)


def igraph_seconds(values, discrete, resamples):
    """igraph always bootstraps: it fits the data, and 0.25 / p_precision² resamples."""
    listed, method = values.tolist(), "discrete" if discrete else "continuous"
    precision = 0.5 / resamples**0.5
    return seconds(lambda: igraph.power_law_fit(listed, method=method, p_precision=precision), 1)


def milliseconds(time):
    return f"{time * 1e3:,.2f}"


def search(kind, size):
    discrete = KINDS[kind]
    values = sample(size, discrete)
    ours = seconds(lambda: fit_power_law(values, discrete=discrete), 5)
    theirs = igraph_seconds(values, discrete, 1) / 2
    peer = "–"
    if size <= 10_000:  # it is quadratic
        slow = seconds(lambda: powerlaw.Fit(values, discrete=discrete, verbose=False), 1)
        peer = f"{slow / ours:,.0f}×"
    return kind, f"{size:,}", milliseconds(ours), f"{theirs / ours:,.0f}×", peer


def bootstrap(kind, size, resamples):
    discrete = KINDS[kind]
    values = sample(size, discrete)
    fit = fit_power_law(values, discrete=discrete)
    ours = seconds(lambda: fit.goodness_of_fit(200)) / 200
    theirs = igraph_seconds(values, discrete, resamples) / (resamples + 1)
    return kind, f"{size:,}", milliseconds(ours), f"{theirs / ours:,.0f}×"


def growth(kind, size):
    discrete = KINDS[kind]
    values, repeats = sample(size, discrete), 1 if size > 10**6 else 3
    fit = fit_power_law(values, discrete=discrete)
    jobs = (
        lambda: fit_power_law(values, discrete=discrete),
        lambda: fit_power_law(values, discrete=discrete, xmax=1000),
        lambda: fit_power_law(values, discrete=discrete, xmax="search"),
        lambda: [fit.compare(name) for name in ALTERNATIVES],
        lambda: sample_power_law(fit.exponent, size, discrete=discrete, seed=0),
    )
    return kind, f"{size:,}", *(milliseconds(seconds(job, repeats)) for job in jobs)


def command(size, folder):
    path = Path(folder, "values.npy")
    np.save(path, sample(size, False))
    wall, megabytes = process("-m", "poise", "fit", path, "--out", Path(folder, "report"))
    return f"{size:,}", f"{wall:.1f}", f"{megabytes:,.0f}"


if __name__ == "__main__":
    # First, while this process is small: a child's peak memory starts from its parent's.
    fit_power_law(sample(100, True))
    with tempfile.TemporaryDirectory() as scratch:
        table(
            "`poise fit`, from a file of reals to the report, with the default resamples",
            ["Values", "Seconds", "Peak MB"],
            (command(size, scratch) for size in (1000, 10**4, 10**7)),
        )
    table(
        "Search for xmin",
        ["Data", "Values", "poise (ms)", "Faster than igraph", "Faster than powerlaw"],
        (search(kind, size) for kind in KINDS for size in (1000, 10**4, 10**5)),
    )
    table(
        "Bootstrap, per resample",
        ["Data", "Values", "poise (ms)", "Faster than igraph"],
        (bootstrap(kind, *sizes) for kind in KINDS for sizes in ((1000, 100), (10**4, 16))),
    )
    table(
        "Growth with the sample (ms)",
        [
            "Data",
            "Values",
            "xmin searched",
            "Below an xmax",
            "Both searched",
            "Four ratios",
            "Sampling",
        ],
        (growth(kind, size) for kind in KINDS for size in (10**5, 10**6, 10**7)),
    )
