"""A paragraph of methods for a paper. Typing back the settings that it states gives its numbers."""

from poise.analysis import Assessment
from poise.analysis.wording import lasting
from poise.data import Spikes
from poise.report import signals

_EXACT = 10
"""Digits."""


def methods(found: Assessment) -> str:
    if found.signal:
        text = [*signals.methods(found.signal), *_of_data(found), *_of_avalanches(found)]
    else:
        text = [*_of_data(found), *_of_state(found), *_of_avalanches(found), *_of_verdict(found)]
    return " ".join([*text, "Intervals are 95%, from a bootstrap over blocks of time."])


def _time(found: Assessment, time: float, digits: int = _EXACT) -> str:
    return lasting(time, found.data.in_seconds, digits)


def _choice(found: Assessment, setting: str, otherwise: str) -> str:
    return "as given" if setting in found.given else otherwise


def _of_data(found: Assessment) -> list[str]:
    data, segments = found.data, len(found.segments)
    spikes, kind = ("events", "channels") if found.signal else ("spikes", "units")
    what = f"{data.times.size:,} {spikes}" if isinstance(data, Spikes) else "Counts"
    units = f" of {data.unit_names.size:,} {kind}" if data.unit_names.size > 1 else ""
    clock = f"{data.start:,.10g} to {data.stop:,.10g} {'s' if data.in_seconds else 'steps'}"
    text = [f"{what}{units} from {clock} were analysed."]
    if segments > 1:
        text.append(
            f"They lie in {segments:,} segments, and no lagged pair, window or avalanche crosses "
            "from one to the next."
        )
    return text


def _of_state(found: Assessment) -> list[str]:
    collective = found.state.collective
    if not collective:
        return []
    own = ", less each unit's own" if collective.has_units else ""
    return [
        f"One step of propagation was taken to last {_time(found, found.step)} "
        f"({_choice(found, 'step', 'the default')}).",
        f"The collective correlation is the autocovariance of the summed counts{own}, in bins of "
        f"{_time(found, collective.bin_width)}, without lag 0 and without changes slower than "
        f"{_time(found, collective.drift)}. The timescale is the time in which it falls to 1/e of "
        "its first value.",
    ]


def _of_avalanches(found: Assessment) -> list[str]:
    scaling = found.scaling
    usual = "the mean interval between spikes" if isinstance(found.data, Spikes) else "the data's"
    usual = "the whole samples nearest to one step" if found.signal else usual
    text = [
        f"For avalanches, the activity was pooled in {found.counts.values.size:,} bins of "
        f"{_time(found, found.counts.spacing)} ({_choice(found, 'bin_width', usual)}).",
        f"An avalanche is a run of bins with activity above {found.avalanches.threshold:.10g} "
        f"({_choice(found, 'threshold', 'the default for this activity')}), and its size is the "
        f"summed excess. Leaving out those cut off by an end gave {scaling.count:,}.",
    ]
    for name, fit, cover in (
        ("size", scaling.size_fit, scaling.size_cover),
        ("duration", scaling.duration_fit, scaling.duration_cover),
    ):
        if fit:
            text.append(
                f"A bounded power law was fitted to the {name}s by maximum likelihood from "
                f"{fit.xmin:,.10g} to {fit.xmax:,.10g} "
                f"({_choice(found, f'{name}_range', 'found by search')}), which holds {cover}."
            )
        elif scaling.growth:
            text.append(f"No range of {name}s gave a convincing power law.")
    if scaling.growth:
        text.append(
            "γ is the slope of log mean size against log duration from {:,} to {:,} bins.".format(
                *scaling.growth.duration_range
            )
        )
    return text


def _of_verdict(found: Assessment) -> list[str]:
    width, text = found.evidence.counts.spacing, []
    if found.branching.m is not None:
        text.append(
            f"The multistep m (Wilting and Priesemann 2018) was fitted in bins of "
            f"{_time(found, width)}, over lags up to "
            f"{_time(found, width * found.branching.lags[-1])}."
        )
    if found.propagation:
        text.append(
            "Offspring per active unit is the slope at zero of a weighted quadratic regression of "
            "each step's activity on that of an active step before it."
        )
    if found.perturbation is not None:
        return [
            *text,
            "The verdict rests on single flips, and not on the activity. Their growth is the mean "
            "distance between the twins summed over some steps, over that sum one step earlier.",
        ]
    return [*text, f"The verdict rests on the counts in bins of {_time(found, width)}."]
