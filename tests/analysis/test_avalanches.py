"""Binning, avalanche detection and surrogates."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from poise import InputError
from poise.analysis import (
    avalanches,
    bin_spikes,
    controls,
    default_bin_width,
    default_threshold,
    jitter,
    shift_units,
    sweep_avalanches,
)


def obvious_avalanches(activity, threshold):
    found, step = [], 0
    for above, run in itertools.groupby(activity, lambda count: count > threshold):
        run = list(run)
        if above and step > 0 and step + len(run) < len(activity):
            found.append((step, len(run), sum(count - threshold for count in run)))
        step += len(run)
    return found


@given(st.lists(st.integers(0, 5), min_size=1), st.sampled_from([0, 1, 2.5, 9]))
def test_avalanches_match_the_obvious_loop(activity, threshold):
    found = avalanches(activity, threshold=threshold)
    listed = list(zip(found.start, found.duration, found.size, strict=True))
    assert listed == obvious_avalanches(activity, threshold)


@pytest.mark.parametrize("dtype", [np.uint8, np.int16, np.float32])
def test_sizes_are_integers_that_do_not_overflow_a_narrow_type(dtype):
    found = avalanches(np.array([0, *[200] * 1000, 0], dtype), threshold=10.0)
    assert found.size.tolist() == [190_000]
    assert found.size.dtype == np.int64


def test_the_default_threshold_is_zero_then_half_the_mean_then_the_median():
    assert default_threshold(controls.poisson(10_000, 1)) == 0
    assert (
        default_threshold(controls.poisson(10_000, 20, modulation="drifting", strength=0.2)) == 10
    )
    assert default_threshold(controls.poisson(100_000, 300)) == 300


@pytest.mark.parametrize(
    ("activity", "message"),
    [
        ([], "empty"),
        ([1, -2, 3], "-2 at position 1"),
        ([1, np.nan], "nan at position 1"),
        ([1, np.inf], "inf"),
        (["a"], "numbers only"),
        ([[1, 2], [3, 4]], "poise.Raster"),
        (3, "shape"),
    ],
)
def test_bad_activity_is_refused_with_its_cause(activity, message):
    with pytest.raises(InputError, match=message):
        avalanches(activity)


@pytest.mark.parametrize("threshold", [-1, np.nan, "high"])
def test_a_bad_threshold_is_refused_by_name(threshold):
    with pytest.raises(InputError, match="threshold"):
        avalanches([0, 1, 0], threshold=threshold)


def test_the_default_bin_is_the_mean_interval_whatever_the_order():
    times = np.random.default_rng(0).uniform(5, 15, 1001)
    assert default_bin_width(times) == float(f"{np.ptp(times) / 1000:.3g}")
    edges = 0.03 * np.arange(times.min() // 0.03, times.max() // 0.03 + 2)
    assert np.array_equal(bin_spikes(times, 0.03), np.histogram(times, edges)[0])


@pytest.mark.parametrize("tick", [0.004, 0.001, 1 / 300])
def test_spikes_on_a_clock_give_back_their_counts(tick):
    counts = np.trim_zeros(controls.branching(20_000))
    times = np.round(100 + tick * np.repeat(np.arange(counts.size), counts), 6)
    assert np.array_equal(bin_spikes(times), counts)


@pytest.mark.parametrize("offset", [0, 0.5, "scattered"])
def test_a_given_bin_gives_back_the_counts_wherever_spikes_lie_in_it(offset):
    counts = np.trim_zeros(controls.branching(20_000))
    steps = 7 + np.repeat(np.arange(counts.size), counts)
    within = np.random.default_rng(0).uniform(0, 0.999, steps.size)
    times = 0.004 * (steps + (within if offset == "scattered" else offset))
    assert np.array_equal(bin_spikes(times, 0.004), counts)


def test_the_default_bin_holds_a_whole_number_of_ticks():
    times = np.flatnonzero(np.random.default_rng(0).random(10_000) < 0.3) / 1000
    assert default_bin_width(times) == pytest.approx(0.003)


@pytest.mark.parametrize("spikes", [8, 5000])
@pytest.mark.parametrize("width", [None, 0.001])
def test_a_stray_timestamp_is_refused(spikes, width):
    with pytest.raises(InputError, match="stray timestamp"):
        bin_spikes([*np.linspace(0, 60, spikes), 1e9], width)


def test_a_late_spike_after_activity_has_died_down_is_not_stray():
    assert bin_spikes([*np.linspace(1, 25, 2000), 58]).sum() == 2001


def test_the_sweep_merges_bins_and_applies_each_threshold():
    activity = controls.branching(20_001)
    points = sweep_avalanches(activity, [1, 4], [0, 3], bin_width=0.5)
    assert [(each.bin_width, each.threshold) for each in points] == [
        (0.5, 0),
        (0.5, 3),
        (2, 0),
        (2, 3),
    ]
    merged = activity[:-1].reshape(-1, 4).sum(1)
    assert points[3].scaling.count == len(avalanches(merged, 3))


def test_shifts_keep_each_units_intervals_and_break_synchrony():
    shared = np.sort(np.random.default_rng(0).uniform(0, 100, 50))
    times, units = np.tile(shared, 20), np.repeat([f"unit {n}" for n in range(20)], 50)
    moved = shift_units(times, units, seed=1)
    span = np.ptp(shared)
    shifts = ((moved - times) % span).reshape(20, 50)
    assert np.ptp(shifts, axis=1).max() < 1e-9
    assert bin_spikes(moved, 0.01).max() < 10 < bin_spikes(times, 0.01).max()
    assert np.array_equal(moved, shift_units(times, units, seed=1))


def test_jitter_stays_within_its_width_and_the_recording():
    times = np.linspace(2, 3, 5000)
    moved = jitter(times, 0.1)
    assert 0.09 < np.abs(moved - times).max() <= 0.1
    assert moved.min() >= 2 and moved.max() <= 3


def test_units_must_match_the_spikes():
    with pytest.raises(InputError, match="one for each of 3 spikes"):
        shift_units([1, 2, 3], [0, 1])
