"""Continuous signals in tables, arrays, and the files of MNE and suite2p."""

import mne
import numpy as np
import pandas as pd
import pytest
from readers.files import save

import poise
from poise import InputError, read_recording, read_signal

SAMPLES = np.random.default_rng(0).normal(size=(12, 1280)).round(4)
TIMES = np.arange(1280) / 128


def table(path, times, name, samples=SAMPLES):
    pd.DataFrame(samples.T, times).add_prefix("E").to_csv(path / "a.csv", index_label=name)
    return path / "a.csv"


STATED = {
    "seconds": lambda path: table(path, TIMES, "time (s)"),
    "rounded seconds": lambda path: table(path, TIMES.round(3), "time"),
    "milliseconds": lambda path: table(path, 1000 * TIMES, "t_ms"),
    "a rate": lambda path: save(path / "a.mat", data=SAMPLES, fs=128),
    "time down the rows": lambda path: save(
        path / "a.mat", lfp=SAMPLES.T, srate=128, depth=np.arange(12)
    ),
    "FieldTrip": lambda path: save(
        path / "a.mat",
        data={"trial": SAMPLES, "time": TIMES, "label": np.array([*"abcdefghijkl"], object)},
    ),
    "a vector of times": lambda path: save(path / "a.mat", data=SAMPLES, t=TIMES),
}


@pytest.mark.parametrize("kind", STATED)
def test_a_signal_whose_file_states_its_rate_needs_no_flag(tmp_path, kind):
    found = read_recording(STATED[kind](tmp_path))
    assert isinstance(found, poise.Signal) and found.rate == pytest.approx(128, rel=1e-4)
    assert found.values.tolist() == SAMPLES.tolist()


@pytest.mark.parametrize("channels", [1, 3, 12])
def test_an_array_asks_for_its_rate_and_a_positive_one_for_its_kind(tmp_path, channels):
    np.save(path := tmp_path / "a.npy", SAMPLES[:channels])
    with pytest.raises(InputError, match=r"signal, and no rate\. Give --sampling-rate"):
        read_recording(path)
    assert read_recording(path, sampling_rate=128).values.tolist() == SAMPLES[:channels].tolist()
    np.save(path, 100 + SAMPLES[:channels].cumsum(axis=1) / 10)
    with pytest.raises(InputError, match="--kind signal"):
        read_recording(path, sampling_rate=128)
    assert read_signal(path, sampling_rate=128).values.shape == (channels, 1280)


def test_a_converters_whole_numbers_are_not_taken_for_counts(tmp_path):
    np.save(path := tmp_path / "a.npy", (32768 + 100 * SAMPLES).astype(np.uint16))
    with pytest.raises(InputError, match="--kind signal"):
        read_recording(path, sampling_rate=128)


def test_a_gap_in_a_signals_times_is_a_boundary(tmp_path):
    found = read_signal(table(tmp_path, TIMES + 5 * (TIMES >= 4), "time_s"))
    np.testing.assert_allclose(found.intervals, [(0, 4), (9, 15)])


@pytest.mark.parametrize("name", ["a_raw.fif", "a.edf"])
def test_mne_files_lose_their_bad_segments_and_other_channels(tmp_path, name):
    names = [*(f"EEG {n}" for n in range(11)), "ECG"]
    info = mne.create_info(names, 128, ["eeg"] * 11 + ["ecg"])
    raw = mne.io.RawArray(1e-6 * SAMPLES, info, verbose="error")
    raw.set_annotations(mne.Annotations([2, 5], [1, 4], ["BAD_blink", "asleep"]))
    (raw.save if name.endswith("fif") else raw.export)(tmp_path / name, verbose="error")
    found = read_signal(tmp_path / name)
    assert found.intervals.tolist() == [[0, 2], [3, 10]]
    assert found.epochs["asleep"].tolist() == [[5, 9]]
    np.testing.assert_allclose(
        1e6 * found.values, np.delete(SAMPLES[:11], range(256, 384), 1), atol=1e-3
    )


def test_suite2p_gives_its_cells_at_a_rate_that_is_never_unpickled(tmp_path):
    np.save(tmp_path / "spks.npy", np.abs(SAMPLES))
    np.save(tmp_path / "iscell.npy", np.column_stack([np.arange(12) % 3 == 0, np.ones(12)]))
    with pytest.raises(InputError, match=r"suite2p's frames.*--sampling-rate"):
        read_recording(tmp_path)

    class Explosive:
        def __reduce__(self):
            return pytest.fail, ("It was unpickled.",)

    np.save(tmp_path / "ops.npy", {"tau": 1.5, "trap": Explosive(), "fs": 7.5})
    found = read_recording(tmp_path / "iscell.npy")
    assert (found.rate, found.unit_names.tolist()) == (7.5, [0, 3, 6, 9])
    assert found.values.tolist() == np.abs(SAMPLES)[::3].tolist()


@pytest.mark.parametrize("negative", ["({})", "{}-"])
def test_a_channel_of_numbers_in_another_spelling_is_not_dropped(tmp_path, negative):
    cells = ["0.5", *(negative.format(0.25 + row) for row in range(299))]
    rows = (f"{row / 100},{np.sin(row):.3f},{cell}" for row, cell in enumerate(cells))
    (path := tmp_path / "eeg.csv").write_text("\n".join(["time_s,Fz,Cz", *rows]))
    with pytest.raises(InputError, match=r"Line 3 of column 'Cz'.*plain numbers"):
        read_signal(path)
