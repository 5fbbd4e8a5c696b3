"""Making cues worse, and bringing a shifted one back."""

import itertools
import numbers

import numpy as np
from numpy.typing import ArrayLike, NDArray

from poise.errors import InputError
from poise.hopfield.coding import Shape, encode
from poise.hopfield.fields import Numbers, Spins
from poise.model import checked_seed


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


def aligned(
    cues: Spins, patterns: Spins, shape: Shape, reach: int
) -> tuple[Spins, NDArray[np.int64]]:
    """Each cue moved to where it best matches a memory, and its shift (down, right).

    Ink pushed over the edge counts as wrong cells, and each cell of distance as half of one, so
    that noise alone seldom moves a cue. Hidden cells are 0 and count for nothing.
    """
    if len(shape) != 2:
        raise InputError(
            "align needs images. Give: cues of (rows, columns), or build the memory with that size."
        )
    best, shifts = cues.copy(), np.zeros((len(cues), 2), np.int64)
    if len(patterns) == 0:
        return best, shifts
    memories, images = patterns.astype(np.float32), cues.reshape(-1, *shape)
    rim = np.ones(shape, bool)
    rim[1:-1, 1:-1] = False
    background = 1 if memories[:, rim.ravel()].mean() > 0 else -1
    ink = np.count_nonzero(cues == -background, axis=1)
    best_score = np.full(len(cues), -np.inf)
    spans = (range(-min(reach, side - 1), min(reach, side - 1) + 1) for side in shape)
    for down, right in itertools.product(*spans):
        moved = shifted(images, down, right, background).reshape(cues.shape)
        lost = ink - np.count_nonzero(moved == -background, axis=1)
        score = (moved @ memories.T).max(axis=1) - 2 * lost - abs(down) - abs(right)
        better = score > best_score
        best[better], best_score[better], shifts[better] = (
            moved[better],
            score[better],
            (down, right),
        )
    return best, shifts


def shift_in_words(shift: ArrayLike) -> str:
    """A shift (down, right) such as "1 up and 2 right"; empty for none."""
    moves = zip(np.asarray(shift).tolist(), (("up", "down"), ("left", "right")), strict=True)
    return " and ".join(f"{abs(cells)} {words[cells > 0]}" for cells, words in moves if cells)
