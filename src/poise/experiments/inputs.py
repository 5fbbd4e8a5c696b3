"""Does input make the activity more chaotic, and do the power laws break down and return?"""

import math
from typing import Any

import numpy as np

from poise import stimuli
from poise.core.seedwise import margin, plus_minus
from poise.experiments import ensemble
from poise.experiments.study import Study, advance, developed
from poise.report.page import Panels, Section, Table
from poise.report.story import Story
from poise.report.sweep import against
from poise.running.loop import run
from poise.running.perturbation import perturb

TASK = (
    "A developed SORN gets no input, or one of three kinds with the same mean and variance. At "
    "checkpoints, flips show whether it has become more chaotic, and avalanches whether its power "
    "law has lasted."
)
_MEAN, _SD = 0.05, math.sqrt(0.05 * 0.95)
_FLIPS: Any = {"flips": 10, "spacing": 5, "horizon": 50, "drift": 0}
"""Close together, so that they show the network at its checkpoint."""
_FATES: dict[tuple[bool, ...], str] = {
    (True, True): "holds",
    (True, False): "breaks down later",
    (False, True): "breaks down and returns",
    (False, False): "breaks down and stays so",
}
"""By whether the power law is kept at the onset, and at the end."""


def inputs_from(onset: int) -> dict[str, stimuli.Stimulus | None]:
    """Three inputs with the same mean and variance, so that only their structure differs."""
    half_width = math.sqrt(3) * _SD
    return {
        "none": None,
        "uniform": stimuli.Uniform(low=_MEAN - half_width, high=_MEAN + half_width, onset=onset),
        "Gaussian": stimuli.Gaussian(mean=_MEAN, sd=_SD, onset=onset),
        "structured": stimuli.Symbols(sequence=tuple(range(20)), overlap=False, onset=onset),
    }


def network(seed: int, transient: int, checkpoints: list[int], window: int) -> list[dict[str, Any]]:
    """At each checkpoint: flips in the network as it is, and the avalanches that follow."""
    before, rows = developed(seed, transient + checkpoints[0]), []
    threshold = ensemble.threshold_without_input(before)
    for name, stimulus in inputs_from(transient).items():
        net = before.copy()
        for checkpoint in checkpoints:
            advance(net, transient + checkpoint - net.step, stimulus)
            flips = perturb(net, **_FLIPS, snapshots=window // 50, stimulus=stimulus)
            activity = run(net.copy(), window, stimulus=stimulus).activity
            row = {"input": name, "checkpoint": checkpoint, "growth": flips.growth}
            row |= {"first_steps_activity": activity[:10].mean(), "unhealed": flips.unhealed}
            row |= {"branching": flips.branching, "late_distance": flips.late_distance}
            rows.append(row | ensemble.measured(activity, threshold=threshold))
    return rows


def _as_without_input(pools: dict[str, ensemble.Pool], name: str) -> bool:
    """Whether sizes have about the exponent of the control, and at most twice its misfit."""
    own, control = pools[name].numbers, pools["none"].numbers
    close = abs(own["size_exponent"] - control["size_exponent"]) <= 0.15
    return bool(close and own["size_distance"] <= 2 * control["size_distance"])


def experiment(study: Study) -> Story:
    transient, window = study.pick((10_000, 8000), (2_000_000, 20_000))
    later = study.pick([3000], [20_000, 100_000, 500_000], [20_000, 100_000, 500_000, 2_000_000])
    checkpoints = [-window, 0, *later]
    results = study.sweep(
        network,
        {},
        study.pick(2, 12, 50),
        transient=transient,
        checkpoints=checkpoints,
        window=window,
    )
    table = results.table
    pools = {
        at: ensemble.pools_by(results, "input", table[table["checkpoint"] == at])
        for at in checkpoints
    }
    growth = table.pivot_table("growth", "seed", ["checkpoint", "input"])

    def changes_at(at: int) -> Any:
        """Of growth, against the same network without input."""
        return growth[at].drop(columns="none").sub(growth[at]["none"], axis=0)

    findings = []
    for at, when in ((0, "At onset"), (checkpoints[-1], f"{checkpoints[-1]:,} steps later")):
        listed = (
            f"{name} {change.mean():+.2f} ± {margin(change.std(), len(change)):.2f}"
            for name, change in changes_at(at).items()
        )
        findings.append(
            f"{when}, a flip grows by {growth[at]['none'].mean():.2f} a step without input. "
            f"Input changes that by: {', '.join(listed)} (95% intervals, network by network)."
        )
    for name in inputs_from(0):
        before, *since = (pools[at][name] for at in (checkpoints[0], 0, checkpoints[-1]))
        kept = tuple(_as_without_input(pools[at], name) for at in (0, checkpoints[-1]))
        fate = _FATES[kept] if all(pool.scaling.size_fit for pool in since) else "cannot be judged"
        findings.append(
            f"Input {name}: the power law {fate}. Before, at onset and at the end, sizes give: "
            f"{'; '.join(pool.sizes_in_words for pool in (before, *since))}."
        )
    labelled = table.assign(checkpoint=[f"{at / 1000:+g}k" for at in table["checkpoint"]])
    shown = {
        "growth": "Growth of a flip",
        "late_distance": "Distance towards step 50",
        "activity_sd": "SD of activity",
        "size_exponent": "τ",
    }
    after = "Steps after onset"
    panels = [
        against(
            labelled, "checkpoint", y, ["input"], y == "activity_sd", ylabel=label, xlabel=after
        )
        for y, label in shown.items()
    ]
    rows = [
        (name, at, *(plus_minus(some[y]) for y in ("first_steps_activity", *shown)))
        for (name, at), some in table.groupby(["input", "checkpoint"], sort=False)
    ]
    header = ("Input", "Checkpoint", "Activity in 10 steps", *shown.values())
    method = (
        f"Input starts at step {transient:,}, with mean {_MEAN} and standard deviation {_SD:.2f} "
        "in all three kinds. The structured one is a cycle of 20 patterns of 10 units. "
        f"Avalanches come from the {window:,} steps after each checkpoint. The power law "
        "counts as kept if τ is within 0.15 of that without input, at up to twice its KS distance."
    )
    sections = [
        Section(
            "Checkpoints",
            [method, Panels("Means with 95% intervals.", panels, columns=2), Table(header, rows)],
        ),
        Section("Avalanches at onset", ensemble.compared(pools[0], "Input")),
        Section("Avalanches at the end", ensemble.compared(pools[checkpoints[-1]], "Input")),
    ]
    numbers = {str(at): ensemble.numbers_of(some) for at, some in pools.items()}
    leads = changes_at(checkpoints[-1])
    sides = np.sign(leads.mean()) * (leads.mean().abs() > margin(leads.std(), len(leads)))
    effects = {1: "grow faster", -1: "fade sooner", 0: "do as without input"}
    conclusion = (
        "In the end, "
        + "; ".join(
            f"under {name} input flips {effects[side]}" for name, side in sides.fillna(0).items()
        )
        + "."
    )
    return Story(
        "Four kinds of input", findings, sections=sections, numbers=numbers, conclusion=conclusion
    )
