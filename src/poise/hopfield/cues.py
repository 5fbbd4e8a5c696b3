"""Making cues worse, and bringing a shifted one back."""

import itertools
import numbers

import numpy as np
from numpy.typing import ArrayLike

from poise.core.arrays import Integers, Numbers
from poise.core.errors import InputError
from poise.core.model import checked_seed
from poise.hopfield.coding import Shape, encode
from poise.hopfield.fields import Spins


def with_flips(spins: Spins, flips: int, generator: np.random.Generator) -> Spins:
    """Rows of ±1, each with exactly `flips` units flipped at random."""
    signs = np.ones_like(spins)
    signs[:, :flips] = -1
    return np.asarray(spins * generator.permuted(signs, axis=1))


def noisy(
    patterns: ArrayLike, shape: Shape, fraction: float, seed: int | None, usual_off: int
) -> Numbers:
    if not (isinstance(fraction, numbers.Real) and 0 <= float(fraction) <= 1):
        raise InputError(f"noise = {fraction!r:.80} is not allowed. Give: a share from 0 to 1.")
    spins, coding = encode("patterns", patterns, shape, usual_off)
    generator = np.random.default_rng(checked_seed(seed))
    return coding.decode_like_input(with_flips(spins, round(fraction * spins.shape[1]), generator))


def shifted(images: Numbers, down: int, right: int, fill: int) -> Numbers:
    """An image or a stack, moved; `fill` comes in at the edges."""
    moved = np.roll(images, (down, right), axis=(-2, -1))
    moved[..., slice(down, None) if down < 0 else slice(down), :] = fill
    moved[..., slice(right, None) if right < 0 else slice(right)] = fill
    return moved


def aligned(cues: Spins, patterns: Spins, shape: Shape, reach: int) -> tuple[Spins, Integers]:
    """Each cue moved to where it best matches a memory, and its shift (down, right).

    Cells that come in over the edge are hidden (0), since the drawing may have been cut off there.
    Each counts as a quarter of a wrong cell, so that noise alone seldom moves a cue.
    """
    if len(shape) != 2:
        raise InputError(
            "align needs images. Give: cues of (rows, columns), or build the memory with that size."
        )
    best, shifts = cues.copy(), np.zeros((len(cues), 2), np.int64)
    if len(patterns) == 0:
        return best, shifts
    memories, images = patterns.astype(np.float32), cues.reshape(-1, *shape)
    best_score = np.full(len(cues), -np.inf)
    limits = (min(reach, side // 2) for side in shape)
    moves = itertools.product(*(range(-limit, limit + 1) for limit in limits))
    for down, right in sorted(moves, key=lambda move: abs(move[0]) + abs(move[1])):
        moved = shifted(images, down, right, 0).reshape(cues.shape)
        score = (moved @ memories.T).max(axis=1) + np.count_nonzero(moved == 0, axis=1) / 2
        better = score > best_score
        best[better], best_score[better] = moved[better], score[better]
        shifts[better] = down, right
    return best, shifts


def shift_in_words(shift: ArrayLike) -> str:
    """A shift (down, right) such as "1 up and 2 right"; empty for none."""
    moves = zip(np.asarray(shift).tolist(), (("up", "down"), ("left", "right")), strict=True)
    return " and ".join(f"{abs(cells)} {words[cells > 0]}" for cells, words in moves if cells)
