"""poise.run beside the yardstick, with every option, and at every size. One thread."""

import math
import tempfile
from pathlib import Path

import harness
import numba
import numpy as np
import yardstick

import poise
from poise import draws, stimuli
from poise.sorn import active, get_weight, set_weight


def microseconds(net, steps, **options):
    """The time of a step, for a copy of the network."""
    return 1e6 * harness.seconds(lambda: poise.run(net.copy(), steps, **options)) / steps


def grown(net, steps):
    poise.run(net, steps)
    return net


def against_yardstick():
    sorn, rewiring = yardstick.sorn_steps_per_second, yardstick.rewiring_steps_per_second
    cases = [
        ("SORN, 200 units, from step 2M", poise.Sorn(seed=11), 2e6, 300_000, sorn, (200, 3000)),
        (
            "SORN, 400 units, from step 2M",
            poise.Sorn(400, seed=11),
            2e6,
            100_000,
            sorn,
            (400, 1000),
        ),
        ("SORN, 800 units, from step 1M", poise.Sorn(800, seed=11), 1e6, 30_000, sorn, (800, 300)),
        (
            "Rewiring, 1,000 nodes, settled",
            poise.Rewiring(seed=11),
            2e6,
            4_000_000,
            rewiring,
            (1000,),
        ),
        (
            "Rewiring, 4,000 nodes, settled",
            poise.Rewiring(4000, seed=11),
            4e6,
            2_000_000,
            rewiring,
            (4000,),
        ),
        (
            "Homeostatic, 10,000 units, settled",
            poise.Homeostatic(seed=11, start_branching=0.99),
            1e6,
            4_000_000,
            yardstick.homeostatic_steps_per_second,
            (),
        ),
    ]
    for name, net, before, steps, baseline, arguments in cases:
        speeds = {name: 1e6 / microseconds(grown(net, before), steps)}
        if arguments == (1000,):
            symbols = stimuli.Symbols("ABCDEFGH")
            speeds["The same, with `Symbols`"] = 1e6 / microseconds(
                net, steps // 8, stimulus=symbols
            )
        theirs = max(baseline(*arguments) for _ in range(3))
        for label, ours in speeds.items():
            yield label, f"{ours:,.0f}", f"{theirs:,.0f}", f"{ours / theirs:.0f}×"


def gaussian_draws():
    """Also counts the vector instructions, in a fresh compilation: cached code has no listing."""
    out, key, rng = np.empty(4096, np.float32), draws.stream_key(0, ""), np.random.default_rng(0)
    fresh = numba.njit(error_model="numpy")(draws.fill_normal.py_func)
    fresh(key, 0, out)
    listing = fresh.inspect_asm(fresh.signatures[0]).splitlines()
    ours = harness.seconds(lambda: [draws.fill_normal(key, 0, out) for _ in range(2000)])
    theirs = harness.seconds(
        lambda: [rng.standard_normal(out=out, dtype="f4") for _ in range(2000)]
    )
    wide = (sum(register in line for line in listing) for register in ("zmm", "ymm"))
    yield *(f"{1e9 * took / (2000 * out.size):.2f}" for took in (ours, theirs)), *wide


def coincidence(net, step):
    for post in active(net.exc.now):
        for pre in active(net.exc.now):
            weight = get_weight(net.ee, post, pre)
            if weight > 0:
                set_weight(net.ee, post, pre, weight + 1e-5)


def logistic(drive):
    return 1 / (1 + math.exp(-8 * drive))


def run_options(net, folder):
    rows = np.random.default_rng(0).normal(0, 0.1, (20_000, net.n_inputs))
    Path(folder, "text.txt").write_text(Path(__file__).read_text())
    return {
        "Saved to a folder": {"to": folder, "overwrite": True},
        "Saved, with all spikes": {"to": folder, "overwrite": True, "record": {"spikes": True}},
        "An electrode of 60 units": {"record": {"observe": 60}},
        "Births and deaths of synapses": {"record": {"turnover": True}},
        "Weights every 10,000 steps": {"record": {"weights_every": 10_000}},
        "Samples every 100 steps": {"record": {"every": 100}},
        "Uniform input": {"stimulus": stimuli.Uniform(high=0.1)},
        "Gaussian input": {"stimulus": stimuli.Gaussian(sd=0.1)},
        "Patterns": {"stimulus": stimuli.Patterns(rows[:20])},
        "Array": {"stimulus": stimuli.Array(rows, onset=net.step), "steps": len(rows)},
        "Random words": {"stimulus": stimuli.RandomWords(["ABBC", "DEEF"])},
        "Text": {"stimulus": stimuli.text_file(Path(folder, "text.txt"))},
    }


