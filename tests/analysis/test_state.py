"""The regime and its measures. verification/ holds their accuracy on known processes."""

import numpy as np
import pytest
from scipy.stats import chi2

import poise
from poise.analysis import assess, avalanches, bimodality, collective_correlation, controls, d2
from poise.analysis.collective.products import lagged_products
from poise.analysis.wording import shown

STEP = 0.004
STEPS = 150_000
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def units_following(gain, units=40, rate=8, seed=0):
    rng = np.random.default_rng(seed)
    steps = np.repeat(np.arange(gain.size), rng.poisson(units * rate * STEP * gain))
    return poise.Spikes(
        STEP * (steps + rng.random(steps.size)), rng.integers(units, size=steps.size)
    )


def network(timescale):
    m = np.exp(-STEP / timescale)
    activity = controls.branching(STEPS, m, units=10**7, drive=30 * (1 - m), seed=1)
    return activity / activity.mean()


def with_own_bursts(spikes):
    delays = np.random.default_rng(1).uniform(0, 0.02, (2, spikes.times.size))
    return poise.Spikes(np.append(spikes.times, spikes.times + delays), np.tile(spikes.units, 3))


@pytest.fixture(scope="module")
def reverberating():
    return units_following(network(0.15))


TIME = STEP * np.arange(STEPS)
REGIMES = {
    "independent": lambda: with_own_bursts(units_following(np.ones(STEPS), rate=2)),
    "bursting": lambda: units_following(np.where(TIME % 5 < 0.1, 40, 0.02)),
    "oscillating": lambda: units_following(1 + 0.8 * np.sin(2 * np.pi * 8 * TIME), rate=2),
    "reverberating": lambda: units_following(network(0.15)),
    "damped": lambda: units_following(network(0.015)),
    "undetermined": lambda: units_following(np.ones(500)),
}


@pytest.mark.parametrize("regime", REGIMES)
def test_each_kind_of_network_gets_its_regime(regime):
    found = assess(REGIMES[regime]())
    assert found.regime == regime
    assert (found.measures["timescale"] is None) == (regime in ("independent", "undetermined"))
    assert str(found).startswith(f"Regime: {regime}")
    assert regime != "bursting" or found.verdict != "subcritical"


def test_a_few_long_bursts_are_named_and_not_called_close_to_criticality():
    since = TIME[:15_000] % 12
    found = assess(units_following(0.002 + 3 * np.exp(-since / 0.8) * (since < 3), rate=10))
    assert found.measures["bimodality"] < 3 and found.measures["burst_share"] > 0.9
    assert found.headline.startswith("reverberating within network bursts")
    assert "5 network bursts" in found.regime_reasons[0]
    assert "no sign of criticality" in found.meaning and found.verdict != "subcritical"


def test_bursts_are_found_on_a_steady_background():
    found = assess(units_following(0.2 + 10 * np.exp(-(TIME % 40) / 0.4), rate=10))
    assert found.state.bursts.count == 15
    assert found.measures["burst_share"] == pytest.approx(0.35, abs=0.05)


def test_separate_critical_avalanches_and_a_lone_units_bursts_are_no_network_bursts():
    critical = assess(controls.branching(STEPS, drive=0.01, units=1000))
    assert critical.measures["burst_share"] == 0 and "close to criticality" in critical.meaning
    lone = units_following(np.where(TIME % 10 < 1, 10.0, 0), units=1)
    beside = poise.Spikes(np.append(lone.times, np.arange(600)), np.append(lone.units, [1] * 600))
    assert assess(beside).state.bursts is None


def test_the_products_are_those_of_the_definition_within_segments():
    cells = np.random.default_rng(0).poisson(0.4, (3, 90))
    raster = poise.Raster(cells, intervals=[(0, 50), (70, 110)])
    summed, own, pairs = lagged_products(raster, np.array([0.0, 70]), np.array([0.0]), 4)
    parts = [part - part.mean(axis=1, keepdims=True) for part in np.split(cells, [50], axis=1)]
    for lag in range(1, 5):
        expected = sum(part[:, lag:] @ part[:, :-lag].T for part in parts)
        assert summed[0, lag] == pytest.approx(expected.sum())
        assert own[0, lag] == pytest.approx(np.trace(expected))
        assert pairs[0, lag] == 90 - 2 * lag


def test_units_own_bursts_shorten_the_summed_timescale_and_not_the_collective_one():
    spikes = with_own_bursts(units_following(network(0.2), units=20, rate=1))
    low, high = collective_correlation(spikes).timescale_interval
    assert low < 0.2 < high
    assert collective_correlation(spikes.counts(STEP)).timescale < low


def test_a_sharp_peak_is_not_smoothed_into_its_tail():
    rng = np.random.default_rng(0)
    flashes = np.convolve(rng.poisson(0.05, STEPS), np.ones(4), "same")
    found = collective_correlation(units_following(network(0.5) * (0.1 + flashes), rate=30))
    assert found.timescale < 0.03


def test_neither_bin_nor_threshold_changes_the_state_or_the_verdict(reverberating):
    usual = assess(reverberating)
    for settings in ({"bin_width": 0.002}, {"bin_width": 0.2}, {"threshold": 3}):
        other = assess(reverberating, **settings)
        assert (other.headline, other.verdict) == (usual.headline, usual.verdict)
        for name in ("timescale", "collective_share", "bimodality", "d2", "multistep_m"):
            assert other.measures[name] == usual.measures[name]
    assert usual.measures["m_4ms"] == pytest.approx(np.exp(-0.004 / usual.measures["timescale"]))
    assert usual.measures["timescale_shifted"] is None
    assert abs(usual.measures["collective_share_shifted"]) < 0.05


