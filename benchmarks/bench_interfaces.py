"""The command line, reports, sweeps, scikit-learn and Keras, as users call them."""

import os
import tempfile
from pathlib import Path

import harness
import numpy as np

import poise

os.environ["KERAS_BACKEND"] = "jax"


def commands(folder):
    def run(*flags):
        return ("run", *flags, "--seed", 5, "--out", folder / "run", "--overwrite")

    short = run("sorn", "--steps", 20_000)
    cases = {
        "`poise --help`": ("--help",),
        "SORN, 20,000 steps, to its report": short,
        "SORN, 5M steps, to its report": run("sorn"),
        "`poise report` on that run": ("report", folder / "run"),
        "`poise analyze` on that run": ("analyze", folder / "run", "--out", folder / "analysis"),
        "SORN, 2,000 units, 20,000 steps": run("sorn", "--n-exc", 2000, "--steps", 20_000),
        "Homeostatic, defaults": run("homeostatic"),
        "Rewiring, defaults (4M steps)": run("rewiring"),
        "Rewiring, 100,000 nodes, 200,000 steps": run(
            "rewiring", "--n", 100_000, "--start-exc", 1.45, "--start-inh", 0.5, "--steps", 200_000
        ),
    }
    took, peak = harness.process("-m", "poise", *short, NUMBA_CACHE_DIR=str(folder / "cold"))
    yield "First run ever, with compiling", f"{took:.1f}", f"{peak:.0f}"
    for kind in ("sorn", "rewiring", "homeostatic"):
        harness.process("-m", "poise", *run(kind, "--steps", 100_000))
    for name, arguments in cases.items():
        took, peak = harness.process("-m", "poise", *arguments)
        yield name, f"{took:.2f}", f"{peak:.0f}"


def sweeps(folder):
    for steps, seeds in ((2000, 100), (5_000_000, 12)):
        file = folder / "sweep.toml"
        file.write_text(f'model = "sorn"\nsteps = {steps}\nseeds = {seeds}\n')
        one, two = (
            harness.process(
                "-m", "poise", "sweep", file, "--workers", k, "--out", folder / f"{steps}-{k}"
            )[0]
            for k in (1, 2)
        )
        yield f"{seeds} jobs of {steps:,} steps", f"{one:.1f}", f"{two:.1f}", f"{one / two:.2f}×"


def libraries():
    import keras

    from poise.keras_layer import CriticalLayer
    from poise.reservoir import SornReservoir

    rng = np.random.default_rng(0)
    for n, rows in ((200, 1000), (200, 200_000), (1000, 20_000)):
        features = np.eye(10)[rng.integers(10, size=rows)]
        reservoir = SornReservoir(n, random_state=0)
        fit = harness.seconds(lambda r=reservoir, x=features: r.fit(x))
        transform = harness.seconds(lambda r=reservoir, x=features: r.transform(x))
        yield (
            f"`SornReservoir`, {n:,} units, {rows:,} rows",
            f"{1e6 * fit / rows:.1f}",
            f"{1e6 * transform / rows:.1f}",
        )
    for n, batch in ((256, 16), (1000, 64)):
        net = poise.Rewiring(n, seed=0, form="average")
        poise.run(net, 300 * n)
        model = keras.Sequential(
            [keras.Input((n,)), CriticalLayer.from_rewiring(net, 100), keras.layers.Dense(1)]
        )
        model.compile("sgd", "mse")
        states = (rng.random((10 * batch, n)) < 0.3).astype("float32")
        options = {"batch_size": batch, "verbose": 0}
        fit = harness.seconds(lambda m=model, x=states, o=options: m.fit(x, x[:, 0], **o))
        predict = harness.seconds(lambda m=model, x=states, o=options: m.predict(x, **o))
        each = 1e6 / (100 * len(states))
        yield (
            f"`CriticalLayer`, {n:,} nodes, batch {batch}",
            f"{each * fit:.1f}",
            f"{each * predict:.1f}",
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        harness.table("Commands", ("Command", "Seconds", "Peak MB"), commands(Path(scratch)))
        header = ("Sweep", "Seconds, one worker", "Two workers", "Ratio")
        harness.table("`poise sweep`", header, sweeps(Path(scratch)))
    header = ("Interface", "Learning, µs a step and row", "Not learning")
    harness.table("scikit-learn and Keras (JAX, CPU)", header, libraries())
