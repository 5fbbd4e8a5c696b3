"""The one form of a 95% interval from a standard error."""

from typing import Any


def t_margin(standard_error: Any, samples: Any) -> Any:
    """Half the width, by Student's t for an error that is known from this many samples."""
    from scipy.special import stdtrit

    return stdtrit(samples - 1, 0.975) * standard_error
