"""The look that all figures share. The colours stay distinct under colour blindness."""

import math

from matplotlib.axes import Axes
from matplotlib.ticker import LogFormatterSciNotation, NullLocator

BLUE = "#0072b2"
RED = "#d55e00"
GREEN = "#009e73"
ORANGE = "#e69f00"
PURPLE = "#cc79a7"
SKY = "#56b4e9"
GREY = "#7f7f7f"
INK = "#222222"
CYCLE = (BLUE, RED, GREEN, ORANGE, PURPLE, SKY, GREY)

_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_MOST_RATIO_WITH_MINOR_TICKS, _MOST_RATIO_WITH_ALL_LABELS = 100, 4


def axis_or_new(ax: Axes | None) -> Axes:
    """The axis given, or that of a new pyplot figure, without its top and right lines."""
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.subplots(layout="constrained")[1]
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def thin_log_ticks(ax: Axes) -> None:
    """Mark only the decades of a wide log axis, in plain text. The rest is slow to draw."""
    for axis in (ax.xaxis, ax.yaxis):
        if isinstance(axis.get_major_formatter(), LogFormatterSciNotation):
            low, high = sorted(axis.get_view_interval())
            if high > _MOST_RATIO_WITH_MINOR_TICKS * low:
                axis.set_minor_locator(NullLocator())
            else:
                is_narrow = high < _MOST_RATIO_WITH_ALL_LABELS * low
                axis.set_minor_formatter("{x:g}" if is_narrow else _round_number)
            axis.set_major_formatter(_power_of_ten)


def _power_of_ten(value: float, _place: object) -> str:
    exponent = round(math.log10(value))
    is_decade = math.isclose(value, 10.0**exponent)
    return "10" + str(exponent).translate(_RAISED) if is_decade else f"{value:g}"


def _round_number(value: float, _place: object) -> str:
    return f"{value:g}" if f"{value:e}"[0] == "3" else ""


def literal(text: object) -> str:
    """A user's text, such as a file name, made safe from matplotlib's reading of $ as maths."""
    return str(text).replace("$", r"\$")
