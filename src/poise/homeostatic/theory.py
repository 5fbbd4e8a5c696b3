"""What mean-field theory says of the homeostatic network."""

import math

from poise.homeostatic.params import HomeostaticParams

_SETTLED_WITHIN = 0.02
"""Of the distance from criticality."""
_MOST_OWN_TIMESCALE = 0.1
"""Of the reaction time."""
_SPARE = 0.1
"""Of the adaptation time, for the swings that follow an overshoot."""


def branching(params: HomeostaticParams) -> float:
    """m = 1 − input_share, since the rate input / (1 − m) must be the target."""
    return max(1 - params.input_share, 0.0)


def timescale(params: HomeostaticParams) -> float | None:
    """−1 / ln m, in steps."""
    m = branching(params)
    return -1 / math.log(m) if 0 < m < 1 else None


def adaptation_time(params: HomeostaticParams, degree: float) -> float:
    """The steps in which a silent network's branching rises by 1."""
    rise = params.learning_rate * params.target_rate * degree
    return 1 / rise if rise else math.inf


def reaction_time(params: HomeostaticParams, degree: float) -> float:
    """√(adaptation time): the steps in which homeostasis answers a fluctuation."""
    return math.sqrt(adaptation_time(params, degree))


def is_input_too_weak(params: HomeostaticParams, degree: float) -> bool:
    """Whether homeostasis shapes the fluctuations, so that `timescale` does not hold."""
    own_timescales = params.input_share * reaction_time(params, degree)
    return _MOST_OWN_TIMESCALE * own_timescales < 1 and branching(params) > 0


def settling_time(params: HomeostaticParams, degree: float) -> float:
    """From the start, by dm/dt = (1 − input_share / (1 − m)) / adaptation time."""
    share, time = min(params.input_share, 1), adaptation_time(params, degree)
    apart = abs(branching(params) - min(params.start_branching, 1))
    if apart <= _SETTLED_WITHIN * share or math.isinf(time):
        return 0.0
    approach = share * math.log(apart / (_SETTLED_WITHIN * share)) if share else 0.0
    return time * (apart * (1 + _SPARE) + approach)
