"""Named layouts, in files that the tests build and in public ones."""

import io
import json

import numpy as np
import pytest
from readers.files import assert_same, cell, hdf5, nwb, save, trains

import poise
from poise import InputError, read_spikes
from poise.readers import finding, read_column

RATE = 10_000


def text(path, pattern, *columns, title=""):
    rows = (pattern.format(*row) for row in zip(*columns, strict=True))
    path.write_bytes((title + "".join(rows)).encode("latin-1"))
    return path


def samples(times):
    return np.rint(times * RATE).astype(np.int64)


NEST = "# NEST version: 3.9.0\n# RecordingBackendASCII version: 2\n"


def nest_threads(folder, t, u):
    for thread, own in enumerate((u % 2 == 0, u % 2 == 1, u > 9)):
        title = NEST + "sender\ttime_ms\n"
        text(folder / f"out-9-{thread}.dat", "{}\t{:.3f}\n", u[own], 1000 * t[own], title=title)
    (folder / "volts-8-0.dat").write_text(NEST + "sender\ttime_ms\tV_m\n1\t1.000\t-70.0\n")
    return folder


def multichannel_text(folder, t, u):
    """With a waveform of three samples for each spike."""
    blocks = (
        f"\r\nt\tSpikes 1 {20 + n}\tUnit\r\n[ms]\t[µV]\r\n"
        + "".join(
            "".join(f"{1000 * x + 0.04 * k:.3f}\t-9.1\t0\r\n" for k in range(3)) + "\r\n"
            for x in own
        )
        for n, own in enumerate(trains(t, u))
    )
    return text(folder / "a.txt", "{}", blocks, title="MC_DataTool ASCII conversion\r\n")


def maxwell(t, u, well=0):
    rows = [np.append(samples(t), 7), np.append(u, 99), np.full(t.size + 1, -20.0)]
    group = f"data_store/data000{well}"
    return {
        f"{group}/spikes": np.rec.fromarrays(rows, names="frameno,channel,amplitude"),
        f"{group}/settings/sampling": [float(RATE)],
        f"{group}/settings/mapping": np.rec.fromarrays([range(1, 6)], names="channel"),
        f"{group}/well_id": [well],
    }


def alf(folder, t, u):
    for name, values in {"times": t, "clusters": u, "amps": t[::-1] * 1e-6}.items():
        np.save(folder / f"spikes.{name}.npy", values)
    return folder / "spikes.amps.npy"


def klusters(folder, t, u):
    for group, own in enumerate((u < 3, u >= 3), 1):
        text(folder / f"a.res.{group}", "{}\n", [1, 2, *samples(t[own])])
        text(folder / f"a.clu.{group}", "{}\n", [5, 0, 1, *u[own] + 1])
    (folder / "a.xml").write_text(f"<acquisitionSystem><samplingRate>{RATE}</samplingRate>")
    return folder


def neuroexplorer(folder, t, u):
    columns = [[*own, *[" "] * (99 - own.size)] for own in (*trains(t, u), np.zeros(1))]
    title = "a\tb\tc\td\te\tSweep_Start\r\n"
    return text(folder / "a.txt", "\t".join(["{}"] * 6) + "\r\n", *columns, title=title)


def electrode_files(folder, t, u):
    for number, own in enumerate([*trains(t, u), []]):
        text(folder / f"rat_ch{number}.txt", "{}\n", own)
    return folder


