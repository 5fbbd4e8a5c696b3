"""Many runs at once: a grid of parameters and seeds in, one tidy table out."""

from poise.sweeps.grid import sweep, sweep_file
from poise.sweeps.jobs import Job, Results, run_jobs

__all__ = ["Job", "Results", "run_jobs", "sweep", "sweep_file"]
