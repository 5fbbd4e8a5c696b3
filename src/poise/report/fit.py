"""The report of one power-law fit."""

import functools
from typing import Any

from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from poise.analysis.fitting import Comparison, PowerLawFit
from poise.analysis.fitting.alternatives import SIGNIFICANCE
from poise.analysis.fitting.findings import Findings
from poise.plots import style
from poise.plots.distributions import Kind, distribution
from poise.report.page import Notice, Panels, Section, Table, cell, jsonable

_RELIABLE_TAIL = 50  # Clauset et al.'s rule of thumb


def conclusion(findings: Findings) -> Notice:
    """What the tests allow one to say."""
    fit, p = findings.fit, findings.p
    better = [c.alternative for c in findings.comparisons if c.favours == c.alternative]
    open_ = [c.alternative for c in findings.comparisons if c.favours == "neither"]
    if p is None:
        headline = "The goodness of fit was not tested (see --resamples)."
    elif p > SIGNIFICANCE:
        headline = f"A power law is plausible (p = {p:.2g})."
    else:
        headline = f"A power law is rejected (p = {p:.2g})."
    remarks = [
        better and f"These fit significantly better: {', '.join(better)}.",
        open_ and f"The data cannot tell it from: {', '.join(open_)}.",
        fit.n_tail < _RELIABLE_TAIL and f"With {fit.n_tail} values in the fit, no test has power.",
        fit.decades < 2 and f"The fit spans only {fit.decades:.1f} decades.",
    ]
    return Notice(headline, " ".join(remark for remark in remarks if isinstance(remark, str)))


def _kind(fit: PowerLawFit) -> str:
    if not fit.discrete:
        return "continuous"
    return "discrete" if fit.spacing == 1 else f"discrete, on multiples of {fit.spacing:g}"


def estimates(findings: Findings) -> Table:
    fit = findings.fit

    def span(interval: tuple[float, float]) -> str:
        return f"{cell(interval[0])} to {cell(interval[1])}"

    rows: list[list[object]] = [
        ["Law", _kind(fit)],
        ["Exponent", fit.exponent],
        ["95% interval, by likelihood", span(fit.interval)],
        ["xmin", fit.xmin],
        ["xmax", "none" if fit.xmax is None else fit.xmax],
        ["Values in the fit", f"{fit.n_tail:,} of {fit.n:,}"],
        ["Decades", f"{fit.decades:.1f}"],
        ["Kolmogorov–Smirnov distance", fit.distance],
    ]
    if findings.bootstrap_interval:
        rows.insert(3, ["95% interval, by bootstrap", span(findings.bootstrap_interval)])
    if fit.n_zeros:
        rows.append(["Zeros dropped", fit.n_zeros])
    return Table(["Quantity", "Value"], rows)


def ratios(findings: Findings) -> Table:
    def described(comparison: Comparison) -> str:
        if comparison.at_limit:
            return "at its power-law limit"
        return ", ".join(f"{name} = {cell(value)}" for name, value in comparison.parameters.items())

    return Table(
        ["Alternative", "Ratio", "p", "Favours", "Its parameters"],
        [
            [c.alternative, f"{c.ratio:.3f}", f"{c.p:.2g}", c.favours, described(c)]
            for c in findings.comparisons
        ],
        "A positive log-likelihood ratio favours the power law. It is normalised, except for the "
        f"cutoff, which contains the power law. Its sign counts where p < {SIGNIFICANCE}. A law "
        "at its power-law limit gains no significant likelihood by bending away from a power law.",
    )


def summary(findings: Findings) -> dict[str, Any]:
    numbers = jsonable(findings)
    comparisons = {each["alternative"]: each for each in numbers["comparisons"]}
    return dict(numbers.pop("fit") | numbers | {"comparisons": comparisons})


def methods(findings: Findings) -> str:
    fit = findings.fit
    lower = "minimised the Kolmogorov–Smirnov distance" if "xmin" in fit.searched else "was given"
    upper = "There was no upper bound." if fit.xmax is None else "The upper bound was given."
    if "xmax" in fit.searched:
        upper = (
            "The upper bound gave the widest range whose distance was within one standard error "
            "of the least."
        )
    resampling = (
        f" The p-value and the bootstrap interval each used {findings.resamples:,} resamples "
        f"(seed {findings.seed}), which were fitted in the same way."
    )
    return (
        f"A power law ({_kind(fit)}) was fitted by exact maximum "
        f"likelihood (Clauset, Shalizi and Newman 2009). The lower bound {lower}. {upper}"
        f"{resampling if findings.resamples else ''} Alternatives were fitted on the same range "
        "and compared by likelihood ratios. All tests take the values as independent."
    )


def sections(
    findings: Findings, values: ArrayLike, name: str, weights: ArrayLike | None = None
) -> list[Section]:
    def draw(kind: Kind, ax: Axes) -> None:
        distribution(values, findings.fit, weights=weights, kind=kind, ax=ax).set_xlabel(
            style.literal(name[:60] or "x")
        )

    figure = Panels(
        "The data, in logarithmic bins and cumulated, with the law over its range.",
        [functools.partial(draw, "density"), functools.partial(draw, "ccdf")],
        height=3.6,
    )
    rivals = [Section("Other laws", [ratios(findings)])] if findings.comparisons else []
    return [
        Section("Fit", [conclusion(findings), figure, estimates(findings)]),
        *rivals,
        Section("Methods", [methods(findings)]),
    ]
