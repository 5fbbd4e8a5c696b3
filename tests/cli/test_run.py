import json
import re
import subprocess
import sys

import numpy as np
import pytest

import poise
from poise import stimuli


def test_import_and_help_load_no_heavy_library():
    script = (
        "import atexit, sys, poise.cli;"
        "atexit.register(lambda: print({'numba', 'matplotlib', 'pandas'} & set(sys.modules)));"
        "poise.cli.main(['--help'])"
    )
    out = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert "analyze" in out and out.endswith("set()\n")


def test_a_sorn_run_gives_its_findings_and_a_self_contained_report(cli, tmp_path):
    code, out, _ = cli("run", "sorn", "--steps", "3e4", "--seed", 1, "--out", tmp_path)
    page = (tmp_path / "report.html").read_text()
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert code == 0 and out.endswith(f"Report: {tmp_path / 'report.html'}\n")
    assert "too short to have left the transient" in page and "scatter widely" in page
    assert all(link.startswith("data:") for link in re.findall(r'(?:src|href)="([^"]*)"', page))
    activity = poise.run(poise.Sorn(seed=1), 30_000).activity[12_000:]
    found = poise.analysis.avalanches(activity, threshold=10)
    fit = poise.analysis.fit_power_law(found.size, discrete=True, xmin=10, xmax=1500)
    assert (summary["avalanches"], summary["size"]["exponent"]) == (found.size.size, fit.exponent)


def test_flags_override_a_config_and_json_stands_alone(cli, tmp_path):
    (tmp_path / "words.txt").write_text("to be or not")
    (tmp_path / "run.toml").write_text(
        'Steps = 300\nseed = 3\nn-exc = 40\nstdp = true\n[stimulus]\nkind = "text"\n'
        'path = "words.txt"\n[record]\nspikes = true\n',
        encoding="utf-8-sig",
    )
    flags = ["--no-stdp", "--onset", 50, "--synapses", "ee", 1, 2, "--json"]
    _, out, _ = cli(
        "run", "sorn", "--config", tmp_path / "run.toml", "--out", tmp_path / "a", *flags
    )
    assert json.loads(out)["params"]["stdp"] is False
    net, text = poise.Sorn(40, seed=3, stdp=False), stimuli.Symbols("to be or not", onset=50)
    expected = poise.run(net, 300, stimulus=text).activity
    np.testing.assert_array_equal(poise.load(tmp_path / "a").raster().sum(axis=1), expected)
    assert poise.load(tmp_path / "a").synapses == [("ee", 1, 2)]
    assert json.loads(cli("resume", tmp_path / "a", "--until", 500, "--json")[1])["stop"] == 500


@pytest.mark.parametrize("kind", ["sorn", "rewiring"])
@pytest.mark.parametrize("steps", [0, 1])
def test_the_shortest_runs_have_reports(cli, tmp_path, kind, steps):
    assert cli("run", kind, "--steps", steps, "--out", tmp_path)[0] == 0
    assert "too short" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize(
    ("flags", "settled", "words"),
    [
        ([], True, "The network has settled"),
        (["--steps", 50_000], False, "rewired 0.5 times"),
        (["--beta", 30], False, "No node ever fired"),
        (["--threshold", 0, "--steps", 1e5], False, "noise alone flips"),
    ],
)
def test_a_rewiring_report_says_what_happened(cli, tmp_path, flags, settled, words):
    code, out, _ = cli(
        "run", "rewiring", "--n", 256, "--seed", 1, "--out", tmp_path, "--json", *flags
    )
    assert code == 0 and json.loads(out)["settled"] is settled
    assert words in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--noise-variance", "-1"], "noise_variance = -1.0 is not allowed"),
        (["--stdp-rate", "nan"], "stdp_rate = nan is not allowed"),
        (["--steps", "2.5"], "whole number"),
        (["--noise-varience", "1"], "noise-variance"),
        (["--stimulus", "gausian"], "Did you mean 'gaussian'"),
        (["--config", "missing.toml"], "missing.toml"),
    ],
)
def test_a_bad_flag_gets_one_message_and_leaves_nothing(cli, tmp_path, flags, message):
    code, out, err = cli("run", "sorn", "--out", tmp_path / "run", *flags)
    assert code and message in err and not out and not (tmp_path / "run").exists()


def test_progress_true_shows_a_bar(capsys, tmp_path):
    poise.run(poise.Sorn(20), 1200, progress=True)
    poise.run(poise.Sorn(20), 1300, progress=True, to=tmp_path / "run")
    poise.resume(tmp_path / "run", 1400, progress=True)
    poise.sweep("sorn", n_exc=20, steps=10, out=tmp_path / "sweep", workers=1, progress=True)
    shown = re.findall(r"[\d,]+ of [\d,]+ \w+", capsys.readouterr().err)
    assert {*shown} >= {*(f"1,{k}00 of 1,{k}00 steps" for k in (2, 3, 4)), "1 of 1 jobs"}


def test_at_a_prompt_a_long_call_shows_a_bar_and_a_short_one_none(capsys, monkeypatch):
    monkeypatch.setattr("sys.ps1", ">>> ", raising=False)
    for patience, is_shown in ((600, False), (0, True)):
        monkeypatch.setattr("poise.core.progress._PATIENCE_SECONDS", patience)
        poise.perturb(poise.Sorn(20), snapshots=3, flips=2, drift=0)
        assert ("2,200 of 2,200 steps" in capsys.readouterr().err) == is_shown
