"""Counter-based random numbers.

A draw is a pure function of a key and a counter, and counters come from the absolute step. So
there is no generator state to save, any chunking of a run gives the same bits, and twin copies of
a network see the same noise. The mixing function is SplitMix64's (Steele, Lea and Flood 2014).
"""

import math
import zlib

import numpy as np
from numpy.typing import NDArray

from poise.core._jit import inline, kernel

f4, u8 = np.float32, np.uint64


def stream_key(seed: int, purpose: str) -> np.uint64:
    """The key of the stream that `seed` gives for one purpose, such as "noise"."""
    sequence = np.random.SeedSequence(seed, spawn_key=(zlib.crc32(purpose.encode()),))
    return u8(sequence.generate_state(1, u8)[0])


@kernel
def bits(key: np.uint64, counter: int) -> np.uint64:
    """64 random bits."""
    word = u8(key) + u8(counter) * u8(0x9E3779B97F4A7C15)
    word = (word ^ (word >> u8(30))) * u8(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> u8(27))) * u8(0x94D049BB133111EB)
    return u8(word ^ (word >> u8(31)))


@kernel
def uniform(key: np.uint64, counter: int) -> float:
    """A draw from [0, 1), with 53 random bits."""
    return float(np.int64(bits(key, counter) >> u8(11))) * 2.0**-53


@kernel
def fill_uniform(key: np.uint64, start: int, out: NDArray[np.float64]) -> None:
    """Fill `out` with the uniform draws of the counters from `start` on."""
    for index in range(out.size):
        out[index] = uniform(key, start + index)


@inline
def quick_log(value: np.float32) -> np.float32:
    """The natural logarithm to single precision, in operations that vectorise (libm's do not)."""
    shifted = np.int32(f4(value).view(np.int32) - np.int32(0x3F3504F3))  # the bits of √½
    exponent = f4(np.int32(shifted >> 23))
    mantissa = np.int32((shifted & 0x007FFFFF) + 0x3F3504F3).view(f4)  # in [√½, √2)
    ratio = (mantissa - f4(1)) / (mantissa + f4(1))
    square = ratio * ratio
    series = f4(2 / 5) + square * (f4(2 / 7) + square * f4(2 / 9))
    return f4(exponent * f4(math.log(2)) + ratio * (f4(2) + square * (f4(2 / 3) + square * series)))


@inline
def _sine(angle: np.float32) -> np.float32:
    """The sine on [−π/2, π/2] to single precision, by its Taylor series."""
    square = angle * angle
    series = f4(-1 / 5040) + square * (f4(1 / 362880) + square * f4(-1 / 39916800))
    series = f4(-1 / 6) + square * (f4(1 / 120) + square * series)
    return f4(angle + angle * square * series)


@inline
def open_unit(word: np.uint64) -> np.float32:
    """The top 40 bits as a number in (0, 1], from halves that any vector unit can convert."""
    high, low = np.int32(word >> u8(44)), np.int32((word >> u8(24)) & u8(0xFFFFF))
    return f4(f4(high) * f4(2.0**-20) + (f4(low) + f4(0.5)) * f4(2.0**-40))


@kernel
def fill_normal(key: np.uint64, start: int, out: NDArray[np.float32]) -> None:
    """Fill `out`, of even length, with standard normal draws from half as many counters.

    This is the Box–Muller transform, which is exact and has no branch. The radius has 40 random
    bits, so the tails reach 7.5 standard deviations: all but 5 draws in 10¹⁴.
    """
    half = out.size // 2
    first, second = out[:half], out[half:]
    for index in range(half):
        word = bits(key, start + index)
        radius = np.sqrt(f4(-2) * quick_log(open_unit(word)))
        # 23 bits give an angle in the right half of the circle, and one more gives the side.
        angle = (f4(np.int32(word & u8(0x7FFFFF))) + f4(0.5 - 2**22)) * f4(math.pi / 2**23)
        side = f4(1) if word & u8(0x800000) else f4(-1)
        first[index] = radius * _sine(angle)
        second[index] = side * radius * _sine(f4(math.pi / 2) - abs(angle))


@kernel
def fill_logistic(key: np.uint64, start: int, out: NDArray[np.float32]) -> None:
    """Fill `out` with standard logistic draws, for which P(draw ≥ −z) = sigmoid(z)."""
    for index in range(out.size):
        word = bits(key, start + index)
        tail = f4(0.5) * open_unit(word)
        side = f4(1) if word & u8(1) else f4(-1)
        out[index] = side * quick_log(tail / (f4(1) - tail))
