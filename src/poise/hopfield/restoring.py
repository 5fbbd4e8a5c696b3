"""Teaching pictures to either kind of memory, and restoring them from it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from poise.core.arrays import Numbers
from poise.core.errors import InputError
from poise.hopfield.coding import free_names
from poise.hopfield.cues import noisy, shift_in_words
from poise.hopfield.memory import Hopfield
from poise.hopfield.modern import ModernHopfield, ModernRecall
from poise.hopfield.pictures import MOST_CELLS, Picture
from poise.hopfield.recall import Recall

Memory = Hopfield | ModernHopfield


def _require_learnable(pictures: Sequence[Picture]) -> None:
    first = pictures[0]
    for picture in pictures:
        if picture.known is not None:
            raise InputError(f"{picture.source} has hidden cells (?), which only a cue may have.")
        if picture.size != first.size:
            raise InputError(
                f"{picture.source} is {picture.size} (rows×columns), and {first.source} is "
                f"{first.size}. Give: pictures of one size, or --size to scale them."
            )
    if first.grey.size > MOST_CELLS:
        raise InputError(
            f"{first.source} is {first.size}, and the limit is {MOST_CELLS:,} cells. "
            "Give: --size 128, for instance, to scale the pictures down."
        )


def teach(memory: Memory | str, pictures: Sequence[Picture]) -> Memory:
    """Add pictures to a memory, or to a new one with the rule named, or "modern"."""
    _require_learnable(pictures)
    if isinstance(memory, str):
        shape = pictures[0].grey.shape
        memory = ModernHopfield(shape) if memory == "modern" else Hopfield(shape, memory)
    names = free_names((picture.name for picture in pictures), memory.names)
    if isinstance(memory, Hopfield):
        return memory.learn([picture.ink() for picture in pictures], names)
    return memory.learn([picture.grey for picture in pictures], names)


class Restored(NamedTuple):
    """Pictures as brightness from 0 to 1. `before` is NaN where the cue was hidden."""

    before: Numbers
    after: Numbers
    recall: Recall | ModernRecall
    shift: Sequence[int]

    @property
    def caption(self) -> str:
        move = shift_in_words(self.shift)
        return f"{self.recall.outcome} (cue moved {move})" if move else str(self.recall.outcome)


def restore(
    memory: Memory,
    picture: Picture,
    *,
    noise: float,
    seed: int,
    clamp: bool,
    order: str,
    align: int,
) -> Restored:
    """Recall from a picture of the memory's size, with a share `noise` of its cells inverted."""
    known = picture.known
    if isinstance(memory, Hopfield):
        ink = memory.add_noise(picture.ink(), noise, seed=seed)
        settled = memory.recall(ink, order, known=known, clamp=clamp, align=align, seed=seed)
        restored = Restored(~ink, ~settled.state, settled, settled.shift)
    elif align or order != "greedy":
        raise InputError("--align and --order belong to binary memories, and this one is modern.")
    else:
        inverted = noisy(np.zeros(memory.shape, bool), memory.shape, noise, seed, usual_off=0)
        grey = np.where(inverted, 1 - picture.grey, picture.grey)
        blended = memory.recall(grey, known=known, clamp=clamp)
        restored = Restored(grey, blended.state, blended, (0, 0))
    if known is None:
        return restored
    return restored._replace(before=np.where(known, restored.before, np.nan))
