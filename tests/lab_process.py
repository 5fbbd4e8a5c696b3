"""A real `poise lab` on a free port of this computer, and a real browser to visit it."""

import contextlib
import os
import re
import shutil
import socket
import subprocess
import sys
import time

from playwright.sync_api import sync_playwright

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
            wait_until_listening(port)
            yield lab
        finally:
            lab.kill()


def wait_until_listening(port):
    for _ in range(500):
        with (
            contextlib.suppress(ConnectionRefusedError),
            socket.create_connection(("127.0.0.1", port)),
        ):
            return
        time.sleep(0.02)
    raise TimeoutError


@contextlib.contextmanager
def running_browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def step_shown(page):
    return int(page.locator("[data-view=status]").inner_text().split()[1].replace(",", ""))
