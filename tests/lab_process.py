"""A real `poise lab` on a free port of this computer, and a real browser to visit it."""

import base64
import contextlib
import os
import re
import runpy
import shutil
import socket
import subprocess
import sys
import zipfile

import numpy as np
from playwright.sync_api import expect, sync_playwright
from waiting import until

CHROMIUM = shutil.which("chromium")


@contextlib.contextmanager
def running_lab(folder):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "poise", "lab", "--no-browser", "--port", str(port)]
    # NiceGUI changes its behaviour when it sees that pytest started it.
    environment = {name: value for name, value in os.environ.items() if "PYTEST" not in name}
    with (
        (folder / "errors.txt").open("w") as errors,
        subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=errors, cwd=folder, env=environment, text=True
        ) as lab,
    ):
        try:
            lab.address = re.search(r"The lab is at (\S+)", lab.stdout.readline())[1]
            lab.port, lab.url, lab.errors = port, f"http://127.0.0.1:{port}", folder / "errors.txt"
            until(lambda: is_listening(port))
            yield lab
        finally:
            lab.kill()


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextlib.contextmanager
def running_browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def step_shown(page):
    return int(page.locator("[data-view=status]").inner_text().split()[1].replace(",", ""))


def view(page, name):
    return page.evaluate("name => poise.shown(name)", name)


def cells(page, name, layer=0):
    spec = view(page, name)
    bits = np.frombuffer(base64.b64decode(spec["layers"][layer]["bits"]), np.uint8)
    return np.unpackbits(bits, count=spec["height"] * spec["width"]).reshape(spec["height"], -1)


def download(page, name, folder):
    with page.expect_download() as started:
        click(page, name)
    started.value.save_as(path := folder / started.value.suggested_filename)
    return path


def upload(page, name, *paths):
    with page.expect_file_chooser() as chooser:
        click(page, name)
    chooser.value.set_files(paths)


def choose(page, label, option):
    page.get_by_role("combobox", name=label).click()
    page.get_by_role("option", name=option, exact=True).click()
    expect(page.get_by_role("option")).to_have_count(0)


def place(page, name, across, down):
    """Of a canvas, by shares of its width and height."""
    box = page.locator(f"[data-view={name}]").bounding_box()
    return box["x"] + across * box["width"], box["y"] + down * box["height"]


def drag(page, start, stop, **how):
    page.mouse.move(*start)
    page.mouse.down(**how)
    page.mouse.move(*stop, steps=4)
    page.mouse.up(**how)


def swipe(page, start, stop):
    session = page.context.new_cdp_session(page)
    for kind, (x, y) in zip(["Start", *["Move"] * 4], np.linspace(start, stop, 5), strict=True):
        touch = {"type": f"touch{kind}", "touchPoints": [{"x": x, "y": y}]}
        session.send("Input.dispatchTouchEvent", touch)
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def exported(page, folder, button="Run folder"):
    """The variables of the exported script, and the exported folder."""
    with zipfile.ZipFile(path := download(page, button, folder)) as archive:
        archive.extractall(folder)
    return runpy.run_path(download(page, "Python", folder)), folder / path.stem


def pause(page):
    click(page, "Pause")
    expect(page.locator("[data-view=status]")).to_contain_text("paused")
