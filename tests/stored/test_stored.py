"""What version 0.1.0 wrote must open, whole, in every later version. Never rewrite these files."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import poise

HERE = Path(__file__).parent


@pytest.mark.parametrize("kind", ["sorn", "rewiring", "hopfield"])
class TestRunFormat1:
    def test_every_channel_and_the_state_are_read(self, kind):
        recording, expected = (
            poise.load(HERE / "format1" / kind),
            np.load(HERE / "format1" / f"{kind}.npz"),
        )
        assert set(recording.channels) == set(expected) - {"next_activity"}
        for name in recording.channels:
            np.testing.assert_array_equal(getattr(recording, name), expected[name], name)
        assert recording.model().step == recording.stop == 600

    def test_it_resumes_with_its_stimulus_and_gets_a_report(self, kind, tmp_path):
        folder = shutil.copytree(HERE / "format1" / kind, tmp_path / kind)
        recording = poise.resume(folder, 700)
        expected = np.load(HERE / "format1" / f"{kind}.npz")["next_activity"]
        np.testing.assert_array_equal(recording.activity[600:], expected)
        assert poise.report_run(recording).summary["stop"] == 700


def test_a_sweep_of_format_1_is_not_run_again(tmp_path):
    out = shutil.copytree(HERE / "format1" / "sweep", tmp_path / "sweep")
    stimulus = poise.stimuli.Gaussian()
    results = poise.sweep("sorn", n_exc=12, steps=200, stimulus=stimulus, out=out)
    assert results.skipped == 1
    activity = poise.load(out / results.table["run"][0]).activity
    assert results.table["mean_activity"][0] == activity[80:].mean()
