"""How the activity depends on its past."""

from typing import TYPE_CHECKING

from poise.analysis.measures.declaring import Estimate, measure

if TYPE_CHECKING:
    from poise.analysis.assessment import Assessment


@measure("Offspring", unit="per active unit", interval=True, figure="propagation", brief=False)
def offspring(found: "Assessment") -> Estimate | None:
    """The slope at zero of a weighted quadratic regression of each count on the one before."""
    propagation = found.propagation
    return (propagation.m, *propagation.interval) if propagation else None


@measure("Multistep m", unit="per bin", interval=True, figure="multistep", brief=False)
def multistep_m(found: "Assessment") -> Estimate | None:
    """The decay of the counts' regression slopes from lag to lag (Wilting and Priesemann 2018)."""
    ratio = found.branching
    return (ratio.m, *ratio.interval) if ratio.m and ratio.interval else None


@measure("DFA", figure="fluctuations", brief=False)
def dfa(found: "Assessment") -> float | None:
    """The exponent of detrended fluctuations, 0.5 without memory. Check its figure for a line.

    For a signal, it is that of the alpha band's envelope.
    """
    fluctuations = found.signal.envelopes.get("alpha") if found.signal else found.dfa
    return fluctuations.exponent if fluctuations else None


@measure("Spectral exponent", figure="spectrum", brief=False)
def spectrum_exponent(found: "Assessment") -> float | None:
    """The fall of Welch's spectrum with frequency on log axes. Check its figure for a line."""
    return found.spectrum.exponent if found.spectrum else None
