"""A stored result is reused only if it is what the job would give now."""

import functools
import importlib
import io
import json
import sys
import threading
import zipfile

import numpy as np
import pytest

import poise
from poise.sweeps import Job, run_jobs

ACTIVITY = poise.run(poise.Sorn(20, seed=0), 300).activity


@pytest.fixture
def sweep(tmp_path):
    settings = {"n_exc": 20, "steps": 300, "workers": 1, "out": tmp_path / "out"}
    return functools.partial(poise.sweep, "sorn", **settings)


def summarised(statistic, recording):
    return {"value": float(statistic(recording.activity))}


def test_another_measure_is_taken_from_the_stored_run(sweep):
    def closing_over(statistic):
        return lambda recording: summarised(statistic, recording)

    for make in (closing_over, lambda statistic: functools.partial(summarised, statistic)):
        for statistic in (np.mean, np.std):
            results = sweep(measure=make(statistic))
            assert results.table["value"][0] == statistic(ACTIVITY)
    assert results.remeasured == 1 and len(list(results.folder.glob("runs/*"))) == 1
    again = sweep(measure=closing_over(np.mean))
    assert (again.skipped, again.remeasured, again.table["value"][0]) == (1, 0, ACTIVITY.mean())


def test_neither_a_measure_nor_a_resume_alters_the_run_that_the_next_one_gets(sweep):
    first = sweep(measure=lambda recording: {"none": recording.activity.fill(0)})
    poise.resume(first.folder / first.table["run"][0], 600)
    assert sweep(measure=functools.partial(summarised, np.sum)).table["value"][0] == ACTIVITY.sum()


def test_nothing_is_reused_where_a_measure_holds_what_cannot_be_read(sweep, caplog):
    def measure_of(values):
        guarded = (threading.Lock(), (value for value in values))
        return lambda recording: {"value": next(guarded[1])}

    assert [sweep(measure=measure_of([k])).table["value"][0] for k in (1, 2)] == [1, 2]
    assert "No stored result is reused" in caplog.text


@pytest.mark.parametrize(
    "measure",
    [
        "import lab_tools\ndef measure(r): return {'value': lab_tools.score()}",
        "from lab_tools import score\ndef measure(r): return {'value': score()}",
        "def measure(r):\n    from lab_tools import score\n    return {'value': score()}",
        "from lab_tools import Scorer\nmeasure = Scorer()",
    ],
    ids=["module", "function", "inner import", "object"],
)
def test_an_edit_to_another_module_of_the_users_is_noticed(sweep, tmp_path, monkeypatch, measure):
    monkeypatch.syspath_prepend(tmp_path)
    for value in (1, 20):
        (tmp_path / "lab_tools.py").write_text(
            f"def score(): return {value}\n"
            "class Scorer:\n    def __call__(self, r): return {'value': score()}"
        )
        importlib.invalidate_caches()
        scope = {"__name__": "script"}
        exec(measure, scope)
        assert sweep(measure=scope["measure"]).table["value"][0] == value
        del sys.modules["lab_tools"]


def test_a_worker_sees_a_module_as_the_user_has_set_it(sweep, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "lab_measures.py").write_text("LEVEL = 0\ndef measure(r): return {'value': LEVEL}")
    module = importlib.import_module("lab_measures")
    for module.LEVEL in (1, 2):
        assert sweep(measure=module.measure).table["value"][0] == module.LEVEL
    del sys.modules["lab_measures"]


@pytest.mark.parametrize("key", ["poise", "source"])
def test_a_result_of_another_version_is_measured_again(sweep, key):
    (path,) = sweep().folder.glob("jobs/*.npz")
    values = json.loads(zipfile.ZipFile(io.BytesIO(path.read_bytes())).read("values.json"))
    with zipfile.ZipFile(path, "w") as archive:
        other = values | {key: "other", "rows": [{"mean_activity": -1}]}
        archive.writestr("values.json", json.dumps(other))
    results = sweep()
    assert results.remeasured == 1 and results.table["mean_activity"][0] == ACTIVITY[120:].mean()


def test_a_job_is_run_again_once_its_model_simulates_otherwise(sweep, monkeypatch):
    first = sweep()
    monkeypatch.setattr(poise.Sorn, "revision", 2)
    second = sweep()
    assert (second.skipped, second.remeasured) == (0, 0)
    assert first.table["run"][0] != second.table["run"][0]


def test_jobs_of_any_function_are_told_apart_by_any_argument(tmp_path):
    def total(part):
        return {"value": int(np.arange(10)[part].sum())}

    jobs = [Job(total, {"part": slice(stop)}, {}) for stop in (3, 4)]
    assert list(run_jobs(jobs, tmp_path, workers=1).table["value"]) == [3, 6]
    assert run_jobs(jobs, tmp_path, workers=1).skipped == 2


@pytest.mark.parametrize(
    "measure",
    [
        "def measure(r): return {'value': globals()['LEVEL']}",
        "def measure(r): return {'value': len(pd.DataFrame({'a': [1, 2]}).query('a <= @LEVEL'))}",
        "@functools.cache\ndef level(): return LEVEL\ndef measure(r): return {'value': level()}",
    ],
)
def test_a_scripts_variable_is_seen_however_it_is_reached(sweep, measure):
    for level in (1, 2):
        scope = {"__name__": "__main__", "LEVEL": level}
        exec(f"import functools, pandas as pd\n{measure}", scope)
        assert sweep(measure=scope["measure"]).table["value"][0] == level


def test_a_value_with_the_name_of_a_grid_axis_is_kept_beside_it(sweep):
    table = sweep(grid={"gain": [2]}, measure=lambda recording: {"gain": 7, "seed": 0}).table
    assert table.drop(columns="run").to_dict("records") == [
        {"gain": 2, "seed": 0, "measured_gain": 7}
    ]
    assert "Give: a dict" in sweep(measure=lambda recording: 0.5).failures[0]
