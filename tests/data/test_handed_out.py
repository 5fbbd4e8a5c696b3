"""What poise hands out can be computed with, and what it saves means the same when read back."""

import numpy as np
import pytest

import poise
from poise import analysis
from poise.plots import course


def test_a_recordings_activity_can_be_squared(tmp_path):
    net = poise.Homeostatic(60_000, degree=1, target_rate=0.9, input_share=1.0, seed=1)
    recording = poise.run(net, 5)
    assert (recording.activity**2 > 2**31).all()
    assert poise.load(poise.save(recording, tmp_path)).as_stored("activity").dtype == np.int32


def test_a_raster_of_spikes_can_be_squared():
    raster = poise.Spikes(np.linspace(0, 0.9, 50_000)).raster(1)
    for values in (raster.values, raster.raster(1).values):
        assert (values @ values.T)[0, 0] == 50_000**2


def test_the_branching_ratio_of_a_long_series_does_not_depend_on_its_scale(monkeypatch):
    monkeypatch.setattr("poise.analysis.pieces._SINGLE_PRECISION_FROM", 0)
    activity = analysis.controls.branching(50_000, m=0.9, drive=2, seed=1)
    plain = analysis.branching_ratio(activity).m
    assert analysis.branching_ratio(activity * 10**16).m == pytest.approx(plain, abs=1e-5)


def test_time_that_was_not_observed_does_not_come_back_from_csv_as_silence(tmp_path):
    rng = np.random.default_rng(0)
    whole = poise.Spikes(rng.uniform(0, 200, 100_000), rng.integers(20, size=100_000))
    spikes = whole.select(intervals=[(2 * k, 2 * k + 1.8) for k in range(100)])
    again = poise.read_spikes(spikes.save(tmp_path / "spikes.csv"))
    assert again.intervals == pytest.approx(spikes.intervals, abs=0.02)
    assert np.array_equal(again.units, spikes.units)


def test_a_row_that_units_share_is_no_darker():
    spikes = poise.Spikes(np.repeat(np.arange(10.0), 210), np.tile(np.arange(210), 10))
    assert np.ptp(course.unit_image(spikes, 1)[0].sum(axis=1)) == 0


def test_a_spectrum_is_on_the_clock_of_its_counts():
    counts = poise.Counts(analysis.controls.poisson(5000), 0.004)
    assert analysis.power_spectrum(counts).frequency.max() == pytest.approx(125, rel=0.1)


@pytest.mark.parametrize("statistic", [analysis.dfa, analysis.branching_ratio])
def test_spikes_in_place_of_counts_get_the_remedy(statistic):
    with pytest.raises(poise.InputError, match=r"is a Spikes. Give: its .counts\(\)"):
        statistic(poise.Spikes([1, 2, 3]))


def test_checks_and_sweeps_are_tables():
    found = analysis.assess(analysis.controls.branching(20_000, seed=1))
    for rows in (found.checks, found.sweep):
        assert len(rows.to_dataframe()) == len(rows) == len(repr(rows).splitlines()) - 1 > 3
