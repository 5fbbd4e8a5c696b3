"""The SORN's parameters. Defaults follow the program of Del Papa, Priesemann and Triesch (2017)."""

from typing import Any, Literal, Self

import pydantic

from poise.core.errors import InputError
from poise.core.parameters import Parameters, parameter

RULES = ("intrinsic_plasticity", "stdp", "structural_plasticity", "istdp", "normalisation")

_PRESETS = {
    "program": {"threshold_max": 1.0, "threshold_max_inh": 0.5, "simultaneous": False},
    "text": {"threshold_max": 0.5, "threshold_max_inh": 1.0, "simultaneous": True},
}
# A parameter on the left, if not given, has the value of the one on the right.
_FOLLOWS = {
    "noise_mean_inh": "noise_mean",
    "noise_variance_inh": "noise_variance",
    "intrinsic_rate_inh": "intrinsic_rate",
    "target_rate_inh": "target_rate",
    "istdp_target": "target_rate",
}
_LARGE = 1_000_000  # keeps every sum and product far from overflow


class SornParams(Parameters):
    """A name without `_inh` is for the excitatory units. See docs/sorn.md for the equations."""

    n_exc: int = parameter(200, "Excitatory units.", fixed=True, ge=2, le=50_000)
    n_inh: int | None = parameter(
        None, "Inhibitory units. Default: a fifth of n_exc.", fixed=True, ge=1, le=50_000
    )
    preset: Literal["program", "text"] = parameter(
        "program",
        "Follow the 2017 authors' program, or their paper's text, which swaps the two threshold "
        "ranges and updates both populations at once.",
        fixed=True,
    )
    simultaneous: bool | None = parameter(
        None,
        "Inhibitory units read the previous excitatory state, so that one equation with a signed "
        "matrix updates all units. Default: by preset.",
    )
    input_to_inh: bool = parameter(False, "Stimuli reach the inhibitory units too.", fixed=True)

    density_ee: float = parameter(0.1, "Initial EE density.", fixed=True, ge=0, le=1)
    density_ei: float = parameter(0.2, "Initial EI density.", fixed=True, ge=0, le=1)
    density_ie: float = parameter(1.0, "IE density.", fixed=True, ge=0, le=1)
    start_activity: float = parameter(
        0.1, "Chance that an excitatory unit starts active.", fixed=True, ge=0, le=1
    )
    threshold_min: float = parameter(
        0.0, "Least initial threshold.", fixed=True, ge=-_LARGE, le=_LARGE
    )
    threshold_max: float | None = parameter(
        None, "Greatest initial threshold. Default: by preset.", fixed=True, ge=-_LARGE, le=_LARGE
    )
    threshold_min_inh: float = parameter(
        0.0, "Least initial inhibitory threshold.", fixed=True, ge=-_LARGE, le=_LARGE
    )
    threshold_max_inh: float | None = parameter(
        None,
        "Greatest initial inhibitory threshold. Default: by preset.",
        fixed=True,
        ge=-_LARGE,
        le=_LARGE,
    )
    threshold: float | None = parameter(
        None,
        "One initial threshold for all, in place of the range.",
        fixed=True,
        ge=-_LARGE,
        le=_LARGE,
    )
    threshold_inh: float | None = parameter(
        None, "The same for inhibitory units.", fixed=True, ge=-_LARGE, le=_LARGE
    )

    noise_variance: float = parameter(
        0.05, "Variance of the Gaussian noise.", usual=(0, 0.5), ge=0, le=_LARGE
    )
    noise_variance_inh: float | None = parameter(
        None, "The same for inhibitory units. Default: noise_variance.", ge=0, le=_LARGE
    )
    noise_mean: float = parameter(0.0, "Mean of the noise.", ge=-_LARGE, le=_LARGE)
    noise_mean_inh: float | None = parameter(
        None, "The same for inhibitory units. Default: noise_mean.", ge=-_LARGE, le=_LARGE
    )
    temperature: float | None = parameter(
        None,
        "Fire with probability sigmoid(drive / temperature), in place of Gaussian noise.",
        gt=0,
        le=_LARGE,
    )
    noisy_activation: bool = parameter(
        False, "An activation of your own sees the drive with the Gaussian noise added."
    )
    gain: float = parameter(1.0, "Factor on the EE input.", usual=(0, 3), ge=0, le=_LARGE)

    intrinsic_plasticity: bool = parameter(True, "Rule 1: thresholds seek the target rate.")
    intrinsic_rate: float = parameter(0.01, "Learning rate of rule 1.", ge=0, le=1)
    target_rate: float = parameter(
        0.1, "Mean target rate.", unit="spikes per step", usual=(0.02, 0.3), ge=0.000001, le=1
    )
    target_rate_sd: float = parameter(
        0.0,
        "Standard deviation of the target rates over units.",
        unit="spikes per step",
        ge=0,
        le=1,
    )
    intrinsic_plasticity_inh: bool = parameter(False, "Rule 1 for the inhibitory units.")
    intrinsic_rate_inh: float | None = parameter(
        None, "Its learning rate. Default: intrinsic_rate.", ge=0, le=1
    )
    target_rate_inh: float | None = parameter(
        None, "Its mean target rate. Default: target_rate.", unit="spikes per step", ge=0, le=1
    )

    stdp: bool = parameter(True, "Rule 2: spike-timing-dependent plasticity of EE synapses.")
    stdp_rate: float = parameter(0.004, "Learning rate of rule 2.", ge=0, le=1)
    prune_below: float = parameter(1e-10, "Rule 2 deletes weaker synapses.", ge=1e-12, le=1)
    max_weight: float = parameter(
        1.0, "Cap on a weight that rule 2 or 4 changes.", ge=0.000001, le=_LARGE
    )

    structural_plasticity: bool = parameter(True, "Rule 3: new EE synapses grow at random.")
    growth_rate: float = parameter(
        0.1,
        "New synapses among 200 units; it scales with the number of pairs.",
        unit="synapses per step",
        ge=0,
        le=1000,
    )
    new_weight: float = parameter(0.001, "Weight of a new synapse.", ge=1e-12, le=1)
    structural_plasticity_ei: bool = parameter(
        False, "Rule 3 for EI synapses, at the same rate for each pair."
    )

    istdp: bool = parameter(True, "Rule 4: inhibitory STDP of EI synapses.")
    istdp_rate: float = parameter(0.001, "Learning rate of rule 4.", ge=0, le=1)
    istdp_target: float | None = parameter(
        None,
        "Target rate of rule 4. Default: target_rate.",
        unit="spikes per step",
        ge=0.000001,
        le=1,
    )
    istdp_reset: float = parameter(
        0.001, "Rule 4 puts a weight here when it reaches 0.", ge=1e-12, le=1
    )

    normalisation: bool = parameter(True, "Rule 5: each unit's EE and EI inputs each sum to 1.")

    def resolved(self) -> dict[str, Any]:
        """Every value, with the defaults that depend on other parameters filled in."""
        values = vars(self)
        defaults = {
            "n_inh": max(1, round(0.2 * self.n_exc)),
            **_PRESETS[self.preset],
            **{name: values[leader] for name, leader in _FOLLOWS.items()},
        }
        return values | {name: value for name, value in defaults.items() if values[name] is None}

    def threshold_range(self, suffix: Literal["", "_inh"]) -> tuple[float, float]:
        values = self.resolved()
        if (constant := values[f"threshold{suffix}"]) is not None:
            return constant, constant
        return values[f"threshold_min{suffix}"], values[f"threshold_max{suffix}"]

    @pydantic.model_validator(mode="after")
    def _ranges_are_ordered(self) -> Self:
        for suffix in ("", "_inh"):
            low, high = self.threshold_range(suffix)
            if low > high:
                raise InputError(
                    f"threshold_min{suffix} = {low} is not allowed. "
                    f"Give: at most threshold_max{suffix} = {high}."
                )
        return self