BUILT = {
    "NEST 2": lambda f, t, u: text(f / "a.gdf", "{}\t{:.3f}\t\n", u, 1000 * t),
    "NEST's folder": nest_threads,
    "one of NEST's threads": lambda f, t, u: nest_threads(f, t, u) / "out-9-2.dat",
    "PyNN": lambda f, t, u: text(
        f / "a.dat",
        "{:.1f}\t{:.1f}\n",
        1000 * t,
        u,
        title="# n = 5\n# variable = spikes\n# dt = 0.1\n",
    ),
    "MC_DataTool": multichannel_text,
    "MCS": lambda f, t, u: hdf5(
        f / "a.h5",
        {
            f"Data/Recording_0/TimeStampStream/Stream_0/TimeStampEntity_{n}": [100 * samples(own)]
            for n, own in enumerate(trains(t, u))
        },
    ),
    "MaxWell": lambda f, t, u: hdf5(f / "a.raw.h5", maxwell(t, u)),
    "3Brain": lambda f, t, u: hdf5(
        f / "a.bxr",
        {"Well_A1/SpikeTimes": samples(t), "Well_A1/SpikeChIdxs": u},
        [("/", "SamplingRate", RATE)],
    ),
    "ASDF": lambda f, t, u: save(f / "a.mat", x=cell([*trains(samples(t), u), 0.1, [5, 600_000]])),
    "binsize": lambda f, t, u: save(
        f / "a.mat", x={"raster": cell(trains(samples(t), u)), "binsize": 0.1, "nbins": 600_000}
    ),
    "seconds beside a binsize": lambda f, t, u: save(
        f / "a.mat", ts=cell(trains(t, u)), binsize=10
    ),
    "CellExplorer": lambda f, t, u: save(
        f / "a.mat",
        cell_metrics={
            "spikes": {"times": cell([*trains(t, u), t[:9]])},
            "UID": np.arange(1, 7),
            "tags": {"Noise": 6},
        },
    ),
    "nested cells": lambda f, t, u: save(
        f / "a.mat",
        spikes=cell(
            [
                cell([[], *({"time": x} for x in own)])
                for own in (trains(t, u)[:2], trains(t, u)[2:])
            ]
        ),
    ),
    "ALF": alf,
    "Klusters": klusters,
    "NeuroExplorer": neuroexplorer,
    "a file for each electrode": electrode_files,
    "wave_clus": lambda f, t, u: save(
        f / "a.mat", cluster_class=np.column_stack([u, 1000 * t]), spikes=np.ones((300, 64))
    ),
    "cells of times and amplitudes": lambda f, t, u: save(
        f / "a.mat", x=cell([np.column_stack([own, -own]) for own in trains(t, u)])
    ),
    "times beside amplitudes, by unit": lambda f, t, u: hdf5(
        f / "a.h5",
        {
            f"{n}/{name}": own
            for n, own in enumerate(trains(t, u))
            for name in ("times", "amplitudes")
        },
    ),
    "units on shanks": lambda f, t, u: text(
        f / "a.csv", "{},{},{}\n", t, u // 2, u % 2, title="time,shank,unit\n"
    ),
    "a unit in attributes": lambda f, t, u: hdf5(
        f / "a.h5",
        {f"u/{n}": 1000 * own for n, own in enumerate(trains(t, u))},
        [("u", "units", "ms")],
    ),
    "a rate beside cells": lambda f, t, u: save(
        f / "a.mat", ts=cell(trains(samples(t), u)), Fs=RATE
    ),
    "a rate in the title": lambda f, t, u: text(
        f / "a.csv", "{},{}\n", samples(t), u, title="Sampling rate: 10 kHz\ntime,unit\n"
    ),
    "a unit in the title": lambda f, t, u: text(
        f / "a.csv", "{:.1f} {}\n", 1000 * t, u, title="# spike times in ms\n# n = 5\n"
    ),
    "a rate in a column": lambda f, t, u: text(
        f / "a.csv", "{},{},10000\n", samples(t), u, title="time,unit,fs\n"
    ),
    "a unit in the file's name": lambda f, t, u: save(f / "spike_times_ms.npz", t=1000 * t, unit=u),
}


@pytest.mark.parametrize("layout", BUILT)
def test_each_layout_gives_the_same_spikes_without_a_flag(tmp_path, spikes, layout):
    assert_same(read_spikes(BUILT[layout](tmp_path, *spikes)), spikes, seconds=1e-9)


@pytest.mark.parametrize("layout", ["NEST's folder", "ALF", "Klusters"])
def test_files_that_are_one_recording_count_once(tmp_path, spikes, layout):
    BUILT[layout](tmp_path, *spikes)
    found = finding.inside(tmp_path, lambda _: False)
    assert len([path for path in found if not path.name.startswith("volts")]) == 1


def test_a_sheet_that_lists_the_folders_files_is_no_recording(write):
    files = [write("time_s\n0.1\n", name) for name in ("a.csv", "b.csv")]
    write("file,age\na.csv,7\nb.csv,14\n", "sheet.csv")
    assert finding.inside(files[0].parent, lambda _: False) == files


def test_a_flag_may_not_contradict_a_stated_rate(tmp_path, spikes):
    with pytest.raises(InputError, match="10000 units to a second, and --time-unit says 1000"):
        read_spikes(BUILT["binsize"](tmp_path, *spikes), time_unit="ms")


