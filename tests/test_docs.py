"""Every snippet of the manual runs, page by page, in an empty folder with a few sample files."""

import doctest
import importlib
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from readers.files import hdf5, nwb

import poise
from poise import analysis, hopfield
from poise.cli import app
from poise.readers import layouts

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
"""The tutorials run in `make docs`."""
# These wait for a person or take minutes, and have tests of their own; here they are only parsed.
PARSED_ONLY = ("poise lab", "poise draw", "poise hopfield capacity", "poise experiment avalanches")


def make_sample_files():
    rng = np.random.default_rng(0)
    sizes = pd.DataFrame({"size": analysis.sample_power_law(2.0, 300, discrete=True, seed=0)})
    sizes.to_csv("sizes.csv", index=False)
    sizes.assign(duration=1).to_excel("table.xlsx", index=False)
    times = np.sort(rng.uniform(0, 60, 3000))
    pd.DataFrame({"time (s)": times, "unit": rng.integers(5, size=3000)}).to_csv(
        "spikes.csv", index=False
    )
    electrodes = rng.choice(["A1_11", "B6_11", "B6_12"], 3000)
    pd.DataFrame({"Time (s)": times, "Electrode": electrodes}).to_csv(
        "plate_spike_list.csv", index=False
    )
    for day in (7, 14, 21):
        hdf5(f"day{day}.h5", {"spikes": times, "sCount": [3000]})
    Path("letters").mkdir()
    for name, cells in zip(
        ["letters/a.png", "letters/b.png", "scan.jpg"],
        hopfield.glyphs("ABA", (32, 32)),
        strict=True,
    ):
        Image.fromarray(np.where(cells, 0, 255).astype("u1")).save(name)
    Path("more.txt").write_text("\n".join(["#" * 16 + "." * 16] * 32))


def make_sample_signals():
    import mne

    samples = np.random.default_rng(0).normal(size=(4, 30_000))
    raw = mne.io.RawArray(samples * 1e-5, mne.create_info(4, 250, "eeg"), verbose="error")
    raw.export("rest.edf", verbose="error")
    np.save("lfp.npy", samples)
    Path("suite2p/plane0").mkdir(parents=True)
    np.save("suite2p/plane0/spks.npy", np.abs(samples[:, :3000]))
    np.save("suite2p/plane0/iscell.npy", np.ones((4, 2)))
    np.save("suite2p/plane0/ops.npy", {"fs": 7.5})


def make_sample_study():
    for name in ("sheet.csv", "cultures.csv"):
        Path(name).write_text("file,drug,culture,region,age\nday7.h5,no,A,x,7\nday14.h5,yes,B,y,14")
    times = np.sort(np.random.default_rng(0).uniform(0, 100, 3000))
    pd.DataFrame({"time (s)": times}).to_csv("rat.csv", index=False)
    Path("states.csv").write_text("start,stop,label\n0,50,wake\n50,100,sleep")
    with nwb("rat.nwb") as content:
        content.add_unit(spike_times=times)
        content.add_epoch(0.0, 100.0, ["wake"])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_snippets_run_and_links_lead_somewhere(page, cli, tmp_path, monkeypatch):
    text, namespace = page.read_text(encoding="utf-8"), {}
    monkeypatch.chdir(tmp_path)
    make_sample_files()
    if "rest.edf" in text:
        make_sample_signals()
    if "poise study" in text:
        make_sample_study()
    for language, code in re.findall(r"^```(\w*)\n(.*?)^```", text, re.DOTALL | re.MULTILINE):
        assert language in ("python", "toml", "sh", "text")
        if language == "python":
            exec(compile(code, page.name, "exec"), namespace)
        elif language == "toml":
            Path(code.split()[1]).write_text(code)
        elif language == "sh":
            for line in re.findall(r"^poise .*", code, re.MULTILINE):
                arguments = shlex.split(line, comments=True)[1:]
                if line.startswith(PARSED_ONLY):
                    app.parse_args(arguments, exit_on_error=False)
                else:
                    status, _, errors = cli(*arguments)
                    assert status == 0, f"{line}: {errors}"
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w-]", "", each.lower().replace(" ", "-")) for each in headings
            ]


@pytest.mark.parametrize("example", sorted(ROOT.glob("examples/*.py")), ids=lambda path: path.name)
def test_examples_run_and_show_something(example, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    printed = subprocess.check_output([sys.executable, example])
    assert printed or list(tmp_path.iterdir())


def test_the_parameter_page_is_that_of_the_declarations():
    maker = runpy.run_path(ROOT / "docs" / "make_parameters.py")
    assert maker["PAGE"].read_text(encoding="utf-8") == maker["page"](), "run make docs"


class AnyOutputUnlessStated(doctest.OutputChecker):
    def check_output(self, want, got, flags):
        return not want or super().check_output(want, got, flags)


@pytest.mark.parametrize(
    "source",
    [
        path
        for path in sorted(ROOT.glob("src/**/*.py"))
        if ">>> " in path.read_text(encoding="utf-8")
    ],
    ids=lambda path: f"{path.parent.name}/{path.name}",
)
def test_docstring_examples_run(source, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    module = importlib.import_module(
        ".".join(source.relative_to(ROOT / "src").with_suffix("").parts)
    )
    given = {"poise": poise, "stimuli": poise.stimuli, "net": poise.Sorn(20, seed=0)}
    runner = doctest.DocTestRunner(AnyOutputUnlessStated())
    for examples in doctest.DocTestFinder().find(module, extraglobs=given):
        runner.run(examples)
    assert runner.tries and not runner.failures


def test_every_dotted_name_in_the_manual_works_after_a_bare_import():
    text = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    names = sorted(set(re.findall(r"(?<![\w./])poise(?:\.[A-Za-z_]\w*)+", text)))
    assert {"poise.sweeps.run_jobs", "poise.board.Board", "poise.draws.uniform"} < set(names)
    # Each in a new process's state: importing one name must not be what provides another.
    script = (
        "import os, sys, numba, pandas, matplotlib.figure, scipy.sparse, poise\n"
        "for name in sys.argv[1:]:\n"
        "    if not os.fork():\n"
        "        eval(name), os._exit(0)\n"
        "    assert os.wait()[1] == 0, name"
    )
    by_parent = {name.rpartition(".")[0]: name for name in names}
    subprocess.run(
        [sys.executable, "-c", script, *by_parent.values(), "poise.plots.runs"], check=True
    )
    for name in names:
        eval(name)


def test_the_manual_lists_every_layout_and_measure():
    recordings, criticality = (
        (ROOT / "docs" / name).read_text(encoding="utf-8")
        for name in ("formats.md", "parameters.md")
    )
    assert all(f"| {each.name} | {each.about} |" in recordings for each in layouts.declared())
    assert all(f"`{each.name}`" in criticality for each in analysis.measures.declared())
