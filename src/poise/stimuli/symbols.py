"""Sequences of symbols, each of which drives a pool of units."""

import functools
import itertools
from abc import abstractmethod
from pathlib import Path
from typing import Any, Self

import numpy as np
import pydantic
from numpy.typing import NDArray

from poise.core.arrays import Integers
from poise.core.errors import InputError
from poise.core.files import StrPath
from poise.core.model import Pools
from poise.core.parameters import parameter
from poise.draws import fill_uniform, stream_key
from poise.stimuli.base import LARGE, Drive, Stimulus, draw_key

MAX_TEXT_BYTES = 100_000_000


def _shared_pool(symbol: str | int, size: int, n_units: int, seed: int) -> NDArray[np.int64]:
    """Random units that depend on the symbol alone."""
    rng = np.random.default_rng(stream_key(seed, f"pool of {symbol!a}"))
    return rng.choice(n_units, size, replace=False)


def _from_own_place(symbol: str | int, size: int, free: NDArray[np.int64]) -> NDArray[np.int64]:
    """The free units, from the symbol's own place among them onward.

    Successive letters or numbers have successive places, so they seldom have to give way.
    """
    number = int.from_bytes(symbol.encode(errors="replace")) if isinstance(symbol, str) else symbol
    return np.roll(free, -size * (number % max(free.size // size, 1)))


class SymbolStimulus(Stimulus):
    """One symbol a step. A network keeps a random pool of units for each symbol that it meets."""

    units_per_symbol: int = parameter(10, "Units that each symbol drives.", ge=1)
    gain: float = parameter(1.0, "Input to each of them.", ge=-LARGE, le=LARGE)
    overlap: bool = parameter(True, "Symbols may share units.")
    blank: str | int = parameter("_", 'The symbol that drives no unit, or "" for none.')
    units: tuple[tuple[int, ...], ...] | None = parameter(
        None,
        "The units of each symbol, in sorted order. A network that has no pool for one keeps them.",
    )

    @property
    @abstractmethod
    def _all_symbols(self) -> Any:
        """The text, or list of numbers, whose different members make the alphabet."""

    @functools.cached_property
    def _coded(self) -> tuple[tuple[Any, ...], NDArray[np.intp]]:
        symbols = self._all_symbols
        if not isinstance(symbols, str):
            values, codes = np.unique(symbols, return_inverse=True)
            return tuple(values.tolist()), codes
        points = np.frombuffer(symbols.encode("utf-32-le", "surrogatepass"), np.uint32)
        used = np.flatnonzero(np.bincount(points))
        return tuple(map(chr, used)), np.searchsorted(used, points)

    @property
    def alphabet(self) -> tuple[Any, ...]:
        """The different symbols, sorted."""
        return self._coded[0]

    def _grown(self, pools: Pools, n_units: int, seed: int) -> Pools:
        """A network's pools, with units for those of these symbols that have too few."""
        size, grown = self.units_per_symbol, dict(pools)
        driving = [symbol for symbol in self.alphabet if symbol != self.blank]
        short = [symbol for symbol in driving if len(pools.get(symbol, ())) < size]
        among = np.array(sorted(self.targets)) if self.targets else np.arange(n_units)
        if self.overlap:
            for symbol in short:
                drawn = among[_shared_pool(symbol, size, among.size, seed)].tolist()
                grown[symbol] = tuple(dict.fromkeys([*pools.get(symbol, ()), *drawn]))[:size]
            return grown
        if short:
            order = np.random.default_rng(stream_key(seed, "pools")).permutation(among)
            taken = np.isin(np.arange(n_units), list(itertools.chain(*pools.values())))
            free = order[~taken[order]]
        for symbol in short:
            wanted = _from_own_place(symbol, size, free)
            grown[symbol] = (*pools.get(symbol, ()), *wanted[~taken[wanted]][:size].tolist())[:size]
            taken[list(grown[symbol])] = True
        if len({unit for each in driving for unit in grown[each][:size]}) < size * len(driving):
            raise InputError(
                f"overlap = False cannot be met: the network keeps the units of the {len(pools)} "
                f"symbols that it has been shown, and those overlap or leave too few of {n_units}. "
                "Give: overlap=False from the first stimulus on, and few enough units_per_symbol."
            )
        return grown

    def for_network(self, pools: Pools, n_units: int, seed: int) -> tuple[Self, Pools]:
        if self.units is not None:
            return self, {**dict(zip(self.alphabet, self.units, strict=True)), **pools}
        pools, size = self._grown(pools, n_units, seed), self.units_per_symbol
        units = tuple(() if each == self.blank else pools[each][:size] for each in self.alphabet)
        if self.targets and not {*itertools.chain(*units)} <= {*self.targets}:
            raise InputError(
                "targets cannot be met: the network keeps the units of the symbols that it has "
                "been shown, and some lie outside them. Give: new symbols, or their units=."
            )
        return self.model_copy(update={"units": units}), pools

    @functools.cached_property
    def _unit_table(self) -> NDArray[np.int64]:
        """`units` as rows of one length, filled up with −1; and a last row for no symbol."""
        assert self.units is not None, "only a stimulus that has its units is asked"
        width = max(map(len, self.units))
        return np.array(
            [(*pool, *[-1] * (width - len(pool))) for pool in (*self.units, ())], np.int64
        )

    def pools(self, n_units: int, seed: int) -> NDArray[np.int64]:
        """For each symbol of the alphabet, its units in a new network; −1 for the blank."""
        return self.for_network({}, n_units, seed)[0]._unit_table[:-1].copy()

    def symbols(self, start: int, steps: int, seed: int) -> NDArray[np.intp]:
        """The places in the alphabet of the symbols from step `start` on; −1 where it is off."""
        at = np.arange(start, start + steps)
        on = (at >= self.onset) & (at < (self.end or start + steps))
        places = np.full(steps, -1)
        places[on] = self._symbols(max(start - self.onset, 0), int(on.sum()), self._own(seed))
        return places

    @abstractmethod
    def _symbols(self, first: int, count: int, seed: int) -> NDArray[np.intp]: ...

    def _check(self, n_units: int, stop: int) -> None:
        if self.units is not None:
            inside = all(0 <= unit < n_units for pool in self.units for unit in pool)
            if len(self.units) != len(self.alphabet) or not inside:
                raise InputError(
                    f"units = {self.units!r:.60} is not allowed. Give: a list for each of the "
                    f"{len(self.alphabet)} symbols, of units from 0 to {n_units - 1}."
                )
            return
        count, n_units = len(self.alphabet) - (self.blank in self.alphabet), self._width(n_units)
        most = n_units if self.overlap else n_units // max(count, 1)
        if self.units_per_symbol > most:
            raise InputError(
                f"units_per_symbol = {self.units_per_symbol} is not allowed. Give: at most {most}, "
                f"for {count} symbols, {n_units} units and overlap = {self.overlap}."
            )

    @property
    def reach(self) -> Integers | None:
        return None if self.units is None else self._reach

    @functools.cached_property
    def _reach(self) -> Integers:
        return np.setdiff1d(self._unit_table, -1)

    def _aimed_rows(
        self, first: int, count: int, n_units: int, seed: int, units: Integers
    ) -> Drive:
        rows, table = np.zeros((count, units.size)), self._unit_table
        columns = np.where(table < 0, -1, units.searchsorted(table))
        driven = columns.take(self._symbols(first, count, seed), axis=0)
        rows.ravel()[(driven + units.size * np.arange(count)[:, None])[driven >= 0]] = self.gain
        return rows

    def drive(
        self, start: int, steps: int, n_units: int, seed: int, units: Integers | None = None
    ) -> Drive | None:
        if self.units is None:  # as in a network that has been shown nothing else
            return self.for_network({}, n_units, seed)[0].drive(start, steps, n_units, seed, units)
        return super().drive(start, steps, n_units, seed, units)


class Symbols(SymbolStimulus):
    """A sequence of symbols, repeated for as long as the run lasts."""

    kind = "symbols"
    sequence: str | tuple[int, ...] | tuple[str, ...] = parameter(
        ..., "Text, or a list of whole numbers or of words."
    )

    @pydantic.model_validator(mode="after")
    def _is_not_empty(self) -> Self:
        if not self.sequence:
            raise InputError("sequence is empty. Give: at least one symbol.")
        return self

    @property
    def _all_symbols(self) -> Any:
        return self.sequence

    def _symbols(self, first: int, count: int, seed: int) -> NDArray[np.intp]:
        return self._coded[1][np.arange(first, first + count) % len(self.sequence)]


class RandomWords(SymbolStimulus):
    """Words drawn at random, one letter a step. Words of one letter give random symbols."""

    kind = "words"
    words: tuple[str, ...] = parameter(..., "A list of words of equal length.")

    @pydantic.model_validator(mode="after")
    def _have_one_length(self) -> Self:
        if len({len(word) for word in self.words}) != 1 or not self.words[0]:
            raise InputError(
                f"words = {self.words!r:.80} is not allowed. Give: equal lengths ≥ 1, "
                "or use Trials."
            )
        return self

    @property
    def _all_symbols(self) -> Any:
        return "".join(self.words)

    def _symbols(self, first: int, count: int, seed: int) -> NDArray[np.intp]:
        length = len(self.words[0])
        turn, letter = np.divmod(np.arange(count) + first % length, length)
        draws = np.empty(count // length + 2)
        fill_uniform(draw_key(seed), first // length, draws)
        chosen = (draws * len(self.words)).astype(np.intp)
        return self._coded[1][chosen[turn] * length + letter]


def text_file(path: StrPath, **values: Any) -> Symbols:
    """The characters of a UTF-8 text file as symbols, by default with no blank.

    A run folder keeps the text itself.
    """
    file = Path(path)
    if (size := file.stat().st_size) > MAX_TEXT_BYTES or not size:
        raise InputError(f"{file} has {size:,} bytes. Give: 1 to {MAX_TEXT_BYTES:,}.")
    try:
        return Symbols(sequence=file.read_text(encoding="utf-8-sig"), **{"blank": "", **values})
    except UnicodeDecodeError:
        raise InputError(f"{file} is not UTF-8 text. Save it as UTF-8.") from None
