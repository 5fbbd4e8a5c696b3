"""poise hopfield, and poise draw where it cannot open a window."""

import json
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from poise.hopfield import glyphs, load_memory


@pytest.fixture(autouse=True)
def letters(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("letters").mkdir()
    for name, ink in zip("ABC", glyphs("ABC", 16), strict=True):
        Image.fromarray(~ink).save(f"letters/{name}.png")


def brightness(path):
    return np.asarray(Image.open(path).convert("L"))


@pytest.mark.parametrize("rule", ["mpf", "modern"])
def test_a_noisy_image_is_restored_with_a_sheet(cli, rule):
    assert cli("hopfield", "learn", "letters", "--rule", rule)[0] == 0
    code, out, _ = cli("hopfield", "recall", "memory.npz", "letters/B.png", "--noise=.2", "--json")
    (result,) = json.loads(out)
    assert code == 0 and result["outcome"]["names"] == ["B"]
    assert np.array_equal(brightness(result["restored"]), brightness("letters/B.png"))
    assert brightness(result["sheet"]).std() > 0


def test_learn_reports_stability_and_adds_at_the_memorys_size(cli):
    assert "A  stable, tolerates" in cli("hopfield", "learn", "letters")[1]
    Image.fromarray(~glyphs("A", 64)[0]).save("A.png")
    assert "A-2 is the same as A" in cli("hopfield", "learn", "A.png", "--add")[1]
    assert load_memory("memory.npz").names == ("A", "B", "C", "A-2")


def test_a_text_cue_with_hidden_cells_and_a_path_for_a_title_stays_in_the_folder(cli):
    cli("hopfield", "learn", "letters", "--size", "8")
    rows = ["".join(".#"[int(cell)] for cell in row) for row in glyphs("C")[0][:4]]
    grid = "\n".join(rows + ["?" * 8] * 4)
    Path("cues.txt").write_text(f"../up $x\n{grid}\n\n{grid}")
    _, out, _ = cli("hopfield", "recall", "memory.npz", "cues.txt", "--clamp")
    assert out.count("memory C") == 2 and len(list(Path("recalled").iterdir())) == 4


def test_no_command_replaces_a_file_unasked(cli):
    def times_written():
        return {path: path.stat().st_mtime_ns for path in Path().rglob("*") if path.is_file()}

    for command in (
        ["learn", "letters"],
        ["recall", "memory.npz", "letters/A.png"],
        ["capacity", "--n", 20, "--rules", "hebb", "--loads", 0.1],
    ):
        assert cli("hopfield", *command)[0] == 0
        before = times_written()
        code, _, err = cli("hopfield", *command)
        assert code == 1 and "--overwrite" in err and times_written() == before


def test_different_sizes_are_named_and_can_be_scaled(cli):
    Image.fromarray(~glyphs("D", (20, 30))[0]).save("letters/D.png")
    code, _, err = cli("hopfield", "learn", "letters")
    assert code == 1 and "D.png is 20×30" in err and "--size" in err
    assert cli("hopfield", "learn", "letters", "--size", "12x16")[0] == 0
    assert load_memory("memory.npz").shape == (12, 16)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["hopfield", "learn", "absent"], "absent does not exist"),
        (["hopfield", "learn", "letters", "--rule", "storky"], "storkey"),
        (["hopfield", "learn", "letters", "--size", "9999"], "at most"),
        (["hopfield", "recall", "letters/A.png", "letters"], "no saved memory"),
        (["hopfield", "capacity", "--noise", "5"], "from 0 to 1"),
        (["draw", "--size", "1"], "size"),
    ],
)
def test_a_mistake_gives_one_message(cli, arguments, message):
    code, _, err = cli(*arguments)
    assert code == 1 and message in err


def test_capacity_writes_the_figure_and_its_numbers(cli):
    cli("hopfield", "capacity", "--n", 60, "--rules", "hebb", "projection", "--loads", 0.05, 0.5)
    curves = json.loads(Path("capacity/capacity.json").read_text())["curves"]
    stable = {curve["rule"]: np.mean(curve["stable"][1]) for curve in curves}
    assert stable["hebb"] < 0.1 and stable["projection"] == 1
    assert brightness("capacity/capacity.png").std() > 0


def test_without_tk_the_window_says_what_to_install(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "tkinter", None)
    monkeypatch.delitem(sys.modules, "poise.board.window", raising=False)
    code, _, err = cli("draw")
    assert code == 1 and "python3-tk" in err


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_without_a_display_the_window_says_what_to_do(cli, monkeypatch):
    pytest.importorskip("tkinter")
    monkeypatch.delenv("DISPLAY", raising=False)
    code, _, err = cli("draw")
    assert code == 1 and "ssh -X" in err
