"""Is learning best at the edge of criticality, and on input between order and chance?

Each network is scored and perturbed in the same regime: learning off, with its own noise and input.
"""

from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from poise import readout, stimuli
from poise.experiments import counting
from poise.experiments.study import Study
from poise.model import Model
from poise.perturbation import perturb
from poise.plots import style
from poise.report.page import Panels, Section, Table
from poise.report.story import Story
from poise.report.sweep import against
from poise.rewiring import Rewiring
from poise.running import run
from poise.seedwise import margin, over_seeds, plus_minus
from poise.sorn import Sorn

_DELAYS = 20
_EDGE = (0.8, 1.25)
_SCORES = {"counting": "Counting, last letter", "memory": "Memory capacity"}
_SYMBOLS = stimuli.RandomWords(words=tuple("ABCDEFGHIJ"))
_COUNTING = counting.words(6)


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
        flips = perturb(net, flips=15, spacing=7, horizon=1, stimulus=stimulus)
        row[f"{task}_branching"] = flips.branching
        if task == "memory":
            row[task] = memory_capacity(net, steps)
        else:
            coming = stimulus.symbols(net.step + 1, 2 * steps, net.seed)
            row[task] = counting.scores(*_held_out(net, stimulus, steps, coming))["last_letter"]
    return row


def _shaped(seed: int, steps: int, stimulus: Any, **params: Any) -> Sorn:
    net = Sorn(seed=seed, **params)
    run(net, steps, stimulus=stimulus)
    return net.frozen()


def sorn_noise(noise_variance: float, seed: int, steps: int) -> dict[str, float]:
    return _scored(partial(_shaped, seed, steps, noise_variance=noise_variance), steps)


def sorn_gain(gain: float, seed: int, steps: int) -> dict[str, float]:
    return _scored(partial(_shaped, seed, steps, gain=gain, noise_variance=0), steps)


def rewiring_degree(seed: int, steps: int, factors: list[float]) -> list[dict[str, float]]:
    """The self-organised network, with its numbers of +1 and −1 links multiplied by a factor."""
    evolved = Rewiring(256, seed=seed)
    run(evolved, 400 * steps)
    evolved.change(rewiring=False)

    def prepare(factor: float, stimulus: Any) -> Rewiring:
        net = evolved.copy()
        net.remove_links(round(max(0, 1 - factor) * evolved.weights.nnz))
        for degree, weight in zip(evolved.degrees, (1, -1), strict=True):
            net.add_links(round(max(0, factor - 1) * degree * net.params.n), weight)
        run(net, 200, stimulus=stimulus)
        return net

    return [{"degree_factor": each, **_scored(partial(prepare, each), steps)} for each in factors]


def predictability(seed: int, steps: int, shares: list[float]) -> list[dict[str, float]]:
    """What plasticity adds, by how much of a repeated string its input keeps; the test is fixed."""
    rng = np.random.default_rng(seed)
    string = np.resize(rng.permutation(np.arange(20) % 10), 3 * steps + 1)
    draws, others = rng.random(string.size), rng.integers(10, size=string.size)

    def scores(share: float, **params: Any) -> Any:
        kept = draws < np.where(np.arange(string.size) < steps, share, 0.8)
        stimulus = stimuli.Symbols(sequence=tuple(np.where(kept, string, others).tolist()))
        net = _shaped(seed, steps, stimulus, noise_variance=0, **params)
        predicted, true = _held_out(net, stimulus, steps, string[steps + 1 :])
        return np.array([np.mean(predicted == true), memory_capacity(net, steps)])

    fixed_weights = dict.fromkeys(("stdp", "structural_plasticity", "istdp"), False)
    gains = [scores(share) - scores(share, **fixed_weights) for share in shares]
    return [
        {"predictability": share, "prediction_gain": gain[0], "memory_gain": gain[1]}
        for share, gain in zip(shares, gains, strict=True)
    ]


def _peak(table: Any, knob: str, task: str) -> dict[str, Any]:
    """Where the mean score is greatest, with a 95% interval from resampling the seeds."""
    score, spread = (
        table.pivot_table(name, "seed", knob).dropna() for name in (task, f"{task}_branching")
    )
    picks = np.random.default_rng(0).integers(len(score), size=(2000, len(score)))
    best = score.to_numpy()[picks].mean(axis=1).argmax(axis=1)
    at_best = spread.to_numpy()[picks].mean(axis=1)[np.arange(len(picks)), best]
    low, high = np.quantile(at_best, [0.025, 0.975])
    reached = spread.mean()
    side = "below" if high < _EDGE[0] else "above" if low > _EDGE[1] else "near"
    if side == "near" and not _EDGE[0] <= low <= high <= _EDGE[1]:
        side = "perhaps near"
    setting = score.mean().idxmax()
    return {
        "setting": setting,
        "score": score.mean().max(),
        "branching": reached[setting],
        "interval": (low, high),
        "side": side,
        "reached": (reached.min(), reached.max()),
    }


