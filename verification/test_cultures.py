"""The regime and the timescale on public cultures, where only their consistency can be checked."""

import os
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import spearmanr

import poise
from poise.analysis import assess


@pytest.fixture(scope="module")
def cultures():
    if not (folder := os.environ.get("POISE_DATA")):
        pytest.skip("POISE_DATA names no folder of public recordings")
    paths = sorted(Path(folder, "cultures").glob("*.h5"))
    assert paths, f"{folder} holds no cultures"
    return [poise.read_spikes(path) for path in paths]


def test_every_culture_has_an_answer_that_no_bin_changes(cultures):
    regimes = Counter()
    for spikes in cultures:
        found = assess(spikes)
        regimes[found.regime] += 1
        assert found.regime == "independent" or found.measures["timescale"]
        for width in (0.002, 0.004, 0.008, 0.02):
            other = assess(spikes, bin_width=width)
            assert (other.headline, other.verdict) == (found.headline, found.verdict)
            assert other.size_fit is None or other.size_fit.exponent > 1
        assert found.regime != "bursting" or found.verdict != "subcritical"
    print(f"\n{dict(regimes)}")


HALVES = {
    "electrodes": lambda s: [s.select(units=s.unit_names[first::2]) for first in (0, 1)],
    "time": lambda s: [s.select(stop=(middle := (s.start + s.stop) / 2)), s.select(start=middle)],
}


@pytest.mark.parametrize("of", HALVES)
def test_halves_agree(cultures, of):
    pairs = [[assess(half) for half in HALVES[of](spikes)] for spikes in cultures]
    times = np.array([[each.measures["timescale"] or np.nan for each in pair] for pair in pairs])
    times = times[~np.isnan(times).any(axis=1)]
    rho, same = spearmanr(times).statistic, sum(a.regime == b.regime for a, b in pairs)
    print(f"\nHalves of the {of}: ρ = {rho:.3f} over {len(times)}; the same regime in {same}")
    assert rho >= 0.9
    assert len(times) >= 0.9 * len(cultures)
