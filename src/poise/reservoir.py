"""SORN for scikit-learn (extra `sklearn`). The rows of X are consecutive steps."""

from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from poise import stimuli
from poise.core.errors import require_extra
from poise.core.parameters import Parameters, parameter
from poise.running import readout
from poise.sorn import Sorn

require_extra("sklearn", "sklearn")

from sklearn.base import (  # noqa: E402
    BaseEstimator,
    ClassifierMixin,
    ClassNamePrefixFeaturesOutMixin,
    TransformerMixin,
)
from sklearn.utils.multiclass import check_classification_targets  # noqa: E402
from sklearn.utils.validation import check_is_fitted, validate_data  # noqa: E402

_ROWS_AT_ONCE = 4096


class _Choices(Parameters):
    passes: int = parameter(1, "Times that fit presents X.", ge=0)
    output: Literal["spikes", "internal"] = parameter("spikes", "What transform returns.")
    state: Literal["reset", "carry"] = parameter("reset", "Where transform starts.")


class SornReservoir(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """`fit` lets a SORN organise itself under X; `transform` gives its states, learning off.

    Each feature drives its own random `units_per_feature` units with `input_gain` times its value;
    encode symbols one-hot. Row t of the result follows row t of X: the `output` "spikes", or the
    "internal" state, which is what the network would do next without input.

    With `state="reset"`, every `transform` starts where `fit` ended, so equal X gives equal states.
    With "carry", it starts where the last `transform` ended, to process a series in pieces.
    `params` are further keywords of `poise.Sorn`. After `fit`, `network_` is the frozen network.
    """

    def __init__(
        self,
        n_exc: int = 200,
        *,
        units_per_feature: int = 10,
        input_gain: float = 1.0,
        noise_variance: float = 0.0,
        gain: float = 1.0,
        passes: int = 1,
        output: str = "spikes",
        state: str = "reset",
        params: dict[str, Any] | None = None,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.n_exc, self.units_per_feature, self.input_gain = n_exc, units_per_feature, input_gain
        self.noise_variance, self.gain, self.passes = noise_variance, gain, passes
        self.output, self.state, self.params = output, state, params
        self.random_state = random_state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float32"]
        tags.non_deterministic = True  # a row's states depend on the rows before it
        return tags

    def _choices(self) -> _Choices:
        return _Choices(**{name: getattr(self, name) for name in _Choices.model_fields})

    def _drives(self, features: Any) -> Any:
        for start in range(0, features.shape[0], _ROWS_AT_ONCE):
            yield np.asarray(features[start : start + _ROWS_AT_ONCE] @ self.input_weights_)

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        features, passes = validate_data(self, X, accept_sparse="csr"), self._choices().passes
        own: Any = {"noise_variance": self.noise_variance, "gain": self.gain}
        seed = self.random_state
        seed = seed.randint(2**31) if isinstance(seed, np.random.RandomState) else seed
        net = Sorn(self.n_exc, seed=seed, **own, **(self.params or {}))
        each_feature = stimuli.Symbols(
            sequence=tuple(range(features.shape[1])),
            units_per_symbol=self.units_per_feature,
            gain=self.input_gain,
        )
        each_feature.check(net.n_inputs, features.shape[1])
        self.input_weights_ = each_feature.drive(0, features.shape[1], net.n_inputs, net.seed)
        for _ in range(passes):
            for drive in self._drives(features):
                net.advance(len(drive), drive)
        self.network_, self._n_features_out = net.frozen(), net.n_exc
        return self

    def transform(self, X: ArrayLike) -> NDArray[np.float32]:
        check_is_fitted(self)
        features = validate_data(self, X, accept_sparse="csr", reset=False)
        choices = self._choices()
        net = self.network_ if choices.state == "carry" else self.network_.copy()
        internal = choices.output == "internal"
        pieces = [readout.states(net, len(u), u, internal=internal) for u in self._drives(features)]
        return np.concatenate(pieces, dtype=np.float32)


class Readout(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """The tasks' readout: least squares without bias onto one-hot labels; the greatest wins."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        seen, labels = validate_data(self, X, y)
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        self.weights_ = readout.fit_readout(seen, codes, self.classes_.size)
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        check_is_fitted(self)
        seen = validate_data(self, X, reset=False)
        return np.asarray(self.classes_[readout.predict(seen, self.weights_)])