def test_maxwells_wells_are_networks_of_their_own(tmp_path, spikes):
    t, u = spikes
    wells = read_spikes(hdf5(tmp_path / "a.h5", maxwell(t, u) | maxwell(t[:9], u[:9], 3))).wells()
    assert {name: own.times.size for name, own in wells.items()} == {"0": 300, "3": 9}


def assert_in_three_segments(found, spikes):
    assert len(found.intervals) == 3
    for start, stop in found.intervals:
        own = found.select(start, stop).times
        assert own - own[0] == pytest.approx(spikes[0] - spikes[0][0])


@pytest.mark.parametrize("header", ["time_s,unit,trial\n", "time_s,unit\n"])
def test_clocks_that_restart_are_segments(tmp_path, spikes, header):
    pattern = "{},{},{}\n" if "trial" in header else "{},{}\n"
    columns = (*(np.tile(each, 3) for each in spikes), np.repeat([1, 2, 3], 300))
    assert_in_three_segments(
        read_spikes(text(tmp_path / "a.csv", pattern, *columns, title=header)), spikes
    )


def test_any_column_with_which_clocks_restart_is_asked_about(tmp_path, spikes):
    columns = (*(np.tile(each, 3) for each in spikes), np.repeat([0, 45, 90], 300))
    path = text(tmp_path / "a.csv", "{},{},{}\n", *columns, title="time_s,unit,angle\n")
    with pytest.raises(InputError, match=r"column 'angle' overlap.*--trial-column 3"):
        read_spikes(path)
    assert_in_three_segments(read_spikes(path, trial_column=3), spikes)


def test_the_times_of_stimuli_are_not_taken_for_the_spikes(tmp_path, spikes):
    path = save(tmp_path / "a.mat", data=cell(trains(*spikes)), stim_times=spikes[0][::9])
    with pytest.raises(InputError, match="--variable"):
        read_spikes(path)


def test_a_grid_of_cells_asks_whether_it_holds_trials(tmp_path, spikes):
    path = save(tmp_path / "a.mat", spikes=cell(trains(*spikes) * 3, (3, 5)))
    with pytest.raises(InputError, match="--trials rows"):
        read_spikes(path)
    assert_in_three_segments(read_spikes(path, trials="rows"), spikes)
    assert read_spikes(path, trials="none").unit_names.size == 15


def test_what_spikeinterface_and_pynapple_save_is_read(tmp_path, spikes):
    import pynapple
    from spikeinterface import core

    sorting = core.NumpySorting.from_samples_and_labels(
        [samples(spikes[0])] * 3, [spikes[1]] * 3, RATE
    )
    sorting.save(folder=tmp_path / "sorting")
    core.NpzSortingExtractor.write_sorting(sorting, tmp_path / "a.npz")
    for name in ("sorting", "sorting/spikes.npy", "a.npz"):
        assert_in_three_segments(read_spikes(tmp_path / name), spikes)
    support = pynapple.IntervalSet([0, 40], [20, 60])
    group = pynapple.TsGroup(dict(enumerate(map(pynapple.Ts, trains(*spikes)))), support)
    group.save(tmp_path / "b.npz")
    found = read_spikes(tmp_path / "b.npz")
    assert found.times.tolist() == spikes[0][np.abs(spikes[0] - 30) >= 10].tolist()
    assert found.intervals.tolist() == [[0, 20], [40, 60]]


def test_nwb_noise_epochs_and_processing_modules_are_honoured(tmp_path):
    import pynwb

    with nwb(tmp_path / "a.nwb") as content:
        units = pynwb.misc.Units(name="sorted")
        units.add_column("quality", "")
        times = np.append(np.arange(20.0), np.arange(50.0, 70))
        for label in ("good", "Noise"):
            units.add_unit(spike_times=times, quality=label)
        content.create_processing_module("ecephys", "").add(units)
        for start, stop, tag in ((0.0, 10.0, "wake"), (10.0, 20.0, "sleep"), (50.0, 70.0, "wake")):
            content.add_epoch(start, stop, [tag])
    found = read_spikes(tmp_path / "a.nwb")
    assert found.times.tolist() == times.tolist()
    np.testing.assert_allclose(found.intervals, [[0, 10], [10, 20], [50, 69]])
    assert found.epochs["wake"].tolist() == [[0, 10], [50, 70]]


def npy(values):
    np.save(file := io.BytesIO(), values)
    return file.getvalue()


