"""The verdict and its report. verification/ holds the full confusion matrix."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure

import poise
from poise.analysis import (
    Perturbation,
    assess,
    assess_spikes,
    avalanches,
    controls,
    finite_size_scaling,
    regime,
    verdict,
)
from poise.analysis.growth import Span
from poise.plots import avalanches as plots
from poise.report import criticality
from poise.report.methods import methods
from poise.report.page import Notice, render
from poise.running.assessing import Assessor

STEPS = 300_000
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.fixture(scope="module")
def critical():
    return controls.branching(STEPS, units=2000)


def as_spikes(counts, tick):
    return tick * np.repeat(np.arange(counts.size), counts)


def flips(growth, error, activity, late=1.0):
    found, interval = avalanches(activity), (growth - error, growth + error)
    return Perturbation(
        *(growth, interval, Span(1, 10), 1.0, (0.9, 1.1), late, 0.11, True, None, 4000, 200),
        *(found.size, found.duration, np.ones(201), np.ones(201, int)),
    )


CASES = {
    "critical": (lambda: controls.branching(STEPS), "critical", "crackling"),
    "critical, as a share of units": (lambda: controls.branching(STEPS) / 1e4, "critical", "1.0"),
    "m = 0.9": (lambda: controls.branching(STEPS, 0.9), "subcritical", "dies out"),
    "m = 0.4": (lambda: controls.branching(STEPS, 0.4), "subcritical", "dies out"),
    "driven": (lambda: controls.branching(STEPS, 0.9, drive=5), "subcritical", "dies out"),
    "subsampled m = 0.8": (
        lambda: controls.subsample(controls.branching(STEPS, 0.8, drive=2), 0.1),
        "subcritical",
        "upper bound",
    ),
    "m = 1.05": (lambda: controls.branching(STEPS, 1.05, units=2000), "supercritical", "grows"),
    "subsampled m = 1": (
        lambda: controls.subsample(controls.branching(STEPS), 0.01),
        "ambiguous",
        "would decide",
    ),
    "strong shared drive": (
        lambda: controls.poisson(STEPS, 10, modulation="drifting", strength=10, timescale=300),
        "ambiguous",
        "would decide",
    ),
    "constant rate": (lambda: controls.poisson(STEPS), "not-critical", "No propagation"),
    "noise": (lambda: controls.thresholded_noise(STEPS, scale=50), "not-critical", "noise"),
    "bursts": (lambda: controls.periodic_bursts(STEPS), "not-critical", "oscillates"),
    "unrelated": (lambda: controls.unrelated_durations(STEPS), "not-critical", "Scaling fails"),
    "clipped": (lambda: np.minimum(controls.poisson(STEPS, 5), 5), "not-critical", "ceiling"),
    "short": (lambda: controls.branching(500), "insufficient-data", "4 times as much"),
    "imprecise": (lambda: controls.branching(3000, units=300), "insufficient-data", "as many"),
    "constant": (lambda: np.full(5000, 3), "insufficient-data", "never changes"),
    "silent": (lambda: np.zeros(5000), "insufficient-data", "0 of them"),
    "empty": (list, "insufficient-data", "0 steps"),
}


@pytest.mark.parametrize("case", CASES)
def test_each_kind_of_process_gets_its_verdict_and_reason(case):
    make, verdict, reason = CASES[case]
    assessment = assess(make())
    assert assessment.verdict == verdict
    assert reason in " ".join(assessment.reasons)
    assert json.loads(json.dumps(criticality.summary(assessment)))["verdict"] == verdict


@settings(max_examples=60)
@given(
    st.lists(st.sampled_from([0, 0, 1, 2, 7, 0.5, 10**9]), max_size=12),
    st.sampled_from([1, 50, 700]),
    st.sampled_from([np.tile, np.repeat]),
)
def test_degenerate_activity_is_never_critical_and_never_an_error(pattern, copies, spread):
    assessment = assess(spread(pattern, copies))
    assert assessment.verdict != "critical"
    json.dumps(criticality.summary(assessment), allow_nan=False)
    assert criticality.sections(assessment)[0].title == "Regime"


@pytest.mark.parametrize(
    ("activity", "options", "message"),
    [
        ([1, -1], {}, "≥ 0"),
        ([1, np.nan], {}, "finite"),
        ([1, 2], {"bin_width": 0}, "bin_width"),
        ([1, 2], {"size_range": (10, 2)}, "size_range"),
    ],
)
def test_bad_input_is_an_error_and_not_a_verdict(activity, options, message):
    with pytest.raises(poise.InputError, match=message):
        assess(activity, **options)


def test_given_settings_are_used_and_stated(critical):
    assessment = assess(critical, threshold=1, size_range=(10, 1500), duration_range=(6, 60))
    assert (assessment.size_fit.xmin, assessment.size_fit.xmax) == (10, 1500)
    assert assessment.scaling.growth.duration_range == (6, 60)
    text = methods(assessment)
    assert "above 1 (as given)" in text and "from 10 to 1,500 (as given)" in text


@pytest.mark.parametrize(
    ("growth", "error", "late", "verdict"),
    [
        (1.11, 0.02, 5, "supercritical"),
        (1.04, 0.035, 5, "supercritical"),
        (1.11, 0.02, 0.5, "ambiguous"),
        (0.6, 0.1, 0, "subcritical"),
        (0.9, 0.02, 1.5, "ambiguous"),
        (1.0, 0.02, 1, "critical"),
        (1.0, 0.2, 1, "ambiguous"),
    ],
)
def test_a_perturbation_overrules_the_activity(critical, growth, error, late, verdict):
    assessment = assess(controls.poisson(5000), perturbation=flips(growth, error, critical, late))
    assert assessment.verdict == verdict
    assert "11.0% of flips had not healed" in assessment.reasons[0]
    assert "not-critical" in assessment.reasons[-1]


def test_a_spread_of_one_without_scaling_is_not_enough(critical):
    unscaled = flips(1.0, 0.02, controls.unrelated_durations(STEPS))
    assert assess(critical, perturbation=unscaled).verdict == "ambiguous"


def test_spikes_get_the_verdict_of_their_counts(critical):
    times = np.random.default_rng(0).permutation(as_spikes(critical, 0.004))
    assessment = assess_spikes(times)
    assert assessment.verdict == "critical"
    assert assessment.bin_width == pytest.approx(0.004)


def test_a_wide_default_bin_does_not_make_a_critical_network_subcritical():
    seen = controls.subsample(controls.branching(1_000_000, units=1000), 0.01)
    assessment = assess_spikes(as_spikes(seen, 0.001))
    assert assessment.branching.m < 0.92
    assert assessment.verdict == "ambiguous"


@pytest.mark.parametrize("times", [[], [1.0], [2.0, 2.0], [0.1, 0.5, 0.7]])
def test_a_handful_of_spikes_is_a_verdict_with_a_report(times):
    assessment = assess_spikes(times, np.arange(len(times)))
    assert "insufficient-data" in render("few", criticality.sections(assessment))


def test_the_report_opens_with_the_regime_and_ends_with_the_methods(critical):
    times = as_spikes(critical[:50_000], 0.004)
    assessment = assess_spikes(times, np.random.default_rng(0).integers(50, size=times.size))
    sections, summary = criticality.sections(assessment), criticality.summary(assessment)
    assert sections[0].blocks[0] == Notice(assessment.headline, regime.MEANINGS[summary["regime"]])
    assert sections[1].blocks[0] == Notice(summary["verdict"], verdict.MEANINGS["critical"])
    assert sections[-1].blocks == [summary["methods"]]
    page = render("spikes", sections)
    assert page.count("<img") == 5
    assert f"τ = {summary['size']['exponent']:.2f}" in page
    assert summary["largest_size_with_units_shifted"] is not None
    assert len(json.dumps(summary)) < 20_000


def test_the_figures_outside_the_report_draw_on_a_given_axis(critical):
    sizes = {
        2000: avalanches(critical).size,
        200: avalanches(controls.branching(9000, units=200)).size,
    }
    left, right = Figure().subplots(1, 2)
    plots.finite_size_collapse(finite_size_scaling(sizes), left)
    plots.sweep(assess(critical).sweep, right)
    assert [line.get_label() for line in left.lines] == ["N = 200", "N = 2,000"]
    assert right.lines[0].get_label() == "bin 1"


def test_a_bursting_culture_is_not_taken_for_a_fully_seen_process(public_data):
    spikes = poise.read_spikes(next((public_data / "recordings").glob("C57*.h5")))
    assessment = assess_spikes(spikes.times, spikes.units)
    assert assessment.verdict == "ambiguous"
    assert assessment.bin_width == pytest.approx(911 / 294_539, rel=0.01)
    assert assessment.shifted.size.max() < assessment.avalanches.size.max() / 5


def test_lone_steps_are_artefacts_in_a_recording_and_activity_in_a_run():
    drive = np.zeros((6000, 200))
    drive[500::1000] = 100
    net = poise.Rewiring(200, seed=1, rewiring=False)
    recording = poise.run(net, 6000, stimulus=drive)
    assert assess(recording.activity).evidence.artefacts == 6
    assert Assessor(recording).of_part(None, None).evidence.artefacts == 0
