"""`poise fit`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import numpy as np
from cyclopts import Parameter

from poise.cli.flags import Switch, Whole, flags_for, given
from poise.cli.results import plain_name, printable, report_folder, show_table
from poise.cli.streams import print_result
from poise.core.errors import InputError
from poise.readers.hints import TableHints

if TYPE_CHECKING:
    HintFlags = Any
else:
    HintFlags = flags_for(TableHints, "If the file is ambiguous")


def _upper_bound(text: str | None) -> float | Literal["search"] | None:
    if text is None or text.lower() == "search":
        return None if text is None else "search"
    try:
        return float(text)
    except ValueError:
        raise InputError(f"--xmax must be a number or 'search', not {text!r}.") from None


def fit(
    file: Path,
    /,
    *,
    weights: str | None = None,
    discrete: Annotated[bool | None, Parameter(negative="--continuous")] = None,
    xmin: float | None = None,
    xmax: str | None = None,
    resamples: Whole = None,
    seed: int = 0,
    out: Path | None = None,
    json: Switch = False,
    hints: HintFlags = None,
) -> None:
    """Fit a power law to a column of numbers, test it, and compare it with other laws.

    Parameters
    ----------
    file
        A CSV, TSV, text, xlsx, NPY, NPZ, MATLAB or HDF5 file.
    weights
        The column that says how often each value occurred, or "none". By default one called count.
    discrete
        The kind of law. By default it is discrete if all values are multiples of one number.
    xmin
        The lower bound. By default it is searched.
    xmax
        The upper bound: a number, or "search". By default there is none.
    resamples
        For the p-value and the bootstrap interval; 0 skips both. By default up to 1000.
    seed
        Of the resamples.
    out
        The folder for report.html, with the plot, and summary.json. By default a new one here.
    json
        Print the numbers as JSON, and write a report only with --out.
    """
    from poise.readers import read_column

    upper = _upper_bound(xmax)
    folder = report_folder(out, json, f"{plain_name(file)}-fit")
    values, name, counts, counted_by = read_column(file, weights, **given(hints))

    from poise.analysis.fitting import fit_power_law
    from poise.analysis.fitting.findings import affordable_resamples, examine
    from poise.report import fit as report
    from poise.report.page import to_json, write_report

    found = fit_power_law(values, weights=counts, discrete=discrete, xmin=xmin, xmax=upper)
    if resamples is None:
        resamples = affordable_resamples(
            found, np.unique(values).size if found.discrete else found.n
        )
    findings = examine(found, resamples, seed)
    summary = {"file": str(file), "column": name or None, "weights": counted_by} | report.summary(
        findings
    )
    path = folder and write_report(
        folder, file.name, report.sections(findings, values, name, counts), summary, "Power-law fit"
    )
    if json:
        print_result(to_json(summary))
        return
    conclusion = report.conclusion(findings)
    print(conclusion.headline, conclusion.text, "\n")
    if counted_by:
        print(printable(f"Each value counts as often as {counted_by} says."), end="\n\n")
    show_table(report.estimates(findings))
    if findings.comparisons:
        print()
        show_table(report.ratios(findings))
    print(f"\nReport: {path}")
