"""The homeostatic page: the truth, beside what a lab would conclude."""

from typing import Any

import numpy as np
from nicegui import run, ui

from poise.analysis import assess
from poise.analysis.steps import USUAL_STEP
from poise.analysis.verdict import MEANINGS as VERDICTS
from poise.analysis.wording import lasting
from poise.data import Spikes
from poise.homeostatic import HomeostaticParams, theory
from poise.lab.drawing import Spec, cells, line, plot
from poise.lab.layout import Page, group, panel, text_view
from poise.lab.live import Simulation
from poise.lab.live.trail import OBSERVED_STEPS
from poise.lab.player import LiveWork, Player
from poise.plots import style

# Quick to adapt, and at a spike a second if a step lasts 4 ms.
_NETWORK: dict[str, Any] = {"n": 4000, "target_rate": 0.004, "learning_rate": 1e-5}
_NETWORK |= {"input_share": 0.03, "start_branching": 0.97}
_ELECTRODES = 60
_STEPS_TO_CONCLUDE = 750_000 + OBSERVED_STEPS
_SHOWN_STEPS, _STEPS_IN_A_COLUMN = 15_000, 20
_WINDOW = f"{OBSERVED_STEPS * USUAL_STEP / 60:g} minutes"


def _make(work: LiveWork) -> Simulation:
    return Simulation("homeostatic", 1, _ELECTRODES, **_NETWORK | work.params)


def _ready_at(simulation: Simulation) -> int:
    """When the network has adapted to the last change, and has been recorded since."""
    marks = simulation.trail.marks
    return (marks[-1][0] if marks else 0) + _STEPS_TO_CONCLUDE


def _truth(simulation: Simulation) -> str:
    params: HomeostaticParams = simulation.model.params
    steps = theory.timescale(params)
    slow = f", and a timescale of {lasting(steps * USUAL_STEP, True, 2)}" if steps else ""
    text = (
        f"A spike now causes {simulation.trail.latest['branching']:.3f} others. Theory has "
        f"1 − {params.input_share:g} = {theory.branching(params):g}{slow}."
    )
    if theory.is_input_too_weak(params, params.targets_of_each):
        text += (
            " Under input this weak, homeostasis shapes the fluctuations, and that timescale does "
            "not hold. The weakest gives bursts."
        )
    return text


def _frame(player: Player, simulation: Simulation, slow: bool) -> Spec:
    now, seen = simulation.model.step, simulation.observed(_SHOWN_STEPS)
    raster = np.zeros((_ELECTRODES, _SHOWN_STEPS // _STEPS_IN_A_COLUMN + 1), bool)
    columns = np.rint(seen.times / USUAL_STEP).astype(int) // _STEPS_IN_A_COLUMN
    raster[seen.unit_names.searchsorted(seen.units), columns - now // _STEPS_IN_A_COLUMN - 1] = True
    # Columns keep their steps as they move, or the trace would shimmer.
    activity = simulation.trail.activity[: -(now % _STEPS_IN_A_COLUMN) or None][-_SHOWN_STEPS:]
    means = activity[activity.size % _STEPS_IN_A_COLUMN :].reshape(-1, _STEPS_IN_A_COLUMN).mean(1)
    ago = USUAL_STEP * _STEPS_IN_A_COLUMN * np.arange(1 - means.size, 1)
    trace = line(ago, means.round(1), style.BLUE)
    views: Spec = {
        "electrode": cells((raster, style.INK), indent=True),
        "activity": plot([trace], "Seconds ago", top=50, span=(-USUAL_STEP * _SHOWN_STEPS, 0)),
    }
    if not slow:
        return views
    branching = player.over_time(simulation, ("branching", style.GREEN, ""), rule=1)
    views |= {"branching": branching, "truth": _truth(simulation)}
    concluded_for, concluded = player.settings["concluded"]
    if now < _ready_at(simulation) or concluded_for != (simulation, _ready_at(simulation)):
        waiting = f"Waiting for the network to adapt, and then for {_WINDOW} of spikes."
        return views | {"conclusion": waiting, "correlation": "Not yet recorded."}
    return {**views, **concluded}


def _concluded(spikes: Spikes) -> Spec:
    found = assess(spikes)
    text = (
        f"From {spikes.times.size:,} spikes in {_WINDOW}: {found.headline}. {found.meaning} The "
        f"verdict is {found.verdict}. {VERDICTS[found.verdict]}"
    )
    if (collective := found.state.collective) is None:
        return {"conclusion": text, "correlation": "Too few spikes."}
    shown = collective.lags <= 4 * (collective.timescale or 0.05)
    curve = line(1000 * collective.lags[shown], collective.correlation[shown], style.BLUE)
    return {"conclusion": text, "correlation": plot([curve], "Lag in ms", top=0.002)}


async def page() -> None:
    layout = Page(
        "Homeostatic",
        "Each unit tunes itself to a spike a second, so the weaker the input, the more the units "
        "must drive each other. Move the slider from independent firing through reverberation to "
        "bursts, and set what a lab would conclude from its electrodes beside the truth.",
    )
    opening: Any = {"speed": "Real time", "concluded": (None, {})}
    if not (work := await layout.work(lambda: LiveWork(_make, _STEPS_TO_CONCLUDE, **opening))):
        return
    player, analysed_at = Player(layout, work, HomeostaticParams(**_NETWORK)), -OBSERVED_STEPS

    def hurry(simulation: Simulation) -> None:
        if simulation.model.step < _ready_at(simulation):
            work.worker.hurry_to = _ready_at(simulation)

    async def conclude() -> None:
        """Once the spikes are there, and again whenever a tenth of them are new."""
        nonlocal analysed_at
        if work.worker.running:  # also after a pause that cut the adaptation short
            await player.ask(hurry)
        own, now, ready = await player.ask(lambda own: (own, own.model.step, _ready_at(own)))
        is_current = work.settings["concluded"][0] == (own, ready)
        if now >= ready and not (is_current and now - analysed_at < OBSERVED_STEPS / 10):
            views = await run.io_bound(_concluded, await player.ask(Simulation.observed))
            work.settings["concluded"] = (own, ready), views or {}
            analysed_at, player.fresh = now, True

    with layout.controls:
        with group("Input"):
            player.parameter("input_share", "Input share", hurry, log=True)
            ui.label("The share of all spikes that input alone would cause.").classes("note")
        player.transport({"Real time": 1 / USUAL_STEP, "Fast": 10 / USUAL_STEP})
        player.exports("homeostatic")
    with layout.views:
        panel(f"Spikes at {_ELECTRODES} electrodes", "electrode", "wide")
        panel(f"Active units in a step of 4 ms, of all {_NETWORK['n']:,}", "activity", "wide low")
        panel("The truth: spikes that one spike causes", "branching", "half low")
        panel("The lab: correlation between electrodes", "correlation", "half low")
        text_view("truth", "note boxed half")
        text_view("conclusion", "note boxed half")
    ui.timer(0.5, conclude)
    await player.play(lambda simulation, slow: _frame(player, simulation, slow))
