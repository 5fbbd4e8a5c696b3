"""The protocol that the prediction tasks share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from poise.experiments.study import advance
from poise.running import readout
from poise.sorn import Sorn
from poise.stimuli import SymbolStimulus

STEPS = 5000
_SOLVED = 0.9
NETWORKS: dict[str, Any] = {
    "plastic": {"noise_variance": 0.0},
    "plastic, with noise": {"noise_variance": 0.05},
    "without plasticity": None,
}


def shaped(
    network: str, stimulus: SymbolStimulus, seed: int, steps: int = STEPS, **params: Any
) -> Sorn:
    """One of `NETWORKS` after its plastic phase, with plasticity and noise off."""
    settings = NETWORKS[network]
    net = Sorn(seed=seed, **params, **(settings or {}))
    net = net.frozen() if settings is None else net
    advance(net, steps, stimulus)
    net.change(noise_variance=0.0)
    return net.frozen()


def _with_next_symbols(net: Sorn, stimulus: SymbolStimulus) -> tuple[Any, NDArray[np.intp]]:
    """Internal states, and the symbol that arrives one step after each."""
    coming = stimulus.symbols(net.step + 1, STEPS, net.seed)
    return readout.states(net, STEPS, stimulus, internal=True), coming


def predictions(net: Sorn, stimulus: SymbolStimulus) -> tuple[Any, Any]:
    """Train a readout, then test it: the predicted and the true symbols of the test."""
    weights = readout.fit_readout(*_with_next_symbols(net, stimulus), len(stimulus.alphabet))
    seen, coming = _with_next_symbols(net, stimulus)
    return readout.predict(seen, weights), coming


def pair_counts(symbols: NDArray[np.intp], n_symbols: int) -> NDArray[np.intp]:
    """How often each symbol (column) follows each (row); a row's greatest is the bigram guess."""
    pairs = np.bincount(symbols[:-1] * n_symbols + symbols[1:], minlength=n_symbols**2)
    return pairs.reshape(n_symbols, n_symbols)


def reach(scores: Any, success: str, failure: str) -> str:
    """How far each of `NETWORKS` gets, from its mean score at each length."""
    parts = []
    for network in NETWORKS:
        solved = (scores.loc[network].sort_index() >= _SOLVED).cummin()
        how_far = success.format(solved[solved].index.max()) if solved.any() else failure
        parts.append(f"{network}, it {how_far}")
    tried = ", ".join(map(str, scores.columns))
    return f"{'; '.join(parts).capitalize()}. That is at {_SOLVED:.0%} or better, of {tried} tried."
