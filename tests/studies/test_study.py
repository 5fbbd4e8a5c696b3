"""From a sheet to a table, and what a rerun does."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import poise
from poise.analysis import assess


def spikes_of(timescale, seed, units=12, seconds=40):
    rng = np.random.default_rng(seed)
    m = np.exp(-0.004 / timescale)
    shared = poise.analysis.controls.branching(
        250 * seconds, m, units=10**7, drive=10 * (1 - m), seed=seed
    )
    steps = np.repeat(np.arange(shared.size), rng.poisson(units * 0.01 * shared))
    return {
        "time_s": 0.004 * (steps + rng.random(steps.size)),
        "unit": rng.integers(units, size=steps.size),
    }


@pytest.fixture(scope="module")
def sheet(tmp_path_factory):
    """Four animals a group. Those with the drug have a fifth of the timescale, and more units."""
    folder = tmp_path_factory.mktemp("sheet")
    rows = []
    for n in range(8):
        np.savez(folder / f"r{n}.npz", **(spikes_of(0.1, n) if n < 4 else spikes_of(0.02, n, 24)))
        rows.append(
            {"file": f"r{n}.npz", "Group": "control" if n < 4 else "drug", "animal": f"a{n}"}
        )
    pd.DataFrame(rows).to_csv(folder / "sheet.csv", index=False)
    return folder / "sheet.csv"


@pytest.fixture(scope="module")
def first(sheet):
    return poise.study(sheet, by="group", out=sheet.parent / "out", reports=False)


def test_rows_share_their_settings_and_have_the_measures_of_assess(sheet, first):
    table, shared = pd.read_csv(first.report.path.with_name("table.csv")), first.settings
    assert table.columns[:3].tolist() == ["file", "Group", "animal"]
    assert set(table["bin_width_s"]) == {shared.bin_width} and set(table["size_max"]) == {
        shared.size_range[1]
    }
    spikes = poise.read_spikes(sheet.with_name("r5.npz"))
    alone = assess(
        spikes,
        bin_width=shared.bin_width,
        size_range=shared.size_range,
        duration_range=shared.duration_range,
    )
    row = table.iloc[5]
    assert {
        name: None if pd.isna(row[name]) else row[name] for name in alone.measures
    } == pytest.approx(alone.measures)
    assert (row["regime"], row["verdict"]) == (alone.regime, assess(spikes).verdict)


def test_a_difference_has_the_subjects_as_its_sample_and_names_what_goes_with_it(first):
    found = next(each for each in first.differences if each.measure == "timescale")
    assert found.low < 0.2 < found.high < 1 and found.subjects == (4, 4)
    assert found.p == found.least_p == pytest.approx(2 / 70) and found.goes_with == ("units",)
    assert first.report.findings[0].startswith("Timescale is lower in drug than in control")
    assert "column animal" in first.report.findings[-1]
    assert (first.report.path.parent / "figures/timescale.pdf").read_bytes().startswith(b"%PDF")


def test_a_rerun_keeps_its_settings_and_does_only_what_is_new_or_changed(sheet, first, tmp_path):
    out = shutil.copytree(sheet.parent / "out", tmp_path / "out")
    frame = pd.read_csv(sheet).assign(file=lambda f: [sheet.with_name(name) for name in f["file"]])
    np.savez(new := tmp_path / "new.npz", **spikes_of(0.02, 9, 60))
    more = pd.concat([frame, pd.DataFrame({"file": [new] * 9, "Group": "other", "animal": "b"})])
    again = poise.study(more, by="Group", out=out, reports=False)
    assert (again.skipped, again.settings) == (8, first.settings)
    assert "kept from this folder's last run" in str(again)
    np.savez(new, **spikes_of(0.02, 10, 60))
    changed = poise.study(more, by="Group", out=out, reports=False)
    assert (
        changed.skipped == 8 and changed.table["spikes"].iloc[-1] != again.table["spikes"].iloc[-1]
    )
    afresh = poise.study(more, by="Group", out=out, reports=False, afresh=True)
    assert afresh.skipped == 0 and afresh.settings.bin_width < first.settings.bin_width


def test_units_and_length_can_be_matched(sheet, tmp_path):
    found = poise.study(
        sheet, by="Group", out=tmp_path, reports=False, match_units="least", match_length="30s"
    )
    assert set(found.table["units"]) == {12} and found.table["length"].tolist() == pytest.approx(
        [30] * 8
    )


def test_wells_stretches_and_bad_files_are_rows_and_text_stays_text(cli, write, tmp_path):
    plate = spikes_of(0.05, 1)
    electrodes = [f"A{unit % 2 + 1}_1{unit % 10}" for unit in plate["unit"]]
    pd.DataFrame({"Time (s)": plate["time_s"], "Electrode": electrodes}).to_csv(
        tmp_path / "p.csv", index=False
    )
    sheet = write(
        "My study\n\nFile;Well;Start (min);dose;regime;note\n"
        "p.csv;a01;;0,5;x;=1+1\n;;;;;\np.csv;A2;0,25;2;x;<b>$\\frac$\nmissing.csv;;;2;x;c\n",
        "sheet.csv",
    )
    code, out, _ = cli(
        "study",
        sheet,
        "--by",
        "note",
        "--along",
        "dose",
        "--out",
        tmp_path / "o",
        "--figures",
        "svg",
    )
    table = pd.read_csv(tmp_path / "o/table.csv")
    assert code == 1 and "no such file" in " ".join(out.split())
    assert "no such file" in table["error"][2]
    assert table["dose"].tolist() == [0.5, 2, 2] and table["note"][0] == "'=1+1"
    assert table["length"][:2].tolist() == pytest.approx([40, 25], abs=0.1) and set(
        table["sheet_regime"]
    ) == {"x"}
    page = (tmp_path / "o/report.html").read_text()
    assert "<b>" not in page and f'href="{table["report"][1]}"' in page
    assert "p.csv A2" in (tmp_path / "o" / table["report"][1]).read_text()


def test_a_well_that_is_followed_over_days_is_one_subject(tmp_path):
    for day in (7, 14):
        plate = spikes_of(0.05, day, seconds=15)
        np.savez(tmp_path / f"{day}.npz", **plate, well=np.array([*"ABCD"])[plate["unit"] % 4])
    rows = [(tmp_path / f"{day}.npz", well, day, well < "C") for day in (7, 14) for well in "ABCD"]
    sheet = pd.DataFrame(rows, columns=["file", "well", "day", "drug"])
    found = poise.study(sheet, by="drug", along="day", out=tmp_path / "o", reports=False)
    assert {each.subjects for each in found.differences if each.measure == "d2"} == {(4,), (2, 2)}


def test_a_workbook_reads_as_its_csv(sheet, first, tmp_path):
    frame = pd.read_csv(sheet).assign(
        file=lambda f: [str(sheet.with_name(name)) for name in f["file"]]
    )
    frame.to_excel(tmp_path / "sheet.xlsx", index=False, startrow=2, startcol=1)
    out = shutil.copytree(sheet.parent / "out", tmp_path / "out")
    assert (
        poise.study(tmp_path / "sheet.xlsx", by="Group", out=out, reports=False).differences[0]
        == first.differences[0]
    )


@pytest.mark.parametrize(
    ("content", "keywords", "message"),
    [
        ("name,age\na,1\n", {}, "a column called file"),
        ("file,age\n", {}, "0 rows"),
        ("file,age,Age\na,1,2\n", {}, "two columns"),
        ("file,age\na,1\n", {"by": "aeg"}, "Did you mean 'age'"),
        ("file,age\na,1\n", {"bin": 1}, "Unknown setting 'bin'"),
        ("file,age\na,1\n", {"every": "1s"}, r"Give window \(--window\)"),
    ],
)
def test_a_bad_sheet_or_setting_is_refused_before_any_work(
    write, tmp_path, content, keywords, message
):
    with pytest.raises(poise.InputError, match=message):
        poise.study(write(content), out=tmp_path / "out", **keywords)
    assert not (tmp_path / "out").exists()


def test_an_edited_table_is_not_overwritten(sheet, write, tmp_path):
    table = write("mine", "table.csv")
    with pytest.raises(poise.InputError, match="would be overwritten"):
        poise.study(sheet, out=tmp_path)
    assert table.read_text() == "mine"


def test_epochs_pool_their_segments_and_windows_follow_time(cli, write, tmp_path):
    slow, fast = spikes_of(0.1, 1, seconds=60), spikes_of(0.015, 2, seconds=30)
    times = np.append(slow["time_s"] + 30 * (slow["time_s"] > 30), fast["time_s"] + 30)
    np.savez(path := tmp_path / "a.npz", time_s=times, unit=np.append(slow["unit"], fast["unit"]))
    epochs = write(
        "Start (s)\tEnd (s)\tState\n0\t30\tRest\n30\t1min\trun\n60\t90\trest\n", "epochs.tsv"
    )
    rest, run = json.loads(cli("analyze", path, "--epochs", epochs, "--json")[1])["recordings"]
    alone = assess(poise.read_spikes(path).select(intervals=[(0, 30), (60, 90)]))
    assert (rest["epoch"], rest["measures"]["timescale"]) == ("Rest", alone.measures["timescale"])
    assert (run["regime"], run["bin_width"]) == ("damped", rest["bin_width"])
    cli("analyze", path, "--window", "30s", "--every", "15s", "--out", tmp_path / "o")
    table = pd.read_csv(tmp_path / "o/table.csv")
    assert table["window_start"].tolist() == pytest.approx([0, 15, 30, 45, 60], abs=0.1)
    assert table["timescale"].idxmin() == 2


def test_a_batch_shares_its_bin_and_keeps_each_verdict(cli, sheet):
    files = [sheet.with_name(f"r{n}.npz") for n in (0, 5)]
    found = json.loads(cli("analyze", *files, "--json")[1])
    assert {each["bin_width"] for each in found["recordings"]} == {found["settings"]["bin_width"]}
    assert [each["verdict"] for each in found["recordings"]] == [
        assess(poise.read_spikes(file)).verdict for file in files
    ]


def test_the_public_cultures_show_their_development(public_data, tmp_path):
    found = poise.study(
        public_data / "cultures/cultures.csv",
        by="region",
        along="age",
        subject="culture",
        out=tmp_path,
        reports=False,
    )
    trend, _, bursting = found.report.findings[:3]
    assert trend.startswith("Timescale falls with age, in 6 of 6")
    assert "higher in hippocampus" in bursting and "cannot give p below 0.1" in bursting


def test_a_users_layout_and_measure_reach_the_workers(tmp_path):
    (tmp_path / "mine.py").write_text(
        "import numpy, poise\n"
        "@poise.layout('Rig', lambda source: source.suffix == '.rig')\n"
        "def read(source):\n"
        "    return poise.Spikes(numpy.loadtxt(source.path) / 7)\n"
        "@poise.measure()\n"
        "def last(found):\n"
        "    return found.data.times[-1]\n"
    )
    np.savetxt(tmp_path / "a.rig", np.arange(1.0, 71))
    (tmp_path / "sheet.csv").write_text("file\na.rig\n")
    command = [
        "-m",
        "poise",
        "study",
        "sheet.csv",
        "--import",
        "mine.py",
        "--out",
        "o",
        "--no-reports",
        "--workers",
        "1",
    ]
    subprocess.run([sys.executable, *command], cwd=tmp_path, check=True)
    assert pd.read_csv(tmp_path / "o/table.csv")["last"].tolist() == [10]


def test_a_typed_setting_holds_for_runs_and_is_asked_about_for_counts_without_a_bin(cli, tmp_path):
    poise.run(poise.Sorn(50, seed=1), 3000, to=tmp_path / "run")
    np.save(counts := tmp_path / "counts.npy", np.arange(3000) * 7 % 5)
    found = json.loads(cli("analyze", tmp_path / "run", counts, "--threshold", 3, "--json")[1])
    assert [each["threshold"] for each in found["recordings"]] == [3, 3]
    assert "--data-bin" in cli("analyze", counts, counts, "--bin-width", "4ms", "--json")[2]


def test_a_readers_question_names_its_keyword_for_python(write, tmp_path):
    sheet = pd.DataFrame({"file": [write("time\n100\n2500\n7000\n9000\n")]})
    with pytest.raises(poise.InputError, match="In Python, --time-unit is time_unit="):
        poise.study(sheet, out=tmp_path / "out", workers=1)
