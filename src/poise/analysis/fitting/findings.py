"""A fit together with all its tests."""

from dataclasses import dataclass

from poise.analysis.fitting.alternatives import ALTERNATIVES, FEWEST_DISTINCT, Comparison
from poise.analysis.fitting.fit import PowerLawFit
from poise.core.parameters import whole_number

_USUAL_RESAMPLES = 1000
_LEAST_RESAMPLES = 100
_AFFORDABLE_WORK = 10**8
"""Resamples × distinct values."""
_WORK_OF_AN_UPPER_SEARCH = 10


def affordable_resamples(fit: PowerLawFit, distinct_values: int) -> int:
    """As many as take seconds, or none if those are too few to mean anything."""
    work = distinct_values * (_WORK_OF_AN_UPPER_SEARCH if "xmax" in fit.searched else 1)
    affordable = _AFFORDABLE_WORK // work
    return min(_USUAL_RESAMPLES, affordable) if affordable >= _LEAST_RESAMPLES else 0


@dataclass(frozen=True)
class Findings:
    """A fit and its tests. Without resamples, `p` and `bootstrap_interval` are None."""

    fit: PowerLawFit
    p: float | None
    bootstrap_interval: tuple[float, float] | None
    resamples: int
    seed: int
    comparisons: list[Comparison]


def examine(fit: PowerLawFit, resamples: int, seed: int) -> Findings:
    resamples = whole_number("resamples", resamples)
    return Findings(
        fit,
        fit.goodness_of_fit(resamples, seed) if resamples else None,
        fit.bootstrap_interval(resamples, seed) if resamples else None,
        resamples,
        seed,
        [fit.compare(name) for name in ALTERNATIVES if fit.n_distinct >= FEWEST_DISTINCT],
    )
