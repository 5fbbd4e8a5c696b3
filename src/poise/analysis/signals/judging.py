"""A signal's regime and verdict. Neighbouring sensors see the same sources, so nothing here takes
their correlation for coupling, or counts offspring.
"""

from poise.analysis import regime, verdict
from poise.analysis.bimodality import BURSTING
from poise.analysis.signals.memory import Memory
from poise.analysis.signals.state import SignalState
from poise.analysis.state import State
from poise.analysis.wording import digits_for, lasting, shown

_BEYOND = "Events cluster more than linear mixing of the sources explains. "
MEANINGS = regime.MEANINGS | {
    "independent": "Events cluster no more than in noise with the same spectra and correlations.",
    "bursting": _BEYOND + "They come in bursts of a size of their own.",
    "oscillating": "The signal has a rhythm.",
    "reverberating": _BEYOND + "The signal fades slowly, whatever the cause.",
    "damped": _BEYOND + "The signal fades quickly.",
}
_LEAST_EVENTS = 100


def _of_memory(memory: Memory | None, boundary: float) -> list[str]:
    if memory is None:
        return []
    said = []
    if memory.period:
        said.append(f"The signal's correlation comes back every {lasting(memory.period, True)}.")
    if memory.timescale and memory.timescale_interval:
        digits = digits_for(memory.timescale, boundary, 3, "g")
        value, low, high = (
            lasting(t, True, digits) for t in (memory.timescale, *memory.timescale_interval)
        )
        said.append(
            f"Each channel's own correlation fades with a timescale of {value} (95%: {low} to "
            f"{high}). Filters and the drift of electrodes shape it too."
        )
    elif memory.is_smoothing and not memory.period:
        said.append("The signal's correlation is that of a filter, and gives no timescale.")
    elif not memory.significant:
        said.append("The signal has no correlation in time.")
    return said


def _of_events(found: SignalState) -> str:
    clustering, count = found.clustering, found.events.recorded.times.size
    return (
        f"There are {count:,} events beyond {found.threshold:g} SD. Within "
        f"{lasting(clustering.window, True)} of one, other channels have "
        f"{clustering.recorded:z.2f} more than by chance; in noise with the same spectra and "
        "correlations, "
        f"{clustering.surrogate:z.2f}."
    )


def regime_of(found: SignalState, state: State, step: float) -> regime.Finding:
    """The first that applies. `state` is that of the events."""
    memory, boundary = found.memory, regime.REVERBERATING_STEPS * step
    is_testable = found.signal.unit_names.size > 1
    reasons = [*_of_memory(memory, boundary), *([_of_events(found)] if is_testable else [])]
    sizes, twin = state.bimodality, state.shifted and state.shifted.bimodality
    is_beyond = is_testable and found.clustering.is_beyond_surrogate
    if is_beyond and sizes and twin and sizes.ratio > BURSTING >= twin.ratio:
        ratio = shown(sizes.ratio, BURSTING, 1)
        return "bursting", [*reasons, f"The bimodality is {ratio}, and above {BURSTING} counts."]
    if memory and memory.period:
        return "oscillating", reasons
    if not is_testable:
        return "undetermined", [*reasons, "Joint activity takes two channels or more."]
    if found.events.recorded.times.size < _LEAST_EVENTS:
        return "undetermined", [*reasons, f"A regime takes {_LEAST_EVENTS} events."]
    if not is_beyond:
        return "independent", reasons
    if memory and not memory.significant:
        return "damped", reasons
    if not (memory and memory.timescale):
        return "undetermined", [*reasons, "Events cluster, and it takes a timescale to say more."]
    if memory.timescale < memory.bin_width > boundary:
        return "undetermined", [*reasons, "It all fades within one sample."]
    return "reverberating" if memory.timescale >= boundary else "damped", reasons


def verdict_of(found: SignalState) -> verdict.Finding:
    if (count := found.events.recorded.times.size) < _LEAST_EVENTS:
        return "insufficient-data", [f"There are {count} events, and it takes {_LEAST_EVENTS}."]
    return "ambiguous", [
        "A sensor sums many neurons, and its neighbours see the same ones. So one event is not the "
        "offspring of another, and smooth noise gives power laws too. Compare the avalanches with "
        "the surrogate's, and the measures between conditions.",
        "What would decide: the spread of activity after a stimulus.",
    ]
