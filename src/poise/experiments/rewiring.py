"""The rewiring network: convergence, finite-size scaling, and the roles of β and the window."""

from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from poise.analysis import avalanche_scaling, finite_size_scaling
from poise.analysis.scaling import EXPONENTS
from poise.core.seedwise import plus_minus
from poise.experiments.study import Study, arrays
from poise.plots import avalanches as plots
from poise.plots import style
from poise.plots.distributions import distribution
from poise.report.page import Panels, Section, Table
from poise.report.story import Story
from poise.report.sweep import against
from poise.rewiring import Rewiring
from poise.running.loop import run
from poise.running.perturbation import perturb

TASK = (
    "Rewiring networks organise themselves from empty, sparse and crowded starts, and at other "
    "sizes, strengths of noise and windows."
)
_SAME_BRANCHING = 0.05
_SLOW = {"degree_exc": "K+", "degree_inh": "K−", "branching": "Branching"}


def _evolve(seed: int, rewirings: int, flips: int, **params: Any) -> dict[str, Any]:
    """Means over the last third of a run of `rewirings` per node, and then flips if asked."""
    net = Rewiring(seed=seed, **params)
    sweep = net.params.n * net.params.interval
    recording = run(net, rewirings * sweep, record={"every": sweep // 20})
    row: dict[str, Any] = {}
    for name in _SLOW:
        trace = getattr(recording, name)
        row |= {name: trace[2 * trace.size // 3 :].mean(), f"{name}_trace": trace}
    if flips:
        found = perturb(net, flips=flips, spacing=sweep // 10)
        scaling = avalanche_scaling(found.size, found.duration, **net.flip_ranges())
        row |= {**scaling.exponents, "unhealed": found.unhealed, "size": found.size}
    return row


def starts(start: int, seed: int, **rest: Any) -> dict[str, Any]:
    return _evolve(seed, start_exc=start, start_inh=start, **rest)


def sizes(seed: int, **rest: Any) -> dict[str, Any]:
    return _evolve(seed, **rest)


def betas(seed: int, **rest: Any) -> dict[str, Any]:
    return _evolve(seed, flips=0, **rest)


def windows(seed: int, **rest: Any) -> dict[str, Any]:
    return _evolve(seed, flips=0, **rest)


def experiment(study: Study) -> Story:
    n, rewirings, flips = study.pick((100, 3, 20), (1000, 40, 1000), (1000, 80, 1000))
    seeds, few = study.pick((2, 2), (8, 3), (20, 8))
    begun = study.sweep(starts, {"start": [0, 2, 4]}, seeds, n=n, rewirings=rewirings, flips=flips)
    ns = study.pick([50, 100], [250, 500, 1000, 2000], [250, 500, 1000, 2000, 4000, 8000])
    sized = study.sweep(sizes, {"n": ns[::-1]}, few, rewirings=rewirings, flips=flips)
    grid: dict[str, Any] = {"beta": study.pick([7, 10], [6, 7, 8, 9, 10, 11, 12, 14])}
    by_beta = study.sweep(betas, grid, few, n=n, rewirings=rewirings).table
    grid = {"window": study.pick([100, 1000], [30, 100, 300, 1000, 3000])}
    by_window = study.sweep(windows, grid, few, n=n, rewirings=rewirings).table

    def convergence(name: str, ax: Axes) -> None:
        for start, rows in begun.table.groupby("start"):
            trace = np.mean(arrays(begun, rows, f"{name}_trace"), axis=0)
            ax.plot(np.arange(trace.size) / 20, trace, label=f"({start}, {start})")
        style.axis_or_new(ax).set(xlabel="Rewirings per node", ylabel=_SLOW[name], ylim=(0, None))
        ax.legend(title="Start")

    by_size = sized.table.groupby("n")
    avalanches = {size: np.concatenate(arrays(sized, rows, "size")) for size, rows in by_size}
    collapse = finite_size_scaling(avalanches)  # type: ignore[arg-type]

    def distributions(ax: Axes) -> None:
        for size, values in avalanches.items():
            distribution(values, label=f"n = {size!s}", ax=ax)
        ax.set_xlabel("Size")

    columns = [*_SLOW, *EXPONENTS]
    rows = [
        (f"({start}, {start})", *(plus_minus(some[name]) for name in (*columns, "unhealed")))
        for start, some in begun.table.groupby("start")
    ]
    state = {name: plus_minus(begun.table[name]) for name in columns}
    findings = [
        f"From three starts at n = {n}, K+ = {state['degree_exc']}, K− = {state['degree_inh']} and "
        f"branching is {state['branching']}. Sizes have exponent {state['size_exponent']}, "
        f"durations {state['duration_exponent']}, and size against duration "
        f"{state['size_against_duration']}.",
        f"From n = {ns[0]} to {ns[-1]}, the cutoff of the sizes grows as n to the power "
        f"{collapse.cutoff_exponent:.2f}. Flips that take over 200 steps to heal are left out, "
        "which holds back the larger networks.",
        *(
            f"Branching at {name} = "
            + "; ".join(
                f"{value}: {mean:.2f}"
                for value, mean in table.groupby(name)["branching"].mean().items()
            )
            + "."
            for name, table in (("n", sized.table), ("beta", by_beta), ("window", by_window))
        ),
    ]
    header = ("Start", *_SLOW.values(), "τ", "α", "γ", "Unhealed")
    scaling: Any = [distributions, partial(plots.finite_size_collapse, collapse)]
    dependence = [
        against(table, x, y, ylabel=label)
        for x, table in (("beta", by_beta), ("window", by_window))
        for y, label in _SLOW.items()
    ]
    sections = [
        Section(
            "Convergence",
            [
                Panels("Means over seeds.", [partial(convergence, name) for name in _SLOW]),
                Table(header, rows, "± is the standard deviation over seeds."),
            ],
        ),
        Section(
            "Network size", [Panels("Avalanches after a flip, and rescaled.", scaling, height=3.2)]
        ),
        Section("Noise and window", [Panels("Means with 95% intervals.", dependence)]),
    ]
    numbers: Any = {
        **begun.table[columns].mean().to_dict(),
        "cutoff_exponent": collapse.cutoff_exponent,
    }
    by_start = begun.table.groupby("start")["branching"].mean()
    apart = by_start.max() - by_start.min()
    conclusion = (
        f"The starts {'meet' if apart <= _SAME_BRANCHING else 'have not met'}: their branching "
        f"ends within {apart:.2f} of each other, {by_start.mean() - 1:+.2f} from the critical 1."
    )
    return Story(
        "The rewiring network", findings, sections=sections, numbers=numbers, conclusion=conclusion
    )
