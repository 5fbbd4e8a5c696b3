"""NumPy, MATLAB, HDF5, Phy and NWB."""

import h5py
import numpy as np
import pytest
from readers.files import assert_same, cell, nwb, save, trains
from scipy import sparse

from poise import read_spikes
from poise.core.errors import InputError
from poise.readers import read_column, read_recording

LAYOUTS = {
    "two vectors": lambda t, u: {"times": t, "units": u, "gain": 3.0},
    "milliseconds": lambda t, u: {"spikeTimes_ms": t * 1000, "cluster_id": u.astype(np.uint8)},
    "samples": lambda t, u: {"spike_samples": (t * 1e4).round(), "neuron": u, "fs": 1e4},
    "whole times and a rate": lambda t, u: {"times": (t * 1e4).round(), "units": u, "Fs": 10_000},
    "two columns": lambda t, u: {"data": np.column_stack([u, t])},
    "two rows": lambda t, u: {"spikes": np.array([t, u])},
    "a vector for each unit": lambda t, u: {f"unit_{n}": x for n, x in enumerate(trains(t, u))},
    "unit after unit": lambda t, u: {
        "spikes": np.concatenate(trains(t, u)),
        "sCount": np.bincount(u)[1:],
    },
    "padded with zeros": lambda t, u: {
        "spikes": [np.pad(x, (0, 99 - x.size)) for x in trains(t, u)]
    },
}


@pytest.mark.parametrize("suffix", [".npz", ".mat", ".h5"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_spikes_read_the_same_from_any_layout(tmp_path, spikes, layout, suffix):
    assert_same(read_spikes(save(tmp_path / f"a{suffix}", **LAYOUTS[layout](*spikes))), spikes)


def test_matlab_cells_and_structs_are_read(tmp_path, spikes):
    array = np.array([(train,) for train in trains(*spikes)], [("ts", object)])
    for value in (cell(trains(*spikes)), {"times": spikes[0], "units": spikes[1]}, array):
        assert_same(read_spikes(save(tmp_path / "a.mat", data=value)), spikes)


def test_a_record_array_is_a_table(tmp_path, spikes):
    records = np.rec.fromarrays([spikes[1], spikes[0] * 1000], names="unit,time_ms")
    assert_same(read_spikes(save(tmp_path / "a.npy", x=records)), spikes)


def test_matlab_73_cells_and_sparse_rasters_are_read(tmp_path, spikes, raster):
    path, matrix = tmp_path / "a.mat", sparse.csc_array(raster)
    with h5py.File(path, "w", userblock_size=512) as file:
        cells = [
            file.create_dataset(f"#refs#/{n}", data=[x]) for n, x in enumerate(trains(*spikes))
        ]
        cells.append(file.create_dataset("#refs#/silent", data=np.array([0, 1], np.uint64)))
        cells[-1].attrs["MATLAB_empty"] = 1
        file.create_dataset("cells", data=[[each.ref for each in cells]], dtype=h5py.ref_dtype)
        file.create_group("matrix").update(data=matrix.data, ir=matrix.indices, jc=matrix.indptr)
        file["matrix"].attrs["MATLAB_sparse"] = np.uint64(12)
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file")
    with pytest.raises(InputError, match=r"cells \(6\), matrix \(12 × 400\).*--variable"):
        read_recording(path)
    assert_same(read_spikes(path, variable="cells"), spikes)
    assert read_recording(path, variable="matrix").activity.tolist() == raster.sum(0).tolist()


@pytest.mark.parametrize("suffix", [".npy", ".npz", ".mat", ".h5"])
def test_a_raster_is_summed_over_units_whichever_way_it_lies(tmp_path, raster, suffix):
    for matrix, expected in (
        (raster, raster.sum(0)),
        (raster.T.astype(float), raster.sum(0)),
        (raster[:3].astype(np.uint8) * 60, (raster[:3].astype(np.uint8) * 60).sum(0)),
        (raster > 0, (raster > 0).sum(0)),
        (raster.sum(0), raster.sum(0)),
    ):
        found = read_recording(save(tmp_path / f"a{suffix}", x=matrix))
        assert found.activity.tolist() == expected.tolist()


def test_a_raster_takes_its_bin_width_from_the_times_beside_it(tmp_path, raster):
    path = save(tmp_path / "a.mat", raster=sparse.csc_array(raster), t_ms=np.arange(400) * 5)
    counts = read_recording(path)
    assert (counts.activity.tolist(), counts.bin_width) == (raster.sum(0).tolist(), 0.005)


def test_a_square_raster_needs_its_time_axis(tmp_path, raster):
    path = save(tmp_path / "a.npy", x=raster[:, :20])
    with pytest.raises(InputError, match="--time-axis"):
        read_recording(path)
    assert read_recording(path, time_axis="columns").activity.size == 20


def test_counts_are_not_returned_as_spikes(tmp_path, raster):
    with pytest.raises(InputError, match="holds counts per bin"):
        read_spikes(save(tmp_path / "a.npy", x=raster))


def test_pickled_arrays_are_refused(tmp_path, spikes):
    with pytest.raises(InputError, match="unpickled"):
        read_spikes(save(tmp_path / "a.npy", x=cell(trains(*spikes))))


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"spikes": [0.1, 0.2, 0.3], "sCount": [2, 2]}, "should have 4 spikes"),
        ({"times": [0.1, np.nan, 0.3], "units": [1, 2, 1]}, "Entry 2 .* holds 'nan'"),
        ({"times": [0.1, 0.2, 0.4], "units": [1, 2]}, "each spike needs one unit"),
        ({"counts": [1, np.nan, 0, 2]}, "Entry 2"),
        ({"x": np.ones((3, 4, 5))}, r"shape \(3, 4, 5\)"),
        ({"x": []}, "no array of several numbers"),
    ],
)
def test_inconsistent_arrays_are_refused(tmp_path, variables, message):
    with pytest.raises(InputError, match=message):
        read_recording(save(tmp_path / "a.h5", **variables))


