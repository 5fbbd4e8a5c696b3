"""Is learning best at the edge of criticality, and on input between order and chance?

Each network is scored and perturbed in the same regime: learning off, with its own noise and input.
"""

from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from poise import stimuli
from poise.core.model import Model
from poise.core.seedwise import margin, over_seeds, plus_minus
from poise.experiments import counting
from poise.experiments.study import Study, advance, developed
from poise.plots import style
from poise.report.page import Panels, Section, Table
from poise.report.story import Story
from poise.report.sweep import against
from poise.rewiring import Rewiring
from poise.running import readout
from poise.running.loop import run
from poise.running.perturbation import perturb

TASK = (
    "Networks are moved from order to chaos by their noise, their gain or their degree. At each "
    "setting they count letters and recall random symbols, and flips show how near to criticality "
    "they are. Is learning best at the edge?"
)
_DELAYS = 20
_EDGE = (0.95, 1.05)
"""Of growth: in ten steps, a difference changes by less than a factor of 1.7."""
_SCORES = {"counting": "Counting, last letter", "memory": "Memory capacity"}
_GAINS = {"prediction_gain": "Gain in prediction", "memory_gain": "Gain in memory capacity"}
_SYMBOLS = stimuli.RandomWords(words=tuple("ABCDEFGHIJ"))
_COUNTING = counting.words(6)
_FIXED_WEIGHTS = dict.fromkeys(("stdp", "structural_plasticity", "istdp"), False)
# STDP narrows the range of growth that SORN reaches, so each knob is also turned with it off.
_SORN_FAMILIES: dict[str, tuple[str, dict[str, Any]]] = {
    "SORN's noise": ("noise_variance", {}),
    "SORN's gain": ("gain", {"noise_variance": 0}),
    "noise, weights fixed": ("noise_variance", _FIXED_WEIGHTS),
    "gain, weights fixed": ("gain", {"noise_variance": 0, **_FIXED_WEIGHTS}),
}
_SETTINGS = {
    "noise_variance": [0, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1],
    "gain": [0.25, 0.5, 0.75, 1, 1.5, 2, 3, 5, 8],
}


def _held_out(net: Model[Any], stimulus: Any, steps: int, labels: Any) -> tuple[Any, Any]:
    """Predicted and true labels on the second half of 2 × steps, after training on the first."""
    seen = readout.states(net, 2 * steps, stimulus)
    weights = readout.fit_readout(seen[:steps], labels[:steps], len(stimulus.alphabet))
    return readout.predict(seen[steps:], weights), labels[steps:]


def memory_capacity(net: Model[Any], steps: int) -> float:
    """The accuracy above chance, from 0 to 1, of recalling a random symbol, summed over delays."""
    run(net, _DELAYS, stimulus=_SYMBOLS)
    past = [
        _SYMBOLS.symbols(net.step - delay, 2 * steps, net.seed) for delay in range(1, _DELAYS + 1)
    ]
    predicted, true = _held_out(net, _SYMBOLS, steps, np.transpose(past))
    return float(((predicted == true).mean(axis=0) - 0.1).sum() / 0.9)


def _scored(prepare: Any, steps: int) -> dict[str, float]:
    """`prepare(stimulus)` gives a network that no longer learns."""
    row = {}
    for task, stimulus in (("counting", _COUNTING), ("memory", _SYMBOLS)):
        net = prepare(stimulus)
        flips = perturb(
            net, snapshots=steps // 50, flips=15, spacing=7, horizon=50, stimulus=stimulus, drift=0
        )
        row[f"{task}_growth"] = flips.growth
        if task == "memory":
            row[task] = memory_capacity(net, steps)
        else:
            coming = stimulus.symbols(net.step + 1, 2 * steps, net.seed)
            row[task] = counting.scores(*_held_out(net, stimulus, steps, coming))["last_letter"]
    return row


def sorn(family: str, setting: float, seed: int, steps: int) -> dict[str, float]:
    knob, params = _SORN_FAMILIES[family]
    params = params | {knob: setting}
    return _scored(lambda stimulus: developed(seed, steps, stimulus, **params).frozen(), steps)


