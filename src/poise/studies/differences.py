"""Differences between groups, and trends along an axis."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from poise.core.arrays import Floats
from poise.core.errors import InputError, unknown_name
from poise.core.showing import Tabled
from poise.studies import resampling
from poise.studies.design import COVARIATES, Design, as_label, likely_subject
from poise.studies.resampling import Outcome

if TYPE_CHECKING:
    import pandas as pd

LEVEL = 0.05
_MOST_GROUPS_IN_PAIRS = 5
_CELLS_FOR_A_TERM, _MOST_DEGREE = 6, 3
_LEAST_SHARE_PAIRED, _ENOUGH_PAIRS = 0.75, 6
_LEAST_CORRELATION, _LEAST_COVARIATE_RATIO = 0.5, 1.2


@dataclass(frozen=True)
class Difference(Tabled):
    """From `first` to `second`: two groups, or the ends of the axis. What cannot be had is NaN."""

    kind: Literal["groups", "trend"]
    first: str
    second: str
    measure: str
    is_ratio: bool
    estimate: float
    low: float
    high: float
    """95%, for this measure alone."""
    p: float
    corrected_p: float
    """For all measures, and for all pairs of groups."""
    established: bool
    """Whether the corrected p is 0.05 or less, and the interval leaves out "no difference"."""
    least_p: float
    """The least corrected p that so many subjects could give."""
    subjects: tuple[int, ...]
    """One number where each subject is compared with itself, or a slope runs across them."""
    agreeing: int | None
    """The subjects whose own change has the sign of the estimate."""
    goes_with: tuple[str, ...]
    """Any of rate, units and length that differ too, and are correlated with the measure."""


class _Question(NamedTuple):
    kind: Literal["groups", "trend"]
    first: str
    second: str
    samples: tuple["pd.DataFrame", ...]
    """A row for each subject: two groups' values, or the subjects' own changes."""
    places: Floats | None = None
    """With those, the values of subjects that each stand at one place."""

    def outcome(self, names: Sequence[str]) -> Outcome:
        arrays = [each[list(names)].to_numpy().T for each in self.samples]
        if self.places is not None:
            return resampling.across(arrays[0], self.places)
        return resampling.between(*arrays) if len(arrays) == 2 else resampling.within(*arrays)


def _at_common_places(cells: "pd.DataFrame") -> "pd.DataFrame":
    """Two groups' values where both were seen, less a curve through all of them."""
    keys = cells.index.to_frame(False)
    places, by_group = keys["place"].to_numpy(), keys.groupby("group")["place"]
    is_kept = (keys.groupby("place")["group"].transform("nunique") > 1).to_numpy()
    if is_kept.sum() < by_group.size().min():  # such as ages that seldom repeat
        is_kept = (by_group.min().max() <= places) & (places <= by_group.max().min())
    kept, places = cells[is_kept].copy(), places[is_kept]
    for name in kept:
        has = kept[name].notna().to_numpy()
        degree = min(np.unique(places[has]).size - 1, has.sum() // _CELLS_FOR_A_TERM, _MOST_DEGREE)
        if degree > 0:
            kept[name] -= np.polynomial.Polynomial.fit(places[has], kept[name][has], degree)(places)
    return kept


def _slopes(values: "pd.DataFrame", places: Floats) -> "pd.Series[float]":
    x = values.notna().mul(places, axis=0).where(values.notna())
    x -= x.mean()
    spread = (x**2).sum()
    return (x * values).sum() / spread.where(spread > 1e-18)


def _of_groups(design: Design, first: str, second: str) -> _Question:
    cells = design.means("group", "subject", "place").sort_index().loc[[first, second]]
    subjects = _at_common_places(cells).groupby(["group", "subject"]).mean().dropna(how="all")
    one, other = (
        subjects[subjects.index.get_level_values(0) == g].droplevel(0) for g in (first, second)
    )
    both = one.index.intersection(other.index)
    fewer, more = sorted((len(one), len(other)))
    if both.size >= max(_LEAST_SHARE_PAIRED * (fewer if both.size >= _ENOUGH_PAIRS else more), 1):
        return _Question("groups", first, second, (other.loc[both] - one.loc[both],))
    for subject in both:  # which stays in the smaller group
        one, other = (
            (one.drop(subject), other) if len(one) > len(other) else (one, other.drop(subject))
        )
    return _Question("groups", first, second, (one, other))


def _of_trend(design: Design) -> _Question:
    """Over the whole axis: in each subject if most were followed, and otherwise across them."""
    import pandas as pd

    cells, places = design.means("subject", "group", "place"), design.keys["place"]
    label = {place: as_label(level) for level, place in design.places.items()}
    ends, span = (label[places.min()], label[places.max()]), places.max() - places.min()
    series = cells.groupby(["subject", "group"])
    if 2 * (series.size() > 1).sum() >= len(series):
        slopes = {
            key: _slopes(own, own.index.get_level_values("place").to_numpy())
            for key, own in series
            if len(own) > 1
        }
        return _Question("trend", *ends, (span * pd.DataFrame(slopes).T.groupby(level=0).mean(),))
    # Groups that stand at different places must not pass for a trend.
    cells = cells.assign(_place=cells.index.get_level_values("place") / span)
    subjects = (cells - cells.groupby("group").transform("mean")).groupby("subject").mean()
    return _Question("trend", *ends, (subjects,), subjects["_place"].to_numpy().round(12))


def _goes_with(
    design: Design, question: _Question, estimates: dict[str, float]
) -> dict[str, tuple[str, ...]]:
    covariates = [name for name in COVARIATES if name in design.values]
    groups = design.groups if question.kind == "trend" else (question.first, question.second)
    ranks = design.values[design.keys["group"].isin(groups)].corr("spearman")
    shifts = (
        dict(zip(covariates, question.outcome(covariates).estimate, strict=True))
        if covariates
        else {}
    )
    return {
        measure: tuple(
            name
            for name, shift in shifts.items()
            if abs(shift) >= math.log(_LEAST_COVARIATE_RATIO)
            and name != measure
            and ranks[name][measure] * np.sign(shift * estimate) >= _LEAST_CORRELATION
        )
        for measure, estimate in estimates.items()
    }


def _answers(design: Design, question: _Question, questions: int) -> Iterator[Difference]:
    names, outcome = design.measures, question.outcome(design.measures)
    goes_with = _goes_with(design, question, dict(zip(names, outcome.estimate, strict=True)))
    for name, estimate, margin, p, corrected, least in zip(names, *outcome, strict=True):
        ends = np.array([estimate, estimate - margin, estimate + margin])
        is_ratio, own = name in design.logarithmic, question.samples[0][name]
        is_paired = len(question.samples) == 1 and question.places is None
        corrected = float(np.minimum(questions * corrected, 1))
        with np.errstate(over="ignore"):
            value, low, high = (np.exp(ends) if is_ratio else ends).tolist()
        yield Difference(
            *question[:3],
            measure=name,
            is_ratio=is_ratio,
            estimate=value,
            low=low,
            high=high,
            p=float(p),
            corrected_p=corrected,
            established=bool(corrected <= LEVEL and abs(estimate) > margin),
            least_p=float(min(questions * least, 1)),
            subjects=tuple(int(each[name].count()) for each in question.samples),
            agreeing=int((own * estimate > 0).sum()) if is_paired else None,
            goes_with=goes_with[name],
        )


def differences_in(design: Design) -> list[Difference]:
    if not design.measures:
        return []
    groups = [g for g in design.groups if design.values[design.keys["group"] == g].count().any()]
    pairs = list(itertools.combinations(groups, 2))
    pairs = pairs if len(groups) <= _MOST_GROUPS_IN_PAIRS else pairs[: len(groups) - 1]
    trend = _answers(design, _of_trend(design), 1) if design.keys["place"].nunique() > 1 else ()
    of_groups = (_answers(design, _of_groups(design, *pair), len(pairs)) for pair in pairs)
    return [*trend, *itertools.chain(*of_groups)]


def compare(
    table: "pd.DataFrame",
    *,
    by: str | None = None,
    along: str | None = None,
    subject: str | None = None,
    measures: Sequence[str] | None = None,
) -> list[Difference]:
    """The differences in a table such as a study's, for its declared measures or those named.

    Without `subject`, a column such as `animal` is taken for it; or else each row is one.
    """
    table = table.reset_index(drop=not any(table.index.names))
    chosen = [measures] if isinstance(measures, str) else measures
    for name in (name for name in (by, along, subject, *(chosen or ())) if name is not None):
        if not isinstance(name, str) or name not in table:
            raise unknown_name("column", name, map(str, table.columns))
    for name in chosen or ():
        if table[name].infer_objects().dtype.kind not in "biuf":
            raise InputError(f"The measure {name!r} must hold numbers.")
    design = Design(table, by, along, subject or likely_subject([*map(str, table)]), chosen)
    if not chosen and design.values.columns.difference([*COVARIATES]).empty:
        raise InputError("The table has none of poise's measures. Name its own with measures=.")
    return differences_in(design)
