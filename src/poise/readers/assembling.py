"""From a file's times and labels to `Spikes`."""

from collections.abc import Sequence

import numpy as np

from poise.core.arrays import Integers, Numbers
from poise.core.errors import InputError
from poise.core.passes import numbered
from poise.data import Spikes
from poise.data.joining import in_segments
from poise.readers.hints import Hints

_FEW_LABELS, _FEW_NUMBERS = 10_000, 500_000
"""These are sorted sooner than pandas loads."""


def one_of(names: Sequence[str], hints: Hints) -> str:
    """The only part of a file that could be read, or the one that --variable names."""
    wanted = (hints.variable or "").lower().strip("/")
    matching = [name for name in names if name.lower() == wanted]
    matching = matching or [name for name in names if wanted in name.lower()]
    if len(matching) != 1:
        raise InputError(f"It holds {', '.join(names):.600}. Choose one with --variable.")
    return matching[0]


def distinct(labels: Numbers) -> tuple[Numbers, Integers]:
    """The sorted distinct labels, and the place of each label among them."""
    if labels.dtype.kind in "iu" and labels.max(initial=0) < 2**63:
        return numbered(labels.astype(np.int64, copy=False))
    index, names = np.arange(labels.size), labels
    if labels.size > (_FEW_NUMBERS if labels.dtype.kind in "uf" else _FEW_LABELS):
        import pandas as pd

        index, names = pd.factorize(labels.astype(labels.dtype.newbyteorder("="), copy=False))
    if names.dtype.kind in "OU":
        names = np.array([str(name).strip() for name in names])
    elif names.dtype.kind == "S":
        names = np.strings.decode(names, errors="replace")
    elif (np.abs(names) < 2**53).all() and (names % 1 == 0).all():
        names = names.astype(np.int64)
    names, place = np.unique(names, return_inverse=True)
    return names, place[index]


def make_spikes(
    times: Numbers,
    names: Numbers,
    index: Numbers,
    notes: Sequence[str],
    wells: Numbers | None = None,
    segment: Integers | None = None,
) -> Spikes:
    """Spikes from times in seconds, indices into `names`, and any numbers of their segments."""
    times = times.astype(np.float64, copy=False)
    if times.size == 0:
        raise InputError("It holds no spikes.")
    if not np.isfinite(times).all():
        raise InputError(
            f"{np.count_nonzero(~np.isfinite(times)):,} spike times are NaN or infinite."
        )
    fired, index = numbered(index)
    names, wells = names[fired], None if wells is None else wells[fired]
    if segment is None:
        return Spikes.indexed(times, names, index, notes, wells)
    spikes = in_segments(times, names, index, segment, wells=wells)
    return spikes.noted(*notes, *spikes.notes)


def trains_to_spikes(
    times: Numbers,
    sizes: Numbers,
    names: Numbers,
    notes: Sequence[str],
    wells: Numbers | None = None,
) -> Spikes:
    """Spikes from the times of one unit after another, and the number that each unit has."""
    if (sizes < 0).any() or (sizes % 1 != 0).any() or sizes.sum() != times.size:
        raise InputError(
            f"Its units should have {sizes.sum():,} spikes in all, and it holds {times.size:,}."
        )
    if np.unique(names).size != sizes.size or names.size != sizes.size:
        names = np.arange(sizes.size)
    return make_spikes(
        times, names, np.repeat(np.arange(sizes.size), sizes.astype(int)), notes, wells
    )


def trials_to_spikes(times: Numbers, sizes: Numbers, notes: Sequence[str]) -> Spikes:
    """One unit's spikes, from the times of one trial after another."""
    trial = np.repeat(np.arange(sizes.size), sizes)
    return make_spikes(times, np.zeros(1, int), np.zeros_like(trial), notes, segment=trial)
