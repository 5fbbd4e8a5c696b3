"""Which files poise replaces, and that a report does not depend on printing."""

import os
import subprocess
import sys

import numpy as np
import pytest

import poise

NAMES = ("table.csv", "summary.json", "report.html")


def sweep(out):
    return poise.sweep("sorn", n_exc=12, steps=50, out=out, workers=1)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.fixture
def counts(tmp_path):
    path = tmp_path / "counts.csv"
    np.savetxt(path, poise.analysis.controls.branching(3000, seed=1), "%d", header="count")
    return path


@pytest.mark.parametrize("name", NAMES)
def test_a_sweep_leaves_the_users_files_whatever_else_the_folder_holds(tmp_path, name):
    (tmp_path / "jobs").mkdir()
    (tmp_path / name).write_text("mine")
    with pytest.raises(ValueError, match=f"{name} would be overwritten.*Choose another folder"):
        sweep(tmp_path)
    assert contents(tmp_path) == {name: b"mine"} and not list(tmp_path.glob("jobs/*"))


def test_a_sweep_replaces_its_own_files_until_they_are_edited(cli, counts, tmp_path):
    out = sweep(tmp_path / "out").folder
    assert sweep(out).skipped == 1
    before = contents(out)
    assert "belongs to the sweep" in cli("analyze", counts, "--out", out)[2]
    assert contents(out) == before
    (out / "table.csv").write_bytes(before["table.csv"] + b"my note")
    with pytest.raises(ValueError, match="changed since"):
        sweep(out)


def test_analyze_replaces_its_report_but_not_a_rewritten_summary(cli, counts, tmp_path):
    out = tmp_path / "out"
    assert [cli("analyze", counts, "--out", out)[0] for _ in range(2)] == [0, 0]
    (out / "summary.json").write_text('{\n  "mine": 1\n}')
    before = contents(out)
    assert cli("analyze", counts, "--out", out)[0] == 1 and contents(out) == before


def test_a_run_that_goes_on_drops_its_old_report_and_keeps_what_was_edited(tmp_path):
    poise.report_run(poise.run(poise.Sorn(12), 10, to=tmp_path))
    (tmp_path / "summary.json").write_text("mine")
    poise.resume(tmp_path, 20)
    assert not (tmp_path / "report.html").exists()
    recording = poise.run(poise.Sorn(12), 10, to=tmp_path, overwrite=True)
    with pytest.raises(ValueError, match="would be overwritten"):
        poise.report_run(recording)
    assert (tmp_path / "summary.json").read_text() == "mine"


@pytest.mark.parametrize("closed", [False, True], ids=["cp1252", "closed pipe"])
def test_the_report_is_written_when_printing_fails(counts, tmp_path, closed):
    command = [sys.executable, "-m", "poise", "analyze", counts, counts, "--out", tmp_path / "r"]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252", "PYTHONUNBUFFERED": "1"}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, env=environment, **pipes) as process:
        if closed:
            process.stdout.close()
        else:
            assert b"Report: " in process.stdout.read()
        assert (process.stderr.read(), process.wait()) == (b"", 0)
    assert (tmp_path / "r" / "report.html").exists()
