"""The binary associative memory."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from poise import draws
from poise.core.arrays import Floats, Numbers
from poise.core.errors import InputError, require_memory, unknown_name
from poise.core.guards import read_only
from poise.core.model import Arrays, checked_seed
from poise.core.parameters import whole_number
from poise.hopfield import cues as distortion
from poise.hopfield import rules
from poise.hopfield.coding import Coding, check_clamp, checked_names, encode, known_cells
from poise.hopfield.collection import Collection
from poise.hopfield.descent import ORDERS, Descent
from poise.hopfield.fields import POLYNOMIAL, Network, fields_and_energies
from poise.hopfield.recall import Recall, Stability
from poise.hopfield.rules import DEFAULT_DEGREE, DEFAULT_RULE, RULES, Factors
from poise.hopfield.thermal import ThermalHopfield

_NOISE_LEVELS = (0.02, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45)
_UNUSED_KEY = np.uint64(0)


class _Trained(NamedTuple):
    factors: Factors | None
    network: Network


class Hopfield(Collection, kind="binary"):
    """A Hopfield network of `size` units, or of (rows, columns).

    `rule` is "mpf" (minimum probability flow, which holds correlated patterns such as letters),
    "hebb", "storkey", "projection", "polynomial" (of some `degree`) or "exponential".

    >>> memory = Hopfield(4).learn([[1, 1, 0, 0], [0, 0, 1, 1]], names=["left", "right"])
    >>> print(memory.recall([1, 1, 1, 0]).outcome)
    memory left
    """

    _derived = (*Collection._derived, "_result")
    _result: _Trained | None = None

    def __init__(
        self, size: int | Sequence[int], rule: str = DEFAULT_RULE, *, degree: int | None = None
    ) -> None:
        super().__init__(size, np.int8)
        if not isinstance(rule, str) or rule not in RULES:
            raise unknown_name("rule", rule, RULES)
        if degree is not None and rule != "polynomial":
            raise InputError(f"degree belongs to the polynomial rule, and the rule is {rule!r}.")
        self._rule = rule
        self._degree = DEFAULT_DEGREE if degree is None else whole_number("degree", degree, 2, 40)
        self._dtype: np.dtype[Any] = np.dtype(np.int8)
        self._off = -1

    @property
    def rule(self) -> str:
        return self._rule

    @property
    def degree(self) -> int | None:
        """Of the polynomial rule."""
        return self._degree if self._rule == "polynomial" else None

    @property
    def patterns(self) -> Numbers:
        """A copy of the memories, in the coding in which the latest were taught."""
        return Coding(self._shape, False, self._dtype, self._off).decode(self._rows)

    def learn(self, patterns: ArrayLike, names: str | Sequence[str] | None = None) -> Self:
        """Add one pattern or a batch: ±1, 0/1 or boolean; flat or as images.

        The weights are as if all memories had been learnt at once. After a single pattern they
        are worked out on first use, so a loop over patterns costs no more than one call.
        """
        spins, coding = encode("patterns", patterns, self._shape, self._off)
        # If training a batch fails or is interrupted, this memory stays as it was.
        grown = self if coding.single else self.copy()
        grown._add(spins, coding.item, names)
        grown._dtype, grown._off = coding.dtype, coding.off
        if not coding.single:
            grown._trained()
        self.__dict__ = vars(grown)
        return self

    def with_rule(self, rule: str, *, degree: int | None = None) -> "Hopfield":
        """The same memories under another rule."""
        other = Hopfield(self._shape, rule, degree=degree)
        other._hold(self._rows, self._names)
        other._dtype, other._off = self._dtype, self._off
        return other

    def _trained(self) -> _Trained:
        return self._result or self._adopt(rules.train(self._rule, self._rows))

    def _adopt(self, factors: Factors | None) -> _Trained:
        network = rules.assemble(self._rule, self._degree, self._rows, factors)
        self._result = _Trained(factors, network)
        return self._result

    def recall(
        self,
        cues: ArrayLike,
        order: str = "greedy",
        *,
        known: ArrayLike | None = None,
        clamp: bool = False,
        align: int = 0,
        seed: int | None = None,
        threads: int | None = None,
    ) -> Recall:
        """Let one cue, or a batch, settle. The cues themselves are left as they are.

        `order` is "greedy" (most unstable unit first), "sequential", "random" (by `seed`) or
        "synchronous". A zero field keeps a unit's state. Cells outside the mask `known` start at
        the sign of the field from the known ones, which `clamp` holds fixed. `align` first moves
        an image by up to that many cells, to where it best matches a memory. A batch uses all
        cores, or `threads`, with the same result.
        """
        if order not in ORDERS:
            raise unknown_name("order", order, ORDERS)
        check_clamp(clamp, known)
        if threads is not None:
            threads = whole_number("threads", threads, 1)
        key = draws.stream_key(checked_seed(seed), "order") if order == "random" else _UNUSED_KEY
        starts, coding = encode("cues", cues, self._shape, self._off)
        network, shifts, clamped = self._trained().network, None, None
        if known is not None:
            starts *= known_cells(known, self._shape, len(starts))
        if align:
            shape, reach = max(self._shape, coding.item, key=len), whole_number("align", align)
            starts, shifts = distortion.aligned(starts, self._rows, shape, reach)
        if known is not None or align:
            hidden = starts == 0
            suggested = fields_and_energies(network, starts)[0][hidden] > network.tolerance
            starts[hidden], clamped = np.where(suggested, 1, -1), ~hidden if clamp else None
        descent = Descent(network, order, key, starts, clamped)
        spins, flips, periods = descent.settle(threads)
        state = coding.decode_like_input(spins)
        return Recall(
            state, descent, coding, spins, flips, periods, shifts, self._rows, self._names
        )

    def add_noise(self, patterns: ArrayLike, noise: float, *, seed: int | None = None) -> Numbers:
        """A copy of one pattern or a batch, each with exactly a share `noise` of cells flipped."""
        return distortion.noisy(patterns, self._shape, noise, seed, self._off)

    def energy(self, states: ArrayLike) -> float | Numbers:
        """The energy of one state, or of each in a batch."""
        spins, coding = encode("states", states, self._shape)
        energies = fields_and_energies(self._trained().network, spins)[1]
        return float(energies[0]) if coding.single else energies

    @property
    def weights(self) -> Numbers:
        """Read-only and symmetric, with a zero diagonal, for states of ±1. Hebb's are integers."""
        factors, network = self._trained()
        if network.form >= POLYNOMIAL:
            raise InputError(f"The {self._rule} rule couples many units at once: it has no matrix.")
        require_memory(24 * self.n**2, "The weight matrix", "Recall works without it.")
        if factors is not None:
            return read_only(factors.matrix())
        spins = self._rows.astype(np.float64)
        products = (spins.T @ spins).astype(np.int64)
        return read_only(products - len(self) * np.eye(self.n, dtype=np.int64))

    @property
    def bias(self) -> Floats:
        """The constant in each unit's field. Only minimum probability flow learns one."""
        return read_only(self._trained().network.bias.astype(np.float64))

    @property
    def stable(self) -> NDArray[np.bool_]:
        """For each memory, whether it is a fixed point."""
        network = self._trained().network
        margins = fields_and_energies(network, self._rows)[0] * self._rows
        return np.asarray((margins >= -network.tolerance).all(axis=1))

    def stability(self, *, trials: int = 40, order: str = "greedy", seed: int = 0) -> Stability:
        """Which memories are stable, and the noise that each tolerates.

        The noise rises through 2%, 5%, 10%, ... 45% of the cells until fewer than nine in ten of
        a memory's `trials` cues are recalled exactly.
        """
        trials = whole_number("trials", trials, 1, 100_000)
        generator = np.random.default_rng(checked_seed(seed))
        stable, tolerance = self.stable, np.zeros(len(self))
        for memory in np.flatnonzero(stable):
            targets = np.tile(self._rows[memory], (trials, 1))
            for flips in sorted({round(level * self.n) for level in _NOISE_LEVELS}):
                cues = distortion.with_flips(targets, flips, generator)
                exact = (self.recall(cues, order, seed=seed).state == targets).all(axis=1)
                if exact.mean() < 0.9:
                    break
                tolerance[memory] = flips / self.n
        return Stability(self._names, stable, tolerance)

    def thermal(
        self, temperature: float, *, start: ArrayLike | str = 0, seed: int | None = None
    ) -> ThermalHopfield:
        """This network at a finite temperature, as a model for `poise.run`.

        It starts from a memory, given by place or name, or from any state.
        """
        if isinstance(start, str | int | np.integer):
            start = self._rows[self.index(start if isinstance(start, str) else int(start))]
        spins = encode("start", start, self._shape)[0]
        if len(spins) != 1:
            raise InputError(f"start holds {len(spins)} states. Give: one.")
        settings = {"temperature": temperature, "rule": self._rule, "degree": self._degree}
        return ThermalHopfield(self._rows, self._trained().factors, spins[0], seed, **settings)

    def _saved(self) -> tuple[dict[str, Any], Arrays]:
        factors = self._trained().factors
        settings = {"rule": self._rule, "dtype": self._dtype.name, "off": self._off}
        return settings | {"degree": self.degree}, factors._asdict() if factors else {}

    @classmethod
    def _from_saved(cls, header: dict[str, Any], arrays: Arrays) -> Self:
        memory = cls(header["shape"], header["rule"], degree=header["degree"])
        spins = encode("patterns", arrays["patterns"], memory.shape)[0]
        memory._hold(spins, tuple(checked_names(header["names"], len(spins), ())))
        memory._dtype, memory._off = np.dtype(header["dtype"]), -bool(header["off"])
        if rules.has_factors(memory.rule, spins):
            factors = Factors(*(arrays[name].astype(np.float64) for name in Factors._fields))
            shapes = [(len(factors.basis), memory.n)] * 2 + [(memory.n,)]
            for part, shape in zip(factors, shapes, strict=True):
                if part.shape != shape or not np.isfinite(part).all():
                    raise ValueError("its weights do not fit its patterns.")
            memory._adopt(factors)
        return memory

    def __repr__(self) -> str:
        size = "×".join(map(str, self._shape))
        return f"Hopfield({size} units, rule={self._rule!r}, {len(self)} memories)"
