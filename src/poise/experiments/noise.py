"""The strength of the noise decides the shape of the avalanche distributions."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from poise.core.seedwise import plus_minus
from poise.experiments import ensemble
from poise.experiments.study import Study, advance, arrays, developed
from poise.plots import style
from poise.report.page import Panels, Section
from poise.report.story import Story

TASK = "SORNs develop under weak, middling and strong noise, and their avalanches are compared."
_VARIANCES = [0.005, 0.05, 5.0]


def network(noise_variance: float, seed: int, transient: int, steps: int) -> dict[str, Any]:
    net = developed(seed, transient, noise_variance=noise_variance)
    activity = advance(net, steps)
    return {**ensemble.measured(activity), "histogram": np.bincount(activity, minlength=201)}


def experiment(study: Study) -> Story:
    transient, steps = study.pick((10_000, 10_000), (2_000_000, 1_000_000), (2_000_000, 3_000_000))
    grid = {"noise_variance": _VARIANCES}
    results = study.sweep(network, grid, study.pick(2, 8, 50), transient=transient, steps=steps)
    pools = ensemble.pools_by(results, "noise_variance")

    def histograms(ax: Axes) -> None:
        for variance, pool in pools.items():
            counts = np.sum(arrays(results, pool.rows, "histogram"), axis=0)
            shares = np.where(counts, counts / counts.sum(), np.nan)
            style.axis_or_new(ax).semilogy(shares, label=f"variance {variance}")
        ax.set(xlabel="Active excitatory units", ylabel="Share of steps")
        ax.legend()

    findings = [
        f"At variance {variance:g}, activity has a standard deviation of "
        f"{plus_minus(pool.rows['activity_sd'], 1)}. Sizes give {pool.sizes_in_words}."
        for variance, pool in pools.items()
    ]
    sections = [
        Section("Activity", [Panels("Independent units would have an SD of 4.2.", [histograms])]),
        Section("Avalanches", ensemble.compared(pools, "Noise variance", "variance ")),
    ]
    conclusion = ensemble.power_laws_among(
        {f"at a variance of {variance:g}": pool for variance, pool in pools.items()}
    )
    return Story(
        "Noise",
        findings,
        sections=sections,
        numbers=ensemble.numbers_of(pools),
        conclusion=conclusion,
    )
