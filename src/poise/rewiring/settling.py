"""Whether a rewiring run has reached a steady state, and if it cannot organise, why."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from poise.data import Counts
from poise.rewiring.params import RewiringParams
from poise.rewiring.state import constants

LEAST_REWIRINGS = 6
"""Per node: what an empty network needs."""
_DRIFT = 3.0
"""Over √n: about three standard deviations of a settled network's mean degree."""


class Recording(Protocol):
    """A recording, whose channels are its attributes."""

    stop: int

    def counts(self) -> Counts: ...

    def __getattr__(self, channel: str) -> NDArray[np.number]: ...


@dataclass(frozen=True)
class Settling:
    settled: bool
    reason: str
    obstacle: str | None
    """What keeps the network from the critical state, if something does."""
    degree_exc: float
    degree_inh: float
    branching: float
    """Like the degrees, the mean over the last quarter of the run."""


def settling(recording: Recording, params: RewiringParams, since: int = 0) -> Settling:
    """Compare the mean degrees in the last two quarters of a run, counted from step `since`."""
    channels = np.array([recording.degree_exc, recording.degree_inh, recording.branching])
    channels = channels[:, recording.sample_steps >= since]
    third, last = (part.mean(axis=1) for part in np.array_split(channels, 4, axis=1)[2:])
    drift, allowed = np.abs(last - third)[:2].max(), _DRIFT / np.sqrt(params.n)
    rewirings = max(0, recording.stop - params.wait) / params.interval / params.n
    reason = (
        f"The mean degrees moved by up to {drift:.3f} between the last two quarters; "
        f"chance explains up to {allowed:.3f}."
    )
    if not params.rewiring:
        reason = "Rewiring is switched off."
    elif rewirings < LEAST_REWIRINGS:
        reason = (
            f"A node was rewired {rewirings:.1f} times on average. That takes about "
            f"{LEAST_REWIRINGS} from an empty start, and 16 from a crowded one."
        )
    settled = bool(params.rewiring and rewirings >= LEAST_REWIRINGS and drift <= allowed)
    exc, inh, branching = map(float, last)
    obstacle = _obstacle(recording, params, branching, settled)
    return Settling(settled, reason, obstacle, exc, inh, branching)


def _obstacle(
    recording: Recording, params: RewiringParams, branching: float, settled: bool
) -> str | None:
    flips_per_window = constants(params, 0).likeliest_flip * params.wait
    if not recording.counts().values.any() and flips_per_window * params.n < 1:
        return (
            f"No node ever fired: at β = {params.beta:g} and θ = {params.threshold:g} there is "
            "too little noise to start activity. Every node counts as silent, so links are only "
            "added."
        )
    if flips_per_window > 0.5 and branching < 0.9:
        return (
            f"At β = {params.beta:g} and θ = {params.threshold:g}, noise alone flips a lone "
            f"node {flips_per_window:,.1f} times in {params.wait:,} steps. Nodes seldom count as "
            "silent or saturated, so they lose links."
        )
    if settled and not 0.9 <= branching <= 1.3:
        return f"Its branching has settled at {branching:.2f}, far from 1."
    return None
