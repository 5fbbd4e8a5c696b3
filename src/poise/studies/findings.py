"""A study's results, and its methods, in sentences."""

import math
from collections.abc import Sequence

import numpy as np

from poise.analysis.measures import declared
from poise.analysis.wording import digits_for
from poise.studies.design import BURSTING, COVARIATES, Design, as_label
from poise.studies.differences import LEVEL, Difference
from poise.studies.shared import Shared

_MOST_FINDINGS = 6
_SLIGHT = 0.2
"""Of its interval's width, or twice that with enough subjects: less than this has no direction."""


def label_of(name: str) -> str:
    """A lone letter gets its measure's name before it."""
    known = {each.name: each.label for each in declared()} | {BURSTING: "Share bursting"}
    label = known.get(name, name)
    return (
        f"{name.replace('_', ' ').capitalize()} {label}"
        if name in known and len(label) == 1
        else label
    )


def amount(found: Difference) -> str:
    """Such as "×0.42 (0.25 to 0.71)"."""
    if math.isnan(found.estimate):
        return "–"
    value = f"×{found.estimate:.3g}" if found.is_ratio else f"{found.estimate:+.3g}"
    return value if math.isnan(found.low) else f"{value} ({found.low:.3g} to {found.high:.3g})"


def shown_p(p: float) -> str:
    return "–" if math.isnan(p) else f"{p:.{digits_for(p, LEVEL, 2, 'g')}g}"


def confounds(found: Difference) -> str:
    return " and ".join(COVARIATES[name] for name in found.goes_with)


def _standing(found: Difference) -> str:
    subjects = " and ".join(map(str, found.subjects))
    if math.isnan(found.p):
        return "Not tested: too few subjects."
    if found.established:
        return f"Established: corrected p = {shown_p(found.corrected_p)}."
    if found.least_p > LEVEL:
        return f"Not established: {subjects} subjects cannot give p below {shown_p(found.least_p)}."
    return f"Not established: p = {shown_p(found.p)}, and {shown_p(found.corrected_p)} corrected."


def _first_bursts(design: Design, group: str) -> str:
    """Where on the axis its median subject first bursts."""
    cells = (
        design.means("group", "subject", "place")[BURSTING].sort_index().loc[group].reset_index()
    )
    first = cells["place"].where(cells[BURSTING] > 0.5, np.inf).groupby(cells["subject"]).min()
    place = np.quantile(first, 0.5, method="lower")
    levels = [as_label(level) for level, own in design.places.items() if own == place]
    return f"{levels[0]} in {group}" if levels else f"never in {group}"


def _excess(found: Difference) -> float:
    """Over "no difference"."""
    return found.estimate - (1 if found.is_ratio else 0)


def _is_slight(found: Difference) -> bool:
    ends = np.array([found.estimate, found.low, found.high])
    with np.errstate(divide="ignore"):
        estimate, low, high = np.log(ends) if found.is_ratio else ends
    could_be_tested = found.least_p <= LEVEL
    return bool(
        abs(estimate) < _SLIGHT * (1 + could_be_tested) * (high - low) and not found.established
    )


def _sentence(found: Difference, design: Design) -> str:
    label, is_up = label_of(found.measure), _excess(found) > 0
    agree = (
        f", in {found.agreeing} of {found.subjects[0]} subjects"
        if found.agreeing and found.subjects[0] > 1
        else ""
    )
    if is_slight := _is_slight(found):
        between = f"difference of {found.second} from {found.first}"
        what = f"trend with {design.along}" if found.kind == "trend" else between
        said = f"{label} shows no clear {what}: {amount(found)}."
    elif found.kind == "trend":
        moves = f"{'rises' if is_up else 'falls'} with {design.along}"
        span = f"from {found.first} to {found.second}"
        said = f"{label} {moves}{agree}: {amount(found)} {span}, by a line."
    else:
        side = f"{'higher' if is_up else 'lower'} in {found.second} than in {found.first}"
        said = f"{label} is {side}{agree and f'{agree} that are in both'}: {amount(found)}."
        if found.measure == BURSTING and design.along and found.agreeing is None:
            firsts = ", and ".join(_first_bursts(design, g) for g in (found.second, found.first))
            said += f" The median subject first bursts at {design.along} {firsts}."
    also = f" It goes with {confounds(found)}." if found.goes_with and not is_slight else ""
    compared = design.groups if found.kind == "trend" else (found.first, found.second)
    if scarce := design.scarcity(found.measure, compared):
        said += f" It exists in only {scarce}."
    return f"{said} {_standing(found)}{also}"


