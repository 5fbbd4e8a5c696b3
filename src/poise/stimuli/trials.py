"""Trials: words of any length, drawn with given chances, with gaps between them."""

import bisect
import functools
from typing import Any, Self

import numpy as np
import pydantic
from numpy.typing import NDArray

from poise.core.arrays import Integers
from poise.core.errors import InputError
from poise.core.model import Arrays
from poise.core.parameters import parameter
from poise.draws import fill_uniform
from poise.stimuli.base import draw_key
from poise.stimuli.symbols import SymbolStimulus

_TRIALS_IN_A_BLOCK = 1024
_LONGEST_GAP = 10**9


class Trials(SymbolStimulus):
    """Each trial is a word drawn at random, one letter a step, and then a gap without input.

    A recording has the step at which each began, and its label.
    """

    kind = "trials"
    words: tuple[str | tuple[str, ...], ...] = parameter(
        ..., "A list of words, each as text or as a list of symbols."
    )
    probabilities: tuple[float, ...] | None = parameter(
        None, "A list with each word's chance, or numbers in proportion. Default: equal."
    )
    gap: int | tuple[int, int] = parameter(
        0, "Blank steps after each word, or the least and the most of a uniform draw.", unit="steps"
    )
    labels: tuple[str, ...] | tuple[int, ...] | None = parameter(
        None, "A list with a text, or a whole number, for each word. Default: the word."
    )

    @pydantic.model_validator(mode="after")
    def _agree(self) -> Self:
        if not (self.words and all(self.words)):
            raise InputError(f"words = {self.words!r:.80} is not allowed. Give: no empty word.")
        for name in ("probabilities", "labels"):
            if (given := getattr(self, name)) is not None and len(given) != len(self.words):
                raise InputError(
                    f"{name} has {len(given)} entries. Give: one for each of the "
                    f"{len(self.words)} words."
                )
        if (chances := self.probabilities) and not (min(chances) >= 0 and sum(chances) > 0):
            raise InputError(
                f"probabilities = {chances!r:.60} is not allowed. Give: numbers ≥ 0, not all 0."
            )
        if not 0 <= self._gaps[0] <= self._gaps[1] <= _LONGEST_GAP:
            raise InputError(
                f"gap = {self.gap} is not allowed. Give: steps from 0 to {_LONGEST_GAP:,}, or "
                "(least, most)."
            )
        return self

    @property
    def _gaps(self) -> tuple[int, int]:
        return self.gap if isinstance(self.gap, tuple) else (self.gap, self.gap)

    @property
    def _all_symbols(self) -> Any:
        return [symbol for word in self.words for symbol in word]

    @functools.cached_property
    def _lengths(self) -> Integers:
        return np.array([len(word) for word in self.words])

    @functools.cached_property
    def _block_starts(self) -> dict[int, tuple[int, ...]]:
        """For each seed, as far as they are known. A trial's onset depends on all before it."""
        return {}

    def _block(self, index: int, seed: int) -> tuple[Integers, Integers]:
        """Each trial's word, and its steps with the gap."""
        draws, (least, most) = np.empty((_TRIALS_IN_A_BLOCK, 2)), self._gaps
        fill_uniform(draw_key(seed), index * draws.size, draws.ravel())
        limits = np.cumsum(self.probabilities or np.ones(len(self.words)))
        words = np.searchsorted(limits / limits[-1], draws[:, 0], side="right")
        return words, self._lengths[words] + least + (draws[:, 1] * (most - least + 1)).astype(int)

    def _under_way(self, first: int, count: int, seed: int) -> tuple[Integers, Integers]:
        """The onsets and words of at least all trials that have one of these steps."""
        starts = self._block_starts.get(seed, (0,))
        if starts[-1] < first + count or len(starts) < 2:
            grown = list(starts)
            while grown[-1] < 2 * (first + count) or len(grown) < 2:
                grown.append(grown[-1] + int(self._block(len(grown) - 1, seed)[1].sum()))
            self._block_starts[seed] = starts = tuple(grown)
        low = min(bisect.bisect_right(starts, first), len(starts) - 1) - 1
        high = max(bisect.bisect_left(starts, first + count), low + 1)
        words, steps = np.hstack([self._block(index, seed) for index in range(low, high)])
        return starts[low] + steps.cumsum() - steps, words

    def _symbols(self, first: int, count: int, seed: int) -> NDArray[np.intp]:
        (onsets, words), steps = self._under_way(first, count, seed), first + np.arange(count)
        trial = np.searchsorted(onsets, steps, side="right") - 1
        word, letter = words[trial], steps - onsets[trial]
        place = (self._lengths.cumsum() - self._lengths)[word] + letter
        return np.where(letter < self._lengths[word], self._coded[1].take(place, mode="clip"), -1)

    def trials(self, start: int, steps: int, seed: int) -> Arrays:
        first, last = self._on_within(start, steps)
        onsets, words = self._under_way(first - self.onset, max(0, last - first), self._own(seed))
        begins = (first <= onsets + self.onset) & (onsets + self.onset < last)
        named = self.labels or [
            word if isinstance(word, str) else " ".join(word) for word in self.words
        ]
        labels = np.array(
            [one.encode(errors="replace") if isinstance(one, str) else one for one in named]
        )
        return {"trial_onsets": onsets[begins] + self.onset, "trial_labels": labels[words[begins]]}
