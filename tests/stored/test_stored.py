"""What a release wrote must open, whole, in every later one. Never rewrite these files."""

import runpy
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

import poise

HERE = Path(__file__).parent
OWN = runpy.run_path(HERE / "own_code.py")


RUNS = [f"format1/{kind}" for kind in ("sorn", "rewiring", "hopfield")]
RUNS += [f"format2/{kind}" for kind in ("sorn", "rewiring", "homeostatic")]


@pytest.mark.parametrize("kind", RUNS)
class TestStoredRun:
    def test_every_channel_and_the_state_are_read(self, kind):
        recording, expected = (
            poise.load(HERE / kind),
            np.load(HERE / f"{kind}.npz"),
        )
        assert set(recording.channels) == set(expected) - {"next_activity"}
        for name in recording.channels:
            np.testing.assert_array_equal(getattr(recording, name), expected[name], name)
        assert recording.model().step == recording.stop == 600

    def test_it_resumes_with_its_stimulus_and_gets_a_report(self, kind, tmp_path):
        folder = shutil.copytree(HERE / kind, tmp_path / kind)
        recording = poise.resume(folder, 700)
        expected = np.load(HERE / f"{kind}.npz")["next_activity"]
        np.testing.assert_array_equal(recording.activity[600:], expected)
        assert poise.report_run(recording).summary["stop"] == 700


def test_a_sweep_of_format_1_is_not_run_again(tmp_path):
    out = shutil.copytree(HERE / "format1" / "sweep", tmp_path / "sweep")
    stimulus = poise.stimuli.Gaussian()
    results = poise.sweep("sorn", n_exc=12, steps=200, stimulus=stimulus, out=out)
    assert (results.skipped, results.remeasured) == (1, 1)
    assert len(list(out.glob("runs/*"))) == len(list(out.glob("jobs/*"))) == 1
    activity = poise.load(out / results.table["run"][0]).activity
    assert results.table["mean_activity"][0] == activity[80:].mean()


def test_a_run_of_format_1_goes_on_with_the_pools_that_it_had(tmp_path):
    folder = shutil.copytree(HERE / "format1" / "symbols", tmp_path / "run")
    expected = np.load(HERE / "format1" / "continued.npz")
    saved_anew = poise.save(poise.load(folder), tmp_path / "saved")
    poise.resume(folder, 300)
    for each in (folder, saved_anew):
        recording = poise.resume(each, 400)
        np.testing.assert_array_equal(recording.activity, expected["symbols"])
        pools = recording.model().pools
        assert [list(pools[letter]) for letter in "ABCD"] == expected["first_pools"].tolist()


def test_a_run_of_format_1_resumes_with_its_own_code_and_no_other(tmp_path):
    folder = shutil.copytree(HERE / "format1" / "own_rule", tmp_path / "run")
    with pytest.raises(ValueError, match="may not be the same"):
        poise.resume(folder, 300, rules=[OWN["leak"](0.002)], activation=OWN["ramp"])
    code = {"rules": [OWN["leak"](0.001)], "activation": OWN["ramp"]}
    # Format 1 has checksums of the bytecode of the Python that wrote it.
    poise.resume(folder, 300, insist=sys.version_info[:2] != (3, 11), **code)
    expected = np.load(HERE / "format1" / "continued.npz")["own_rule"]
    np.testing.assert_array_equal(poise.resume(folder, 400, **code).activity, expected)


def test_a_sweep_of_format_1_is_measured_anew_and_rerun_only_where_symbols_differ(tmp_path):
    out = shutil.copytree(HERE / "format1" / "measured_sweep", tmp_path / "sweep")
    settings = {"n_exc": 12, "steps": 200, "measure": OWN["parity"], "out": out, "workers": 1}
    assert poise.sweep("sorn", **settings).remeasured == 1
    assert len(list(out.glob("runs/*"))) == 2
    symbols = poise.stimuli.Symbols("AB", units_per_symbol=2)
    assert poise.sweep("sorn", stimulus=symbols, **settings).remeasured == 0
    for name in ("table.csv", "report.html", "summary.json"):
        kept = (out / name).with_stem(f"{Path(name).stem}-0.1.0")
        assert kept.read_bytes() == (HERE / "format1" / "measured_sweep" / name).read_bytes()
