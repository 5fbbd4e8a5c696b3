"""Avalanches that begin in the first steps of a strong input, against before it and long after."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from poise import stimuli
from poise.analysis import avalanches
from poise.experiments import ensemble
from poise.experiments.study import Study, advance, arrays, developed
from poise.plots import style
from poise.report.page import Panels, Section
from poise.report.story import Story
from poise.running.loop import run
from poise.sorn import Sorn

TASK = (
    "A strong input is switched on in a developed SORN. The avalanches of its first steps are "
    "compared with those before it, and with those after the network has adapted."
)
_FIRST_STEPS = 20
_LEAD = 100
_FOLLOW = 1000


def _symbols(onset: int) -> stimuli.Stimulus:
    """Ten random symbols, each of which forces 2% of the units on."""
    return stimuli.RandomWords(words=tuple("ABCDEFGHIJ"), units_per_symbol=4, gain=1e6, onset=onset)


def _trials(
    net: Sorn, count: int, threshold: int, background: Any, switch_on: bool
) -> dict[str, Any]:
    """The avalanches under way in each trial's first steps, followed to their ends."""
    traces, sizes, durations = [], [], []
    for _ in range(count):
        lead = advance(net, _FOLLOW, background)
        stimulus = _symbols(net.step) if switch_on else background
        trace = np.r_[lead, advance(net.copy(), _FOLLOW, stimulus)]
        found = avalanches(trace, threshold)
        early = (found.start + found.duration > _FOLLOW) & (found.start < _FOLLOW + _FIRST_STEPS)
        sizes.append(found.size[early])
        durations.append(found.duration[early])
        traces.append(trace[_FOLLOW - _LEAD :])
    size, first = np.concatenate(sizes), np.array(traces)[:, _LEAD : _LEAD + _FIRST_STEPS]
    return {
        "mean_activity": first.mean(),
        "activity_sd": first.std(),
        "median_size": np.median(size),
        "size": size,
        "duration": np.concatenate(durations),
        "trace": np.mean(traces, axis=0),
    }


def network(seed: int, transient: int, trials: int) -> list[dict[str, Any]]:
    net = developed(seed, transient)
    threshold = ensemble.threshold_without_input(net)
    rows = {
        "before": _trials(net.copy(), trials, threshold, None, False),
        "onset": _trials(net, trials, threshold, None, True),
    }
    symbols = _symbols(net.step)
    run(net, transient, stimulus=symbols)
    rows["long after"] = _trials(net, trials, threshold, symbols, False)
    return [{"time": time, **row} for time, row in rows.items()]


def experiment(study: Study) -> Story:
    transient, trials = study.pick((5000, 80), (2_000_000, 250))
    results = study.sweep(network, {}, study.pick(2, 10, 50), transient=transient, trials=trials)
    pools = ensemble.pools_by(results, "time")

    def traces(ax: Axes) -> None:
        for time, pool in pools.items():
            mean = np.mean(arrays(results, pool.rows, "trace"), axis=0)
            style.axis_or_new(ax).plot(np.arange(-_LEAD, 400), mean[: _LEAD + 400], label=time)
        ax.set(xlabel="Steps from the start of a trial", ylabel="Mean activity")
        ax.legend()

    findings = [
        f"{time.capitalize()}: {pool.rows['mean_activity'].mean():.1f} units are active in the "
        f"first {_FIRST_STEPS} steps of a trial. The avalanches in those steps have a median size "
        f"of {np.median(pool.size):.0f}, and give {pool.sizes_in_words}."
        for time, pool in pools.items()
    ]
    method = (
        f"Each network has {trials} trials at each time. Ten random symbols each force 2% of the "
        "units on. A short window is likelier to catch a long avalanche, so these exponents "
        "compare with each other, and not with those of a whole run."
    )
    sections = [
        Section("Activity", [method, Panels("The mean over trials and networks.", [traces])]),
        Section("Avalanches", ensemble.compared(pools, "Time")),
    ]
    before, onset, after = (
        np.median(pools[time].size) for time in ("before", "onset", "long after")
    )
    conclusion = (
        f"At the onset, the median avalanche is {onset / before:.1f} times as large as before. "
        f"Once the network has adapted, it is {after / before:.1f} times as large."
    )
    return Story(
        "Input onset",
        findings,
        sections=sections,
        numbers=ensemble.numbers_of(pools),
        conclusion=conclusion,
    )
