import numpy as np
import pytest


@pytest.fixture(scope="session")
def spikes():
    """Times in seconds on a 10 kHz clock, in order, and units from 1 to 5."""
    rng = np.random.default_rng(0)
    return np.sort(rng.choice(600_000, 300, replace=False)) / 10_000, rng.integers(1, 6, 300)


@pytest.fixture(scope="session")
def raster():
    """12 units × 400 bins."""
    return np.random.default_rng(0).poisson(0.3, (12, 400))
