"""pynapple: a TsGroup, Ts, Tsd or TsdFrame, with its time support."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from poise.core.arrays import Floats, Numbers
from poise.core.errors import InputError
from poise.data import Data, Spikes
from poise.data.joining import even_step, from_samples, from_trains, while_all_observed
from poise.data.names import is_noise


def of_arrays(
    times: Floats, values: Numbers | None, support: Floats, names: ArrayLike | None = None
) -> Data:
    """Whole numbers at uneven times are the units of spikes, as `TsGroup.to_tsd` gives them."""
    if values is None or (values.ndim == 1 and not even_step(times) and not (values % 1).any()):
        labels = None if values is None else values.astype(np.int64)
        return while_all_observed(Spikes(times, labels), [support])
    if values.ndim > 2:
        raise InputError("It has more than two dimensions. Give: time × channels.")
    return from_samples(times, np.atleast_2d(values.T), names)


def converted(given: Any) -> Data:
    if not hasattr(given, "time_support"):
        raise InputError(f"pynapple's {type(given).__name__} holds no activity.")
    support = np.column_stack([given.time_support.start, given.time_support.end])
    if hasattr(given, "t"):
        values = np.asarray(given.values) if hasattr(given, "values") else None
        return of_arrays(given.t, values, support, getattr(given, "columns", None))
    keys = [key for key, row in given.metadata.iterrows() if not any(map(is_noise, row))]
    spikes = from_trains([given[key].t for key in keys], keys)
    if noisy := len(given) - len(keys):
        spikes = spikes.noted(f"{noisy:,} units labelled noise were left out.")
    return while_all_observed(spikes, [support])
