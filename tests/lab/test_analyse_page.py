import json
import runpy

import numpy as np
import pandas as pd
import pytest
from lab_process import (
    cells,
    choose,
    click,
    download,
    exported,
    pause,
    place,
    step_shown,
    swipe,
    upload,
)
from playwright.sync_api import expect
from waiting import until

import poise
from poise.lab.analysing.questions import in_plain_words


def spike_file(path, seconds, header="time (s)", scale=1, wells=("",)):
    rng = np.random.default_rng(0)
    times = np.linspace(0, seconds, 3000) + rng.uniform(0, 0.01, 3000)
    names = [f"{well}{electrode}" for well in wells for electrode in (11, 12, 13)]
    pd.DataFrame({header: scale * times, "electrode": rng.choice(names, 3000)}).to_csv(
        path, index=False
    )
    return path


@pytest.fixture
def page(visit):
    return visit("/analyse")


def test_a_question_is_asked_in_place_and_its_answer_stays_with_its_file(page, tmp_path):
    status = page.get_by_role("status")
    expect(status).to_contain_text("Verdict: critical")
    upload(page, "Upload recordings", spike_file(tmp_path / "a.csv", 600, "time", 1000))
    expect(status).to_contain_text("have no unit")
    assert "--" not in status.inner_text() and page.locator(".questions .q-field").count() == 2
    choose(page, "Unit of the times", "milliseconds")
    page.locator(".questions button").click()
    expect(status).to_contain_text("in 600.0 s")
    page.get_by_label("Stop in seconds").fill("250")
    page.locator(".questions button").click()
    expect(status).to_contain_text("in 250.0 s")
    upload(page, "Upload recordings", spike_file(tmp_path / "b.csv", 200, "time"))
    expect(status).to_contain_text("in 200.0 s")
    expect(page.locator(".questions")).to_be_hidden()

    upload(page, "Upload recordings", tmp_path / "a.csv", tmp_path / "b.csv")
    choose(page, "Unit of the times", "milliseconds")
    page.locator(".questions button").click()
    expect(status).to_contain_text("Each recording was analysed")
    script = download(page, "Python", tmp_path).read_text()
    assert "{'file': 'a.csv', 'time_unit': 'ms'}, {'file': 'b.csv'}" in script


def test_every_try_gets_a_row_and_a_report_and_no_history(page, tmp_path, monkeypatch):
    rows, history = page.locator("tbody tr"), page.evaluate("history.length")
    upload(page, "Upload recordings", spike_file(tmp_path / "plate.csv", 60, wells=("A1_", "B2_")))
    expect(page.get_by_role("status")).to_contain_text("plate.csv A1")
    for threshold in "123":
        page.get_by_label("Threshold").fill(threshold)
        page.keyboard.press("Enter")
    assert "activity above 3" in download(page, "Download report", tmp_path).read_text()
    choose(page, "Well", "B2")
    expect(rows).to_have_count(5)
    page.get_by_label("Threshold").fill("")
    expect(page.locator("iframe")).to_be_attached()
    swipe(page, place(page, "course", 0.3, 0.3), place(page, "course", 0.8, 0.3))
    expect(rows).to_have_count(6)
    monkeypatch.chdir(tmp_path)
    script, folder = exported(page, tmp_path, "Folder")
    found, summary = script["found"].assessment, json.loads((folder / "summary.json").read_text())
    assert 25 < found.data.duration < 35 and found.scaling.count == summary["avalanches"]
    assert page.evaluate("history.length") == history and cells(page, "units").shape[0] == 3
    page.get_by_label("Bin width in ms").fill("-4")
    click(page, "Analyse")
    expect(page.locator(".problem")).to_have_text("Bin width in ms must be 0.01 or more.")


def test_a_run_keeps_its_warnings_by_path_and_as_the_labs_own_zip(
    visit, page, tmp_path, monkeypatch
):
    status, path = page.get_by_role("status"), page.get_by_label("Path on this computer")
    poise.run(poise.Sorn(50, seed=1), 5000, to=tmp_path / "my run")
    path.fill(f'"{tmp_path}/my run"')
    click(page, "Open the path")
    expect(status).to_contain_text("too short to have left")
    path.fill("~runs/x")
    click(page, "Open the path")
    expect(page.locator(".problem")).to_contain_text("no such file")
    expect(status).to_contain_text("too short to have left")
    other = visit("/rewiring")
    until(lambda: step_shown(other) > 5000)
    pause(other)
    upload(page, "Upload recordings", download(other, "Run folder", tmp_path))
    expect(status).to_contain_text("The network has not settled.")
    monkeypatch.chdir(tmp_path)
    assert runpy.run_path(download(page, "Python", tmp_path))["found"].warnings


def test_a_dropped_sheet_with_its_files_is_a_study(page, tmp_path):
    files = {f"{name}.csv": spike_file(tmp_path / "one", 30).read_text() for name in "ab"}
    files["sheet.csv"] = "file,drug\nday 1/a.csv,no\nday 2/b.csv,yes"
    page.evaluate(
        """files => {
          const dataTransfer = new DataTransfer();
          for (const name in files) dataTransfer.items.add(new File([files[name]], name));
          document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
        }""",
        files,
    )
    expect(page.get_by_role("status")).to_contain_text("A study of 2 recordings")
    choose(page, "Compare by", "drug")
    click(page, "Analyse")
    assert "by='drug'" in download(page, "Python", tmp_path).read_text()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    upload(page, "Upload recordings", tmp_path / "sheet.csv", tmp_path / "a.csv")
    expect(page.get_by_role("status")).to_contain_text("came without b.csv")


def test_a_signal_is_asked_for_its_rate_and_a_bad_file_is_named(page, tmp_path):
    status = page.get_by_role("status")
    (tmp_path / "<i>empty.csv").write_text("time,unit\n")
    upload(page, "Upload recordings", tmp_path / "<i>empty.csv")
    expect(status.locator(".warning")).to_contain_text("<i>empty.csv: ")
    np.save(tmp_path / "lfp.npy", np.random.default_rng(0).normal(size=(3, 8000)))
    upload(page, "Upload recordings", tmp_path / "lfp.npy")
    page.locator(".questions").get_by_label("Samples a second").fill("200")
    page.locator(".questions button").click()
    expect(page.get_by_label("Event threshold in SD")).to_be_visible()
    expect(page.locator("thead")).to_contain_text("Events")


def test_a_message_loses_the_flags_that_the_page_asks_for():
    said = in_plain_words("It has the columns a, b. Choose one with --column.")
    assert said == "It has the columns a, b."
    said = in_plain_words("Its times have 1 units, and --time-unit says 9. Leave that flag out.")
    assert said == "Its times have 1 units, and “Unit of the times” says 9. Leave that answer out."


def test_a_keyword_with_its_flag_becomes_the_pages_field():
    assert in_plain_words("subject= (--subject) names it.") == "“Column of the subjects” names it."


def test_an_unreadable_upload_leaves_the_result_that_was_shown(page, tmp_path):
    status = page.get_by_role("status")
    upload(page, "Upload recordings", spike_file(tmp_path / "good.csv", 200))
    expect(status).to_contain_text("in 200.0 s")
    (tmp_path / "bad.csv").write_text("no numbers here\n")
    upload(page, "Upload recordings", tmp_path / "bad.csv")
    expect(status.locator(".warning").first).to_contain_text("bad.csv: ")
    expect(status.locator(".heading")).to_have_text("good.csv")
    expect(status).to_contain_text("in 200.0 s")
    assert "'good.csv'" in download(page, "Python", tmp_path).read_text()
