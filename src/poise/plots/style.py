"""The look that all figures share. The colours stay distinct under colour blindness."""

from matplotlib.axes import Axes

BLUE = "#0072b2"
RED = "#d55e00"
GREEN = "#009e73"
ORANGE = "#e69f00"
PURPLE = "#cc79a7"
SKY = "#56b4e9"
GREY = "#7f7f7f"
INK = "#222222"
CYCLE = (BLUE, RED, GREEN, ORANGE, PURPLE, SKY, GREY)


def axis_or_new(ax: Axes | None) -> Axes:
    """The axis given, or that of a new pyplot figure, without its top and right lines."""
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.subplots(layout="constrained")[1]
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def literal(text: object) -> str:
    """A user's text, such as a file name, made safe from matplotlib's reading of $ as maths."""
    return str(text).replace("$", r"\$")
