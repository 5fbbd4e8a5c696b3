"""Other libraries' objects keep their units and intervals."""

import subprocess
import sys

import mne
import neo
import numpy as np
import pandas as pd
import pynapple
import pytest
import quantities as pq
from spikeinterface import core

import poise
from poise.analysis import assess, assess_spikes

RNG = np.random.default_rng(0)
TIMES, UNITS = np.sort(RNG.choice(600_000, 300, replace=False)) / 10_000, RNG.integers(3, size=300)
TRAINS = [TIMES[unit == UNITS] for unit in range(3)]
SAMPLES = RNG.normal(size=(3, 500))


def neo_trains():
    return [neo.SpikeTrain(1000 * own, 60_000, "ms") for own in TRAINS]


def neo_segment():
    segment = neo.Segment()
    segment.spiketrains.extend([*neo_trains(), neo.SpikeTrain([1], 60, "s", quality="noise")])
    return segment


SPIKES = {
    "neo's trains": neo_trains,
    "neo's segment": neo_segment,
    "a TsGroup": lambda: pynapple.TsGroup(dict(enumerate(map(pynapple.Ts, TRAINS)))),
    "a Tsd of units": lambda: pynapple.Tsd(TIMES, UNITS),
    "a sorting": lambda: core.NumpySorting.from_samples_and_labels(
        [np.rint(10_000 * TIMES).astype(int)], [UNITS], 10_000
    ),
    "timedeltas": lambda: pd.DataFrame({"x": pd.to_timedelta(TIMES, "s"), "neuron": UNITS}),
    "a column in ms": lambda: pd.DataFrame({"unit": UNITS, "time_ms": 1000 * TIMES}),
    "a dict of columns": lambda: {"spike_times": TIMES, "clusters": UNITS, "amps": TIMES},
    "NEST's events": lambda: {"senders": UNITS, "times": 1000 * TIMES},
    "a dict": lambda: dict(zip("abc", TRAINS, strict=True)),
}


@pytest.mark.parametrize("kind", SPIKES)
@pytest.mark.parametrize("function", [assess, assess_spikes])
def test_spikes_come_in_seconds_with_their_units(kind, function):
    found = function(SPIKES[kind]()).data
    assert found.times == pytest.approx(TIMES, abs=1e-8)
    assert found.unit_index.tolist() == UNITS.tolist()


@pytest.mark.parametrize(
    "times",
    [
        1000 * TIMES * pq.ms,
        neo.SpikeTrain(TIMES / 60, 1, "min"),
        pd.Series(pd.to_timedelta(TIMES, "s")),
        np.rint(1e6 * TIMES).astype("m8[us]"),
        pynapple.Ts(TIMES),
        pd.Series(TIMES, name="time_ms"),
    ],
    ids=lambda times: type(times).__name__,
)
def test_times_with_a_unit_take_labels_beside_them(times):
    found = assess_spikes(times, UNITS).data
    assert found.times == pytest.approx(TIMES, abs=1e-8) and found.unit_names.size == 3


def test_intervals_are_kept_and_a_blocks_segments_are_never_overlaid():
    assert poise.as_data(neo_trains()).intervals.tolist() == [[0, 60]]
    group = SPIKES["a TsGroup"]().restrict(pynapple.IntervalSet([5, 40], [20, 50]))
    assert poise.as_data(group).intervals.tolist() == [[5, 20], [40, 50]]
    block = neo.Block()
    block.segments.extend([neo_segment(), neo_segment()])
    found = poise.as_data(block)
    assert (found.intervals.tolist(), found.times.size) == ([[0, 60], [61, 121]], 600)


def raw():
    return mne.io.RawArray(SAMPLES, mne.create_info(3, 100, "eeg"), verbose="error")


SIGNALS = {
    "Raw": raw,
    "AnalogSignal": lambda: neo.AnalogSignal(SAMPLES.T, "uV", sampling_period=10 * pq.ms),
    "TsdFrame": lambda: pynapple.TsdFrame(np.arange(500) / 100, SAMPLES.T),
    "a recording": lambda: core.NumpyRecording([SAMPLES.T], 100),
    "DataFrame": lambda: pd.DataFrame(SAMPLES.T, pd.date_range("2020", periods=500, freq="10ms")),
}


@pytest.mark.parametrize("kind", SIGNALS)
def test_signals_come_with_their_rate(kind):
    found = poise.as_data(SIGNALS[kind]())
    assert found.rate == pytest.approx(100)
    np.testing.assert_allclose(found.values, SAMPLES, atol=1e-6)


def test_mnes_bad_channels_and_boundaries_are_honoured():
    joined = mne.concatenate_raws([raw(), raw()]).crop(1)
    joined.info["bads"] = ["1"]
    found = poise.as_data(joined)
    assert (found.unit_names.tolist(), found.intervals.tolist()) == (["0", "2"], [[0, 4], [4, 9]])
    epochs = mne.make_fixed_length_epochs(raw(), 1, verbose="error").drop([2], verbose="error")
    assert poise.as_data(epochs).intervals[:, 0].tolist() == [0, 1, 3, 4]


def test_pynapples_counts_are_counts():
    found = poise.as_data(SPIKES["a TsGroup"]().count(0.1))
    assert isinstance(found, poise.Raster) and found.bin_width == pytest.approx(0.1)


@pytest.mark.parametrize(
    "given",
    [
        {1, 2, 3},
        {"a": 0.1, "b": 0.2},
        SAMPLES[0] * pq.mV,
        pd.DataFrame({"a": TIMES, "b": UNITS}),
        pd.DataFrame({"time": UNITS.cumsum(), "unit": UNITS}),
        pd.DataFrame({"time": 1000 * TIMES, "unit": UNITS}),
        (TIMES, UNITS),
        neo.Epoch([1] * pq.s, [1] * pq.s),
        pynapple.IntervalSet(0, 1),
        [0.1 * pq.s, 2 * pq.ms],
    ],
    ids=lambda given: type(given).__name__,
)
def test_any_other_object_is_refused(given):
    for function in (assess, assess_spikes):
        with pytest.raises(poise.InputError):
            function(given)


def test_other_functions_refuse_what_would_lose_its_unit():
    with pytest.raises(poise.InputError, match="SpikeTrain, which is more than plain numbers"):
        poise.analysis.bin_spikes(neo_trains()[0], 0.004)


def test_the_converter_imports_none_of_those_libraries():
    script = (
        "import sys, poise; poise.as_data({'a': [0.1]}); "
        "assert not {'neo', 'pynapple', 'spikeinterface', 'mne', 'pandas'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(
    "given",
    [
        {"trial_1": TIMES, "trial_2": TIMES},
        {"trials": TRAINS},
        [neo.SpikeTrain(TIMES, 60, "s", trial_id=n) for n in range(2)],
        [neo.SpikeTrain(TIMES, 60, "s", name=f"Sweep {n}") for n in range(2)],
    ],
)
def test_trains_that_are_called_trials_are_not_taken_for_units(given):
    with pytest.raises(poise.InputError, match="laid over each other"):
        poise.as_data(given)
