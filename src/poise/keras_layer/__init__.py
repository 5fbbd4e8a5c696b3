"""The rewiring network as a Keras 3 layer (extra `keras`), on any back end and device."""

import os
from importlib.util import find_spec

from poise.core.errors import require_extra

require_extra("keras", "keras")

if not (find_spec("tensorflow") or find_spec("torch")):  # Keras would still look for TensorFlow
    os.environ.setdefault("KERAS_BACKEND", "jax")

from poise.keras_layer.layer import CriticalLayer  # noqa: E402

__all__ = ["CriticalLayer"]
