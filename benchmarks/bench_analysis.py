"""The branching ratio beside mrestimator, and the other statistics at three lengths."""

from harness import process, seconds, table

import contextlib
import io
import logging
import os

os.environ["NUMBA_NUM_THREADS"] = "1"  # mrestimator would otherwise use every core

import mrestimator
import numpy as np

from poise import analysis
from poise.analysis import controls
from poise.report import criticality
from poise.report.page import render

LENGTHS = (10**5, 10**6, 10**7)
TRIALS = 50


def beside_mrestimator():
    """Both get the same trials and lags, since mrestimator has no interval for a single trial."""
    logging.getLogger("mrestimator").setLevel(logging.ERROR)
    for steps, m in ((10**4, 0.9), (10**6, 0.9), (10**6, 0.98), (10**6, 0.998)):
        activity = controls.branching(steps, m, units=10**9, drive=1)
        trials, lags = activity.reshape(TRIALS, -1), round(-3 / np.log(m))

        def ours(trials=trials, lags=lags):
            return analysis.branching_ratio(trials, max_lag=lags).m

        def theirs(trials=trials, lags=lags):
            with contextlib.redirect_stderr(io.StringIO()):  # its progress bars
                slopes = mrestimator.coefficients(trials, "sm", steps=(1, lags), numboot=100)
                return mrestimator.fit(slopes, "exponential", numboot=100).mre

        estimates = f"{ours():.4f}", f"{theirs():.4f}"
        own, peer = seconds(ours), seconds(theirs, 2)
        yield f"{steps:,}", m, lags, *estimates, f"{own:.4f}", f"{peer:.3f}", f"{peer / own:.0f}×"


def statistics():
    runs = [controls.branching(steps, units=1000) for steps in LENGTHS]
    found = [analysis.avalanches(run) for run in runs]
    spikes = [np.sort(np.random.default_rng(0).uniform(0, n / 300, n)) for n in LENGTHS]
    jobs = {
        "controls.branching": (LENGTHS, controls.branching),
        "bin_spikes": (spikes, analysis.bin_spikes),
        "avalanches": (runs, analysis.avalanches),
        "avalanche_scaling": (found, lambda x: analysis.avalanche_scaling(x.size, x.duration)),
        "shape_collapse": (runs, analysis.shape_collapse),
        "sweep_avalanches": (runs, analysis.sweep_avalanches),
        "branching_ratio": (runs, analysis.branching_ratio),
        "propagation": (runs, analysis.propagation),
        "dfa": (runs, analysis.dfa),
        "power_spectrum": (runs, analysis.power_spectrum),
        "assess": (runs, analysis.assess),
        "assess_spikes": (spikes, analysis.assess_spikes),
        "assess and report": (runs, lambda x: render("", criticality.sections(analysis.assess(x)))),
    }
    for name, (inputs, job) in jobs.items():
        yield name, *(f"{seconds(lambda x=x, job=job: job(x), 2):.4f}" for x in inputs)


def whole_processes():
    for steps in LENGTHS:
        script = f"from poise.analysis import *; assess(controls.branching({steps}, units=1000))"
        wall, megabytes = process("-c", script)
        yield f"{steps:,}", f"{wall:.2f}", f"{megabytes:.0f}"


if __name__ == "__main__":
    # A child's peak memory starts from its parent's, so these come before any large array.
    analysis.assess(controls.branching(10_000))
    table(
        "Generate and assess, in a new process", ["Steps", "Seconds", "Peak MB"], whole_processes()
    )
    table(
        "Branching ratio with its interval (200 resamples; mrestimator 100)",
        [
            "Steps",
            "True m",
            "Lags",
            "poise m",
            "mrestimator m",
            "poise s",
            "mrestimator s",
            "Ratio",
        ],
        beside_mrestimator(),
    )
    table("Seconds by steps or spikes", ["Function", *(f"{n:,}" for n in LENGTHS)], statistics())