RISING = np.arange(1, 60) ** 1.1


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "Time (s),Electrode,Size (spikes),Duration (s)\n0.1,A1_11,5,0.2\n", "of bursts"),
        ("a.csv", "amplitude\n0.31\n0.12\n0.77\n", "holds amplitudes"),
        ("spike_amps.npy", npy(RISING), "holds amplitudes"),
        ("spike_clusters.npy", npy(np.arange(60) % 4), "holds labels"),
        ("a.npy", npy(40 * RISING), "within a second. Give --time-unit"),
        ("a.csv", "trial 1,trial 2\n0.1,0.2\n0.3,0.5\n0.7,\n", "more than one trial"),
        ("a.dat", NEST + "sender\ttime_ms\tV_m\n1\t1.000\t-70.0\n", "multimeter"),
        ("a.dat", NEST + "sender\ttime_step\ttime_offset\n1\t17\t0.000\n", "--sampling-rate"),
        ("a.mcd", b"MCSSTRM \0\0", "MC_Rack's binary format"),
        ("a.res.1", "12\n40\n", "a.clu.1 must stand side by side"),
    ],
    ids=lambda each: each if isinstance(each, str) and len(each) < 30 else "",
)
def test_what_is_no_list_of_spikes_is_refused_as_what_it_is(write, name, content, message):
    with pytest.raises(InputError, match=message):
        poise.read_recording(write(content, name))


@pytest.mark.parametrize("separator", ["\t", ", ", ";", " | "])
def test_labels_with_a_space_and_a_number_are_labels(write, separator):
    rows = "".join(f"burst {n}{separator}{n * n % 7 + 1}\n" for n in range(20))
    assert read_column(write(f"label{separator}size\n{rows}")).values[:4].tolist() == [1, 2, 5, 3]


@pytest.mark.parametrize("before", [5, 2000])
def test_a_point_among_whole_numbers_may_mark_thousands(write, before):
    path = write("label;size\n" + "a;3\nb;12\n" * before + "c;1.923\nd;4\n")
    with pytest.raises(InputError, match=r"'1\.923' stands among whole numbers"):
        read_column(path)
    assert read_column(path, decimal="comma").values[-2] == 1923
    assert read_column(path, decimal="point").values[-2] == 1.923


PUBLIC = {
    "real/mcs.h5": (224, 8, 17.7),
    "real/CS056.nex": (63_393, 71, 780.6),
    "real/mcrack_spike.txt": (6, 3, 537.13),
    "real/Culture1DIV30.mat": (84_034, 46, 3578.3),
    "real/nelpy_spikes.mat": (28_829, 31, 6365.1),
    "real/d533101_v73.cell_metrics.cellinfo.mat": (849, 1, 240.0),
    "real/pyspike.txt": (634, 40, 4.0, {"time_unit": "ms"}),
    "made/one_train_per_line.txt": (156, 12, 1.998, {"time_unit": "ms"}),
    "made/nest3_steps.dat": (120, 3, 1.991, {"sampling_rate": 10_000}),
    "made/klusters": (120, 3, 1.991, {"sampling_rate": 20_000}),
    "made/spikeinterface_two_segments.npy": (120, 3, 4.978, {"sampling_rate": 30_000}),
    "made/spikeinterface_sorting.npz": (120, 3, 1.978),
    "made/pynapple_tsgroup.npz": (120, 3, 1.978),
    "made/asdf2.mat": (120, 3, 1.992),
    "made/maxwell.raw.h5": (120, 3, 251.991),
    "made/invalid_times.nwb": (91, 3, 1.991),
    "made/quality_noise.nwb": (90, 2, 1.991),
}


def test_every_public_layout_gives_its_right_reading_or_refusal(public_data):
    folder = public_data / "layouts"
    paths = {path.relative_to(folder).as_posix(): path for path in sorted(folder.glob("*/*"))}
    assert PUBLIC.keys() < paths.keys()
    for name, path in paths.items():
        if "burst_list" in name:
            with pytest.raises(InputError, match="list of bursts"):
                read_spikes(path)
        elif "sizes" in name:
            sizes = read_column(
                path, **({"decimal": "comma"} if "thousands" in name else {})
            ).values
            assert (sizes.size, sizes.max()) == (300, 1923), name
        else:
            count, units, last, *hints = PUBLIC.get(name, (120, 3, 1.991))
            if hints:
                with pytest.raises(InputError, match=f"--{next(iter(hints[0])).replace('_', '-')}"):
                    read_spikes(path)
            found = read_spikes(path, **dict(*hints))
            assert (found.times.size, found.unit_names.size) == (count, units), name
            assert found.times[-1] == pytest.approx(last, rel=3e-4), name


