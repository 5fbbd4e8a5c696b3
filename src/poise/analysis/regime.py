"""What state a network is in. Unlike the verdict, this asks nothing about the cause."""

import math
from typing import Literal

from poise.analysis.bimodality import BURSTING, Bimodality
from poise.analysis.bursts import Bursts
from poise.analysis.collective import Collective
from poise.analysis.wording import digits_for, lasting, shortfall, shown
from poise.data import Counts

Regime = Literal[
    "undetermined", "independent", "bursting", "oscillating", "reverberating", "damped"
]

MEANINGS: dict[Regime, str] = {
    "undetermined": "These data cannot tell the network's state.",
    "independent": "The units do not rise and fall together, beyond what chance gives.",
    "bursting": "The units fire together in all-or-none network bursts, of a size of their own.",
    "oscillating": "The units fire together in a rhythm.",
    "reverberating": (
        "What the units do together fades slowly. That is close to criticality, if they drive "
        "each other, and a shared slow input looks the same."
    ),
    "damped": "What the units do together fades quickly, as it does far from criticality.",
}
_IN_BURSTS = "The units fire together in network bursts, with quiet between them. "
WITHIN_BURSTS: dict[Regime, str] = {
    "oscillating": _IN_BURSTS + "Their firing also has a rhythm.",
    "reverberating": _IN_BURSTS
    + "A burst fades slowly, and breaks into avalanches of many sizes. Its long timescale is no "
    "sign of criticality.",
    "damped": _IN_BURSTS + "A burst fades quickly, and breaks into avalanches of many sizes.",
}
"""What those regimes mean where most activity lies in bursts that are not single avalanches."""
REVERBERATING_STEPS = 12
NEGLIGIBLE_SHARE = 0.02
_FEW_BURSTS = 20
_MOST_UNNOTICED_SHARE = 0.2
"""Data that could hide a greater share are too few to call units independent."""
_LEAST_BINS, _LEAST_ACTIVE_BINS = 2000, 200
_SHORTENED_FROM = 1 / 50
"""Of `drift`. Removing drift shortens a longer timescale."""

Finding = tuple[Regime, list[str]]


def too_few(counts: Counts) -> Finding | None:
    length = f" of {lasting(counts.spacing, True)}" if counts.in_seconds else ""
    lack = shortfall(counts.values, _LEAST_BINS, _LEAST_ACTIVE_BINS, "A regime", length)
    return ("undetermined", [lack]) if lack else None


def judge(
    collective: Collective,
    bimodality: Bimodality,
    bursts: Bursts | None,
    step: float,
    in_seconds: bool,
) -> Finding:
    """The first regime that applies, and the measurements that say so."""
    regime, reasons = _first_that_applies(collective, bimodality, step, in_seconds)
    if bursts and regime in (*WITHIN_BURSTS, "bursting"):
        reasons = _bursts_in_words(bursts, bimodality, in_seconds) + reasons
    if not collective.has_units:
        reasons.append(
            "The data do not hold two or more units apart, so what a unit does alone, such as its "
            "own bursts, counts here as joint activity."
        )
    if collective.drifts:
        reasons.append(
            f"The rate drifts by {collective.drift_size:.0%} of its mean. Changes slower than "
            f"{lasting(collective.drift, in_seconds)} were removed from the correlations, but not "
            "from the avalanches, or from d2, which they lower. Consider analysing parts."
        )
    return regime, reasons


def _bursts_in_words(bursts: Bursts, bimodality: Bimodality, in_seconds: bool) -> list[str]:
    said = (
        f"{bursts.share:.0%} of the activity lies in {bursts.count:,} network bursts, which last "
        f"about {lasting(bursts.duration, in_seconds, 2)}."
    )
    if bursts.count < _FEW_BURSTS:
        said += " So few give only rough numbers."
    if bimodality.ratio <= BURSTING:
        said += (
            f" The bimodality is {shown(bimodality.ratio, BURSTING, 1)}; all-or-none bursts, "
            f"which count as “bursting”, have above {BURSTING}."
        )
    return [said]


def _timescale_in_words(collective: Collective, boundary: float, in_seconds: bool) -> list[str]:
    if collective.timescale is None or collective.timescale_interval is None:
        return []
    digits = digits_for(collective.timescale, boundary, 3, "g")
    value, low, high = (
        lasting(t, in_seconds, digits)
        for t in (collective.timescale, *collective.timescale_interval)
    )
    estimate = f"a timescale of {value} (95%: {low} to {high})"
    if collective.period:
        return [f"Its first peak fades with {estimate}. That is not how long the rhythm lasts."]
    said = [
        f"Their joint activity fades with {estimate}. It makes up {collective.share:.0%} of the "
        "fluctuations within 100 ms, and the rest is what units do alone."
        if collective.has_units and in_seconds
        else f"The activity's correlation fades with {estimate}."
    ]
    if collective.timescale > _SHORTENED_FROM * collective.drift:
        said.append(
            "A timescale this long may be shortened by the removal of drift, and may be that of "
            "behaviour or of a stimulus. Raise the setting “drift” to check."
        )
    return said


def _first_that_applies(
    collective: Collective, bimodality: Bimodality, step: float, in_seconds: bool
) -> Finding:
    share, most_share = collective.share, collective.share_interval[1]
    if not collective.significant and most_share > _MOST_UNNOTICED_SHARE:
        factor = (2 * (most_share - share) / _MOST_UNNOTICED_SHARE) ** 2
        return "undetermined", [
            f"The joint activity is not beyond chance, but could be up to {min(most_share, 1):.0%} "
            f"of the fluctuations. To tell takes about {max(math.ceil(factor), 2):,} times as much."
        ]
    if not collective.significant:
        chance = "units that are shifted against each other" if collective.has_units else "chance"
        return "independent", [f"There is no more joint activity than {chance} would give."]
    if share < NEGLIGIBLE_SHARE and not collective.period:
        return "independent", [
            f"Joint activity is under {NEGLIGIBLE_SHARE:.0%} of the fluctuations."
        ]
    boundary = REVERBERATING_STEPS * step
    fading = _timescale_in_words(collective, boundary, in_seconds)
    if bimodality.ratio > BURSTING:
        return "bursting", [
            f"Avalanche sizes have a second peak, which holds {bimodality.burst_share:.0%} of the "
            f"activity: the bimodality is {shown(bimodality.ratio, BURSTING, 1)}, and above "
            f"{BURSTING} counts as bursting.",
            *fading,
        ]
    if collective.period:
        return "oscillating", [
            f"Their joint activity comes back every {lasting(collective.period, in_seconds)}.",
            *fading,
        ]
    if collective.may_be_drift:
        return "undetermined", [
            "The only joint activity is slow, and so small beside the drift of the rate that it "
            "may be a remnant of it. It takes a steadier stretch."
        ]
    if collective.timescale is None or collective.timescale_interval is None:
        return "undetermined", [
            "The joint activity outlasts what these segments can show. It takes longer ones."
        ]
    if collective.timescale < collective.bin_width > boundary:
        return "undetermined", [
            f"It all fades within one bin. It takes bins under {lasting(boundary, in_seconds)}."
        ]
    low, high = collective.timescale_interval
    line = (
        f"The border between damped and reverberating is {REVERBERATING_STEPS} steps of propagation"
    )
    line += f", or {lasting(boundary, True)}" if in_seconds else ""
    line += ". The interval includes it, so either may be true." if low < boundary < high else "."
    return "reverberating" if collective.timescale >= boundary else "damped", [
        fading[0],
        line,
        *fading[1:],
    ]
