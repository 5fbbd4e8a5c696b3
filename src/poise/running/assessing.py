"""How a run is analysed: what counts as its transient, the fit ranges, and how much to perturb."""

import contextlib
import dataclasses
from typing import Any

import numpy as np

from poise.analysis import Assessment, Scaling, assess
from poise.core.errors import MissingCodeError, require_memory
from poise.core.model import Model
from poise.running.perturbation import Perturbation, perturb
from poise.running.recording import Recording
from poise.running.stretches import Stretch, stretches

SORN_TRANSIENT = 2_000_000
SORN_RANGES: dict[int, dict[str, Any]] = {
    50: {"duration_range": (2, 10), "size_range": (3, 100)},
    100: {"duration_range": (4, 30), "size_range": (4, 200)},
    200: {"duration_range": (6, 60), "size_range": (10, 1500)},
    400: {"duration_range": (8, 100), "size_range": (30, 3000)},
    800: {"duration_range": (10, 150), "size_range": (70, 7000)},
}
"""The fit ranges of Del Papa, Priesemann and Triesch (2017), by the number of excitatory units."""

EXPONENTS = ("size_exponent", "duration_exponent", "size_against_duration")
_LINK_VISITS = 3e8
_BYTES_A_STEP = 70
_NO_FLIPS = (
    "Flips could not be made, because the run had its own rules or activation, which a folder does "
    "not store. This verdict rests on the activity alone, and flips may overturn it. In Python, "
    "pass them again: poise.report_run(recording, rules=[...])."
)


def transient(kind: str, stretch: Stretch) -> int:
    """Steps at the start that the analysis drops: two fifths, and for SORN none after step 2M."""
    share = 2 * stretch.steps // 5
    return min(share, max(0, SORN_TRANSIENT - stretch.start)) if kind == "sorn" else share


def half_mean(activity: Any) -> int:
    """SORN's avalanche threshold: half the mean activity, rounded."""
    return round(float(activity.mean()) / 2) if activity.size else 0


def rewiring_ranges(n: int) -> dict[str, Any]:
    """Where the avalanches after a flip are fitted; the duration's cutoff grows as about √n."""
    return {
        "size_range": (10, max(n, 30)),
        "duration_range": (10, max(20, min(150, round(1.9 * n**0.5)))),
    }


def exponents(scaling: Scaling) -> dict[str, float]:
    """The columns `EXPONENTS` of a table."""
    fits = (scaling.size_fit, scaling.duration_fit, scaling.growth)
    return {
        name: fit.exponent if fit else np.nan for name, fit in zip(EXPONENTS, fits, strict=True)
    }


def perturb_after(model: Model[Any], steps: int, stimulus: Any = None) -> Perturbation:
    """The perturbation measurement, at a cost in proportion to a run of `steps` steps."""
    n = model.raster_widths["spikes"]
    if model.kind == "sorn":
        # The spread depends more on the moment than on the unit, so moments are many.
        snapshots, spacing = int(np.clip(16_000 // n, 4, 80)), min(500, 1 + steps // 400)
        return perturb(model, snapshots=snapshots, flips=15, spacing=spacing, stimulus=stimulus)
    trial = perturb(model, snapshots=1, flips=20, stimulus=stimulus)
    visits = trial.mean_distance.sum() * (1 + model.matrices()["weights"].nnz / n)
    flips = int(np.clip(_LINK_VISITS / (40 * visits), 2, 1000))
    spacing = min(1 + model.params.interval * n // 10, 1 + steps // 100)
    return perturb(model, snapshots=40, flips=flips, spacing=spacing, stimulus=stimulus)


def final_model(recording: Recording, **user_code: Any) -> Model[Any] | None:
    """The model at the end of a run, unless it needs code of the user's that is not at hand."""
    with contextlib.suppress(*([] if user_code else [MissingCodeError])):
        return recording.model(**user_code)
    return None


def assess_stretch(
    recording: Recording,
    stretch: Stretch,
    threshold: float | None = None,
    flips: Perturbation | None = None,
) -> Assessment:
    """Judge one stretch of a run, after its transient."""
    require_memory(
        _BYTES_A_STEP * recording.steps,
        f"The analysis of {recording.steps:,} steps",
        "The run is safe: load it, and analyse a part of its activity.",
    )
    kind = recording.info["kind"]
    first, ranges = stretch.start + transient(kind, stretch), {}
    activity = recording.activity[first - recording.start : stretch.stop - recording.start]
    if kind == "sorn":
        ranges = SORN_RANGES.get(recording.params["n_exc"], {})
        threshold = half_mean(activity) if threshold is None else threshold
    if kind == "rewiring":
        ranges = {"flip_ranges": rewiring_ranges(recording.params["n"])}
    found = assess(activity, threshold=threshold, perturbation=flips, **ranges)
    return dataclasses.replace(found, start=first)


def assess_run(
    recording: Recording, *, threshold: float | None = None, **user_code: Any
) -> Assessment:
    """Judge the last stretch of a run, with flips of its final network under the same input."""
    last, model = stretches(recording)[-1], final_model(recording, **user_code)
    if recording.info["kind"] == "hopfield":
        return assess_stretch(recording, last, threshold)
    if model is None:
        found = assess_stretch(recording, last, threshold)
        return dataclasses.replace(found, reasons=[*found.reasons, _NO_FLIPS])
    goes_on = last.stimulus and last.stimulus.kind != "array"
    stimulus = last.stimulus.replace(end=None) if last.stimulus and goes_on else None
    return assess_stretch(
        recording, last, threshold, perturb_after(model, recording.steps, stimulus)
    )
