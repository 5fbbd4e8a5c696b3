import numpy as np
import pytest
from scipy import stats

from poise import draws

KEY = draws.stream_key(0, "test")


def drawn(fill, count, dtype=np.float32, key=KEY):
    out = np.empty(count, dtype)
    fill(key, 0, out)
    return out


def test_the_bits_are_those_of_splitmix64():
    assert draws.bits(np.uint64(0), 1) == 0xE220A8397B1DCDAF


def test_normal_draws_are_box_muller_to_single_precision():
    words = np.array([draws.bits(KEY, counter) for counter in range(20_000)], np.uint64)
    radius = np.sqrt(-2 * np.log(((words >> 24) + 0.5) / 2**40))
    angle = ((words & 0x7FFFFF) + 0.5 - 2**22) * np.pi / 2**23
    side = np.where(words & 0x800000, 1, -1)
    expected = np.r_[radius * np.sin(angle), side * radius * np.cos(angle)]
    np.testing.assert_allclose(drawn(draws.fill_normal, 40_000), expected, atol=1e-5)


@pytest.mark.parametrize(
    ("fill", "law"), [(draws.fill_normal, stats.norm), (draws.fill_logistic, stats.logistic)]
)
def test_draws_have_their_law_far_into_both_tails(fill, law):
    tail = 10.0 ** -np.arange(6, 1, -0.5)
    shares = np.r_[0, tail, np.arange(0.05, 0.96, 0.05), 1 - tail[::-1], 1]
    counts = np.histogram(drawn(fill, 20_000_000), law.ppf(shares))[0]
    assert stats.chisquare(counts, 20_000_000 * np.diff(shares)).pvalue > 0.001


def test_neighbours_partners_and_other_streams_are_uncorrelated():
    values = drawn(draws.fill_normal, 2_000_000)
    first, second = np.split(values, 2)
    other = drawn(draws.fill_normal, first.size, key=draws.stream_key(1, "test"))
    for partner in (np.roll(first, 1), second, other):
        assert abs(np.corrcoef(first, partner)[0, 1]) < 0.004
        assert abs(np.corrcoef(first**2, partner**2)[0, 1]) < 0.004


def test_uniform_draws_are_uniform():
    assert stats.kstest(drawn(draws.fill_uniform, 500_000, np.float64), "uniform").pvalue > 0.001
