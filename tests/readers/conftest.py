import numpy as np
import pytest


@pytest.fixture
def write(tmp_path):
    """Put text or bytes into a file, and return its path."""

    def to_file(content, name="recording.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return to_file


@pytest.fixture(scope="session")
def spikes():
    """Times in seconds on a 10 kHz clock, in order, and units from 1 to 5."""
    rng = np.random.default_rng(0)
    return np.sort(rng.choice(600_000, 300, replace=False)) / 10_000, rng.integers(1, 6, 300)


@pytest.fixture(scope="session")
def raster():
    """12 units × 400 bins."""
    return np.random.default_rng(0).poisson(0.3, (12, 400))
