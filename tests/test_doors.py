"""A model, a measure and a file layout, each added from outside the package."""

import csv
import json
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from recordings import assert_same_run
from scipy import sparse

import poise
from poise.lab.analysing.results import table_row
from poise.report.recordings import analyse

EXAMPLE = Path(__file__).parents[1] / "examples" / "own_model.py"


@pytest.fixture
def tuned():
    return runpy.run_path(EXAMPLE, run_name="own_model")["Tuned"]


def in_new_process(*arguments):
    command = [sys.executable, "-m", "poise", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True)


class TestAModel:
    def test_it_resumes_exactly_through_phases_and_stimuli(self, tuned, tmp_path):
        def phases(steps):
            symbols = poise.stimuli.Symbols("AB__", gain=0.1)
            return [poise.Phase(300), poise.Phase(steps, symbols, {"target": 0.05})]

        poise.run(tuned(n=40, seed=1), phases(200), to=tmp_path)
        assert_same_run(poise.resume(tmp_path, 2000), poise.run(tuned(n=40, seed=1), phases(1700)))

    def test_flips_find_the_spread_that_it_was_built_with(self, tuned):
        net = tuned(n=300, seed=1, learning_rate=0)
        expected = 0.5 * net.arrays["links"].sum(axis=0).mean()
        low, high = poise.perturb(
            net, snapshots=40, flips=30, spacing=5, horizon=10
        ).branching_interval
        assert low - (high - low) / 2 < expected < high + (high - low) / 2 < 0.7

    def test_its_report_follows_its_own_protocol(self, tuned, tmp_path):
        class Strict(tuned):
            def avalanche_threshold(self, activity):
                return 2

            def fit_ranges(self):
                return {"size_range": (2, 30)}

            def flip_plan(self, steps):
                return None

        report = poise.report_run(poise.run(Strict(seed=1, spontaneous=0.01), 4000, to=tmp_path))
        summary = report.summary
        assert (summary["model"], summary["transient"], summary["threshold"]) == ("strict", 2000, 2)
        assert (summary["size"]["xmax"], summary["perturbation"]) == (30, None)

    def test_a_sweep_takes_it_and_runs_it_again_once_it_is_edited(self, tuned, tmp_path):
        def sweep(model):
            return poise.sweep(model, n=30, steps=2000, seeds=2, out=tmp_path, workers=1)

        first = sweep(tuned)
        expected = poise.run(tuned(n=30, seed=1), 2000)
        assert first.table["mean_activity"][1] == expected.activity[1000:].mean()
        assert first.table["mean_gain"][1] == expected.mean_gain[-1]
        assert sweep("tuned").skipped == 2
        folder = tmp_path / first.table["run"][0]
        assert poise.resume(folder, 2100).stop == 2100
        tuned.learn = lambda self, state, before, rng: None
        assert (sweep(tuned).table["mean_gain"] == 0.5).all()
        with pytest.raises(poise.InputError, match="may have changed"):
            poise.resume(folder, 2200)
        assert poise.resume(folder, 2200, insist=True).stop == 2200

    def test_commands_take_it_and_without_it_say_what_to_import(self, tmp_path):
        flags = ["--n", 30, "--steps", 500, "--out", tmp_path, "--json"]
        made = in_new_process("run", "tuned", "--import", EXAMPLE, *flags)
        assert json.loads(made.stdout)["params"]["n"] == 30
        refused = in_new_process("resume", tmp_path, "--until", 600)
        assert refused.returncode == 1 and "import Tuned from own_model" in refused.stderr

    def test_its_channels_open_without_it(self, tuned, tmp_path, caplog):
        expected = poise.run(tuned(n=20), 50, to=tmp_path).activity
        tuned.kind = "something else"
        np.testing.assert_array_equal(poise.load(tmp_path).activity, expected)
        assert "import Tuned from own_model" in caplog.text

    def test_state_that_would_be_lost_is_refused(self, tuned):
        class Forgetful(tuned):
            def learn(self, state, before, rng):
                self.last = before

        with pytest.raises(AttributeError, match="Keep it in the state"):
            poise.run(Forgetful(n=20), 5)

    def test_so_is_a_setting_that_is_no_parameter(self, tuned):
        class WithSetting(tuned):
            def __init__(self, boost=1, **keywords):
                super().__init__(**keywords)
                self.boost = boost

        poise.run(WithSetting(n=20), 5)
        with pytest.raises(poise.InputError, match="boost would be lost"):
            poise.run(WithSetting(boost=2, n=20), 5)

    def test_steps_sparse_arrays_and_samples_are_as_the_model_wrote_them(self, tmp_path):
        class Pulsed(poise.Model):
            def initial_state(self, rng):
                return {"spikes": np.zeros(3, bool), "w": sparse.eye_array(3), "v": np.zeros(2)}

            def update(self, state, drive, rng):
                state["spikes"] = np.full(3, self.step % 100 == 0)
                state["v"] += 1

            def learn(self, state, before, rng):
                state["w"].data += 1

            def sample(self):
                return {"v": self.arrays["v"]}

        poise.run(Pulsed(), 250, record={"every": 200}, to=tmp_path)
        recording = poise.resume(tmp_path, 500)
        assert np.flatnonzero(recording.activity).tolist() == [0, 100, 200, 300, 400]
        assert recording.v[:, 0].tolist() == [0, 200, 400]
        assert recording.model().arrays["w"].diagonal().tolist() == [501] * 3
        assert poise.report_run(recording).summary["measures"]["flip_spread"] == 0

    def test_a_subclass_of_sorn_comes_back_as_itself(self, tmp_path):
        class Counted(poise.Sorn):
            def sample(self):
                return super().sample() | {"mean_threshold": self.thresholds.mean()}

        poise.run(Counted(30, seed=1), 1000, to=tmp_path)
        resumed = poise.resume(tmp_path, 3000)
        assert type(resumed.model()) is Counted and resumed.mean_threshold.size == 301
        assert "SORN with 30" in poise.report_run(resumed).path.read_text()

    def test_it_cannot_take_the_name_of_one_of_poises(self):
        class Sorn(poise.Sorn):
            pass

        with pytest.raises(poise.InputError, match="one of poise's own"):
            Sorn()


