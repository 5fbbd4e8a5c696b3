"""The flags that choose a part of the data, the step, the bin and the fit ranges."""

import json
import re

import numpy as np
import pytest

import poise
from poise.analysis import assess, controls


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("settings"), np.random.default_rng(0)
    counts = controls.branching(60_000, units=500, seed=1)
    times = 100 + 0.004 * (np.repeat(np.arange(counts.size), counts) + rng.random(counts.sum()))
    np.savez(folder / "spikes.npz", times=times, units=rng.integers(8, size=times.size))
    np.savez(folder / "counts.npz", counts=counts)
    return folder


@pytest.fixture
def analyze(cli):
    def run(*arguments):
        status, output, errors = cli("analyze", *arguments, "--json")
        return json.loads(output) if status == 0 else errors

    return run


def test_flags_give_what_python_gives(analyze, files):
    flags = "--start 2min --stop 300 --units 1,2 5 --step 8ms --drift 30 --max-lag 160ms"
    ranges = "--bin-width 0.01 --size-range 2 40 --duration-range 2 12"
    summary = analyze(files / "spikes.npz", *flags.split(), *ranges.split())
    part = poise.read_spikes(files / "spikes.npz").select(120, 300, units=[1, 2, 5])
    settings = {"step": 0.008, "drift": 30, "max_lag": 0.16, "bin_width": 0.01}
    found = assess(part, **settings, size_range=(2, 40), duration_range=(2, 12))
    assert summary["measures"] == found.measures
    assert (summary["regime"], summary["segments"]) == (found.regime, [[120, 300]])
    assert (summary["units"], found.branching.lags[-1], found.size_fit.xmax) == (3, 20, 40)


def test_the_stated_bin_reproduces_the_report(analyze, files):
    first = analyze(files / "spikes.npz")
    stated = re.search(r"pooled in [\d,]+ bins of ([\d.]+ ms)", first["methods"])[1]
    assert analyze(files / "spikes.npz", "--bin-width", stated)["measures"] == first["measures"]


def test_the_bin_width_merges_counts_whose_own_bin_is_stated(analyze, files):
    merged = analyze(files / "counts.npz", "--data-bin", "10ms", "--bin-width", "40ms")
    assert (merged["steps"], merged["bin_width"]) == (15_000, 0.04)


@pytest.mark.parametrize(
    ("name", "flags", "message"),
    [
        ("counts.npz", "--bin-width 40ms", "--data-bin"),
        ("counts.npz", "--start 10s", "--data-bin"),
        ("counts.npz", "--units 1", "summed over units"),
        ("spikes.npz", "--units 9", "no unit '9'"),
        ("spikes.npz", "--stop 50", "Nothing was observed"),
        ("spikes.npz", "--step fast", "--step must be a time"),
    ],
)
def test_a_setting_that_cannot_apply_is_refused_with_its_cause(
    analyze, files, name, flags, message
):
    assert message in analyze(files / name, *flags.split())


def test_a_part_of_a_run_is_judged_by_its_activity(analyze, tmp_path):
    poise.run(poise.Sorn(n_exc=50, seed=1), 9000, to=tmp_path / "run")
    summary = analyze(tmp_path / "run", "--start", "3000", "--stop", "8000")
    assert (summary["segments"], summary["perturbation"]) == ([[3000, 8000]], None)
