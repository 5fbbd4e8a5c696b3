"""How many random patterns a rule holds: the measurement, and the theory of Hebb's rule."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from poise.core.arrays import Floats, number, positive
from poise.core.errors import require_memory
from poise.core.model import checked_seed
from poise.core.parameters import whole_number
from poise.hopfield.memory import Hopfield

HEBB_CRITICAL_LOAD = 0.138
"""Where the retrieval state of `hebb_theory` vanishes at zero temperature."""


@dataclass(frozen=True, eq=False)
class Capacity:
    """Retrieval against load. `overlaps` and `stable` have a row per load, a column per network."""

    rule: str
    n: int
    noise: float
    temperature: float
    loads: Floats
    """Patterns per unit, after rounding to whole patterns."""
    overlaps: Floats
    """The mean final overlap with the pattern from which recall started."""
    stable: Floats
    """The share of the patterns that are fixed points at zero temperature."""

    def __str__(self) -> str:
        rows = zip(self.loads, self.overlaps, self.stable, strict=True)
        lines = (
            f"{load:6.3f}  {overlap.mean():.3f} ± {overlap.std():.3f}  {stable.mean():6.0%}"
            for load, overlap, stable in rows
        )
        title = f"{self.rule}: n = {self.n}, noise {self.noise:g}, temperature {self.temperature:g}"
        return "\n".join([title, "  load  overlap        stable", *lines])


def measure_capacity(
    rule: str,
    loads: Sequence[float],
    *,
    n: int = 1000,
    networks: int = 5,
    cues: int = 50,
    noise: float = 0.0,
    order: str = "sequential",
    temperature: float = 0.0,
    steps: int = 100,
    seed: int = 0,
) -> Capacity:
    """Teach random patterns at each load, and recall up to `cues` of them.

    Recall starts from the pattern with a share `noise` of its cells flipped. Above zero
    temperature the overlap is the mean over the second half of `steps` Glauber steps.
    The patterns depend only on the seed, their number and the network's, so all rules and
    temperatures see the same ones, and one load alone gives the same result as among others.
    """
    n, networks = whole_number("n", n, 2), whole_number("networks", networks, 1)
    cues, steps = whole_number("cues", cues, 1), whole_number("steps", steps, 2)
    counts = [max(1, round(load * n)) for load in positive("loads", loads).tolist()]
    seed = checked_seed(seed)
    require_memory(8.0 * max(counts) * n, "The largest load", "Give a smaller n or load.")
    overlaps, stable = np.empty((2, len(counts), networks))
    for place, network in np.ndindex(overlaps.shape):
        count = counts[place]
        generator = np.random.default_rng([seed, count, network])
        patterns = 2 * generator.integers(2, size=(count, n), dtype=np.int8) - 1
        memory = Hopfield(n, rule).learn(patterns)
        # A random sample, because Storkey's rule holds recent patterns better than early ones.
        tested = generator.permutation(count)[:cues]
        noise_seed, *seeds = generator.integers(2**62, size=1 + len(tested)).tolist()
        starts = memory.add_noise(patterns[tested], noise, seed=noise_seed)
        if temperature == 0:
            final = memory.recall(starts, order, seed=seeds[0]).overlaps
            reached = final[np.arange(len(tested)), tested]
        else:
            reached = [
                memory.thermal(temperature, start=start, seed=own)
                .advance(steps)["overlaps"][steps // 2 :, target]
                .mean()
                for target, start, own in zip(tested, starts, seeds, strict=True)
            ]
        overlaps[place, network], stable[place, network] = np.mean(reached), memory.stable.mean()
    return Capacity(rule, n, noise, temperature, np.array(counts) / n, overlaps, stable)


def hebb_theory(load: float, temperature: float = 0.0) -> float:
    """The retrieval overlap m of Hebb's rule for n → ∞, or 0 where there is none.

    The replica-symmetric equations of Amit, Gutfreund and Sompolinsky (1985), with z Gaussian:
    m = ⟨tanh((m + z √(αr)) / T)⟩, q = ⟨tanh²(...)⟩, r = q / (1 − C)², C = (1 − q) / T.
    """
    load = number("load", load, zero=True)
    temperature = number("temperature", temperature, zero=True)
    if temperature >= 1:
        return 0.0
    from scipy.special import erf

    # tanh(x/T) is the mean of sign(x + T y) over a logistic y. Averaging in closed form over the
    # wider of the two noises, and on this grid over the other, is accurate down to T = 0.
    grid = np.linspace(-12, 12, 241)
    gaussian, logistic = np.exp(-(grid**2) / 2), np.cosh(grid) ** -2.0
    gaussian, logistic = gaussian / gaussian.sum(), logistic / logistic.sum()
    overlap, spread = 1.0, math.sqrt(load)
    for _ in range(20_000):
        if spread > temperature:
            scaled = (overlap + temperature * grid) / spread
            new = logistic @ erf(scaled / math.sqrt(2))
            response = logistic @ np.exp(-(scaled**2) / 2) * math.sqrt(2 / math.pi) / spread
        elif temperature > 0:
            local = np.tanh((overlap + spread * grid) / temperature)
            new, response = gaussian @ local, (1 - gaussian @ local**2) / temperature
        else:
            return 1.0
        if response >= 1 or new < 1e-3:
            return 0.0
        new_spread = math.sqrt(load * (1 - temperature * response)) / (1 - response)
        if abs(new - overlap) + abs(new_spread - spread) < 1e-10:
            break
        overlap, spread = float(new), (spread + new_spread) / 2
    return overlap