def rewiring_degree(seed: int, steps: int, factors: list[float]) -> list[dict[str, Any]]:
    """The self-organised network with its degree multiplied. New links are +1 or −1 alike."""
    evolved = Rewiring(256, seed=seed)
    run(evolved, 400 * steps)
    evolved.change(rewiring=False)

    def prepare(factor: float, stimulus: Any) -> Rewiring:
        net, change = evolved.copy(), round((factor - 1) * evolved.weights.nnz)
        net.remove_links(max(0, -change))
        for weight in (1, -1):
            net.add_links(max(0, change // 2), weight)
        advance(net, 200, stimulus)
        return net

    return [
        {"family": "rewired degree", "setting": factor, **_scored(partial(prepare, factor), steps)}
        for factor in factors
    ]


def predictability(seed: int, steps: int, shares: list[float]) -> list[dict[str, float]]:
    """What plasticity adds, by how much of a repeated string its input keeps; the test is fixed."""
    rng = np.random.default_rng(seed)
    string = np.resize(rng.permutation(np.arange(20) % 10), 3 * steps + 1)
    draws, others = rng.random(string.size), rng.integers(10, size=string.size)

    def scores(share: float, **params: Any) -> Any:
        kept = draws < np.where(np.arange(string.size) < steps, share, 0.8)
        stimulus = stimuli.Symbols(sequence=tuple(np.where(kept, string, others).tolist()))
        net = developed(seed, steps, stimulus, noise_variance=0, **params).frozen()
        predicted, true = _held_out(net, stimulus, steps, string[steps + 1 :])
        return np.array([np.mean(predicted == true), memory_capacity(net, steps)])

    gains = [scores(share) - scores(share, **_FIXED_WEIGHTS) for share in shares]
    return [
        {"predictability": share, "prediction_gain": gain[0], "memory_gain": gain[1]}
        for share, gain in zip(shares, gains, strict=True)
    ]


def peak_of(table: Any, task: str) -> dict[str, Any]:
    """Where the mean score is greatest, with a 95% interval from resampling the seeds."""
    score, growth = (
        table.pivot_table(name, "seed", "setting").dropna() for name in (task, f"{task}_growth")
    )
    picks = np.random.default_rng(0).integers(len(score), size=(2000, len(score)))
    best = score.to_numpy()[picks].mean(axis=1).argmax(axis=1)
    at_best = growth.to_numpy()[picks].mean(axis=1)[np.arange(len(picks)), best]
    low, high = np.quantile(at_best, [0.025, 0.975])
    side = "below" if high < _EDGE[0] else "above" if low > _EDGE[1] else "perhaps at"
    setting, reached = score.mean().idxmax(), growth.mean()
    return {
        "setting": setting,
        "score": score.mean().max(),
        "growth": reached[setting],
        "interval": (low, high),
        "side": "at" if _EDGE[0] <= low <= high <= _EDGE[1] else side,
        "reached": (reached.min(), reached.max()),
        "crosses": bool(reached.min() < 1 < reached.max()),
    }


def answer(peaks: dict[tuple[str, str], dict[str, Any]]) -> list[str]:
    sides = [peak["side"] for peak in peaks.values() if peak["crosses"]]
    near, away = sides.count("at"), sides.count("below") + sides.count("above")
    short = "Not as a rule" if away else "Yes" if 0 < near == len(sides) else "It is open"
    findings = [
        f"{short}. Of the {len(sides)} curves that cross the critical point, {near} peak at the "
        f"edge (where a flip grows by {_EDGE[0]} to {_EDGE[1]} a step), {sides.count('below')} "
        f"below it and {sides.count('above')} above; for {sides.count('perhaps at')} the interval "
        f"leaves it open. The other {len(peaks) - len(sides)} never reach it."
    ]
    return findings + [
        f"{_SCORES[task]} against {family}: best, {peak['score']:.2f}, at {peak['setting']:g}, "
        f"{peak['side']} the edge, with a growth of {peak['growth']:.2f} (95%: "
        f"{peak['interval'][0]:.2f} to {peak['interval'][1]:.2f}; all settings: "
        f"{peak['reached'][0]:.2f} to {peak['reached'][1]:.2f})."
        for (family, task), peak in peaks.items()
    ]


def _best_input(table: Any, name: str) -> str:
    by_share = table.pivot_table(name, "seed", "predictability")
    best = by_share.mean().idxmax()
    leads = {end: by_share[best] - by_share[end] for end in (0, 1) if end != best}
    listed = (
        f"that at {end} by {lead.mean():.2f} ± {margin(lead.std(), len(lead)):.2f}"
        for end, lead in leads.items()
    )
    return (
        f"{_GAINS[name]} from synaptic plasticity is greatest, {by_share[best].mean():+.2f}, at a "
        f"predictability of {best:g}. It leads {' and '.join(listed)} (95%)."
    )


def _against_growth(tables: dict[str, Any], task: str, ax: Axes) -> None:
    style.axis_or_new(ax).axvspan(*_EDGE, color=style.GREY, alpha=0.15, linewidth=0)
    for family, table in tables.items():
        x, y = (over_seeds(table, ["setting"], name) for name in (f"{task}_growth", task))
        bars = (y["margin"], x["margin"])
        ax.errorbar(x["mean"], y["mean"], *bars, "o-", markersize=3.5, linewidth=1, label=family)
    ax.set(xlabel="Growth of a flip, a step", ylabel=_SCORES[task], xlim=(0, None), ylim=(0, None))
    ax.legend()


def experiment(study: Study) -> Story:
    seeds, steps = study.pick((2, 300), (12, 5000), (100, 5000))
    few = study.pick(slice(None, None, 6), slice(None))
    tables = {}
    for family, (knob, _) in _SORN_FAMILIES.items():
        grid: Any = {"family": [family], "setting": _SETTINGS[knob][few]}
        tables[family] = study.sweep(sorn, grid, seeds, steps=steps).table
    factors = [0.2, 0.4, 0.6, 0.8, 1, 1.3, 1.7, 2.5, 4][few]
    rewired = study.sweep(rewiring_degree, {}, seeds, steps=steps, factors=factors)
    tables["rewired degree"] = rewired.table
    shares = [0, 0.2, 0.4, 0.6, 0.8, 0.9, 1][few]
    inputs = study.sweep(predictability, {}, seeds, steps=steps, shares=shares).table

    peaks = {(family, task): peak_of(tables[family], task) for task in _SCORES for family in tables}
    conclusion, *findings = [*answer(peaks), *(_best_input(inputs, name) for name in _GAINS)]
    columns = [name for task in _SCORES for name in (f"{task}_growth", task)]
    rows = [
        (family, setting, *(plus_minus(some[name]) for name in columns))
        for family, table in tables.items()
        for setting, some in table.groupby("setting")
    ]
    method = (
        "SORN learns under each task's input, and is then frozen. Its gain is varied without "
        "noise. With weights fixed, only thresholds adapt. The "
        "rewiring network (256 nodes) organises itself first, and then has its degree multiplied. "
        "Counting is the last letter of AB⁶C and DE⁶F. Memory capacity sums, over delays of 1 to "
        f"{_DELAYS}, the accuracy above chance of recalling a random symbol."
    )
    curves = [partial(_against_growth, tables, task) for task in _SCORES]
    caption = "Means with 95% intervals over seeds. The band is the edge."
    header = ("Varied", "Setting", "Growth", _SCORES["counting"], "Growth", _SCORES["memory"])
    panels = [against(inputs, "predictability", name, ylabel=text) for name, text in _GAINS.items()]
    about_input = (
        "While it learns, SORN sees a repeated string of 20 symbols, of which a share (the "
        "predictability) is kept and the rest is random. Every network is then tested at 0.8, and "
        "compared with a twin in which only the thresholds adapted."
    )
    scores: Any = [method, Panels(caption, curves, height=4), Table(header, rows)]
    sections = [
        Section("Scores against criticality", scores),
        Section("Predictability of the input", [Panels(about_input, panels)]),
    ]
    numbers = {
        "peaks": {f"{task} against {family}": peak for (family, task), peak in peaks.items()}
    }
    return Story(
        "Is learning best at the edge of criticality?", findings, [], sections, numbers, conclusion
    )
