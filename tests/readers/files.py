"""Writing the files that the readers are tried on, and comparing what they read."""

import contextlib
from datetime import UTC, datetime

import h5py
import numpy as np
import pytest
from scipy.io import savemat


def save(path, /, **variables):
    """In the format of the suffix: .npy, .npz, .mat, or else HDF5."""
    if path.suffix == ".npy":
        np.save(path, *variables.values())
    elif path.suffix == ".npz":
        np.savez(path, **variables)
    elif path.suffix == ".mat":
        savemat(path, variables)
    else:
        hdf5(path, variables)
    return path


def hdf5(path, content, attributes=()):
    with h5py.File(path, "w") as file:
        file.update(content)
        for name, key, value in attributes:
            file[name].attrs[key] = value
    return path


@contextlib.contextmanager
def nwb(path):
    """Empty content to fill, which is written at the end of the block."""
    import pynwb

    content = pynwb.NWBFile("a test", "test", datetime(2020, 1, 1, tzinfo=UTC))
    yield content
    with pynwb.NWBHDF5IO(path, "w") as file:
        file.write(content)


def trains(times, units):
    return [times[units == unit] for unit in range(1, 6)]


def cell(items, shape=None):
    """An array of objects, which MATLAB stores as a cell array."""
    cells = np.empty(len(items), object)
    for place, item in enumerate(items):
        cells[place] = item
    return cells.reshape(shape or -1)


def assert_same(found, spikes, seconds=1e-12):
    """`spikes` is the fixture of that name."""
    assert found.times == pytest.approx(spikes[0], abs=seconds)
    assert found.unit_index.tolist() == (spikes[1] - 1).tolist()