def options(make, before, steps, variants):
    net = grown(make(), before)
    plain = microseconds(net, steps)
    yield "Plain", f"{plain:.2f}", "1.00×"
    with tempfile.TemporaryDirectory() as folder:
        for name, given in run_options(net, folder).items():
            count = given.pop("steps", steps // 10 if "stimulus" in given else steps)
            took = microseconds(net, count, **given)
            yield name, f"{took:.2f}", f"{took / plain:.2f}×"
    for name, params in variants.items():
        took = microseconds(grown(make(**params), before), steps // 10)
        yield name, f"{took:.2f}", f"{took / plain:.2f}×"


def sizes(kind, cases, keywords=""):
    """Each in a process of its own, for its peak memory."""
    script = (
        "import sys, time, poise; net = poise.{}; {}; start = time.perf_counter();"
        "poise.run(net, {}); open(sys.argv[1], 'w').write(str(time.perf_counter() - start))"
    )
    for n, before, steps in cases:
        with tempfile.NamedTemporaryFile("r") as answer:
            made = script.format(f"{kind}({n}, seed=12{keywords})", before, steps)
            peak = harness.process("-c", made, answer.name)[1]
            took = 1e6 * float(answer.read()) / steps
        yield f"{n:,}", f"{took:,.2f}", f"{1000 * took / n:.2f}", f"{peak:,.0f}"


if __name__ == "__main__":
    header = ("Model", "Steps a second", "Yardstick", "Ratio")
    harness.table("poise.run and the yardstick", header, against_yardstick())
    header = ("ns a draw", "NumPy", "512-bit instructions", "256-bit")
    harness.table("Gaussian draws", header, gaussian_draws())
    header = ("Option", "µs a step", "Against plain")
    variants = {
        "Text preset": {"preset": "text"},
        "Temperature": {"temperature": 0.13},
        "Inhibitory intrinsic plasticity": {"intrinsic_plasticity_inh": True},
        "EI growth": {"structural_plasticity_ei": True},
        "An own rule over active pairs": {"rules": [coincidence]},
        "An own activation": {"activation": logistic},
    }
    rows = options(lambda **params: poise.Sorn(seed=13, **params), 400_000, 1_000_000, variants)
    harness.table("SORN's options, 200 units", header, rows)
    variants = {
        "Average form": {"form": "average"},
        "Average form, batch of 8": {"form": "average", "batch": 8},
        "β = 2": {"beta": 2},
    }
    rows = options(
        lambda **params: poise.Rewiring(seed=13, **params), 1_000_000, 2_000_000, variants
    )
    harness.table("The rewiring network's options, 1,000 nodes", header, rows)
    header = ("Units", "µs a step", "ns a step and unit", "Peak MB")
    cases = [
        (n, "poise.run(net, 100)", max(200, 10**10 // n**2)) for n in (100, 400, 1600, 5000, 10_000)
    ]
    harness.table("SORN's size, from the start", header, sizes("Sorn", cases))
    # Eight rewirings a node, as fast as the rule allows, and then at the usual pace.
    grow = "net.change(rewire_every={}); poise.run(net, 800_000); net.change(rewire_every=None)"
    cases = [(n, grow.format(10**5 // n), 2 * 10**9 // n) for n in (1000, 10_000, 100_000)]
    harness.table("The rewiring network's size, settled", header, sizes("Rewiring", cases))
    cases = [(n, "poise.run(net, 1000)", 10**10 // n) for n in (10_000, 100_000, 1_000_000)]
    rows = sizes("Homeostatic", cases, ", start_branching=0.99")
    harness.table("The homeostatic network's size, settled", header, rows)
