import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import poise
from poise.analysis import assess, assess_spikes, bin_spikes

RNG = np.random.default_rng(0)
CELLS = RNG.poisson(0.3, (3, 4000))
NAMES = ["a", "b", "c"]
UNIT, BIN = np.repeat(np.indices(CELLS.shape).reshape(2, -1), CELLS.ravel(), axis=1)
TIMES = 100 + 0.01 * (BIN + RNG.uniform(0.1, 0.9, BIN.size))
KINDS = {
    "spikes": poise.Spikes(TIMES, np.array(NAMES)[UNIT], intervals=[(100, 140)]),
    "dense": poise.Raster(CELLS, 0.01, units=NAMES, start=100),
    "sparse": poise.Raster(sparse.csc_matrix(CELLS), 0.01, units=NAMES, start=100),
}


@pytest.mark.parametrize("data", KINDS.values(), ids=KINDS)
class TestDataWithUnits:
    def test_counts_are_summed_or_by_unit(self, data):
        wide = CELLS.reshape(3, -1, 4).sum(axis=2)
        assert data.counts(0.04).activity.tolist() == wide.sum(axis=0).tolist()
        raster = data.raster(0.04)
        assert sparse.csr_array(raster.values).toarray().tolist() == wide.tolist()
        assert (list(raster.unit_names), raster.bin_width) == (NAMES, 0.04)

    def test_a_selection_keeps_the_clock_and_leaves_out_the_gap(self, data):
        part = data.select(stop=135, intervals=[(130, 150), (101, 102)], units=["c", "a"])
        counts = part.counts(0.01)
        expected = [CELLS[::2, 100:200].sum(axis=0), CELLS[::2, 3000:3500].sum(axis=0)]
        assert [each.tolist() for each in counts.segments] == [each.tolist() for each in expected]
        np.testing.assert_allclose(counts.intervals, [(101, 102), (130, 135)], atol=1e-6)
        assert (part.duration, list(part.unit_names)) == (pytest.approx(6), ["a", "c"])
        again = part.select(start=101.5).counts(0.01)
        assert again.lengths.tolist() == [50, 500]
        assert again.time_of(np.array([0, 50])) == pytest.approx([101.5, 130])

    def test_assess_takes_it(self, data):
        expected = assess(CELLS.sum(axis=0), bin_width=0.01).measures
        found = assess(data, bin_width=0.01).measures
        for name in ("mean_activity", "avalanches", "size_exponent", "kappa"):
            assert found[name] == expected[name]

    @pytest.mark.parametrize(
        ("selection", "message"),
        [
            ({"start": 500}, "run from 100 to 140"),
            ({"start": 120, "stop": 110}, "must come before the stop"),
            ({"units": ["z"]}, "no unit 'z'. The units are: a, b, c"),
            ({"intervals": [(100, 120), (110, 130)]}, "overlap"),
            ({"intervals": [(120, 110)]}, "later stop"),
            ({"stop": np.nan}, "finite"),
        ],
    )
    def test_a_bad_selection_is_named(self, data, selection, message):
        with pytest.raises(poise.InputError, match=message):
            data.select(**selection)


@given(st.lists(st.floats(99, 141), min_size=2, max_size=8, unique=True), st.floats(0.003, 3))
def test_no_selected_spike_is_lost_or_moved_by_binning(cuts, width):
    intervals = np.reshape(sorted(cuts)[: len(cuts) // 2 * 2], (-1, 2))
    inside = ((intervals[:, :1] <= TIMES) & (intervals[:, 1:] > TIMES)).any(axis=0)
    if inside.any():
        counts = KINDS["spikes"].select(intervals=intervals).counts(width)
        began = counts.time_of(np.repeat(np.arange(counts.activity.size), counts.activity))
        assert np.abs(np.sort(TIMES[inside]) - began - width / 2).max() <= 0.501 * width


def test_spikes_without_intervals_last_from_the_first_to_the_last():
    spikes = poise.Spikes(TIMES, UNIT)
    assert spikes.counts().activity.tolist() == bin_spikes(TIMES).tolist()
    assert spikes.select(start=0).times.size == TIMES.size
    assert assess(spikes).measures == assess_spikes(TIMES, UNIT).measures
    with pytest.raises(poise.InputError, match="outside the intervals"):
        poise.Spikes(TIMES, intervals=[(100, 120)])


def test_counts_without_a_unit_of_time_have_a_clock_of_steps():
    counts = poise.Counts(np.arange(10), start=100).select(102, 109).counts(3)
    assert (counts.activity.tolist(), counts.bin_width, counts.stop) == ([9, 18], None, 108)
    with pytest.raises(poise.InputError, match="whole multiple"):
        counts.counts(0.004)


def test_each_excursion_of_a_signal_is_one_event_at_its_extreme():
    channels = np.zeros((2, 1000))
    channels[0, 100:105], channels[1, 500:502] = [5, 7, 9, 6, -8], [6, 7]
    signal = poise.Signal(channels, rate=100, units=["Fz", "Cz"], start=20)
    events = signal.events(threshold=3)
    assert events.times == pytest.approx([21.02, 21.04, 25.01])
    assert events.units.tolist() == ["Fz", "Fz", "Cz"]
    assert np.flatnonzero(signal.counts().activity).tolist() == [102, 104, 501]
    assert signal.counts().activity.size == 1000
    assert signal.select(intervals=[(24, 25.01), (25.01, 26)]).events().times.size == 2
    assert assess(signal).verdict == "insufficient-data"


def test_labels_that_would_be_rounded_into_one_are_refused(tmp_path):
    with pytest.raises(ValueError, match="too long to be told apart"):
        poise.Spikes([0.1, 0.2, 0.3], [2**63 + 1, 2**63 + 2, 1])
    exact = poise.Spikes([0.1, 0.2, 0.3], np.array([2**64 - 1, 2**64 - 2, 1], np.uint64))
    with pytest.raises(ValueError, match="too long to be told apart"):
        poise.read_spikes(exact.save(tmp_path / "a.csv"))
