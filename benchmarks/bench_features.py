"""Protocols, lesions, flips, a model in NumPy, and what is done with spikes; small and large."""

from harness import process, seconds, table

import functools
import runpy
import tempfile
from pathlib import Path

import numpy as np

import poise
from poise import analysis, stimuli
from poise.analysis.measures import declared

OWN_MODEL = Path(__file__).parents[1] / "examples" / "own_model.py"
NETWORKS = {
    "SORN, 100": (lambda: poise.Sorn(100, seed=21), 200_000),
    "SORN, 2,000": (lambda: poise.Sorn(2000, seed=21), 2000),
    "Rewiring, 300": (lambda: poise.Rewiring(300, seed=21, start_exc=1.4, start_inh=0.5), 500_000),
    "Rewiring, 30,000": (
        lambda: poise.Rewiring(30_000, seed=21, start_exc=1.4, start_inh=0.5),
        10_000,
    ),
    "Homeostatic, 1,000": (lambda: poise.Homeostatic(1000, seed=21, start_branching=0.9), 200_000),
    "Homeostatic, 100,000": (
        lambda: poise.Homeostatic(100_000, seed=21, start_branching=0.9),
        10_000,
    ),
}


def protocols():
    trials = stimuli.Trials(["ABCD", "EF"], gap=(5, 15))
    noise = stimuli.Gaussian(sd=0.05, targets=range(20))
    wave = stimuli.Function(lambda step: 0.1 * (step % 50 < 5), targets=range(20))
    for name, (make, steps) in NETWORKS.items():
        poise.run(net := make(), steps)

        def took(net=net, steps=steps, **options):
            return seconds(lambda: poise.run(net.copy(), steps, **options), 2)

        plain, others = took(), [took(stimulus=each) for each in (trials, trials + noise, wave)]
        others += [
            took(record={"observe": 60}),
        ]
        twins = [net.copy() for _ in range(2)]
        lesion = seconds(lambda twins=twins: twins.pop().lesion(range(0, 100, 10)), 2)
        flips = seconds(lambda net=net: poise.perturb(net, snapshots=10, flips=20, drift=0), 2)
        ratios = [f"{each / plain:.1f}×" for each in others]
        is_fixed = isinstance(net, poise.Homeostatic)
        ratios.append("" if is_fixed else f"{took(record={'turnover': True}) / plain:.1f}×")
        yield name, f"{1e6 * plain / steps:.2f}", *ratios, f"{1000 * lesion:.1f}", f"{flips:.2f}"


def own_model():
    tuned = runpy.run_path(str(OWN_MODEL))["Tuned"]
    for n, steps in ((50, 20_000), (2000, 2000)):
        net, rng, drive = tuned(n=n, seed=1), np.random.default_rng(0), np.zeros(n)

        def bare(net=net, rng=rng, drive=drive, steps=steps):
            state = net.initial_state(rng)
            for _ in range(steps):
                net.update(state, drive, rng)
                net.learn(state, state["spikes"], rng)

        ours, loop = (
            seconds(lambda net=net, steps=steps: poise.run(net.copy(), steps)),
            seconds(bare),
        )
        yield f"{n:,}", f"{1e6 * ours / steps:.1f}", f"{ours / loop:.1f}×"


def made_spikes(units, steps):
    net = poise.Homeostatic(2000, seed=22, target_rate=0.01, start_branching=0.95, input_share=0.05)
    return poise.run(net, steps, record={"observe": units}).observed()


def with_spikes(sizes, folder):
    def one_measure(measure, spikes):
        found = [analysis.assess(spikes) for _ in range(2)]
        return seconds(lambda: measure.of(found.pop()), 2)

    def command(*flags):
        def took(spikes):
            np.savez(folder / "spikes.npz", time_s=spikes.times, unit=spikes.units)
            return process("-m", "poise", "analyze", folder / "spikes.npz", "--json", *flags)[0]

        return took

    def timed(job):
        return lambda spikes: seconds(lambda: job(spikes), 2)

    jobs = {
        "`assess`": timed(analysis.assess),
        "`assess`, with all measures": timed(lambda spikes: analysis.assess(spikes).measures),
        "`select`, 100 intervals": timed(
            lambda spikes: spikes.select(intervals=np.linspace(0, spikes.stop, 200).reshape(-1, 2))
        ),
        "`raster`": timed(lambda spikes: spikes.raster(0.004)),
        "`to_dataframe`": timed(lambda spikes: spikes.to_dataframe()),
        "`save`, CSV": timed(lambda spikes: spikes.save(folder / "a.csv", overwrite=True)),
        "`save`, NWB": timed(lambda spikes: spikes.save(folder / "a.nwb", overwrite=True)),
        "`poise analyze --json`": command(),
        "The same, `--window 60`": command("--window", 60),
    }
    for name, job in jobs.items():
        yield name, *(f"{job(spikes):.3f}" for spikes in sizes)
    for measure in declared():
        times = list(map(functools.partial(one_measure, measure), sizes))
        if times[-1] > 0.01:  # most come with the verdict
            yield f"The measure `{measure.name}` alone", *(f"{each:.3f}" for each in times)


if __name__ == "__main__":
    header = ("Network", "µs a step", "Trials", "Trials and noise", "A function", "Electrode")
    header += ("Turnover", "Lesion, ms", "200 flips, s")
    table("Protocols, against a plain run", header, protocols())
    table("A model in NumPy", ("Units", "µs a step", "Against a bare loop"), own_model())
    sizes = [made_spikes(20, 50_000), made_spikes(500, 1_000_000)]
    with tempfile.TemporaryDirectory() as scratch:
        header = ("Job", *(f"{spikes.times.size:,} spikes" for spikes in sizes))
        table("Seconds", header, with_spikes(sizes, Path(scratch)))
