"""What poise saves, or a lab pads or labels, comes back as the same spikes."""

import numpy as np
import pytest
from scipy.io import savemat

from poise import InputError, Spikes, read_spikes


@pytest.mark.parametrize("suffix", ["csv", "nwb"])
@pytest.mark.parametrize("names", [["1.1", "1.10", "1.2"], ["A3", "B7", "C1"], [12, 21, 47]])
@pytest.mark.parametrize("start", [0.1, -0.2])
def test_saved_spikes_keep_their_times_and_their_units_names(tmp_path, suffix, names, start):
    times, units = start + np.array([0, 0.15, 0.21, 0.38]), [*names, names[0]]
    found = read_spikes(Spikes(times, units).save(tmp_path / f"a.{suffix}"))
    assert found.times == pytest.approx(times) and found.units.tolist() == units


def test_a_padded_matrix_may_have_a_silent_unit(tmp_path):
    times = np.sort(np.random.default_rng(0).uniform(0, 100, (10, 400)))
    times[:, 390:], times[3] = 0, 0
    savemat(path := tmp_path / "a.mat", {"spikes": times})
    assert read_spikes(path).times.tolist() == sorted(times[times > 0])


def test_units_may_begin_before_time_0_once_they_are_said_to_be_units(tmp_path):
    lists = np.array([np.array([-0.3, 0.2, 0.9]), np.array([-0.1, 0.5])], object)
    savemat(path := tmp_path / "a.mat", {"spikes": lists})
    assert read_spikes(path, trials="none").times.tolist() == [-0.3, -0.1, 0.2, 0.5, 0.9]


def test_trials_of_a_list_of_single_spikes_are_not_taken_for_its_units(write):
    with pytest.raises(InputError, match="--trial-column 2"):
        read_spikes(write("0.1,1\n0.35,1\n0.2,2\n0.7,2\n0.4,3\n"), trials="each")
