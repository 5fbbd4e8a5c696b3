"""Predicting one repeated random string over ten symbols."""

from typing import Any

import numpy as np

from poise import stimuli
from poise.core.seedwise import plus_minus
from poise.experiments import tasks
from poise.experiments.study import Study
from poise.report.page import Panels, Section, Table
from poise.report.story import Story
from poise.report.sweep import against

TASK = (
    "One random string over ten symbols is repeated, and a linear readout of a SORN predicts each "
    "next symbol. The longer the string, the more of its past the network must keep."
)
_BASELINE = "best guess from the current symbol"


def random_sequence(length: int, seed: int) -> list[dict[str, Any]]:
    string = np.random.default_rng([seed, length]).integers(10, size=length)
    stimulus, rows = stimuli.Symbols(sequence=tuple(string.tolist())), []
    for network in tasks.NETWORKS:
        predicted, true = tasks.predictions(tasks.shaped(network, stimulus, seed), stimulus)
        rows.append({"network": network, "accuracy": np.mean(predicted == true)})
    best = tasks.pair_counts(np.r_[string, string[0]], 10).max(axis=1).sum() / length
    return [*rows, {"network": _BASELINE, "accuracy": best}]


def experiment(study: Study) -> Story:
    lengths = study.pick([10], [10, 20, 50, 100], [10, 20, 50, 100, 200, 500])
    table = study.sweep(random_sequence, {"length": lengths}, study.pick(2, 20, 100)).table
    means = table.pivot_table("accuracy", "network", "length", sort=False)
    findings = [
        f"{str(network).capitalize()}: accuracy {', '.join(f'{score:.2f}' for score in row)} at "
        f"lengths {', '.join(map(str, lengths))}."
        for network, row in means.iterrows()
    ]
    rows = [
        (network, *(plus_minus(some["accuracy"]) for _, some in own.groupby("length")))
        for network, own in table.groupby("network", sort=False)
    ]
    panel = against(table, "length", "accuracy", ["network"], ylabel="Accuracy", ylim=(0, 1.03))
    blocks: Any = [
        Panels("Means over seeds, with 95% intervals.", [panel], height=3.4),
        Table(("Length", *map(str, lengths)), rows, "± is the SD over seeds."),
    ]
    numbers = {"accuracy": means.to_dict("index")}
    conclusion = tasks.reach(means, "learns a string of {} symbols", "learns no string")
    return Story(
        "Random sequences",
        findings,
        sections=[Section("Scores", blocks)],
        numbers=numbers,
        conclusion=conclusion,
    )
