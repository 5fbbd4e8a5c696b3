"""Reading a network's states out with a linear map, for the tasks and for `poise.reservoir`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from poise.core.model import Model
from poise.running.loop import run
from poise.sorn import Sorn

_ROWS_AT_ONCE = 4096


def states(
    net: Model[Any], steps: int, stimulus: Any, *, internal: bool = False
) -> NDArray[np.bool_]:
    """Advance a network, and return its (excitatory) spikes: row t follows input t.

    For a SORN that does not learn, `internal` gives [W_EE x − W_EI y − T_E ≥ 0] from those spikes
    instead: what the network would do next, before any input or noise.
    """
    recording = run(net, steps, stimulus=stimulus, record={"spikes": True, "every": None})
    spikes = recording.raster()
    if not internal:
        return spikes
    assert isinstance(net, Sorn), "only a SORN has an internal state"
    both = np.hstack([spikes, recording.raster("spikes_inh")])
    weights, thresholds = net.signed_weights[: net.n_exc].T, net.thresholds[: net.n_exc]
    for rows in _blocks(steps):
        spikes[rows] = both[rows] @ weights >= thresholds
    return spikes


def _blocks(count: int) -> list[slice]:
    return [slice(start, start + _ROWS_AT_ONCE) for start in range(0, count, _ROWS_AT_ONCE)]


def fit_readout(seen: NDArray[Any], labels: NDArray[np.intp], n_labels: int) -> NDArray[np.float64]:
    """The least-squares map without bias from states to one-hot labels, (units, n_labels).

    Labels of shape (steps, k) give k maps, (k, units, n_labels), for the price of one.
    """
    gram, one_hot = np.zeros((seen.shape[1],) * 2), np.eye(n_labels)
    moments = np.zeros((*labels.shape[1:], seen.shape[1], n_labels))
    for rows in _blocks(len(seen)):
        block = seen[rows].astype(np.float64)
        gram += block.T @ block
        moments += block.T @ one_hot[labels[rows].T]
    return np.asarray(np.linalg.pinv(gram, rtol=1e-10, hermitian=True) @ moments)


def predict(seen: NDArray[Any], readout: NDArray[np.float64]) -> NDArray[np.intp]:
    """The label with the greatest output for each row, in the shape that the labels had."""
    return np.concatenate([(seen[rows] @ readout).argmax(axis=-1).T for rows in _blocks(len(seen))])