def read_csv(path):
    with path.open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


class TestAMeasure:
    @pytest.fixture
    def drawn(self):
        axes = []

        @poise.measure("Peak", unit="per bin", figure=lambda found, ax: axes.append(ax))
        def peak(found):
            """The highest count."""
            return found.activity.max()

        @poise.measure(needs="units")
        def busiest_share(found):
            by_unit = found.data.raster().values.sum(axis=1)
            return by_unit.max() / by_unit.sum()

        return axes

    def test_it_is_in_the_json_and_every_table_of_recordings(self, drawn, cli, tmp_path):
        raster = np.random.default_rng(0).poisson(0.2, (12, 3000))
        np.save(one := tmp_path / "raster.npy", raster)
        np.save(other := tmp_path / "counts.npy", raster.sum(axis=0))
        peak, share = raster.sum(axis=0).max(), raster.sum(axis=1).max() / raster.sum()
        measures = json.loads(cli("analyze", one, "--json", "--out", tmp_path / "one")[1])[
            "measures"
        ]
        assert (measures["peak"], measures["busiest_share"]) == (peak, share)
        assert "The highest count." in (tmp_path / "one" / "report.html").read_text() and drawn
        assert "Peak" in cli("analyze", one, other, "--out", tmp_path / "both")[1]
        assert "<th>Peak</th>" in (tmp_path / "both" / "report.html").read_text()
        rows = read_csv(tmp_path / "both" / "table.csv")
        assert [(row["peak"], row["busiest_share"]) for row in rows] == [
            (str(peak), str(share)),
            (str(peak), ""),
        ]
        assert list(measures) == [name for name in rows[0] if name in measures]
        assert table_row(analyse("", poise.Raster(raster)).assessment)["Peak"] == str(peak)

    def test_it_is_in_the_tables_of_sweeps_and_runs(self, tmp_path):
        settings = {"n_exc": 30, "steps": 1000, "out": tmp_path, "workers": 1}
        poise.sweep("sorn", **settings)

        @poise.measure("Peak")
        def peak(found):
            return found.activity.max()

        results = poise.sweep("sorn", **settings)
        expected = poise.run(poise.Sorn(30, seed=0), 1000).activity[400:].max()
        assert (results.remeasured, read_csv(tmp_path / "table.csv")[0]["peak"]) == (
            1,
            str(expected),
        )
        assert set(poise.analysis.assess([1]).measures) < set(results.table)
        recording = poise.run(poise.Sorn(30), 1000, stimulus=poise.stimuli.Uniform(onset=500))
        assert "<th>Peak</th>" in poise.report_run(recording, tmp_path / "run").path.read_text()

    def test_it_cannot_replace_one_of_poises_or_give_text(self):
        def dfa(found):
            return "high"

        with pytest.raises(poise.InputError, match="cannot be called dfa"):
            poise.measure()(dfa)
        dfa.__name__ = "level"
        poise.measure()(dfa)
        with pytest.raises(poise.InputError, match="Give: a number"):
            _ = poise.analysis.assess([1, 2]).measures


def test_a_layout_is_recognised_read_and_found_in_folders(cli, tmp_path):
    @poise.layout("Our rig", lambda source: source.head.startswith(b"RIG1"), suffixes=[".rig"])
    def read_rig(source):
        """Pairs of a sample number at 1 kHz and a channel."""
        pairs = np.fromfile(source.path, "<i4", offset=4).reshape(-1, 2)
        return poise.Spikes(pairs[:, 0] / 1000, pairs[:, 1])

    (tmp_path / "a.rig").write_bytes(b"RIG1" + np.array([[250, 7], [100, 3]], "<i4").tobytes())
    spikes = poise.read_spikes(tmp_path / "a.rig")
    assert (spikes.times.tolist(), spikes.units.tolist()) == ([0.1, 0.25], [3, 7])
    assert json.loads(cli("analyze", tmp_path, "--json")[1])["reading"] == ["Its layout: Our rig."]
