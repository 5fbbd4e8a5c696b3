import numpy as np


def assert_same_run(one, other):
    """Every channel and the end state agree bit for bit."""
    assert one.channels == other.channels
    for name in one.channels:
        np.testing.assert_array_equal(getattr(one, name), getattr(other, name), name, strict=True)
    np.testing.assert_equal(one.model().state(), other.model().state())
    assert one.params == other.params
