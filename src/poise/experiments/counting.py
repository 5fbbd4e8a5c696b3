"""The counting task of Lazar, Pipa and Triesch (2009): the words ABⁿC and DEⁿF, at random."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from poise import stimuli
from poise.core.seedwise import plus_minus
from poise.experiments import tasks
from poise.experiments.study import Study
from poise.plots import style
from poise.report.page import Panels, Section, Table
from poise.report.story import Story
from poise.report.sweep import against

TASK = (
    "The words ABⁿC and DEⁿF follow each other at random, and a linear readout of a SORN predicts "
    "each next letter. To foresee the C or the F, the network must count the n letters before it."
)


def words(n: int) -> stimuli.RandomWords:
    return stimuli.RandomWords(words=("A" + "B" * n + "C", "D" + "E" * n + "F"))


def scores(predicted: Any, true: Any) -> dict[str, float]:
    """First letters cannot be foreseen, and are not scored."""
    right, first, last = predicted == true, np.isin(true, (0, 3)), np.isin(true, (2, 5))
    return {"accuracy": right[~first].mean(), "last_letter": right[last].mean()}


def counting(network: str, n: int, seed: int) -> dict[str, float]:
    stimulus = words(n)
    return scores(*tasks.predictions(tasks.shaped(network, stimulus, seed), stimulus))


def experiment(study: Study) -> Story:
    lengths = study.pick([4], [4, 8, 14, 20], [2, 4, 6, 8, 11, 14, 17, 20])
    grid: Any = {"network": list(tasks.NETWORKS), "n": lengths}
    table = study.sweep(counting, grid, study.pick(2, 20, 100)).table

    def accuracy(ax: Axes) -> None:
        n = np.array(lengths)
        ax.plot(n, (n - 1) / (n + 1), "--", color=style.GREY, label="repeat the current letter")
        against(table, "n", "accuracy", ["network"], ylabel="Accuracy", ylim=(0, 1.03))(ax)

    last = against(table, "n", "last_letter", ["network"], ylabel="Accuracy on the last letter")
    rows = [
        (network, n, plus_minus(some["accuracy"]), plus_minus(some["last_letter"]))
        for (network, n), some in table.groupby(["network", "n"], sort=False)
    ]
    means: Any = table.pivot_table(["accuracy", "last_letter"], "network", "n", sort=False)
    findings = [
        f"{str(network).capitalize()}: the last letter is right in "
        + ", ".join(f"{share:.0%} at n = {n}" for n, share in row["last_letter"].items())
        + "."
        for network, row in means.iterrows()
    ]
    findings.append(
        "Accuracy over all letters says little, since merely repeating the current letter scores "
        f"{(lengths[-1] - 1) / (lengths[-1] + 1):.0%} at n = {lengths[-1]}."
    )
    header = ("Network", "n", "Accuracy", "Last letter")
    blocks: Any = [
        Panels("Means over seeds, with 95% intervals.", [accuracy, last], height=3.2),
        Table(header, rows, "± is the standard deviation over seeds. Noise is off in the test."),
    ]
    numbers = {name: means[name].to_dict("index") for name in ("accuracy", "last_letter")}
    conclusion = tasks.reach(means["last_letter"], "counts to n = {}", "does not count")
    return Story(
        "Counting",
        findings,
        sections=[Section("Scores", blocks)],
        numbers=numbers,
        conclusion=conclusion,
    )
