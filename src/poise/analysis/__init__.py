"""Tests of criticality on arrays and data objects, for recordings and simulations alike.

`assess` and `assess_spikes` give a regime, measures and a verdict. Each statistic is a function
of its own, and `controls` holds processes of known kind to try them on.
"""

from poise.analysis import controls
from poise.analysis.assessing import assess, assess_spikes
from poise.analysis.assessment import Assessment
from poise.analysis.avalanche import Avalanches, avalanches, default_threshold
from poise.analysis.bimodality import Bimodality, bimodality
from poise.analysis.checks import Check
from poise.analysis.collapse import (
    FiniteSizeScaling,
    ShapeCollapse,
    finite_size_scaling,
    shape_collapse,
)
from poise.analysis.collective import Collective, collective_correlation
from poise.analysis.direct import Perturbation
from poise.analysis.distance import Distance, d2
from poise.analysis.fitting import (
    ALTERNATIVES,
    Comparison,
    PowerLawFit,
    fit_power_law,
    sample_power_law,
)
from poise.analysis.fluctuations import Fluctuations, Spectrum, dfa, power_spectrum
from poise.analysis.multistep import BranchingRatio, branching_ratio
from poise.analysis.offspring import Propagation, propagation
from poise.analysis.regime import Regime
from poise.analysis.scaling import (
    Crackling,
    Scaling,
    SizeAgainstDuration,
    avalanche_scaling,
    kappa,
    size_against_duration,
)
from poise.analysis.sensitivity import SweepPoint, sweep_avalanches
from poise.analysis.signals import EnvelopeFluctuations, envelope_dfa
from poise.analysis.surrogates import jitter, shift_units
from poise.analysis.verdict import Verdict
from poise.data.binning import bin_spikes, default_bin_width

__all__ = [
    "ALTERNATIVES",
    "Assessment",
    "Avalanches",
    "Bimodality",
    "BranchingRatio",
    "Check",
    "Collective",
    "Comparison",
    "Crackling",
    "Distance",
    "EnvelopeFluctuations",
    "FiniteSizeScaling",
    "Fluctuations",
    "Perturbation",
    "PowerLawFit",
    "Propagation",
    "Regime",
    "Scaling",
    "ShapeCollapse",
    "SizeAgainstDuration",
    "Spectrum",
    "SweepPoint",
    "Verdict",
    "assess",
    "assess_spikes",
    "avalanche_scaling",
    "avalanches",
    "bimodality",
    "bin_spikes",
    "branching_ratio",
    "collective_correlation",
    "controls",
    "d2",
    "default_bin_width",
    "default_threshold",
    "dfa",
    "envelope_dfa",
    "finite_size_scaling",
    "fit_power_law",
    "jitter",
    "kappa",
    "power_spectrum",
    "propagation",
    "sample_power_law",
    "shape_collapse",
    "shift_units",
    "size_against_duration",
    "sweep_avalanches",
]
