"""Hopfield capacity for each rule, and Hebb's rule in the plane of load and temperature."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from scipy.optimize import bisect

from poise.core.seedwise import plus_minus
from poise.experiments.study import Study
from poise.hopfield import HEBB_CRITICAL_LOAD, RULES, hebb_theory, measure_capacity
from poise.plots import style
from poise.report.page import Panels, Section, Table
from poise.report.story import Story
from poise.report.sweep import against

TASK = (
    "A Hopfield memory learns more and more random patterns by each rule. The load is their "
    "number over that of the units."
)
_HEBB_LOADS = [0.1, 0.12, 0.14, 0.16, 0.2]


def _retrieval(rule: str, load: float, seed: int, **settings: Any) -> dict[str, float]:
    found = measure_capacity(rule, [load], networks=1, seed=seed, **settings)
    return {"overlap": found.overlaps.item(), "stable": found.stable.item()}


def rules(rule: str, load: float, seed: int, n: int) -> dict[str, float]:
    return _retrieval(rule, load, seed, n=n, noise=0.1)


def hebb(load: float, seed: int, n: int) -> dict[str, float]:
    return _retrieval("hebb", load, seed, n=n)


def phases(load: float, temperature: float, seed: int, n: int) -> dict[str, float]:
    return _retrieval("hebb", load, seed, n=n, temperature=temperature, cues=8)


def _retrieval_boundary(load: float) -> float:
    """The temperature above which the theory has no retrieval."""
    if not hebb_theory(load, 0):
        return 0.0
    return float(
        bisect(lambda temperature: 0.5 - bool(hebb_theory(load, temperature)), 0, 1, xtol=0.004)
    )


def experiment(study: Study) -> Story:
    seeds, small, large, cells = study.pick(
        (2, 32, 100, 3), (5, 128, 1000, 10), (20, 256, 2000, 20)
    )
    loads = study.pick([0.1, 0.5], [0.05, 0.1, 0.15, 0.2, 0.25, 0.35, 0.5, 0.7, 0.9, 1.2, 1.5, 1.8])
    by_rule = study.sweep(rules, {"rule": list(RULES), "load": loads}, seeds, n=small).table
    classic = study.sweep(hebb, {"load": _HEBB_LOADS}, 2 * seeds, n=min(large, 1000)).table
    steps = (np.arange(cells) + 0.5) / cells
    grid = {"load": (0.2 * steps).round(4).tolist(), "temperature": (1.1 * steps).round(4).tolist()}
    plane = study.sweep(phases, grid, 2, n=large).table.pivot_table(
        "overlap", "temperature", "load"
    )

    def diagram(ax: Axes) -> None:
        mesh = ax.pcolormesh(plane.columns, plane.index, plane, vmin=0, vmax=1)
        ax.figure.colorbar(mesh, label="Overlap with the memory")
        along = np.linspace(0.001, HEBB_CRITICAL_LOAD, 15)
        boundary = [_retrieval_boundary(load) for load in along]
        ax.plot(along, boundary, color=style.RED, label="end of retrieval, n → ∞")
        ax.set(xlabel="Load", ylabel="Temperature")
        ax.legend(labelcolor="white")

    held: dict[str, Any] = {}
    for rule, rows in by_rule.groupby("rule", sort=False):
        means = rows.groupby("load")[["stable", "overlap"]].mean()
        holds = (means["stable"] >= 0.99).cummin(), (means["overlap"] >= 0.95).cummin()
        held[str(rule)] = [max(means.index[good], default=0) for good in holds]
    findings = [
        f"{rule}: 99% of patterns are stable up to a load of {stable:g}, and recall from 10% noise "
        f"reaches an overlap of 0.95 up to {recalled:g}."
        for rule, (stable, recalled) in held.items()
    ]
    findings.append(f"Those are for n = {small}, among the loads {', '.join(map(str, loads))}.")
    findings.append("From a load of 1 the projection's weights are zero, so any state is stable.")
    hebb_rows = [
        (load, plus_minus(classic["overlap"][classic["load"] == load], 3), hebb_theory(load))
        for load in _HEBB_LOADS
    ]
    panels = [
        against(by_rule, "load", y, ["rule"], ylabel=label, xscale="linear")
        for y, label in (
            ("stable", "Share of patterns stable"),
            ("overlap", "Overlap from 10% noise"),
        )
    ]
    header = ("Load", "Overlap", "Theory, n → ∞")
    sections = [
        Section("Rules", [Panels("Load is patterns per unit. 95% intervals.", panels, height=3.4)]),
        Section(
            "Hebb's rule",
            [
                Table(
                    header, hebb_rows, f"Recall from the pattern itself, n = {min(large, 1000)}."
                ),
                Panels(
                    f"Overlap after 50 to 100 steps from a memory, at n = {large}. The line is the "
                    "theory of Amit, Gutfreund and Sompolinsky (1985).",
                    [diagram],
                    height=4.2,
                ),
            ],
        ),
    ]
    most = max(recalled for _, recalled in held.values())
    conclusion = (
        f"From noisy cues, {' and '.join(rule for rule in held if held[rule][1] == most)} recall "
        f"the most: a load of {most:g}, against {held['hebb'][1]:g} with Hebb's rule."
    )
    return Story(
        "Hopfield capacity",
        findings,
        sections=sections,
        numbers={"loads_held": held},
        conclusion=conclusion,
    )
