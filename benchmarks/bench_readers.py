"""Reading recordings, beside the bare parser, and `poise analyze` from file to report.

The public recordings are included where POISE_DATA names their folder.
"""

from harness import process, seconds, table

import os
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from poise.readers import read_recording

BARE = {".csv": pd.read_csv, ".npy": np.load, ".npz": lambda path: dict(np.load(path))}


def spike_file(folder, size, suffix):
    """Poisson spikes of 60 units, 300 a second in all, on a 25 kHz clock."""
    rng = np.random.default_rng(0)
    ticks = np.sort(rng.integers(size * 25_000 // 300, size=size))
    columns = {"time_s": ticks / 25_000, "unit": rng.integers(60, size=size)}
    path = Path(folder, f"{size}-spikes{suffix}")
    if suffix == ".csv":
        pd.DataFrame(columns).to_csv(path, index=False)
    else:
        np.savez(path, **columns)
    return path


def raster_file(folder, steps):
    path = Path(folder, f"100x{steps}-raster.npy")
    np.save(path, np.random.default_rng(0).integers(100, size=(100, steps), dtype=np.uint8) == 0)
    return path


def reading(path):
    ours, bare = (
        seconds(lambda read=read: read(path)) for read in (read_recording, BARE[path.suffix])
    )
    return path.name, f"{ours * 1e3:,.0f}", f"{bare * 1e3:,.0f}"


def command(path, folder):
    part = ("--variable", "Qrun", "--data-bin", "10ms") if path.suffix == ".mat" else ()
    out = ("--out", Path(folder, "report"))
    wall, megabytes = process("-m", "poise", "analyze", path, *part, *out)
    return path.name, f"{wall:.1f}", f"{megabytes:,.0f}"


if __name__ == "__main__":
    public = Path(os.environ["POISE_DATA"], "recordings") if "POISE_DATA" in os.environ else None
    with tempfile.TemporaryDirectory() as scratch:
        files = [
            spike_file(scratch, n, suffix) for suffix in (".csv", ".npz") for n in (10**5, 10**6)
        ]
        command(files[0], scratch)  # compiles, if need be
        table(
            "`poise analyze`, from file to report",
            ["File", "Seconds", "Peak MB"],
            (
                command(path, scratch)
                for path in [*files, *sorted(public.iterdir() if public else ())]
            ),
        )
        files += [raster_file(scratch, steps) for steps in (10**5, 10**6)]
        table("Reading (ms)", ["File", "poise", "Parser alone"], map(reading, files))
