"""Zero-phase band-pass filters."""

import numpy as np

from poise.core.arrays import Floats, Range, finite
from poise.core.errors import InputError

_HAMMING_CYCLES = 3.3
"""A Hamming window of so many cycles of a transition's width gives that transition."""
_TRANSITION_SHARE, _LEAST_TRANSITION = 0.25, 2.0


def stop_edges(band: Range, rate: float) -> Range:
    """Where the filter has fallen off, a quarter of each edge or 2 Hz away, as in MNE."""
    edges = finite("band", band)
    if edges.size != 2 or not 0 <= edges[0] < edges[1] < rate / 2:
        raise InputError(
            f"band = {band!r:.60} is not allowed. Give: (low, high) in Hz, below {rate / 2:g}, "
            "which is half the sampling rate."
        )
    below, above = np.maximum(_TRANSITION_SHARE * edges, _LEAST_TRANSITION)
    return float(max(edges[0] - below, 0)), float(min(edges[1] + above, rate / 2))


def _low_pass(one: float, other: float, rate: float) -> Floats:
    from scipy.signal import firwin

    length = round(_HAMMING_CYCLES * rate / abs(one - other)) // 2 * 2 + 1
    return np.asarray(firwin(length, (one + other) / 2, fs=rate))


def band_pass(band: Range, rate: float) -> Floats:
    """Symmetric taps: one low-pass less another. A band from 0 is the first alone."""
    lowest, highest = stop_edges(band, rate)
    upper = _low_pass(band[1], highest, rate)
    lower = _low_pass(band[0], lowest, rate) if band[0] else np.zeros(1)
    size = max(upper.size, lower.size)
    return np.pad(upper, (size - upper.size) // 2) - np.pad(lower, (size - lower.size) // 2)


def applied(taps: Floats, samples: Floats) -> Floats:
    """Without delay. The ends are mirrored, so that the filter sees no jump."""
    from scipy.signal import oaconvolve

    return np.asarray(oaconvolve(np.pad(samples, taps.size // 2, "reflect"), taps, "valid"))
