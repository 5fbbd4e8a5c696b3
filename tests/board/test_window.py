"""The real window on a virtual screen of its own, under real clicks and keys."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import ImageGrab

from poise.hopfield import glyphs, load_memory

pytestmark = pytest.mark.skipif(
    not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="needs Xvfb and xdotool"
)
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}


class User:
    def __init__(self, display, program):
        self.display, self.program = display, program
        self.view = self.wait_for(lambda view: view["ready"])

    def wait_for(self, condition):
        deadline = time.monotonic() + 60
        while True:
            print(file=self.program.stdin, flush=True)
            view = json.loads(self.program.stdout.readline())
            if condition(view):
                return view
            assert time.monotonic() < deadline, view
            time.sleep(0.03)

    def reads(self, text):
        return self.wait_for(lambda view: text in view["status"])

    def does(self, *words):
        environment = os.environ | {"DISPLAY": self.display}
        subprocess.run(["xdotool", *map(str, words)], env=environment, check=True)

    def centre(self, row, column):
        (left, top), cell = self.view["grid"], self.view["cell"]
        return left + column * cell + cell // 2, top + row * cell + cell // 2

    def clicks(self, corner, inset=0):
        self.does("mousemove", corner[0] + inset, corner[1] + inset, "click", 1)

    def presses(self, button):
        self.clicks(self.view["buttons"][button], inset=10)

    def drags(self, start, end):
        self.does("mousemove", *self.centre(*start), "mousedown", 1)
        self.does("mousemove", *self.centre(*end), "mouseup", 1)

    def sees(self, expected):
        """Wait until the pixels on the screen show these cells."""

        def shown(_):
            screen = ImageGrab.grab(xdisplay=self.display).convert("L")
            ink = [screen.getpixel(self.centre(*cell)) < 128 for cell in np.ndindex(8, 8)]
            return np.array_equal(ink, expected.ravel())

        self.wait_for(shown)


@pytest.fixture
def user(tmp_path):
    screen = ["Xvfb", "-displayfd", "1", "-screen", "0", "1024x768x24", "-nolisten", "tcp"]
    with subprocess.Popen(screen, stderr=subprocess.DEVNULL, **PIPES) as server:
        try:
            display = f":{int(server.stdout.readline())}"
            probe = [sys.executable, Path(__file__).with_name("window_probe.py")]
            environment = os.environ | {"DISPLAY": display}
            with subprocess.Popen(probe, env=environment, cwd=tmp_path, **PIPES) as program:
                try:
                    yield User(display, program)
                finally:
                    program.kill()
        finally:
            server.terminate()


def test_two_lines_are_drawn_learnt_recalled_and_saved_on_the_way_out(user, tmp_path):
    row = np.zeros((8, 8), bool)
    row[3] = True
    user.presses("Recall")
    user.reads("Nothing has been learnt")
    for start, end in [((3, 0), (3, 7)), ((0, 3), (7, 3))]:
        user.drags(start, end)
        user.presses("Learn")
        user.presses("Clear")
    for column in (0, 1, 5, 6):
        user.clicks(user.centre(3, column))
    user.presses("Recall")
    assert user.reads("Outcome: memory #1")["title"].endswith("(not saved)")
    user.sees(row)
    user.does("key", "ctrl+q")
    user.wait_for(lambda view: view["question"])
    user.does("key", "Return")  # yes, save
    user.wait_for(lambda view: view["file_dialog"])
    user.does("key", *"lines", "Return")
    assert user.program.wait(60) == 0
    assert np.array_equal(load_memory(tmp_path / "lines.npz").patterns, [row, row.T])


def test_digits_load_in_one_click_survive_noise_and_fail_under_hebb(user):
    user.presses("Load digits")
    assert user.reads("Learnt the digits")["labels"] == list("0123456789")
    user.clicks(user.view["shelf"], inset=25)
    user.sees(glyphs("0"))
    user.does("key", "n", "Right", "r")
    assert "memory 0" in user.reads("moved 1 left")["status"]
    user.sees(glyphs("0"))
    user.does("key", "Tab", "Tab", "Tab")
    assert user.reads("Hebb. Unstable: 10 of 10")["labels"][0] == "0 !"
    user.does("key", "ctrl+z")
    assert user.reads("Undone")["labels"][0] == "0"