def test_the_step_moves_the_boundary_of_the_regime(reverberating):
    assert assess(reverberating, step=0.02).regime == "damped"


def test_a_gap_is_found_and_gives_what_a_selection_gives(reverberating):
    part = reverberating.select(intervals=[(0, 100), (200, 330), (500, 600)])
    selected, found = assess(part), assess(poise.Spikes(part.times, part.units))
    np.testing.assert_allclose(found.gaps, [(100, 200), (330, 500)], atol=0.1)
    np.testing.assert_allclose(found.segments, selected.segments, atol=0.1)
    for name in ("timescale", "multistep_m", "d2", "avalanches"):
        assert found.measures[name] == pytest.approx(selected.measures[name], rel=0.03)
    assert len(assess(poise.Spikes(part.times, part.units), find_gaps=False).segments) == 1


def test_a_brief_dropout_does_not_hide_a_gap_and_trials_are_segments():
    dropouts = ((TIME > 200) & (TIME < 205)) | ((TIME > 400) & (TIME < 400.9))
    for unseen, gaps in ((dropouts, 2), (TIME % 5 > 2, 119)):
        found = assess(units_following(1.0 - unseen, rate=4))
        assert len(found.gaps) == gaps and found.measures["timescale"] is None


def test_a_fast_rhythm_is_found_and_headed_by_its_period():
    found = assess(units_following(1 + 0.8 * np.sin(2 * np.pi * 62.5 * TIME)))
    assert found.headline == "oscillating, with a period of 16 ms"


def test_spike_times_are_not_taken_for_counts():
    with pytest.raises(poise.InputError, match="Spikes"):
        assess(np.linspace(0.5, 9, 500))


def test_the_quiet_between_bursts_is_no_gap():
    assert not assess(units_following(np.where(TIME % 60 < 2, 10.0, 0))).gaps.size


def test_no_avalanche_crosses_a_boundary():
    counts = poise.Counts([0, 1, 0, 2, 3, 0, 4, 0], intervals=[(0, 4), (10, 14)])
    assert avalanches(counts, 0).size.tolist() == [1, 4]


@pytest.mark.parametrize(
    "drift",
    [0.3 + TIME / 400, np.where(TIME < 260, 0.4, 1.6), 0.3 + 3 * np.exp(-TIME / 200)],
    ids=["ramp", "jump", "rundown"],
)
def test_drift_is_no_timescale_and_is_reported(drift):
    alone = assess(units_following(drift))
    assert alone.measures["timescale"] is alone.measures["multistep_m"] is None
    assert "The rate drifts" in " ".join(alone.regime_reasons)
    on_top = assess(units_following(drift * network(0.1))).measures["timescale"]
    assert on_top == pytest.approx(0.1, rel=0.25)


def test_bimodality_is_the_lower_peak_over_the_trough_at_their_bounds():
    sizes = [1] * 100 + [2] * 2 + [4] * 40
    activity = np.ravel([[0] * 8 + [size] + [0] * 7 for size in sizes])
    assert bimodality(activity).ratio == pytest.approx(chi2.ppf(0.025, 80) / chi2.ppf(0.975, 6))


def test_d2_of_white_noise_has_its_closed_form():
    found = d2(np.random.default_rng(0).poisson(5, 200_000), bin_width=0.04, order=5)
    assert found.interval[0] < np.log2(1 + 1 / 5) / 0.08 < found.interval[1]


@pytest.mark.parametrize(
    ("variable", "published"), [("Qrun", 0.54012), ("Qrem", 0.47844), ("Qsws", 2.35683)]
)
def test_d2_is_that_of_its_authors_program(public_data, variable, published):
    path = public_data / "recordings" / "DataHDCells_RunSleep.mat"
    raster = poise.read_recording(path, variable=variable, data_bin=0.01)
    assert d2(raster).distance == pytest.approx(published, abs=5e-6)


def test_a_dip_at_the_first_lag_is_no_oscillation():
    gain = network(0.2)
    counts = np.random.default_rng(0).poisson(3 * gain)
    counts[1:] -= np.minimum(counts[1:], counts[:-1] // 3)
    found = assess(counts)
    assert found.state.collective.correlation[0] < found.state.collective.correlation[1]
    assert found.regime == "reverberating" and found.branching.period is None


def test_a_bursting_culture_is_not_subcritical_and_has_no_exponent(public_data):
    spikes = poise.read_spikes(public_data / "cultures" / "TC92-NB-C57-DIV14_A.h5")
    found = assess(spikes, bin_width=0.004)
    assert (found.regime, found.verdict, found.size_fit) == ("bursting", "ambiguous", None)


@pytest.mark.parametrize("m", [0.7, 1.0])
def test_counts_times_a_constant_get_the_same_answer(m):
    activity = controls.branching(STEPS, m, units=2000, seed=3)
    answers = {
        (each.regime, each.verdict) for c in (1, 7, 0.013) for each in [assess(c * activity)]
    }
    assert len(answers) == 1


@pytest.mark.parametrize(
    ("value", "text"), [(1.3996, "1.3996"), (1.4, "1.40"), (1.404, "1.404"), (1.52, "1.52")]
)
def test_rounding_never_contradicts_a_limit(value, text):
    assert shown(value, 1.4, 2) == text
