"""`poise analyze`."""

import csv
import json

import numpy as np
import pytest

from poise.analysis import assess, assess_spikes
from poise.core.spreadsheet import as_csv

RNG = np.random.default_rng(0)
TIMES, UNITS = np.sort(RNG.uniform(0, 100, 20_000)), RNG.integers(8, size=20_000)
SPIKES = "time_s,unit\n" + "".join(f"{t},{u}\n" for t, u in zip(TIMES, UNITS, strict=True))
COUNTS = RNG.poisson(1.0, 20_000)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_json_is_alone_and_out_still_gets_the_report(cli, write, tmp_path):
    path = write(SPIKES, "<b>rat.csv")
    code, out, _ = cli("analyze", path, "--json", "--out", "report", "--bin-width", "4ms")
    numbers, expected = json.loads(out), assess_spikes(TIMES, UNITS, bin_width=0.004)
    assert (code, numbers["verdict"], numbers["reasons"]) == (0, expected.verdict, expected.reasons)
    assert (numbers["bin_width"], numbers["units"], numbers["spikes"]) == (0.004, 8, 20_000)
    assert numbers == json.loads((tmp_path / "report" / "summary.json").read_text())
    page = (tmp_path / "report" / "report.html").read_text()
    assert "&lt;b&gt;rat.csv" in page
    assert "<b>rat" not in page


def test_counts_get_the_verdict_of_assess(cli, tmp_path):
    np.save("counts.npy", COUNTS)
    assert (
        json.loads(cli("analyze", "counts.npy", "--json")[1])["verdict"] == assess(COUNTS).verdict
    )
    assert [path.name for path in tmp_path.iterdir()] == ["counts.npy"]


def test_several_files_give_one_table_in_which_names_stay_text(cli, write, tmp_path):
    (tmp_path / "day").mkdir()
    write(SPIKES, "day/=1+1 $x_$<i>.csv")
    write("time_s,unit\n0.1,1\nabc,2\n0.3,1\n", "day/broken.csv")
    np.save("day/counts.npy", COUNTS)
    code, out, err = cli("analyze", "day")
    assert (code, "1 of 3" in err, "Line 3" in err, "counts.npy" in out) == (1, True, True, True)
    with (tmp_path / "day-report" / "table.csv").open(encoding="utf-8-sig") as file:
        rows = [(row["name"], row["verdict"]) for row in csv.DictReader(file)]
    assert rows == [
        ("'=1+1 $x_$<i>.csv", assess_spikes(TIMES).verdict),
        ("broken.csv", ""),
        ("counts.npy", assess(COUNTS).verdict),
    ]
    assert "<i>" not in (tmp_path / "day-report" / "report.html").read_text()


def test_a_plate_gives_a_row_for_each_well(cli, write):
    rows = "".join(f"{t},A{u % 2 + 1}_1{u}\n" for t, u in zip(TIMES, UNITS, strict=True))
    path = write("Time (s),Electrode\n" + rows + "0.5,B1_11\n")
    wells = json.loads(cli("analyze", path, "--json")[1])["recordings"]
    assert [(well["name"], well["units"]) for well in wells] == [("A1", 4), ("A2", 4), ("B1", 1)]
    assert wells[2]["verdict"] == "insufficient-data"
    alone = json.loads(cli("analyze", path, "--json", "--well", "a2")[1])
    assert alone["reasons"] == wells[1]["reasons"]


def test_every_well_of_the_public_plate_gets_a_verdict(cli, public_data):
    code, out, _ = cli("analyze", next(public_data.glob("recordings/*.csv.gz")), "--json")
    assert (code, sum(bool(well["verdict"]) for well in json.loads(out)["recordings"])) == (0, 20)


def test_a_run_is_analysed_and_its_own_report_is_kept(cli, tmp_path):
    cli("run", "sorn", "--steps", 3000, "--seed", 1, "--out", "run")
    before = {path: path.read_bytes() for path in (tmp_path / "run").iterdir()}
    code, out, _ = cli("analyze", "run", "--json")
    assert (code, "verdict" in json.loads(out)) == (0, True)
    assert "would be overwritten" in cli("analyze", "run", "--out", "run")[2]
    assert {path: path.read_bytes() for path in (tmp_path / "run").iterdir()} == before


def test_a_users_file_is_not_overwritten(cli, write):
    mine = write("mine", "report.html")
    assert "would be overwritten" in cli("analyze", write(SPIKES), "--out", ".")[2]
    table = mine.rename("table.csv")
    assert "would be overwritten" in cli("analyze", *[write(SPIKES)] * 2, "--out", ".")[2]
    assert table.read_text() == "mine"


@pytest.mark.parametrize(
    ("content", "flags", "message"),
    [
        (SPIKES + "5e9,1\n", [], "stray"),
        (SPIKES + "5e9,1\n", ["--bin-width", "0.004"], "stray"),
        (SPIKES, ["--bin-width", "-1"], "--bin-width must be"),
        (SPIKES, ["--threshold", "nan"], "threshold"),
        ("", [], "empty"),
    ],
    ids=["stray", "stray in given bins", "bin width", "threshold", "empty"],
)
def test_bad_input_gives_one_message_and_no_report(cli, write, tmp_path, content, flags, message):
    code, out, err = cli("analyze", write(content), *flags)
    assert (code, out, len(list(tmp_path.iterdir()))) == (1, "", 1)
    assert message in err


def test_a_spreadsheet_gets_formulas_as_text_and_numbers_as_numbers():
    content = as_csv(["@a", "b"], [["\t=A1", -1.5], ["x;=A1", float("nan")]])
    assert content.decode("utf-8-sig") == '"\'@a","b"\r\n"\'\t=A1",-1.5\r\n"x;=A1",""\r\n'
