"""Periodograms and autocorrelations of series that are too long for the processor's cache."""

from typing import Any

import numpy as np

from poise.core.arrays import Floats, Numbers

_FOLDED_FROM, _ROWS = 2**17, 256


class Fourier:
    """The transform of real series, padded with zeros to a `length` of `least` or more.

    A long series is folded into rows, and transformed down the columns and then along the rows
    (the four-step method). Many short transforms take a third of the time of one long one.
    A power of two is not padded.
    """

    def __init__(self, least: int, dtype: Any, threads: int = 1) -> None:
        from scipy import fft

        self._fft, self._dtype, self._is_folded = fft, dtype, least >= _FOLDED_FROM
        self._threads = threads
        self._rows = _ROWS if self._is_folded else fft.next_fast_len(least, real=True)
        columns = fft.next_fast_len(-(-least // self._rows), real=True)
        self.length: int = self._rows * columns
        self.shape = self._rows // 2 + 1, columns
        if self._is_folded:
            steps = np.arange(_ROWS // 2 + 1) * (-2 * np.pi / self.length)
            angle = np.outer(steps.astype(dtype), np.arange(columns, dtype=dtype))
            self._turn = np.empty(self.shape, np.result_type(dtype, np.complex64))
            self._turn.real, self._turn.imag = np.cos(angle), np.sin(angle)

    def power(self, series: Numbers) -> Floats:
        """Σ |X(f)|² over the rows of `series`, in an order that the next two methods know."""
        if (given := series.shape[1]) < self.length:
            padded = np.zeros((len(series), self.length), self._dtype)
            padded[:, :given], series = series, padded
            del padded
        series = series.astype(self._dtype, copy=False).reshape(len(series), self._rows, -1)
        series = self._fft.rfft(series, axis=1, workers=self._threads)
        if self._is_folded:
            series *= self._turn
            series = self._fft.fft(series, overwrite_x=True, workers=self._threads)
        power = np.einsum("kij,kij->ij", series.real, series.real)
        power += np.einsum("kij,kij->ij", series.imag, series.imag)
        return np.asarray(power)

    def by_frequency(self, power: Floats) -> Floats:
        """As `numpy.fft.rfftfreq` orders it."""
        mirrored = power[(self._rows - 1) // 2 : 0 : -1, ::-1]
        lower = slice(power.shape[1] // 2 + 1)
        return np.vstack([power[:, lower], mirrored[:, lower]]).T.ravel()[: self.length // 2 + 1]

    def lagged_products(self, power: Floats) -> Floats:
        """Σ_t x(t) x(t + k) from k = 0, around the circle of `length` steps."""
        if self._is_folded:
            power = self._fft.fft(power, norm="forward", workers=self._threads)
            power *= self._turn
            np.conjugate(power, out=power)
        return np.asarray(self._fft.irfft(power, self._rows, axis=0, workers=self._threads).ravel())