def _against_branching(table: Any, knob: str, task: str, ax: Axes) -> None:
    x, y = (over_seeds(table, [knob], name) for name in (f"{task}_branching", task))
    style.axis_or_new(ax).axvspan(*_EDGE, color=style.GREY, alpha=0.15, linewidth=0)
    ax.errorbar(x["mean"], y["mean"], y["margin"], x["margin"], "o-", markersize=3.5, linewidth=1)
    for end in (0, -1):
        place = x["mean"].iloc[end], y["mean"].iloc[end]
        ax.annotate(f"{x[knob].iloc[end]:g}", place, (4, 4), textcoords="offset points", fontsize=8)
    ax.set(
        xlabel="Spread of one flip",
        ylabel=_SCORES[task],
        title=knob,
        xlim=(0, None),
        ylim=(0, None),
    )


def experiment(study: Study) -> Story:
    seeds, steps = study.pick((2, 500), (16, 5000), (100, 5000))
    few = study.pick(slice(None, None, 4), slice(None), slice(None))
    variances = [0, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1][few]
    gains = [0.1, 0.25, 0.5, 0.75, 1, 1.5, 2, 3, 5, 8, 16][few]
    factors = [0.2, 0.4, 0.6, 0.8, 1, 1.3, 1.7, 2.2, 3][few]
    tables = {
        "noise_variance": study.sweep(
            sorn_noise, {"noise_variance": variances}, seeds, steps=steps
        ).table,
        "gain": study.sweep(sorn_gain, {"gain": gains}, seeds, steps=steps).table,
        "degree_factor": study.sweep(
            rewiring_degree, {}, seeds, steps=steps, factors=factors
        ).table,
    }
    shares = [0, 0.2, 0.4, 0.6, 0.8, 0.9, 1][few]
    inputs = study.sweep(predictability, {}, seeds, steps=steps, shares=shares).table
    peaks = {
        (knob, task): _peak(table, knob, task) for task in _SCORES for knob, table in tables.items()
    }
    near = sum(peak["side"] == "near" for peak in peaks.values())
    away = sum(peak["side"] in ("below", "above") for peak in peaks.values())
    answer = "Yes" if near == len(peaks) else "Not as a rule" if away else "These data do not say"
    findings = [
        f"{answer}. Of {len(peaks)} curves, {near} peak where one flip changes {_EDGE[0]} to "
        f"{_EDGE[1]} units, {away} peak outside that band, and for the rest it is open.",
        *(
            f"{_SCORES[task]} against {knob}: best, {peak['score']:.2f}, at {peak['setting']:g}, "
            f"where a flip spreads to {peak['branching']:.2f} (95%: {peak['interval'][0]:.2f} to "
            f"{peak['interval'][1]:.2f}), {peak['side']} the edge. The settings span "
            f"{peak['reached'][0]:.2f} to {peak['reached'][1]:.2f}."
            for (knob, task), peak in peaks.items()
        ),
    ]
    gained = {"prediction_gain": "Gain in prediction", "memory_gain": "Gain in memory capacity"}
    for name, label in gained.items():
        by_share = inputs.pivot_table(name, "seed", "predictability")
        best = by_share.mean().idxmax()
        leads = {
            end: by_share[best] - by_share[end] for end in (shares[0], shares[-1]) if end != best
        }
        findings.append(
            f"{label} from synaptic plasticity is greatest, {by_share[best].mean():+.2f}, at a "
            f"predictability of {best:g}. It leads "
            + " and ".join(
                f"that at {end:g} by {lead.mean():.2f} ± {margin(lead.std(), len(lead)):.2f}"
                for end, lead in leads.items()
            )
            + " (95%)."
        )
    rows = [
        (
            knob,
            value,
            *(plus_minus(some[name]) for task in _SCORES for name in (f"{task}_branching", task)),
        )
        for knob, table in tables.items()
        for value, some in table.groupby(knob)
    ]
    method = (
        "SORN learns for a while under each task's input, and is then frozen; gain is varied "
        "without noise. The rewiring network (256 nodes) organises itself first, and then has "
        "its links multiplied. Counting is the last letter of AB⁶C and DE⁶F. Memory capacity "
        f"sums, over delays of 1 to {_DELAYS}, the accuracy above chance of recalling a random "
        "symbol."
    )
    curves = [partial(_against_branching, tables[knob], knob, task) for knob, task in peaks]
    caption = "95% intervals over seeds. The band is the edge; numbers mark the extreme settings."
    header = ("Setting", "Value", "Spread", _SCORES["counting"], "Spread", _SCORES["memory"])
    panels = [
        against(inputs, "predictability", name, ylabel=label) for name, label in gained.items()
    ]
    about_input = (
        "While it learns, SORN sees a repeated string of 20 symbols, of which a share (the "
        "predictability) is kept and the rest is random. Every network is then tested at 0.8, and "
        "compared with a twin in which only the thresholds adapted."
    )
    sections = [
        Section(
            "Scores against criticality", [method, Panels(caption, curves), Table(header, rows)]
        ),
        Section("Predictability of the input", [Panels(about_input, panels)]),
    ]
    numbers = {"peaks": {f"{task} against {knob}": peak for (knob, task), peak in peaks.items()}}
    return Story("Is learning best at the edge of criticality?", findings, [], sections, numbers)
