"""A wheel and a git URL each install outside the checkout, without extras, and do the main job."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def call(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    call(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, ROOT)
    return {"wheel": next(folder.glob("*.whl")), "git": f"git+{ROOT.as_uri()}"}


def install(version, source, folder):
    python = shutil.which(f"python{version}")
    if not python or subprocess.run([python, "-V"], capture_output=True).returncode:
        pytest.skip(f"python{version} is not on the PATH")
    call(python, "-m", "venv", folder)
    call(folder / "bin" / "python", "-m", "pip", "install", source)
    return folder / "bin" / "poise"


@pytest.mark.parametrize("source", ["wheel", "git"])
@pytest.mark.parametrize("version", ["3.11", "3.13"])
def test_the_main_job_runs(version, source, sources, tmp_path):
    poise = install(version, sources[source], tmp_path / "venv")
    summary = json.loads(call(poise, "run", "sorn", "--seed", 1, "--json", cwd=tmp_path))
    print(f"\n{version}, {source}: {summary['avalanches']} avalanches, {summary['size']}")
    assert summary["stop"] == 5_000_000 and summary["mean_activity"] == pytest.approx(20, abs=0.01)
    assert list(tmp_path.glob("runs/*/report.html"))
    lab = subprocess.run([poise, "lab"], capture_output=True, text=True)
    assert lab.returncode == 1 and 'pip install ".[lab]"' in lab.stderr


def test_it_runs_from_a_read_only_place_without_a_home(sources, tmp_path):
    venv = tmp_path / "venv"
    poise = install("3.11", sources["wheel"], venv)
    if subprocess.run(["mount", "--bind", "-o", "ro", venv, venv], capture_output=True).returncode:
        pytest.skip("a read-only mount takes root")
    try:
        environment = {"PATH": os.environ["PATH"], "HOME": str(venv / "no-home")}
        flags = ["--steps", 20_000, "--json"]
        summary = json.loads(call(poise, "run", "sorn", *flags, cwd=tmp_path, env=environment))
    finally:
        call("umount", venv)
    assert summary["finished"] and not list(venv.rglob("*.nbi"))


SPIKES = "import numpy as np, poise; t = np.arange(3000) / 10; s = poise.Spikes(t, t % 1 > 0.5); "
JOBS = {
    "nwb": SPIKES + "assert poise.readers.read_recording(s.save('a.nwb')).times.size == 3000",
    "neo": SPIKES + "import neo; assert poise.as_data([neo.SpikeTrain(t, 300, 'ms')]).stop < 0.31",
    "signals": (
        "import mne, numpy as np, poise; x = np.random.default_rng(0).normal(size=(2, 9000)); "
        "mne.io.RawArray(x, mne.create_info(2, 100, 'eeg')).save('a_raw.fif'); "
        "assert poise.readers.read_recording('a_raw.fif').rate == 100"
    ),
    "graphs": "import networkx, poise; poise.Sorn(9, allowed_ee=networkx.path_graph(9))",
    "keras": "import numpy as np; from poise.keras_layer import CriticalLayer as L; L()(np.eye(4))",
    "sklearn": "from poise.reservoir import SornReservoir as R; R().fit_transform([[0, 1]] * 9)",
    "cluster": (
        "import distributed, poise; cluster = distributed.LocalCluster(1, dashboard_address=None); "
        "poise.sweep('sorn', steps=999, scheduler=cluster.scheduler_address, out='a')"
    ),
    "lab": "import poise.lab.server",
}


@pytest.mark.parametrize("extra", JOBS)
def test_each_extra_alone_does_its_main_job(extra, sources, tmp_path):
    poise = install("3.11", f"{sources['wheel']}[{extra}]", tmp_path / "venv")
    call(poise.with_name("python"), "-c", JOBS[extra], cwd=tmp_path)
