import numpy as np
import pytest
from scipy import signal

from poise.analysis import assess, controls, power_spectrum
from poise.analysis.fourier import Fourier


@pytest.mark.parametrize("size", [17, 1000, 1125, 2**17, 140_001, 2**18 + 300])
@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_a_folded_transform_is_the_plain_one(size, dtype):
    rows, fourier = np.random.default_rng(size).normal(size=(2, size)), Fourier(size, dtype, 2)
    plain = (np.abs(np.fft.rfft(rows, fourier.length)) ** 2).sum(axis=0)
    power, rounding = fourier.power(rows), 200 * np.finfo(dtype).eps * size
    assert np.abs(fourier.by_frequency(power) - plain).max() < rounding
    assert (
        np.abs(fourier.lagged_products(power) - np.fft.irfft(plain, fourier.length)).max()
        < rounding
    )


def test_each_band_of_a_long_spectrum_is_the_mean_of_welchs():
    values = np.random.default_rng(0).normal(size=2**20).cumsum()
    values -= values.mean()
    frequency, density = (own[2:-1] for own in signal.welch(values, nperseg=2**17, detrend=False))
    band = (24 * np.log10(frequency / frequency[0]) + 1e-9).astype(int)
    found = power_spectrum(values)
    assert found.frequency == pytest.approx([frequency[band == k].mean() for k in np.unique(band)])
    assert found.power == pytest.approx([density[band == k].mean() for k in np.unique(band)])


def test_no_measure_depends_on_the_number_of_threads(monkeypatch):
    counts = controls.branching(2**21, m=0.9, drive=1, seed=0)
    found = []
    for threads in (1, 3):
        monkeypatch.setattr("numba.config.NUMBA_NUM_THREADS", threads)
        found.append(assess(counts).measures)
    assert found[0] == found[1]
