"""Nothing that was committed is lost, whenever a run or a sweep is killed or its disk fills."""

import os
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import poise

KILLS = 100
# Commits follow each other without pause, so that many kills land inside one.
RUN = """
import sys, poise.running.loop, poise.running.folders
poise.running.loop.CHUNK_SECONDS, poise.running.loop._HELD_BYTES = 0.002, 0
net = poise.Sorn(50, seed=1)
net.advance(0)
print(flush=True)
if poise.running.folders.is_run(sys.argv[1]):
    poise.resume(sys.argv[1])
poise.run(net, 10**9, to=sys.argv[1])
"""
SWEEP = """
import sys, poise
def measure(recording):
    return {"last": recording.activity[-1], "mean": recording.activity.mean()}
def progress(done, total):
    print(flush=True)
settings = {"n_exc": 20, "steps": 2000, "seeds": 1500, "measure": measure, "progress": progress}
poise.sweep("sorn", out=sys.argv[1], workers=int(sys.argv[2]), **settings)
"""


def kill_while_working(script, *arguments, after, lines=1):
    command = [sys.executable, "-c", script, *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, start_new_session=True) as process:
        for _ in range(lines):
            assert process.stdout.readline()
        time.sleep(after)
        os.killpg(process.pid, signal.SIGKILL)
    assert process.returncode == -signal.SIGKILL


def assert_as_unbroken(recording):
    unbroken = poise.run(poise.Sorn(50, seed=1), recording.stop)
    np.testing.assert_array_equal(recording.activity, unbroken.activity)
    np.testing.assert_equal(recording.model().state(), unbroken.model().state())


def test_a_run_survives_a_hundred_kills(tmp_path):
    inside_a_write = 0
    for kill, after in enumerate(np.random.default_rng(0).uniform(0.05, 0.3, KILLS)):
        folder = tmp_path / str(kill // 5)
        before = {path: path.read_bytes() for path in folder.glob("*.h5")}
        kill_while_working(RUN, folder, after=after)
        inside_a_write += any(folder.glob(".*.tmp"))
        assert all(path.read_bytes() == content for path, content in before.items())
        if any(folder.glob("*.h5")):
            assert_as_unbroken(poise.load(folder))
    print(f"\n{KILLS} kills, {inside_a_write} of them inside a write")
    assert inside_a_write and len(before) > 1


def test_a_sweep_survives_a_hundred_kills(tmp_path):
    killed, serial, finished = tmp_path / "killed", tmp_path / "serial", {}
    for kill, after in enumerate(np.random.default_rng(0).uniform(0, 0.05, KILLS)):
        kill_while_working(SWEEP, killed, 2 if kill % 10 == 0 else 1, after=after, lines=2)
        now = {path: path.stat().st_mtime_ns for path in killed.glob("jobs/*.npz")}
        assert finished.items() < now.items()
        finished = now
    print(f"\n{len(finished)} of 1500 jobs were finished across {KILLS} kills")
    for out in (killed, serial):
        subprocess.run([sys.executable, "-c", SWEEP, out, "1"], check=True, capture_output=True)
    table = pd.read_csv(killed / "table.csv")
    pd.testing.assert_frame_equal(table, pd.read_csv(serial / "table.csv"))
    assert [poise.load(killed / run).activity[-1] for run in table["run"]] == list(table["last"])


@pytest.fixture
def small_disk(tmp_path):
    mount = ["mount", "-t", "tmpfs", "-o", "size=3m", "tmpfs", tmp_path]
    if subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("mounting a small file system takes root")
    yield tmp_path
    subprocess.run(["umount", tmp_path], check=True)


def test_a_run_survives_a_disk_that_is_really_full(small_disk):
    (small_disk / "ballast").write_bytes(bytes(2_000_000))
    done = subprocess.run([sys.executable, "-c", RUN, small_disk / "run"], capture_output=True)
    assert b"No space left" in done.stderr and b"safe up to step" in done.stderr
    (small_disk / "ballast").unlink()
    stop = poise.load(small_disk / "run").stop
    assert_as_unbroken(poise.resume(small_disk / "run", stop + 5000))


def test_readers_and_the_sweep_parser_refuse_malformed_input_within_a_cap():
    """The seeded property tests again, with 4 GB of memory and five minutes of processor time."""

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (4 * 10**9,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (300,) * 2)

    tests = ["tests/readers", "tests/hopfield", "tests/sweeps/test_sweeps.py", "-m", "hypothesis"]
    root = Path(__file__).parents[1]
    done = subprocess.run([sys.executable, "-m", "pytest", "-q", *tests], cwd=root, preexec_fn=cap)
    assert done.returncode == 0
