"""The avalanches of several recordings or stretches, in one pair of panels."""

from collections.abc import Callable, Sequence
from functools import partial

from matplotlib.axes import Axes

from poise.analysis import Avalanches
from poise.plots import style
from poise.plots.distributions import Kind, distribution


def sizes_and_durations(
    named: Sequence[tuple[str, Avalanches]],
    kind: Kind = "ccdf",
    unit: str = "bins",
    colors: Sequence[str] = style.CYCLE,
) -> list[Callable[[Axes], object]]:
    def draw(quantity: str, label: str, ax: Axes) -> None:
        for (name, found), color in zip(named, colors, strict=False):
            distribution(getattr(found, quantity), kind=kind, label=name, color=color, ax=ax)
        ax.set_xlabel(label)

    return [partial(draw, "size", "Size"), partial(draw, "duration", f"Duration ({unit})")]