def test_the_command_reads_a_folder_of_threads_as_one_recording(cli, tmp_path, spikes):
    for paths in ([nest_threads(tmp_path, *spikes)], tmp_path.glob("out-*")):
        assert json.loads(cli("analyze", *paths, "--json")[1])["spikes"] == 300


@pytest.mark.parametrize(
    ("file", "name", "beside"),
    [
        ("a.mat", "spikesByTrial", {}),
        ("a.mat", "spikes", {"nTrials": 3.0}),
        ("a.mat", "spikes", {"trial_onsets": [0.0, 70.0, 140.0]}),
        ("unit3_trials.mat", "spikes", {}),
    ],
)
def test_cells_that_the_file_calls_trials_are_asked_about(tmp_path, spikes, file, name, beside):
    path = save(tmp_path / file, **{name: cell([spikes[0]] * 3)}, **beside)
    with pytest.raises(InputError, match=r"3 lists .* may be trials.*--trials each"):
        read_spikes(path)
    found = read_spikes(path, trials="each")
    assert (len(found.intervals), found.unit_names.size, found.times.size) == (3, 1, 900)
    assert read_spikes(path, trials="none").unit_names.size == 3


def test_trials_are_asked_about_in_structs_padded_matrices_and_bins(tmp_path, spikes):
    own = [times - 1 for times in trains(*spikes)]  # some spikes precede the stimulus
    for variables in (
        {"trials": np.array([(times,) for times in own], [("spikes", object)])},
        {"trials": [np.pad(x, (0, 99 - x.size), constant_values=np.nan) for x in own]},
        {"trials": cell([samples(times + 1) for times in own]), "binsize": 0.1},
    ):
        with pytest.raises(InputError, match="--trials each"):
            read_spikes(path := save(tmp_path / "a.mat", **variables))
        assert len(read_spikes(path, trials="each").intervals) == 5


@pytest.mark.parametrize(
    ("file", "name", "beside"),
    [
        ("trial3.mat", "trial_3", {}),
        ("all_trials.mat", "units", {}),
        ("a.mat", "x", {"nTrials": 9}),
    ],
)
def test_a_mention_of_trials_that_is_not_about_the_cells_asks_nothing(
    tmp_path, spikes, file, name, beside
):
    path = save(tmp_path / file, **{name: cell(trains(*spikes))}, **beside)
    assert read_spikes(path).unit_names.size == 5


@pytest.mark.parametrize("part", ["read", "recognises", "files"])
def test_a_layout_of_ones_own_that_raises_is_named_with_its_line(write, part):
    def broken(_):
        return {}["gain"]

    given = {"recognises": lambda _: True} if part == "read" else {part: broken}
    poise.layout("Our rig", **given)(broken)
    message = r"'Our rig' failed in line \d+ of .*test_layouts.py: KeyError: 'gain'"
    with pytest.raises(InputError, match=message) as raised:
        read_spikes(write("0.1\n0.2\n"))
    assert isinstance(raised.value.__cause__, KeyError)


def responses(rates, seconds=20, onset=6):
    rng = np.random.default_rng(0)
    own = [(rng.uniform(0, seconds, 8 * seconds * r), rng.exponential(0.1, 20 * r)) for r in rates]
    return [np.sort([*steady, *6 + evoked]) - 6 + onset for steady, evoked in own]


@pytest.mark.parametrize(("onset", "sign"), [(6, "rise and fall"), (0, "before time 0")])
def test_cells_that_look_like_trials_are_asked_about(tmp_path, onset, sign):
    path = save(tmp_path / "a.mat", spikes=cell(responses([1] * 30, onset=onset)))
    with pytest.raises(InputError, match=f"{sign}.*--trials each"):
        read_spikes(path)
    assert len(read_spikes(path, trials="each").intervals) == 30


@pytest.mark.parametrize(
    ("name", "lists"),
    [
        ("units", responses([1] * 30)),
        ("spikes", responses([1, 2, 8] * 10)),
        ("spikes", responses([1] * 30, seconds=100)),
        ("spikes", list(np.sort(np.random.default_rng(0).uniform(0, 20, (30, 200))))),
    ],
)
def test_cells_that_are_named_unlike_long_or_independent_are_units(tmp_path, name, lists):
    path = save(tmp_path / "a.mat", **{name: cell(lists)})
    assert read_spikes(path).unit_names.size == 30
