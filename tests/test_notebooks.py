"""Every result and every kind of data shows itself as a table, a figure and a DataFrame."""

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot

import poise
from poise import analysis
from poise.analysis import controls

ACTIVITY = controls.branching(100_000, units=2000, seed=1)
SPIKES = poise.Spikes([0.1, 0.25, 0.3], ["b", "<a>", "b"])
SIGNAL = poise.Signal(np.random.default_rng(0).normal(size=(2, 30_000)), 100)


def scaling():
    found = analysis.avalanches(ACTIVITY)
    return analysis.avalanche_scaling(found.size, found.duration)


OF_ACTIVITY = [
    "avalanches",
    "bimodality",
    "branching_ratio",
    "dfa",
    "power_spectrum",
    "propagation",
    "shape_collapse",
]
RESULTS = {
    "assessment": lambda: analysis.assess(ACTIVITY),
    "scaling": scaling,
    "fit": lambda: scaling().size_fit,
    "growth": lambda: scaling().growth,
    "flips": lambda: poise.perturb(poise.Sorn(30, seed=1), snapshots=4, flips=9),
    "envelopes": lambda: analysis.envelope_dfa(SIGNAL, band=(8, 13)),
    "collective": lambda: analysis.collective_correlation(poise.Counts(ACTIVITY)),
    "sizes": lambda: analysis.finite_size_scaling({9: np.arange(1, 99), 90: np.arange(1, 999)}),
    **{name: lambda name=name: getattr(analysis, name)(ACTIVITY) for name in OF_ACTIVITY},
}


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    pyplot.close("all")


@pytest.mark.parametrize("name", RESULTS)
def test_a_result_is_a_short_table_a_figure_and_a_frame(name):
    result = RESULTS[name]()
    assert name == "assessment" or (len(repr(result)) < 550 and "array" not in repr(result))
    assert 2 <= result._repr_html_().count("<tr>") <= 14 and len(result.to_dataframe())
    figure, ax = pyplot.subplots()
    result.plot(ax)
    assert figure.axes and all(each.has_data() for each in figure.axes)


def test_an_interval_stands_beside_its_own_value():
    found = scaling()
    low, high = found.size_interval
    assert f"{found.size_fit.exponent:.4g} (95%: {low:.4g} to {high:.4g})" in repr(found)
    assert found.to_dataframe()["size_exponent"].item() == found.size_fit.exponent


def test_data_keep_their_times_and_units_in_a_frame():
    assert SPIKES.to_dataframe().to_numpy().tolist() == [[0.1, "b"], [0.25, "<a>"], [0.3, "b"]]
    raster = SPIKES.raster(0.1).to_dataframe()
    assert raster.sum().to_dict() == {"<a>": 1, "b": 2} and raster.index[0] == pytest.approx(0.1)
    assert SPIKES.counts(0.1).to_dataframe()["activity"].sum() == 3
    np.testing.assert_array_equal(SIGNAL.to_dataframe(), SIGNAL.values.T)
    assert all(data.plot().has_data() for data in (SPIKES, SPIKES.counts(0.1), SIGNAL))


def test_a_run_has_frames_by_step_and_by_sample_and_its_report_shows_inline(tmp_path):
    recording = poise.run(poise.Sorn(20, seed=1), 300, record={"turnover": True}, to=tmp_path)
    assert list(recording.to_dataframe()) == ["activity", "activity_inh"]
    slow = recording.to_dataframe(slow=True)
    assert {*slow} == {*recording.model().sample()} and recording.plot().has_data()
    pd.testing.assert_index_equal(slow.index, pd.Index(recording.sample_steps, name="step"))
    assert "&lt;h1&gt;SORN with 20" in poise.report_run(recording)._repr_html_()
