import contextlib
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from waiting import until

import poise
from poise import stimuli
from poise.sweeps import sweep_file

FILE = """
model = "sorn"
n_exc = 30
seeds = [3, 4]

[grid]
gain = [0.5, 2]
stimulus.sd = [0.1, 0.4]

[[phases]]
steps = 300

[[phases]]
steps = 200
stimulus = { kind = "gaussian" }
changes = { stdp = false }
"""
LONG = {"n_exc": 30, "steps": 300_000, "seeds": 12}


def mean_activity():
    """Made in a function, so that it travels to workers by value, as one from a notebook does."""
    return lambda recording: {"mean": recording.activity.mean(), "last": recording.activity[-1]}


def test_a_file_gives_a_table_the_runs_and_a_report(cli, tmp_path):
    (tmp_path / "sweep.toml").write_text(FILE)
    out = tmp_path / "out"
    code, printed, _ = cli("sweep", tmp_path / "sweep.toml", "--out", out, "--workers", 1, "--json")
    table = pd.read_csv(out / "table.csv")
    assert code == 0 and len(json.loads(printed)["rows"]) == len(table) == 8
    assert list(table.iloc[-1, :3]) == [2, 0.4, 4] and "<img" in (out / "report.html").read_text()
    phases = [poise.Phase(300), poise.Phase(200, stimuli.Gaussian(sd=0.4), {"stdp": False})]
    expected = poise.run(poise.Sorn(30, seed=4, gain=2), phases).activity
    assert table["mean_activity"].iloc[-1] == pytest.approx(expected[380:].mean())
    np.testing.assert_array_equal(poise.load(out / table["run"].iloc[-1]).activity, expected)
    assert poise.resume(out / table["run"].iloc[-1], 600).stop == 600


def test_a_rerun_does_only_what_is_new_changed_or_damaged(tmp_path, caplog):
    def again(**changes):
        settings = {"n": 30, "steps": 500, "seeds": 2, "measure": mean_activity()} | changes
        return poise.sweep("rewiring", out=tmp_path, workers=1, **settings)

    first = again()
    damaged = next(tmp_path.glob("jobs/*.npz"))
    damaged.write_bytes(damaged.read_bytes()[:-9])
    repaired = again()
    assert repaired.skipped == 1 and damaged.name in caplog.text
    pd.testing.assert_frame_equal(repaired.table, first.table)
    assert [again().skipped, again(seeds=3).skipped, again(beta=3).skipped] == [2, 2, 0]
    assert again(measure=lambda recording: {"mean": recording.activity.max()}).skipped == 0


@pytest.mark.parametrize("workers", [1, 2])
def test_a_job_that_fails_or_dies_is_reported_and_the_others_finish(tmp_path, workers):
    def measure(recording):
        if recording.info["seed"] == 1:
            raise RuntimeError("<b>no</b>")
        if recording.info["seed"] == 3:
            os._exit(1)
        return {"mean": recording.activity.mean()}

    results = poise.sweep(
        "sorn", steps=100, seeds=6, measure=measure, workers=workers, out=tmp_path
    )
    assert list(results.table["mean"].notna()) == [True, False, True, False, True, True]
    assert "seed = 1 failed. RuntimeError" in results.failures[0] and "died" in results.failures[1]
    assert "&lt;b&gt;no" in (tmp_path / "report.html").read_text()


@pytest.fixture(scope="module")
def serial(tmp_path_factory):
    out = tmp_path_factory.mktemp("serial")
    return poise.sweep("sorn", measure=mean_activity(), workers=1, out=out, **LONG).table


@contextlib.contextmanager
def process(*arguments, cwd):
    command = [sys.executable, *map(str, arguments)]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, cwd=cwd, start_new_session=True, **quiet) as started:
        try:
            yield started
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(started.pid, signal.SIGKILL)


