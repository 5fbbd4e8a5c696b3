"""`poise study` on many recordings, and `poise analyze` on a long signal."""

from harness import process, table

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from poise.analysis import controls


def sheet(folder, count):
    """Two minutes of 30 units each, for ten ages of a subject."""
    rows = []
    for number in range(count):
        rng, path = np.random.default_rng(number), folder / f"{number}.npz"
        shared = controls.branching(30_000, 0.9 + 0.008 * (number % 10), drive=1, seed=number)
        steps = np.repeat(np.arange(shared.size), rng.poisson(0.6 * shared / shared.mean()))
        times = 0.004 * (steps + rng.random(steps.size))
        np.savez(path, time_s=times, unit=rng.integers(30, size=steps.size))
        rows.append((path.name, number // 10, "ab"[number // 10 % 2], number % 10))
    path = folder / f"sheet{count}.csv"
    pd.DataFrame(rows, columns=["file", "subject", "group", "age"]).to_csv(path, index=False)
    return path


def studies(folder):
    few, many = sheet(folder, 40), sheet(folder, 300)
    cases = {
        "40 recordings, two workers": (few, "few", 2),
        "300, one worker": (many, "one", 1),
        "300, two workers": (many, "two", 2),
        "300, a second time": (many, "two", 2),
        "300, two workers, no reports": (many, "bare", 2, "--no-reports"),
    }
    for name, (path, out, workers, *flags) in cases.items():
        design = ("--by", "group", "--along", "age", "--out", folder / out, "--workers", workers)
        took, peak = process("-m", "poise", "study", path, *design, *flags)
        yield name, f"{took:.0f}", f"{peak:.0f}"


def signals(folder):
    rng, path = np.random.default_rng(0), folder / "signal.npy"
    for minutes in (5, 60):
        samples = rng.standard_normal((64, 60_000 * minutes), np.float32)
        np.save(path, samples)
        flags = ("--sampling-rate", 1000, "--out", folder / f"signal{minutes}")
        took, peak = process("-m", "poise", "analyze", path, *flags)
        yield f"{minutes} minutes", f"{samples.nbytes / 1e6:.0f}", f"{took:.0f}", f"{peak:.0f}"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        header = ("64 channels at 1 kHz", "Its MB", "Seconds", "Peak MB")
        table("`poise analyze` on a signal", header, signals(Path(scratch)))
        header = ("Study", "Seconds", "Peak MB of one process")
        table("`poise study`", header, studies(Path(scratch)))
