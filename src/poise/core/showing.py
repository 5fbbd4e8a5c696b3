"""How results show themselves: as a short table, as a figure and as a DataFrame."""

import dataclasses
import html
import numbers
from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

import numpy as np

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


def brief(value: Any) -> str:
    if isinstance(value, tuple | np.ndarray):
        is_range = isinstance(value, tuple) and all(isinstance(end, numbers.Real) for end in value)
        return (" to " if is_range else ", ").join(map(brief, value))
    if isinstance(value, numbers.Real) and not isinstance(value, bool):
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"  # type: ignore[operator]
    return str(value)


def estimate(value: Any, interval: tuple[Any, Any] | None) -> str:
    if value is None or interval is None or interval[0] is None:
        return brief(value)
    return f"{brief(value)} (95%: {brief(interval[0])} to {brief(interval[1] or np.inf)})"


def aligned(rows: Sequence[Sequence[str]]) -> str:
    """Lines with the cells in columns."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


class Plottable:
    def plot(self, ax: "Axes | None" = None) -> Any:
        """Draw it on an axis, by default that of a new figure."""
        return import_module("poise.plots.results").plot(self, ax)


class Tabled:
    """For a dataclass: it prints its fields, each with its interval, and leaves out those unset."""

    _curve: ClassVar[tuple[str, ...]] = ()
    """The arrays that are the columns of its DataFrame."""

    def __init_subclass__(cls) -> None:
        if "__repr__" not in vars(cls):  # or `dataclass` would write its own
            cls.__repr__ = Tabled.__repr__  # type: ignore[method-assign]

    def _values(self) -> dict[str, Any]:
        fields = dataclasses.fields(self)  # type: ignore[arg-type]
        return {field.name: getattr(self, field.name) for field in fields if field.repr}

    def _rows(self) -> dict[str, str]:
        values, rows = self._values(), {}
        intervals = {name: values.pop(name) for name in list(values) if name.endswith("interval")}
        for place, (name, value) in enumerate(values.items()):
            names = [
                f"{name}_interval",
                f"{name.partition('_')[0]}_interval",
                *["interval"][place:],
            ]
            interval = next((intervals.pop(each) for each in names if each in intervals), None)
            if value is not None and (text := estimate(value, interval)):
                rows[name] = text
        return rows

    def __repr__(self) -> str:
        rows = self._rows()
        width = max(map(len, rows), default=0)
        lines = (f"  {name:<{width}}  {text}" for name, text in rows.items())
        return "\n".join([type(self).__name__, *lines])

    def _repr_html_(self) -> str:
        left = '<td style="text-align: left; padding-right: 1em">'
        rows = (
            f"<tr>{left}{html.escape(name)}</td>{left}{html.escape(text)}</td></tr>"
            for name, text in self._rows().items()
        )
        return f"<table><caption>{type(self).__name__}</caption>{''.join(rows)}</table>"

    def to_dataframe(self) -> "pd.DataFrame":
        """A row for each of its points or avalanches, if it has any; or else its numbers in one."""
        import pandas as pd

        if self._curve:
            return pd.DataFrame({name: getattr(self, name) for name in self._curve})
        return pd.DataFrame([self._values()])


Row = TypeVar("Row", bound=Tabled)


class Rows(list[Row]):
    """A list of results, which shows as one table."""

    def to_dataframe(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame([row._values() for row in self])

    def _shown(self) -> "pd.DataFrame":
        """Without the intervals and ranges, which `to_dataframe` has."""
        import pandas as pd

        rows = (row._values().items() for row in self)
        shown = ({k: brief(v) for k, v in row if not isinstance(v, tuple | None)} for row in rows)
        return pd.DataFrame(shown).fillna("–")

    def __repr__(self) -> str:
        table = self._shown()
        return aligned([list(table.columns), *table.to_numpy().tolist()]) or "[]"

    def _repr_html_(self) -> str:
        return str(self._shown().to_html(index=False))
