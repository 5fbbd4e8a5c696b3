"""The commands at their extremes: ten hours of 1,000 units, a very long run, and a short one."""

from harness import process, table

import tempfile
from pathlib import Path

import numpy as np

import poise


def commands(folder):
    rng, count = np.random.default_rng(0), 30_000_000
    times = np.sort(rng.integers(36_000 * 30_000, size=count)) / 30_000
    units = rng.integers(1000, size=count)
    np.savez(folder / "large.npz", time_s=times, unit=units)
    order = np.argsort(units, kind="stable")
    np.savez(folder / "by_unit.npz", time_s=times[order], unit=units[order])
    for net in (poise.Sorn(seed=1), poise.Rewiring(seed=1)):
        poise.run(net, 50_000_000, record={"every": 10_000}, to=folder / net.kind)
    short = ("run", "sorn", "--steps", 20_000, "--seed", 1, "--out")
    compiling = (
        (*short, folder / "first"),
        ("report", folder / "rewiring"),
        ("analyze", folder / "large.npz", "--out", folder / "large"),
    )
    for arguments in compiling:
        process("-m", "poise", *arguments)
    cases = {
        "`analyze`, 30M spikes": ("analyze", folder / "large.npz", "--out", folder / "large"),
        "The same, rows by unit": ("analyze", folder / "by_unit.npz", "--out", folder / "large"),
        "`report`, 50M steps of a SORN": ("report", folder / "sorn"),
        "`report`, 50M steps of a rewiring network": ("report", folder / "rewiring"),
        "`run`, 20,000 steps": (*short, folder / "short"),
    }
    for name, arguments in cases.items():
        took, peak = process("-m", "poise", *arguments)
        yield name, f"{took:.1f}", f"{peak:,.0f}"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        table("Commands", ["Command", "Seconds", "Peak MB"], commands(Path(scratch)))
