"""Which measures can a lab trust? Networks of known distance, through a virtual electrode."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes

from poise.analysis.allowance import TRUSTED
from poise.analysis.measures import Measure, declared
from poise.experiments.measures import scores
from poise.experiments.measures.recordings import LOOK_ALIKES, NETWORK, USUAL_HZ, seen
from poise.experiments.study import Study
from poise.plots import style
from poise.report.page import Block, Folded, Panels, Section, Table
from poise.report.story import Story

TASK = (
    "Networks at known distances from criticality, and uncoupled look-alikes, are seen through a "
    "few of their units for a limited time. A measure is good if it puts the networks in the "
    "right order."
)
_DISTANCE = "True distance, 1 − m"


@dataclass(frozen=True)
class _Design:
    units: list[int]
    minutes: list[float]
    bins: list[float]

    @property
    def usual(self) -> dict[str, float]:
        middle: dict[str, Any] = {"units": self.units, "minutes": self.minutes}
        return {name: each[len(each) // 2] for name, each in middle.items()} | {"bin_ms": 0}

    @property
    def cells(self) -> list[dict[str, float]]:
        return [{"units": n, "minutes": time} for n in self.units for time in self.minutes]

    def at(self, table: Any, **size: float) -> Any:
        """The rows of the usual size, but for what is named."""
        wanted = self.usual | size
        return table[(table[list(wanted)] == list(wanted.values())).all(axis=1)]


class _Judged:
    """One measure's scores."""

    def __init__(self, measure: Measure, table: Any, design: _Design) -> None:
        self.measure, self._design = measure, design
        self._table, self._networks = table, table[table["kind"] == NETWORK]
        cells = (design.at(self._networks, **cell) for cell in design.cells)
        overall = [scores.in_order(rows, rows, measure.name) for rows in cells]
        self.rises = bool(np.mean(overall) > 0.5)
        self.by_cell = [score if self.rises else 1 - score for score in overall]

    def between(self, name: str, one: float, other: float) -> float:
        first, second = (self._design.at(self._networks, **{name: each}) for each in (one, other))
        score = scores.in_order(first, second, self.measure.name)
        return score if self.rises else 1 - score

    def summary(self) -> dict[str, float]:
        design, name = self._design, self.measure.name
        usual, networks = design.at(self._table), design.at(self._networks)
        apart = (scores.told_apart(networks, usual[usual["kind"] == k], name) for k in LOOK_ALIKES)
        return {
            "found": float(networks[name].notna().mean()),
            "alike": self.between("bin_ms", 0, 0),
            "units": self.between("units", design.units[1], design.units[-2]),
            "length": self.between("minutes", design.minutes[0], design.minutes[-1]),
            "bin": self.between("bin_ms", design.bins[0], design.bins[-1]),
            "look_alikes": min(apart),
        }

    def draw(self, by: str, values: list[Any], ax: Axes) -> None:
        colours = colormaps["viridis"](np.linspace(0, 0.85, len(values)))
        for value, colour in zip(values, colours, strict=True):
            rows = self._design.at(self._table, **{"kind": NETWORK, by: value})
            groups = rows.groupby("distance")[self.measure.name]
            low, middle, high = (groups.quantile(share) for share in (0.25, 0.5, 0.75))
            style.axis_or_new(ax).plot(middle, ".-", color=colour, linewidth=1, label=str(value))
            ax.fill_between(middle.index, low, high, color=colour, alpha=0.15, linewidth=0)
        is_wide = self.measure.logarithmic and 0 < ax.dataLim.ymin < np.inf
        ax.set_xlim(self._table["distance"].min() / 1.3, self._table["distance"].max() * 1.3)
        ax.set(xscale="log", yscale="log" if is_wide else "linear", xlabel=_DISTANCE)
        ax.set_ylabel(style.literal(self.measure.label))
        ax.legend(title=by, fontsize=7, title_fontsize=7, handlelength=1)


def _heat_map(judged: list[_Judged], design: _Design, ax: Axes) -> None:
    shares = 100 * np.array([each.by_cell for each in judged])
    ax.imshow(shares, "Blues", vmin=50, vmax=110, aspect="auto")
    for (row, column), share in np.ndenumerate(shares):
        colour = "white" if share >= 100 * TRUSTED else style.INK
        ax.text(column, row, f"{share:.0f}", ha="center", va="center", size=8, color=colour)
    ax.set_xticks(
        range(shares.shape[1]), ["{units}\n{minutes:g}".format(**c) for c in design.cells]
    )
    ax.set_yticks(range(len(judged)), [style.literal(each.measure.name) for each in judged])
    ax.set_xlabel("Units, and minutes")


def _by_size(judged: list[_Judged], networks: Any, design: _Design) -> list[dict[str, Any]]:
    """What `poise.analysis.allowance` keeps."""
    sizes = []
    for place, cell in enumerate(design.cells):
        rows = design.at(networks, **cell)
        errors = (rows["timescale"] / rows["true_timescale"] - 1).abs().dropna()
        sizes.append(
            {
                "spikes_a_second": cell["units"] * USUAL_HZ,
                "minutes": cell["minutes"],
                "timescale_found": round(rows["timescale"].notna().mean(), 2),
                "timescale_error": round(errors.median(), 2) if errors.size else None,
                "trusted": [each.measure.name for each in judged if each.by_cell[place] >= TRUSTED],
            }
        )
    return sizes


