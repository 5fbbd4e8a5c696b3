import numpy as np
import pytest

import poise
from poise.core import passes


@pytest.fixture(autouse=True)
def short_parts(monkeypatch):
    monkeypatch.setattr(passes, "_AT_ONCE", 97)


@pytest.mark.parametrize("scale", [1, 0.5, 10**9])
def test_frequencies_say_what_sorting_would(scale):
    values = scale * np.random.default_rng(0).geometric(0.2, 1000)
    seen, (distinct, places, counts) = (
        passes.Frequencies(values),
        np.unique(values, False, True, True),
    )
    assert np.array_equal(seen.values, distinct) and np.array_equal(seen.counts, counts)
    assert np.array_equal(seen.places(values), places) and seen.median() == np.median(values)
    assert [seen.ranked(rank) for rank in range(1000)] == sorted(values)


def test_a_centred_series_lacks_each_windows_mean():
    values, starts = np.random.default_rng(1).poisson(5, 1000), [0, 1, 97, 194, 200, 999]
    whole = np.concatenate([own - own.mean() for own in np.split(values, starts[1:])])
    centred = passes.Centred(values, starts)
    assert centred.part(slice(90, 998)) == pytest.approx(whole[90:998])
    assert centred.variance() == pytest.approx(whole.var())


def test_no_measure_depends_on_how_the_passes_are_cut(monkeypatch):
    recording = poise.run(poise.Sorn(seed=1), 12_000, record={"observe": 40})
    spikes = recording.observed().select(intervals=[(0, 9), (11, 30), (30.5, 48)])
    in_parts = poise.analysis.assess(spikes).measures
    monkeypatch.setattr(passes, "_AT_ONCE", 10**6)
    assert in_parts == pytest.approx(poise.analysis.assess(spikes).measures)


def test_a_users_arithmetic_on_counts_does_not_overflow():
    activity = poise.Counts(np.full(10, 50_000, np.int32)).activity
    assert activity @ activity == 10 * 50_000**2


def test_wide_bins_of_large_counts_do_not_overflow():
    assert poise.Counts([2**24 - 1] * 200).counts(200).activity.tolist() == [200 * (2**24 - 1)]


def test_spikes_are_sorted_to_the_last_bit():
    rng = np.random.default_rng(2)
    times = rng.permutation(np.r_[-1e9, 1 + 2e-16 * np.arange(500), 1e9])
    spikes = poise.Spikes(times, np.arange(times.size))
    assert np.array_equal(spikes.times, np.sort(times))
    assert np.array_equal(times[spikes.units], spikes.times)


def test_a_report_is_the_same_from_16_bits(tmp_path, monkeypatch):
    poise.run(poise.Sorn(1000, seed=1, target_rate=0.3), 6000, to=tmp_path)
    wide = poise.report_run(poise.load(tmp_path)).summary
    monkeypatch.setattr(passes, "_SHORT_FROM", 0)
    assert poise.load(tmp_path).counts().values.dtype == np.int16
    assert poise.report_run(poise.load(tmp_path)).summary == wide
