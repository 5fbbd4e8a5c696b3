"""Continuous signals, and smoothing that must not pass for criticality."""

import json
import tracemalloc

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d, uniform_filter1d
from scipy.signal import hilbert, lfilter

import poise
from poise.analysis import assess, controls, dfa, envelope_dfa
from poise.analysis.signals import BANDS

RATE = 125
RNG = np.random.default_rng(0)
WHITE = RNG.standard_normal((16, 400 * RATE))
MIXING = RNG.random((16, 16)) ** 4
TIME = np.arange(WHITE.shape[1]) / RATE
SLOW = lfilter([1], [1, -np.exp(-1 / (0.1 * RATE))], WHITE)


@pytest.fixture(scope="module")
def noise():
    return poise.Signal(np.random.default_rng(1).standard_normal((100, 300 * RATE)), RATE)


@pytest.mark.parametrize("band", BANDS.values(), ids=BANDS)
def test_white_noise_gives_a_half_in_every_band_and_in_any_unit(noise, band):
    found = envelope_dfa(noise, band)
    assert found.exponent == pytest.approx(0.5, abs=0.05)
    volts = poise.Signal((1e-6 * noise.values[:3]).astype(np.float32), RATE)
    assert envelope_dfa(volts, band).exponents == pytest.approx(found.exponents[:3], abs=1e-4)


def test_the_exponent_is_that_of_the_plain_recipe():
    samples = WHITE[0] * np.exp(0.002 * WHITE[1].cumsum())
    signal = poise.Signal(samples, RATE)
    envelope = np.abs(hilbert(signal.filtered(8, 13).values[0]))[RATE:-RATE]
    found, profile = envelope_dfa(signal), np.cumsum(envelope - envelope.mean())

    def fluctuation(n):
        pieces = np.lib.stride_tricks.sliding_window_view(profile, n)[:: n // 2]
        return np.sqrt(np.polyfit(np.arange(n), pieces.T, 1, full=True)[1] / n).mean()

    plain = [fluctuation(round(RATE * seconds)) for seconds in found.window]
    assert found.exponent == pytest.approx(
        np.polyfit(np.log(found.window), np.log(plain), 1)[0], abs=0.01
    )
    assert found.window_range == pytest.approx((4, 30), abs=0.2)


def test_too_short_a_signal_says_what_it_takes_and_a_flat_channel_has_no_exponent():
    with pytest.raises(poise.InputError, match="It takes 48 s"):
        envelope_dfa(poise.Signal(WHITE[:, : 30 * RATE], RATE))
    exponents = envelope_dfa(poise.Signal([WHITE[0], 0 * WHITE[0] + 0.1], RATE)).exponents
    assert np.isnan(exponents).tolist() == [False, True]


@pytest.mark.parametrize(
    ("sources", "timescale"),
    [
        (WHITE, None),
        (SLOW, 0.1),
        (SLOW + 12 * np.sin(2 * np.pi * 50 * TIME), 0.1),
        (gaussian_filter1d(WHITE, 10), None),
    ],
    ids=["white", "slow", "mains hum", "smoothed"],
)
def test_sensors_that_share_sources_are_not_taken_for_coupled(sources, timescale):
    found = assess(poise.Signal(MIXING @ sources, RATE))
    assert (found.regime, found.verdict) == ("independent", "ambiguous")
    assert found.measures["timescale"] == (timescale and pytest.approx(timescale, rel=0.15))
    assert not any(found.measures[name] for name in ("offspring", "multistep_m", "m_4ms"))


def test_a_dropout_in_all_channels_is_a_gap():
    samples = 50 + SLOW
    samples[:, 100 * RATE : 110 * RATE] = 0
    found = assess(poise.Signal(samples, RATE))
    np.testing.assert_allclose(found.gaps, [(100, 110)])
    assert found.measures["dfa_alpha"] < 0.58


def test_events_that_spread_cluster_beyond_the_surrogate():
    activity = controls.branching(TIME.size, 0.95, drive=0.02)
    found = assess(poise.Signal(WHITE + 6 * RNG.poisson(activity / 40, WHITE.shape), RATE))
    assert found.signal.clustering.is_beyond_surrogate and found.regime in (
        "reverberating",
        "damped",
    )
    assert found.avalanches.size.max() > 2 * found.shifted.size.max()


@pytest.mark.parametrize(
    "smooth",
    [
        lambda: np.abs(hilbert(poise.Signal(WHITE.ravel(), RATE).filtered(8, 13).values[0])),
        lambda: gaussian_filter1d(np.abs(WHITE.ravel()), 6),
        lambda: uniform_filter1d(np.abs(WHITE.ravel()), 25),
    ],
    ids=["an envelope", "a Gaussian kernel", "a moving average"],
)
def test_smoothing_is_not_read_as_criticality(smooth):
    found = assess(smooth()[:300_000])
    assert found.regime == "undetermined" and "smoothing" in found.regime_reasons[0]
    assert not any(found.measures[name] for name in ("multistep_m", "timescale", "d2"))
    assert found.measures["dfa"] == pytest.approx(0.5, abs=0.06)


def test_a_process_that_outlasts_its_smoothing_keeps_its_timescale():
    activity = controls.branching(200_000, 0.98, units=10**6, drive=1) * 1.0
    assert assess(gaussian_filter1d(activity, 2)).measures["timescale"] == pytest.approx(
        50, rel=0.15
    )


def test_a_random_walk_is_not_taken_for_smoothed_and_keeps_its_shortest_window():
    assert dfa(WHITE[0].cumsum()).window[0] == 16


def test_a_signal_is_never_copied_whole():
    signal = poise.Signal(np.random.default_rng(2).standard_normal((96, 60_000), np.float32), 1000)
    assert assess(signal.select(units=[0, 1])).measures  # so that compiling does not count
    tracemalloc.start()
    assert assess(signal).measures["dfa"]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < signal.values.nbytes


def test_the_command_reports_a_signal_with_a_sweep_of_its_threshold(cli, tmp_path):
    np.save(tmp_path / "a.npy", MIXING @ SLOW)
    flags = ("--sampling-rate", RATE, "--event-threshold", 2.8, "--band", "2-30", "--json")
    found = json.loads(cli("analyze", tmp_path / "a.npy", *flags, "--out", tmp_path / "out")[1])
    sweep = {
        row["event_threshold"]: row["recorded"]["events"]
        for row in found["signal"]["threshold_sweep"]
    }
    expected = poise.Signal(MIXING @ SLOW, RATE).events(2.8, (2, 30)).times.size
    assert sweep[2.5] > sweep[2.8] == expected == found["measures"]["events"]
    assert "Events beside their surrogate" in (tmp_path / "out/report.html").read_text()


def test_the_sample_eeg_has_the_reference_events_and_exponent(public_data):
    found = assess(poise.read_signal(public_data / "signals/eeglab_data.set"))
    assert found.measures["events"] == pytest.approx(2488, rel=0.02)
    assert found.measures["avalanches"] == pytest.approx(667, rel=0.02)
    assert found.measures["dfa_alpha"] == pytest.approx(0.685, abs=0.03)