def test_a_column_to_fit_is_chosen_by_its_variable(tmp_path):
    path = save(tmp_path / "a.npz", size=[1, 5, 2], duration=[1, 3, 2])
    assert read_column(path, column="size")[0].tolist() == [1, 5, 2]


def test_a_phy_folder_gives_seconds_without_noise_and_its_params_are_not_run(tmp_path, spikes):
    samples = np.append(spikes[0] * 30_000, [5, 6]).round().astype(np.uint64)
    np.save(tmp_path / "spike_times.npy", samples[:, None])
    np.save(tmp_path / "spike_clusters.npy", np.append(spikes[1], [9, 9]).astype(np.int32))
    np.save(tmp_path / "spike_templates.npy", np.zeros(302, np.uint32))
    (tmp_path / "cluster_group.tsv").write_text("cluster_id\tgroup\n1\tgood\n2\tmua\n9\tnoise\n")
    with pytest.raises(InputError, match="--sampling-rate"):
        read_spikes(tmp_path)
    (tmp_path / "params.py").write_bytes(b"raise SystemExit\r\nsample_rate = 30000.\r\noffset = 0")
    assert_same(read_spikes(tmp_path), spikes)
    assert_same(read_spikes(tmp_path / "spike_times.npy"), spikes)


def test_nwb_units_are_read(tmp_path, spikes):
    with nwb(tmp_path / "a.nwb") as content:
        for unit, train in enumerate(trains(*spikes), 1):
            content.add_unit(id=unit, spike_times=train)
    assert_same(read_spikes(tmp_path / "a.nwb"), spikes)


def test_nwb_states_when_its_units_were_observed(tmp_path):
    with nwb(tmp_path / "a.nwb") as content:
        content.add_unit(
            spike_times=np.arange(0, 100.0), obs_intervals=[[0.0, 40.0], [60.0, 100.0]]
        )
        content.add_unit(spike_times=np.arange(0.5, 90), obs_intervals=[[0.0, 30.0], [30.0, 90.0]])
        content.add_invalid_time_interval(10.0, 15.0)
        content.add_invalid_time_interval(12.0, 20.0)
    found = read_spikes(tmp_path / "a.nwb")
    assert found.intervals.tolist() == [[0, 10], [20, 40], [60, 90]]
    assert found.times.size == 120 and "70 spikes were left out" in found.notes[-1]


@pytest.mark.parametrize(
    ("pattern", "units", "count", "seconds", "wells"),
    [
        ("C57_*.h5", 59, 294_539, 911, 0),
        ("Demas*.h5", 26, 26_911, 3552, 0),
        ("*_spike_list.csv.gz", 269, 100_957, 58, 20),
        ("*.nwb", 3, 21_354, 1087, 0),
    ],
)
def test_public_recordings_are_read_in_full(public_data, pattern, units, count, seconds, wells):
    found = read_spikes(next((public_data / "recordings").glob(pattern)))
    assert (np.unique(found.units).size, found.times.size, len(found.wells())) == (
        units,
        count,
        wells,
    )
    assert np.ptp(found.times) == pytest.approx(seconds, abs=1)
