"""The Hopfield memory against the yardstick, and through each of its interfaces."""

import harness

import tempfile
from pathlib import Path

import numpy as np
import yardstick
from PIL import Image

import poise
from poise.board.state import Board
from poise.hopfield import LETTERS, RULES, ModernHopfield, glyphs

CUES = 400


def against_the_yardstick(n):
    patterns, cues = yardstick.hopfield_task(n, CUES)
    store, recall = np.min([yardstick.hopfield_seconds(n, 100) for _ in range(3)], axis=0)
    memory = poise.Hopfield(n, "hebb").learn(patterns)
    ours = harness.seconds(lambda: poise.Hopfield(n, "hebb").learn(patterns))
    yield n, "store", f"{ours * 1e3:.2f}", f"{store * 1e3:.2f}", f"{store / ours:.1f}"
    floats = cues.astype(np.float64)
    tasks = {
        "batch, one thread": lambda: memory.recall(cues, "sequential", threads=1),
        "the same, as float64": lambda: memory.recall(floats, "sequential", threads=1),
        "the same, with outcomes": lambda: memory.recall(cues, "sequential", threads=1).outcome,
        "the same, most unstable first": lambda: memory.recall(cues, threads=1),
        "batch, all cores": lambda: memory.recall(cues, "sequential"),
        "one cue at a time": lambda: [memory.recall(cue, "sequential") for cue in cues],
    }
    for name, task in tasks.items():
        ours = harness.seconds(task) / CUES
        yield n, name, f"{ours * 1e3:.4f}", f"{recall * 1e3:.2f}", f"{recall / ours:.1f}"


def one_rule(rule, side, count, cues):
    patterns = glyphs(LETTERS[:count], side)
    memory = poise.Hopfield((side, side), rule).learn(patterns)
    noisy = memory.add_noise(patterns[np.arange(cues) % count], 0.1, seed=0)
    learn = harness.seconds(lambda: poise.Hopfield((side, side), rule).learn(patterns), 2)
    recall = harness.seconds(lambda: memory.recall(noisy, threads=1), 2) / cues
    return rule, f"{count} of {side}×{side}", f"{learn * 1e3:.1f}", f"{recall * 1e3:.3f}"


def other_interfaces():
    patterns, _ = yardstick.hopfield_task(1024, 1)
    model = poise.Hopfield(1024, "hebb").learn(patterns[:30]).thermal(0.5, seed=0)
    board = Board(seed=0)
    board.learn_set("letters")
    greys = np.random.default_rng(0).random((100, 128, 128))
    modern = ModernHopfield((128, 128)).learn(greys)
    tasks = {
        "poise.run: 10,000 sweeps of 1,024 units at T = 0.5": lambda: poise.run(model, 10_000),
        "Board: pick, add noise, recall": lambda: (
            board.show(0),
            board.add_noise(),
            board.recall(),
        ),
        "Board: compare all rules on 26 letters": board.compare_rules,
        "Modern memory: 100 cues, 100 pictures of 128×128": lambda: modern.recall(greys),
    }
    for name, task in tasks.items():
        yield name, f"{harness.seconds(task) * 1e3:.1f}"


def commands(folder):
    images, memory = folder / "images", folder / "memory.npz"
    images.mkdir()
    for letter, ink in zip(LETTERS[:20], glyphs(LETTERS[:20], 128), strict=True):
        Image.fromarray(~ink).save(images / f"{letter}.png")
    cue = images / "A.png"
    for name, arguments in {
        "learn 20 images of 128×128": ["learn", images, "--out", memory],
        "recall one, with its sheet": ["recall", memory, cue, "--noise", 0.1, "--out", folder],
        "capacity": ["capacity", "--out", folder],
    }.items():
        command = ["-m", "poise", "hopfield", *arguments, "--overwrite"]
        seconds, megabytes = min(harness.process(*command) for _ in range(2))
        yield name, f"{seconds:.2f}", f"{megabytes:.0f}"


if __name__ == "__main__":
    # First, because a child process's peak memory starts from its parent's.
    with tempfile.TemporaryDirectory() as scratch:
        harness.table(
            "poise hopfield, with start-up", ["Command", "s", "Peak MB"], commands(Path(scratch))
        )
    harness.table(
        "Hebb's rule at load 0.1, from 10% noise; recall is per cue",
        ["n", "Task", "poise, ms", "Yardstick, ms", "Ratio"],
        (row for n in (1024, 4096) for row in against_the_yardstick(n)),
    )
    harness.table(
        "Every rule on letters with 10% noise, one thread",
        ["Rule", "Memories", "Learn, ms", "Recall, ms a cue"],
        (one_rule(rule, *task) for task in [(8, 26, 1000), (128, 20, 2)] for rule in RULES),
    )
    harness.table("Other interfaces", ["Task", "ms"], other_interfaces())
