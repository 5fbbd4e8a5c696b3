"""The power laws of Del Papa, Priesemann and Triesch (2017), from a pool of networks."""

from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from poise.analysis import finite_size_scaling
from poise.analysis.scaling import EXPONENTS
from poise.core.errors import if_possible
from poise.core.seedwise import plus_minus
from poise.experiments import ensemble
from poise.experiments.ensemble import Pool
from poise.experiments.study import Study, advance, developed
from poise.plots import avalanches as plots
from poise.plots import style
from poise.plots.distributions import distribution
from poise.report.page import Panels, Section, Table
from poise.report.story import Story, exponents_in_words
from poise.sorn import SornParams
from poise.sorn.protocol import RANGES, avalanche_threshold

TASK = (
    "SORNs develop without input. The avalanches of their activity are pooled, and power laws are "
    "fitted to their sizes and durations on the ranges of the 2017 paper."
)
_OTHER_THRESHOLDS = (0.25, 0.75, 1.0)
_PUBLISHED_N, _PUBLISHED_VALUES = 200, (1.23, 1.34, 1.3)
_SOURCES = ("a rerun of the authors' program", "the same", "the paper")
_PUBLISHED = [
    f"{value} ({source})" for value, source in zip(_PUBLISHED_VALUES, _SOURCES, strict=True)
]
_REPRODUCED_WITHIN = 0.1
"""About twice the sampling error of a pool of 50."""


def network(n_exc: int, seed: int, steps: int) -> list[dict[str, Any]]:
    net = developed(seed, 2 * steps // 5, n_exc=n_exc)
    activity = advance(net, 3 * steps // 5)
    shares = (0.5, *_OTHER_THRESHOLDS) if n_exc == _PUBLISHED_N else (0.5,)
    levels = {share: avalanche_threshold(activity, share) for share in shares}
    fixed = {"connection_fraction": net.connection_fraction}
    return [
        {"threshold_share": share, **fixed, **ensemble.measured(activity, n_exc, threshold)}
        for share, threshold in levels.items()
    ]


def experiment(study: Study, n_exc: int | None = None) -> Story:
    main = SornParams(n_exc=_PUBLISHED_N if n_exc is None else n_exc).n_exc
    sizes = [main] if n_exc else study.pick([50, 200], [50, 100, 200, 400], list(RANGES))
    many, few = study.pick((2, 2), (12, 4), (50, 16))
    results = study.sweep(
        network,
        {"n_exc": sizes[::-1]},
        lambda point: many if point["n_exc"] == main else few,
        steps=study.pick(30_000, 5_000_000),
    )
    table = results.table
    usual = table[table["threshold_share"] == 0.5]
    by_size = {size: Pool(results, rows, size) for size, rows in usual.groupby("n_exc")}  # type: ignore[arg-type]
    pool = by_size[main]
    spread = {name: pool.rows[name] for name in EXPONENTS}
    findings = [
        f"{len(pool.rows)} networks of {main} units gave {pool.size.size:,} avalanches. "
        + (exponents_in_words(pool.scaling) or "They cannot be fitted."),
        "Single networks gave size exponents from {:.2f} to {:.2f}, and duration exponents from "
        "{:.2f} to {:.2f}.".format(
            *(spread[name].agg(end) for name in EXPONENTS[:2] for end in ("min", "max"))
        ),
    ]
    rows = [
        (
            label,
            f"{pool.numbers[name]:.2f}",
            plus_minus(spread[name]),
            known if main == _PUBLISHED_N else None,
        )
        for label, name, known in zip(
            ("τ, size", "α, duration", "γ"), EXPONENTS, _PUBLISHED, strict=True
        )
    ]
    sections = [
        Section(
            "The pool",
            [
                Panels("Pooled avalanches and their fits.", _fitted(pool)),
                Table(("Exponent", "Pooled", "Single networks", "Published"), rows),
                Panels(
                    "Each point is one network. Its exponents follow from how it happened to grow.",
                    [partial(_scatter, pool, name) for name in EXPONENTS],
                ),
            ],
        )
    ]
    numbers = {"pooled": pool.numbers, "sizes": ensemble.numbers_of(by_size)}
    as_published = table[table["n_exc"] == _PUBLISHED_N]
    if len(as_published):
        rising = as_published.sort_values("threshold_share", kind="stable")
        by_threshold = ensemble.pools_by(results, "threshold_share", rising)
        taus = [each.numbers["size_exponent"] for each in by_threshold.values()]
        findings.append(
            f"As the threshold goes from a quarter of the mean activity to all of it, the size "
            f"exponent takes the values {', '.join(f'{tau:.2f}' for tau in taus)}."
        )
        blocks = ensemble.compared(by_threshold, "Threshold / mean", "threshold / mean = ")
        sections.append(Section("Thresholds", blocks))
        numbers["thresholds"] = ensemble.numbers_of(by_threshold)
    if len(by_size) > 1:
        taus_at = (f"{each.numbers['size_exponent']:.2f} at {n!s}" for n, each in by_size.items())
        findings.append(f"The size exponent is {', '.join(taus_at)} units.")
        blocks = ensemble.compared(by_size, "Units", "N = ")
        sizes_at = {n: each.size for n, each in by_size.items()}
        if collapse := if_possible(finite_size_scaling, sizes_at):
            names = ("cutoff_exponent", "size_exponent")
            numbers["finite_size"] = {name: getattr(collapse, name) for name in names}
            findings.append(
                f"The cutoff of the sizes grows as N to the power {collapse.cutoff_exponent:.2f}, "
                f"and their moments give τ = {collapse.size_exponent:.2f}."
            )
            caption = "If one law holds at every size, the curves fall on each other."
            blocks.append(Panels(caption, [partial(plots.finite_size_collapse, collapse)]))
        sections.append(Section("Network sizes", blocks))
    conclusion = _conclusion(pool, main)
    return Story(
        "SORN avalanches", findings, sections=sections, numbers=numbers, conclusion=conclusion
    )


def _fitted(pool: Pool) -> list[Any]:
    def draw(name: str, ax: Axes) -> None:
        distribution(getattr(pool, name), getattr(pool.scaling, f"{name}_fit"), ax=ax)
        ax.set_xlabel(name.capitalize())

    panels: list[Any] = [partial(draw, "size"), partial(draw, "duration")]
    if growth := pool.scaling.growth:
        predicted = pool.scaling.crackling.predicted if pool.scaling.crackling else None
        panels.append(partial(plots.size_against_duration, growth, predicted=predicted))
    return panels


def _scatter(pool: Pool, name: str, ax: Axes) -> None:
    style.axis_or_new(ax).plot(pool.rows["connection_fraction"], pool.rows[name], "o", markersize=4)
    ax.axhline(pool.numbers[name], color=style.RED, linewidth=1, label="pooled")
    ax.set(xlabel="Final EE connection fraction", ylabel=name.replace("_", " ").capitalize())
    ax.legend()


def _conclusion(pool: Pool, n_exc: int) -> str:
    found = [pool.numbers[name] for name in EXPONENTS]
    if np.isnan(found).any():
        return "There are too few avalanches to fit."
    spread = f"One network's size exponent is {plus_minus(pool.rows['size_exponent'])}."
    if n_exc != _PUBLISHED_N:
        return f"The pool's sizes give {pool.sizes_in_words}. {spread}"
    apart = np.abs(np.subtract(found, _PUBLISHED_VALUES)).max()
    answer = "reproduce" if apart <= _REPRODUCED_WITHIN else "do not reproduce"
    return f"The pool's exponents {answer} the published ones, up to {apart:.2f} off. {spread}"
