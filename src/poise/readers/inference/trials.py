"""Whether lists of spike times may be one unit's trials, which must not be laid over each other."""

import numpy as np

from poise.core.arrays import Numbers
from poise.core.errors import InputError
from poise.data.names import words
from poise.readers.hints import Hints

_FEWEST_REPEATS, _LONGEST_TRIAL_SECONDS = 10, 60
_MOST_SPREAD = 0.4
"""Of the lists' numbers of spikes, over their mean. In 36 public recordings it is 0.65 to 2.9."""
_STRETCHES, _LEAST_FANO_FACTOR = 50, 3


def says_units(name: str) -> bool:
    return bool({"units", "neurons", "clusters", "channels", "electrodes"} & {*words(name)})


def sign_in_times(seconds: Numbers, sizes: Numbers) -> str:
    """What in the times, one list after another, suggests trials; or nothing.

    Trials without a shared course look like independent units, and so does their answer.
    """
    if sizes.size < _FEWEST_REPEATS or not seconds.size or not np.isfinite(seconds).all():
        return ""
    if np.ptp(seconds) > _LONGEST_TRIAL_SECONDS or sizes.std() > _MOST_SPREAD * sizes.mean():
        return ""
    course = np.histogram(seconds, _STRETCHES)[0]
    if course.var() < _LEAST_FANO_FACTOR * course.mean():
        return ""
    return "they are short, hold about as many spikes each, and rise and fall together"


def ask_if_trials(count: int, sign: str, hints: Hints) -> None:
    if sign and count > 1 and not hints.trials:
        raise InputError(
            f"Its {count:,} lists of spike times may be trials, since {sign}. Give --trials each "
            "if they are one unit's trials, or --trials none if they are units. For several units' "
            "trials, save a row for each spike, with the columns time, unit and trial."
        )
