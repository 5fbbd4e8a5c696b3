import json

import numpy as np
import pytest

import poise
from poise import InputError, Record

MODELS = {
    "sorn": lambda: poise.Sorn(77, seed=1),
    "rewiring": lambda: poise.Rewiring(77, seed=1, beta=2),
    "homeostatic": lambda: poise.Homeostatic(77, seed=1, target_rate=0.1, input_share=1),
    "hopfield": lambda: poise.Hopfield(77, rule="hebb").learn(np.eye(77)[:2]).thermal(2.0, seed=1),
}


@pytest.mark.parametrize("kind", MODELS)
@pytest.mark.parametrize("observe", [13, [76, 0, 40]])
def test_the_electrode_keeps_exactly_its_units_spikes(kind, observe):
    net = MODELS[kind]()
    net.advance(5)
    raster = poise.run(net.copy(), 1500, record={"spikes": True}).raster()
    recording = poise.run(net, 1500, record=Record(observe=observe))
    spikes = recording.observed(step=0.002)
    rows, columns = np.nonzero(raster[:, spikes.unit_names])
    assert rows.size > 20 and spikes.unit_names.size == (13 if observe == 13 else 3)
    np.testing.assert_allclose(spikes.times, (5 + rows) * 0.002)
    np.testing.assert_array_equal(spikes.units, spikes.unit_names[columns])
    np.testing.assert_allclose(spikes.intervals, [[0.01, 3.01]])
    assert "spikes" not in recording.channels


def test_a_folder_grows_with_the_spikes_and_not_with_the_network(tmp_path):
    net = poise.Homeostatic(seed=1, input_share=1)
    recording = poise.run(net, 200_000, record={"observe": 10}, to=tmp_path)
    raster_bytes = 200_000 * 10_000 / 8
    assert recording.observed().times.size == pytest.approx(2000, rel=0.1)
    assert sum(path.stat().st_size for path in tmp_path.iterdir()) < raster_bytes / 100


@pytest.mark.parametrize("suffix", [".csv", ".nwb"])
def test_exported_spikes_read_back(cli, tmp_path, suffix):
    recording = poise.run(poise.Sorn(50, seed=1), 3000, record={"observe": 7}, to=tmp_path / "run")
    command = ["export", tmp_path / "run", tmp_path / f"spikes{suffix}", "--step", "2ms"]
    assert cli(*command, "--start", 1000)[0] == 0
    read, own = poise.read_spikes(command[2]), recording.observed(0.002).select(2)
    np.testing.assert_allclose(read.times, own.times)
    assert list(map(str, read.units)) == list(map(str, own.units))
    assert "--overwrite" in cli(*command)[2] and cli(*command, "--overwrite")[0] == 0


def test_saved_labels_stay_text_and_nwb_keeps_the_intervals(tmp_path):
    spikes = poise.Spikes([0.5, 1.5, 7.0], ["=a", "b", "=a"], intervals=[(0, 2), (5, 9)])
    assert '"\'=a"' in spikes.save(tmp_path / "a.csv").read_text()
    assert poise.read_spikes(spikes.save(tmp_path / "a.nwb")).intervals.tolist() == [[0, 2], [5, 9]]
    with pytest.raises(InputError, match=r"\.csv or \.nwb"):
        spikes.save(tmp_path / "a.txt")


def test_a_report_says_what_a_lab_would_find_and_what_that_size_allows(cli, tmp_path):
    flags = ["--input-share", 0.03, "--start-branching", 0.97, "--target-rate", 0.004, "--seed", 1]
    flags += ["--steps", 200_000, "--observe", 60, "--out", tmp_path, "--json"]
    summary = json.loads(cli("run", "homeostatic", *flags)[1])
    seen, whole = summary["observed"]["measures"], summary["measures"]
    assert seen["timescale"] == pytest.approx(0.004 * whole["timescale"], rel=0.15)
    assert "seen with 30 spikes a second for 5 minutes" in (tmp_path / "report.html").read_text()


def test_a_recording_below_every_size_tried_is_told_so():
    few = poise.Spikes(np.linspace(0, 60, 300), np.arange(300) % 3)
    assert "less than the least" in poise.analysis.assess(few).allowance
    assert poise.analysis.assess(few.counts()).allowance is None


@pytest.mark.parametrize("observe", [0, 51, [], [50], [-1], "all", 2.5, True])
def test_units_that_do_not_exist_are_refused(observe):
    with pytest.raises(InputError, match="observe"):
        poise.run(poise.Sorn(50), 10, record={"observe": observe})


def test_a_run_without_an_electrode_says_how_to_get_one():
    with pytest.raises(InputError, match="observe=60"):
        poise.run(poise.Sorn(50), 10).observed()