def _findings(summaries: dict[str, dict[str, float]], table: Any, design: _Design) -> list[str]:
    def passing(*columns: str) -> str:
        worst = {name: min(own[column] for column in columns) for name, own in summaries.items()}
        good = [f"{name} ({score:.1%})" for name, score in worst.items() if score >= TRUSTED]
        return ", ".join(good) or "none"

    look_alikes = table[table["kind"] != NETWORK]
    return [
        "Between recordings that differ in units, length or bin, these measures still order the "
        f"networks: {passing('alike', 'units', 'length', 'bin')}.",
        f"Between recordings of {design.usual['units']} units and {design.usual['minutes']:g} "
        f"minutes, these measures put {TRUSTED:.0%} or more of the pairs of networks in the order "
        f"of their distance from criticality: {passing('alike')}.",
        f"These tell a network from both kinds of look-alike as often: {passing('look_alikes')}.",
        f"Of {len(look_alikes):,} recordings of uncoupled units under shared drive, "
        f"{(look_alikes['regime'] == 'reverberating').mean():.1%} were reverberating, and "
        f"{(look_alikes['verdict'] == 'critical').sum()} were called critical.",
    ]


def _answers(table: Any, column: str) -> Table:
    counts = table.groupby(["kind", "distance", column]).size().unstack(fill_value=0)
    rows = [(kind, distance, *row) for (kind, distance), row in counts.iterrows()]
    return Table(("System", _DISTANCE, *counts.columns), rows, f"The {column}, over all sizes.")


def experiment(study: Study) -> Story:
    usual = _Design([10, 30, 100, 300, 1000], [5, 15, 60], [4, 16, 64])
    design = study.pick(_Design([100, 200, 300], [0.5, 1], [4, 16]), usual)
    distances = [2.0**-power for power in study.pick([2, 6], range(1, 9))]
    sizes: list[Any] = [(cell["units"], cell["minutes"], 0) for cell in design.cells]
    sizes += [(design.usual["units"], design.usual["minutes"], width) for width in design.bins]
    grid: Any = {"kind": [NETWORK, *LOOK_ALIKES], "distance": distances}
    seeds = study.pick((1, 1), (3, 1), (10, 3))
    table = study.sweep(seen, grid, lambda at: seeds[at["kind"] != NETWORK], sizes=sizes).table

    of_spikes = [each for each in declared() if each.needs in ("counts", "units")]
    judged = [_Judged(each, table, design) for each in of_spikes]
    judged.sort(key=lambda each: -np.mean(each.by_cell))
    summaries = {each.measure.name: each.summary() for each in judged}
    by_size = _by_size(judged, table[table["kind"] == NETWORK], design)
    method = (
        f"Homeostatic networks of 10,000 units, at distances from {distances[0]:g} to "
        f"{distances[-1]:.2g} and rates from {USUAL_HZ / 2:g} to {2 * USUAL_HZ:g} spikes a second, "
        "take steps of 4 ms. Each is analysed with the defaults. A score is the share of the pairs "
        "of networks that a measure puts in the right order: 50% is chance, and a missing value "
        "counts as the toss of a coin. The look-alikes are uncoupled units whose shared rate has a "
        "network's timescale. Measures of flips or of signals cannot be taken from spikes."
    )
    header = (
        *("Measure", "Nearer to critical", "Has a value", "Same size"),
        f"{design.units[1]} against {design.units[-2]} units",
        f"{design.minutes[0]:g} against {design.minutes[-1]:g} minutes",
        f"Bins of {design.bins[0]:g} against {design.bins[-1]:g} ms",
        "Tells look-alikes",
    )
    rows = [
        (name, "lower" if each.rises else "higher", *(f"{share:.0%}" for share in own.values()))
        for each, (name, own) in zip(judged, summaries.items(), strict=True)
    ]
    heat_map = Panels(
        "Pairs in the right order, in percent, where both recordings have this size.",
        [partial(_heat_map, judged, design)],
        height=0.8 + 0.19 * len(judged),
    )
    precision = Table(
        ("Units", "Minutes", "Timescale found", "Its median error", "Measures that order well"),
        [
            (
                *cell.values(),
                own["timescale_found"],
                own["timescale_error"],
                ", ".join(own["trusted"]),
            )
            for cell, own in zip(design.cells, by_size, strict=True)
        ],
        "Shares. The error is against the timescale of all 10,000 units over the longest time.",
    )
    lines: dict[str, Any] = {
        "units": design.units,
        "minutes": design.minutes,
        "bin_ms": design.bins,
        "kind": grid["kind"],
    }
    caption = "Medians and quartiles. All else is as in {units} units for {minutes:g} minutes."
    curves: list[Block] = [
        Folded(
            each.measure.name,
            [
                each.measure.method,
                Panels(
                    caption.format(**design.usual),
                    [partial(each.draw, *line) for line in lines.items()],
                    columns=4,
                ),
            ],
        )
        for each in judged[: study.pick(2, None)]
    ]
    sections = [
        Section("Ranking the true distance", [method, heat_map, Table(header, rows)]),
        Section("What each size allows", [precision]),
        Section("Regimes and verdicts", [_answers(table, name) for name in ("regime", "verdict")]),
        Section("Each measure", curves),
    ]
    numbers = {"scores": summaries, "by_size": by_size}
    conclusion, *findings = _findings(summaries, table, design)
    return Story(
        "Which measures can a lab trust?",
        findings,
        sections=sections,
        numbers=numbers,
        conclusion=conclusion,
    )
