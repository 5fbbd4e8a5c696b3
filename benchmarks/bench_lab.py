"""The lab's live pages in headless Chromium, on the same computer. An argument sets the minutes."""

import statistics
import sys
import tempfile
import time
from pathlib import Path

import harness
import psutil

import poise

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from lab_process import click, running_browser, running_lab, step_shown

# From a click on Step, which passes through the simulation's thread, until its frame is drawn.
ANSWER_MS = """async () => {
  const status = document.querySelector("[data-view=status]");
  const button = [...document.querySelectorAll("button")].find((b) => b.innerText == "Step");
  const start = performance.now();
  button.click();
  while (!status.textContent.includes("paused")) await new Promise(requestAnimationFrame);
  return performance.now() - start;
}"""


def megabytes(lab, page):
    session = page.context.new_cdp_session(page)
    session.send("HeapProfiler.collectGarbage")
    heap = session.send("Runtime.getHeapUsage")["usedSize"]
    return psutil.Process(lab.pid).memory_info().rss / 1e6, heap / 1e6


def measure(lab, browser, name, net, minutes):
    poise.run(net, 2_000_000)
    batch = 2_000_000 / harness.seconds(lambda: poise.run(net, 2_000_000), repeats=2)
    page = browser.new_page(viewport={"width": 1366, "height": 800})
    page.goto(lab.address.replace("/?", f"/{name.lower()}?"))
    page.wait_for_function("poise.frames > 0")
    click(page, "Full")
    time.sleep(15)
    before = megabytes(lab, page)
    start, step, frames = time.monotonic(), step_shown(page), page.evaluate("poise.frames")
    time.sleep(60 * minutes)
    took = time.monotonic() - start
    speed, rate = (step_shown(page) - step) / took, (page.evaluate("poise.frames") - frames) / took
    after, answers = megabytes(lab, page), []
    for _ in range(20):
        answers.append(page.evaluate(ANSWER_MS))
        click(page, "Start")
        time.sleep(0.3)
    page.close()
    time.sleep(5)
    return (
        name,
        f"{rate:.1f}",
        f"{speed / batch:.0%}",
        f"{statistics.median(answers):.0f}, {max(answers):.0f}",
        *(f"{first:.0f} → {last:.0f}" for first, last in zip(before, after, strict=True)),
    )


if __name__ == "__main__":
    minutes = float(sys.argv[1]) if len(sys.argv) > 1 else 0.25
    nets = {"SORN": poise.Sorn(seed=1), "Rewiring": poise.Rewiring(seed=1)}
    header = (
        "Page",
        "Frames a second",
        "Of batch speed",
        "Answer in ms: median, worst",
        "Server MB",
        "Page MB",
    )
    with (
        tempfile.TemporaryDirectory() as scratch,
        running_lab(Path(scratch)) as lab,
        running_browser() as browser,
    ):
        rows = (measure(lab, browser, name, net, minutes) for name, net in nets.items())
        harness.table(f"The lab at full speed for {minutes:g} minutes", header, rows)