def findings(differences: Sequence[Difference], design: Design) -> list[str]:
    """The leading measure and bursting, whatever their p, and then what is established."""
    real = [each for each in differences if abs(_excess(each)) > 0]  # and not NaN
    leading = [
        each
        for each in real
        if each.measure in design.leading
        or ((each.measure, each.kind) == (BURSTING, "groups") and len(design.groups) == 2)
    ]
    others = sorted(
        (e for e in real if e.established and e not in leading), key=lambda e: e.corrected_p
    )
    leading.sort(key=lambda each: each.measure == BURSTING)
    chosen = leading[:_MOST_FINDINGS] + others[: max(_MOST_FINDINGS - len(leading), 2)]
    said = [_sentence(each, design) for each in chosen]
    pairs = {(each.first, each.second) for each in differences if each.kind == "groups"}
    compared = {(each.first, each.second) for each in differences if all(each.subjects)}
    for first, second in sorted(pairs - compared):
        why = f"they share no {design.along}" if design.along else "one has no values"
        said.append(f"{second} and {first} are not compared, since {why}.")
    if design.along and design.axis.in_steps:
        order = sorted(design.places, key=design.places.__getitem__)
        said.append(
            f"The axis has equal steps, in this order: {', '.join(map(as_label, order)):.300}."
        )
    if not (design.by or design.along):
        said.append("Nothing is compared. Name a column with by= (--by) or along= (--along).")
    if more := sum(each.established and each not in chosen for each in real):
        said.append(f"{more:,} more differences are established; see the tables.")
    return said


def methods(design: Design, shared: Shared, subject: str, window: object, every: object) -> str:
    windows = f"Measures were taken in windows of {window}, every {every or window}."
    text = [str(shared), windows if window else ""]
    if shared.power_laws and shared.size_range:
        text.append(
            "A search found a convincing power law of sizes in {} of {} recordings; in the others, "
            "an exponent is only a slope over the common range.".format(*shared.power_laws)
        )
    logarithms = ", ".join(label_of(name) for name in design.measures if name in design.logarithmic)
    text += [
        "The timescale is the time in which the correlation between units, or a signal's own, "
        "falls to 1/e; neither it nor the regime depends on the bin.",
        f"The sample is the subject ({subject}), whose recordings were averaged.",
        f"Logarithms were taken of: {logarithms}." if logarithms else "",
    ]
    if design.by:
        axis = (
            f", where both were seen along {design.along} and less a curve through all"
            if design.along
            else ""
        )
        text.append(
            f"The groups ({design.by}) were compared by their subjects' means{axis}; in pairs "
            "where subjects were in both."
        )
    if design.along:
        text.append(
            f"A trend is the linear slope over {design.along}: the mean of the subjects' own, if "
            "most were followed."
        )
    text.append(
        "Intervals are 95%, from Student's t and the standard error of a bootstrap over subjects. "
        f"p is from two-sided permutation tests, corrected for {len(design.measures)} measures by "
        "the step-down maximum statistic of Westfall and Young, and for pairs of groups by "
        "Bonferroni. The trend and the groups were corrected apart. A corrected p up to "
        f"{LEVEL} counts as established."
    )
    return " ".join(filter(None, text))
