"""The commands at their extremes: ten hours of 1,000 units, a very long run, and a short one."""

from harness import process, table

import tempfile
from pathlib import Path

import numpy as np

import poise


def commands(folder):
    rng, count = np.random.default_rng(0), 30_000_000
    times = np.sort(rng.integers(36_000 * 30_000, size=count)) / 30_000
    np.savez(folder / "large.npz", time_s=times, unit=rng.integers(1000, size=count))
    np.savez(folder / "small.npz", time_s=times[:50_000], unit=rng.integers(50, size=50_000))
    poise.run(poise.Rewiring(seed=1), 50_000_000, to=folder / "long")
    short = ("run", "sorn", "--steps", 20_000, "--seed", 1, "--out")
    compiling = (
        (*short, folder / "first"),
        ("run", "rewiring", "--out", folder / "second"),
        ("analyze", folder / "small.npz", "--out", folder / "third"),
    )
    for arguments in compiling:
        process("-m", "poise", *arguments)
    cases = {
        "`analyze`, 30M spikes": ("analyze", folder / "large.npz", "--out", folder / "large"),
        "`report`, 50M steps": ("report", folder / "long"),
        "`run`, 20,000 steps": (*short, folder / "short"),
    }
    for name, arguments in cases.items():
        took, peak = process("-m", "poise", *arguments)
        yield name, f"{took:.1f}", f"{peak:,.0f}"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        table("Commands", ["Command", "Seconds", "Peak MB"], commands(Path(scratch)))
