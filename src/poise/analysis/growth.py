"""Whether the difference that a flip makes dies out or grows, from its mean at each step.

The first step does not tell: a hub spreads a flip widely and then loses it, and a small chaotic
core spreads little at first and keeps it for ever.
"""

from typing import NamedTuple

import numpy as np

from poise.core.arrays import Floats, Integers, Numbers
from poise.core.seedwise import margin

_USUAL_STEPS = 9
"""Over more, the finite size of a critical network would pull its growth below 1."""
_LATE_SHARE = 0.25
_RECOVERY = 2
"""A distance that ends this many times above an early trough grows from that trough."""
_SATURATION, _LEAST_RISE = 1 / 3, 3
"""Growth is taken until the distance has reached this share of its highest, and risen so much.
With a smaller rise, chance would move the end of the span, and the growth with it."""
_AT_ONCE_SHARE, _AT_ONCE_UNITS = 0.05, 2
_SURPRISING_LOSSES, _ALIKE_ENDS = 10, 0.8


class Span(NamedTuple):
    """The steps between which growth is taken."""

    first: int
    last: int


def late(distance: Floats) -> float:
    """The mean distance over the last quarter of the horizon."""
    return float(distance[-max(1, int(_LATE_SHARE * distance.size)) :].mean())


def durations(distances: Numbers) -> Integers:
    """For each row, the steps until it is 0 for good."""
    return np.asarray(distances.shape[1] - np.argmax(distances[:, ::-1] > 0, axis=1))


def ends_abruptly(distances: Floats, differing: Integers) -> bool:
    """Whether all flips healed sooner than chance allows, as they do where there is no loop.

    `differing` counts the flips that differ at each step. Where a difference can feed itself, it
    heals no faster the longer it has lasted. So of a share s that lasts t steps, s² lasts 2t.
    Flips of one moment may merge and end together, so most batches must end at about that step.
    """
    if differing[-1] or not differing[1]:
        return False
    ends = durations(distances)
    if np.quantile(ends, 0.25) < _ALIKE_ENDS * ends.max():
        return False
    halfway = (int(np.flatnonzero(differing)[-1]) + 2) // 2
    return bool(differing[halfway] ** 2 / differing[1] >= _SURPRISING_LOSSES)


def _recovers(distances: Floats, trough: int) -> bool:
    """Surely, since the least of a few noisy steps is low by chance."""
    excess = np.array([late(batch) - _RECOVERY * batch[trough] for batch in distances])
    return bool(distances[:, trough].any() and excess.mean() > margin(excess.std(), excess.size))


def sustained_span(distances: Floats, differing: Integers, n_units: int) -> Span:
    """After the first step and any transient, and before the distance saturates.

    `distances` has the mean of a batch of flips in each row.
    """
    distance = distances.mean(axis=0)
    horizon, lasting = distance.size - 1, late(distance)
    if ends_abruptly(distances, differing):
        return Span(1 + int(distance[1:].argmax()), horizon)
    if 2 * lasting >= distance[1] >= max(_AT_ONCE_SHARE * n_units, _AT_ONCE_UNITS):
        return Span(0, 1)  # it saturates in the first step
    trough = 1 + int(distance[1 : 1 + min(_USUAL_STEPS, horizon - 1)].argmin())
    first = trough if _recovers(distances, trough) else 1
    limit = max(_SATURATION * distance[first:].max(), _LEAST_RISE * distance[first])
    reached = np.flatnonzero(distance[first + 1 : first + _USUAL_STEPS + 1] > limit)
    return Span(
        first, first + 1 + int(reached[0]) if reached.size else min(first + _USUAL_STEPS, horizon)
    )


def growth(distances: Floats, span: Span) -> tuple[float, Floats]:
    """Σ D(t + 1) / Σ D(t), from the mean distances D of equal batches of flips, one a row.

    Also how far each batch departs from it, by the jackknife: a few flips may make most of D.
    """
    before = distances[:, span.first : span.last].sum(axis=1)
    after = distances[:, span.first + 1 : span.last + 1].sum(axis=1)
    if not before.any():
        return 0.0, before
    ratio = after.sum() / before.sum()
    others = before.sum() - before
    without = np.divide(after.sum() - after, others, np.zeros(others.size), where=others > 0)
    return float(ratio), (others.size - 1) * (ratio - without)
