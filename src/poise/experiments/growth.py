"""Does a flip die out or grow? The direct test on each model, and against the network's size."""

from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from poise.analysis import assess
from poise.core.model import Model
from poise.core.seedwise import plus_minus
from poise.data import Counts
from poise.experiments.study import Study, advance, arrays
from poise.homeostatic import Homeostatic
from poise.plots import style
from poise.report.page import Panels, Section, Table
from poise.report.story import Story
from poise.report.sweep import against
from poise.rewiring import Rewiring
from poise.running.perturbation import perturb
from poise.sorn import Sorn
from poise.sweeps import Results

TASK = (
    "One unit is flipped, and the network is compared with a twin that was left alone. The mean "
    "number of units that differ fades below the critical point, and grows above it."
)
_COLUMNS = {
    "branching": "After one step",
    "growth": "Growth",
    "late_distance": "Towards step 200",
    "unhealed": "Not healed",
}


def _flipped(net: Model[Any], steps: int, **plan: Any) -> dict[str, Any]:
    advance(net, steps)
    flips = perturb(net, **plan)
    found = assess(Counts([0]), perturbation=flips, flip_ranges=net.flip_ranges())
    row = {name: getattr(flips, name) for name in _COLUMNS}
    return row | {"verdict": found.verdict, "distance": flips.mean_distance}


def rewiring(n: int, seed: int, rewirings: int, flips: int) -> dict[str, Any]:
    net = Rewiring(n, seed=seed)
    return _flipped(net, rewirings * n * net.params.interval, flips=flips, drift=net.drift_steps())


def sorn(n: int, seed: int, steps: int, snapshots: int) -> dict[str, Any]:
    return _flipped(Sorn(n, seed=seed), steps, snapshots=snapshots, flips=10, spacing=100)


def homeostatic(input_share: float, seed: int, steps: int, flips: int) -> dict[str, Any]:
    net = Homeostatic(seed=seed, input_share=input_share, start_branching=1 - input_share)
    return _flipped(net, steps, flips=flips)


def _distances(results: Results, by: str, title: str, ax: Axes) -> None:
    for value, rows in results.table.groupby(by):
        mean = np.mean(arrays(results, rows, "distance"), axis=0)[1:]
        steps = np.arange(1, mean.size + 1)
        style.axis_or_new(ax).loglog(steps[mean > 0], mean[mean > 0], label=f"{value:,}")
    ax.axhline(1, color=style.GREY, linewidth=0.8, linestyle="--")
    ax.set(xlabel="Steps after a flip", ylabel="Mean units that differ", title=title)
    ax.set_ylim(bottom=max(ax.get_ylim()[0], 0.01))
    ax.legend(title=by, ncols=2, columnspacing=0.8, handlelength=1)


def _verdicts(rows: Any) -> str:
    return ", ".join(f"{count} {name}" for name, count in rows["verdict"].value_counts().items())


def experiment(study: Study) -> Story:
    usual = [4000, 2000, 1000, 500, 250]
    sizes = study.pick([100, 50], usual, [16_000, 8000, *usual])
    seeds, flips = study.pick((2, 20), (4, 1000))
    shares = study.pick([0.3, 0.1], [0.3, 0.1, 0.03, 0.01, 0.001])
    rewired = study.sweep(rewiring, {"n": sizes}, seeds, rewirings=study.pick(3, 12), flips=flips)
    steps, snapshots = study.pick((5000, 40), (3_000_000, 2000))
    grid = {"n": study.pick([50], [200], [400, 200, 100])}
    sorns = study.sweep(sorn, grid, 2 * seeds, steps=steps, snapshots=snapshots)
    tuned = study.sweep(homeostatic, {"input_share": shares}, seeds, steps=steps, flips=flips)
    models = {
        "Rewiring": (rewired, "n"),
        "SORN": (sorns, "n"),
        "Homeostatic": (tuned, "input_share"),
    }
    groups = [
        (f"{name}, {by} = {value:,}", rows)
        for name, (results, by) in models.items()
        for value, rows in results.table.groupby(by)
    ]
    late = rewired.table.groupby("n")["late_distance"].mean()
    findings = [
        *(
            f"{name}: a flip grows by {plus_minus(rows['growth'], 3)} a step ({_verdicts(rows)})."
            for name, rows in groups
        ),
        "Towards step 200, a flip has changed this share of the rewiring network: "
        + "; ".join(f"{distance / n:.2%} at n = {n:,}" for n, distance in late.items())
        + ".",
    ]
    table = Table(
        ("Network", *_COLUMNS.values(), "Verdicts"),
        [
            (name, *(plus_minus(rows[each], 3) for each in _COLUMNS), _verdicts(rows))
            for name, rows in groups
        ],
        "± is the standard deviation over seeds.",
    )
    curves = [partial(_distances, *own, name) for name, own in models.items()]
    by_size = [against(rewired.table, "n", y, ylabel=_COLUMNS[y]) for y in list(_COLUMNS)[:3]]
    sections = [
        Section("The distance after a flip", [Panels("Means over seeds.", curves), table]),
        Section("The rewiring network by size", [Panels("Means with 95% intervals.", by_size)]),
    ]
    numbers = {"growth": {name: rows["growth"].mean() for name, rows in groups}}
    conclusion = " ".join(
        f"{name}: {_verdicts(results.table)}." for name, (results, _) in models.items()
    )
    return Story(
        "Does a flip die out or grow?",
        findings,
        sections=sections,
        numbers=numbers,
        conclusion=conclusion,
    )
