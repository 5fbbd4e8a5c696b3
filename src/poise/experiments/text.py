"""Predicting and writing text character by character, and the network's criticality under it."""

import re
from typing import Any

import numpy as np

from poise import stimuli
from poise.core.errors import InputError
from poise.core.files import StrPath
from poise.core.seedwise import margin, plus_minus
from poise.experiments import ensemble, tasks
from poise.experiments.study import Study
from poise.report.page import Code, Panels, Section, Table
from poise.report.story import Story
from poise.report.sweep import against
from poise.running import readout
from poise.running.loop import run
from poise.running.perturbation import perturb
from poise.sorn import Sorn

TASK = (
    "A SORN hears a text, one character a step, and a linear readout predicts each next character "
    "of a part that it was not trained on."
)
_LEAST_CHARACTERS = 1000
_MOST_SYMBOLS = 500
_WRITTEN = 300


def _written(net: Sorn, stimulus: stimuli.Symbols, weights: Any, state: Any) -> str:
    """Feed the network its own choices, drawn in proportion to the squared positive outputs."""
    rng, characters = np.random.default_rng(net.seed), []
    for _ in range(_WRITTEN):
        chances = np.maximum(state @ weights, 1e-6) ** 2
        chosen = rng.choice(chances.size, p=chances / chances.sum())
        drive = np.zeros((1, net.n_inputs))
        drive[0, net.pools[stimulus.alphabet[chosen]]] = stimulus.gain
        state = readout.states(net, 1, drive)[0]
        characters.append(stimulus.alphabet[chosen])
    return "".join(characters)


def prediction(seed: int, text: str, n_exc: int) -> list[dict[str, Any]]:
    """The first four fifths shape the network and train the readout; the rest is the test."""
    stimulus, split = stimuli.Symbols(sequence=text, blank=""), 4 * len(text) // 5
    symbols, n_symbols = stimulus.symbols(0, len(text), seed), len(stimulus.alphabet)
    pairs, true = tasks.pair_counts(symbols[:split], n_symbols), symbols[split:]
    commonest = pairs.sum(axis=0).argmax()
    bigram = np.where(pairs.any(axis=1), pairs.argmax(axis=1), commonest)[symbols[split - 1 : -1]]
    rows = [
        {"predictor": "unigram", "accuracy": np.mean(true == commonest)},
        {"predictor": "bigram", "accuracy": np.mean(true == bigram)},
    ]
    for network in ("plastic", "without plasticity"):
        net = tasks.shaped(network, stimulus, seed, min(split, 50_000), n_exc=n_exc)
        seen = readout.states(net, len(text) - 1, stimulus.replace(onset=net.step))
        weights = readout.fit_readout(seen[: split - 1], symbols[1:split], n_symbols)
        accuracy = np.mean(readout.predict(seen[split - 1 :], weights) == true)
        sample = _written(net, stimulus, weights, seen[-1])
        rows.append({"predictor": f"SORN, {network}", "accuracy": accuracy, "sample": sample})
    return rows


def signatures(driven: bool, seed: int, text: str, transient: int, steps: int) -> dict[str, Any]:
    stimulus, net = stimuli.Symbols(sequence=text, blank="") if driven else None, Sorn(seed=seed)
    activity = run(net, transient + steps, stimulus=stimulus).activity[transient:]
    flips = perturb(
        net, snapshots=steps // 500, flips=10, spacing=100, horizon=50, stimulus=stimulus, drift=0
    )
    row = {"input": "text" if driven else "none", "growth": flips.growth}
    return row | ensemble.measured(activity)


def _side(lead: Any) -> str:
    if abs(lead.mean()) <= margin(lead.std(ddof=1), lead.size):
        return "about as well as"
    return "better than" if lead.mean() > 0 else "worse than"


def _python_manual() -> str:
    """English that every Python brings with it."""
    from pydoc_data.topics import topics

    return re.sub("[^a-z.,]+", " ", " ".join(topics.values()).lower())


def experiment(study: Study, text: StrPath | None = None) -> Story:
    whole = _python_manual() if text is None else str(stimuli.text_file(text).sequence)
    used = whole[: study.pick(3000, 100_000, 1_000_000)]
    if len(used) < _LEAST_CHARACTERS or not 2 <= len(set(used)) <= _MOST_SYMBOLS:
        raise InputError(
            f"The text has {len(used):,} characters, {len(set(used)):,} of them different. Give: "
            f"{_LEAST_CHARACTERS:,} or more, with 2 to {_MOST_SYMBOLS} different ones."
        )
    seeds, n_exc = study.pick((2, 100), (6, 400), (20, 1000))
    table = study.sweep(prediction, {}, seeds, text=used, n_exc=n_exc).table
    transient, steps = study.pick((3000, 5000), (2_000_000, 500_000), (2_000_000, 3_000_000))
    results = study.sweep(
        signatures, {"driven": [False, True]}, seeds, text=used, transient=transient, steps=steps
    )
    pools = ensemble.pools_by(results, "input")
    scores = dict(list(table.groupby("predictor", sort=False)["accuracy"]))
    source = "Python's built-in manual, in lower case" if text is None else "your file"
    findings = [
        f"The text is the first {len(used):,} characters of {source}; the last fifth is the test.",
        "The share of next characters predicted is: "
        + "; ".join(f"{name!s} {plus_minus(values, 3)}" for name, values in scores.items())
        + f" ({n_exc} units; ± over {seeds} seeds).",
        *(
            f"With input {name}, at 200 units, a flip grows by "
            f"{plus_minus(pool.rows['growth'])} a step, and sizes give {pool.sizes_in_words}."
            for name, pool in pools.items()
        ),
    ]
    samples = table.dropna(subset="sample").drop_duplicates("predictor")
    written: list[Any] = []
    for name, sample in zip(samples["predictor"], samples["sample"], strict=True):
        written += [f"{name}, fed its own choices:", Code(sample)]
    panel = against(table, "predictor", "accuracy", xlabel="", ylabel="Accuracy", ylim=(0, None))
    rows = [(name, plus_minus(values, 3)) for name, values in scores.items()]
    caption = "The readout sees the spikes that follow the current character."
    sections = [
        Section("Prediction", [Panels(caption, [panel]), Table(("Predictor", "Accuracy"), rows)]),
        Section("Writing", written),
        Section("Avalanches", ensemble.compared(pools, "Input")),
    ]
    numbers = {"accuracy": {name: values.mean() for name, values in scores.items()}}
    plastic, fixed = (
        scores[f"SORN, {name}"].to_numpy() for name in ("plastic", "without plasticity")
    )
    leads = {
        "a bigram": plastic - scores["bigram"].to_numpy(),
        "a SORN without plasticity": plastic - fixed,
    }
    conclusion = (
        "The plastic SORN predicts "
        + ", and ".join(
            f"{_side(lead)} {name} ({100 * lead.mean():+.1f} points)"
            for name, lead in leads.items()
        )
        + "."
    )
    return Story(
        "Text",
        findings,
        sections=sections,
        numbers=numbers | ensemble.numbers_of(pools),
        conclusion=conclusion,
    )