@pytest.fixture
def cluster(tmp_path):
    """The address of a scheduler with two workers, its process, and that of a worker."""
    from distributed import Client

    file = tmp_path / "scheduler.json"
    common = ["--scheduler-file", file, "--host", "127.0.0.1", "--no-dashboard"]
    common += ["--dashboard-address", "127.0.0.1:0"]
    worker = ["-m", "distributed.cli.dask_worker", *common, "--no-nanny", "--nthreads", 1]
    with (
        process("-m", "distributed.cli.dask_scheduler", *common, "--port", 0, cwd=tmp_path) as head,
        process(*worker, cwd=tmp_path) as first,
        process(*worker, cwd=tmp_path),
    ):
        with Client(scheduler_file=str(file), timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
            address = client.scheduler.address
        yield address, head, first


def sweep_killing(doomed, address, out):
    def kill(done, _):
        if done == 3:
            doomed.kill()

    settings = {"measure": mean_activity(), "scheduler": address, "progress": kill}
    return poise.sweep("sorn", out=out, **settings, **LONG)


def test_a_dask_cluster_that_loses_a_worker_gives_the_serial_table(serial, cluster, tmp_path):
    address, _, worker = cluster
    results = sweep_killing(worker, address, tmp_path / "out")
    assert worker.wait(10) == -signal.SIGKILL
    pd.testing.assert_frame_equal(results.table, serial)


def test_a_lost_scheduler_gets_a_message_and_finished_jobs_stay(cluster, tmp_path):
    address, scheduler, _ = cluster
    with pytest.raises(ConnectionError, match="The finished jobs are stored"):
        sweep_killing(scheduler, address, tmp_path / "out")
    assert 3 <= len(list(tmp_path.glob("out/jobs/*.npz"))) < 12


def test_a_killed_sweep_loses_no_finished_job(serial, tmp_path):
    script = (
        f"import sys; sys.path.insert(0, {str(Path(__file__).parents[1])!r});"
        "import poise, sweeps.test_sweeps as t;"
        "poise.sweep('sorn', measure=t.mean_activity(), workers=2, out='out', **t.LONG)"
    )
    with process("-c", script, cwd=tmp_path):
        until(lambda: len(list(tmp_path.glob("out/jobs/*.npz"))) >= 3)
    finished = len(list(tmp_path.glob("out/jobs/*.npz")))
    results = poise.sweep("sorn", measure=mean_activity(), workers=2, out=tmp_path / "out", **LONG)
    assert results.skipped == finished < 12
    pd.testing.assert_frame_equal(results.table, serial)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"sorn"', '"sron"', "Did you mean 'sorn'"),
        ("n_exc", "n_ecx", "Did you mean 'n_exc'"),
        ("seeds =", "seed =", "Give: seeds"),
        ("[3, 4]", "[3, 3]", "different seeds"),
        ("[3, 4]", "100000", "400,000 jobs"),
        ("[grid]", "[gird]", "'gird'"),
        ("[0.5, 2]", "[0.5, -2]", "gain = -2"),
        ("[0.5, 2]", "2", "grid.gain = 2"),
        ("n_exc", "gain", "both set and in the grid"),
        ("stimulus.sd", "stimulus.std", "Did you mean 'sd'"),
        ("[0.1, 0.4]", "[0.1, nan]", "sd = nan"),
        ("steps = 200", "step = 200", "Did you mean 'steps'"),
        ("steps = 200", "steps = -200", "steps = -200"),
        ("gaussian", "gauss", "Did you mean 'gaussian'"),
        ("stdp = false", "stpd = false", "Did you mean 'stdp'"),
        ("stdp = false", "n_exc = 40", "n_exc cannot change"),
        ("[grid]", "[record]\nspike = true\n[grid]", "Did you mean 'spikes'"),
        ("[grid]", "[grid", "not valid TOML"),
    ],
)
def test_a_mistake_anywhere_is_refused_before_any_job(cli, tmp_path, old, new, message):
    (tmp_path / "sweep.toml").write_text(FILE.replace(old, new))
    code, _, err = cli("sweep", tmp_path / "sweep.toml", "--out", tmp_path / "out")
    assert code == 1 and message in err and not (tmp_path / "out").exists()


KEYS = ["model", "seeds", "grid", "steps", "phases", "stimulus", "record", "changes", "kind"]
KEYS += ["gain", "n_exc", "sequence", "words", "patterns", "path", "synapses", "self", "content"]
TOML_VALUES = st.recursive(
    st.sampled_from(
        [
            "1",
            "-1",
            "2.5",
            "nan",
            "true",
            "1e300",
            "1979-05-27",
            '""',
            '"sorn"',
            '"text"',
            '"symbols"',
            '"words"',
            '"patterns"',
            '"\\u0000"',
            "9" * 30,
        ]
    ),
    lambda inner: (
        st.lists(inner, max_size=3).map(lambda items: f"[{', '.join(items)}]")
        | st.dictionaries(st.sampled_from(KEYS), inner, max_size=3).map(
            lambda table: "{" + ", ".join(f"{key} = {value}" for key, value in table.items()) + "}"
        )
    ),
)


class Accepted(Exception):
    pass


@settings(max_examples=1500)
@given(st.dictionaries(st.sampled_from(KEYS), TOML_VALUES, max_size=2))
def test_any_file_is_accepted_or_refused_with_a_message(tmp_path_factory, changes):
    def accept(*_, **__):
        raise Accepted

    file = tmp_path_factory.getbasetemp() / "any.toml"
    settings = {"model": '"sorn"', "n_exc": "20", "steps": "5"} | changes
    if "phases" in changes:
        del settings["steps"]
    file.write_text("\n".join(f"{key} = {value}" for key, value in settings.items()))
    with (
        pytest.MonkeyPatch.context() as patch,
        pytest.raises((Accepted, poise.InputError, OSError)),
    ):
        patch.setattr("poise.sweeps.grid.run_jobs", accept)
        sweep_file(file, "unused")
