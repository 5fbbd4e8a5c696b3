"""How a measure is declared, and how the declared ones are taken."""

import contextlib
import math
import numbers
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, TypeVar, get_args

from poise.core.contexts import in_place_of
from poise.core.errors import InputError, unknown_name

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from poise.analysis.assessment import Assessment

Need = Literal["counts", "units", "flips", "signal"]
Estimate = tuple[float, float, float]
"""A value, and the ends of its 95% interval."""
Compute = Callable[["Assessment"], float | Estimate | None]
Draw = Callable[["Assessment", "Axes"], object]
Function = TypeVar("Function", bound=Compute)

_OTHER_COLUMNS = {
    "name",
    "regime",
    "verdict",
    "reason",
    "units",
    "spikes",
    "bins",
    "seed",
    "run",
    "error",
    "report",
}
_declared: dict[str, "Measure"] = {}
_BY_CLOCK = {
    "s or steps": ("s", "steps"),
    "bits a second, or a step": ("bits a second", "bits a step"),
}


@dataclass(frozen=True)
class Measure:
    name: str
    compute: Compute
    method: str
    label: str
    unit: str
    needs: Need
    interval: bool
    figure: Draw | str | None
    """For poise's own, the name of a function in `poise.plots.measures`."""
    brief: bool
    compared: bool
    logarithmic: bool

    @property
    def is_own(self) -> bool:
        """Whether the user declared it."""
        return not self.compute.__module__.startswith("poise.")

    @property
    def columns(self) -> tuple[str, ...]:
        ends = (f"{self.name}_low", f"{self.name}_high")
        return (self.name, *ends) if self.interval else (self.name,)

    def unit_on(self, in_seconds: bool) -> str:
        """Its unit for data on a clock of seconds, or else of steps."""
        return _BY_CLOCK[self.unit][not in_seconds] if self.unit in _BY_CLOCK else self.unit

    def of(self, found: "Assessment") -> dict[str, float | None]:
        """Its columns. They are None where the data do not allow it."""
        available = {
            "counts": found.counts.values.size > 0,
            "units": found.data.unit_names.size > 1,
            "flips": found.perturbation is not None,
            "signal": found.signal is not None,
        }
        result = None
        if available[self.needs]:
            with contextlib.suppress(InputError):  # poise's statistics say so if data are too few
                result = self.compute(found)
        if result is None:
            return dict.fromkeys(self.columns)
        values = result if isinstance(result, tuple) else (result,)
        if len(values) != len(self.columns) or not all(
            isinstance(each, numbers.Real) for each in values
        ):
            wanted = "(value, low, high)" if self.interval else "a number"
            raise InputError(
                f"The measure {self.name} gave {result!r:.60}. Give: {wanted} or None."
            )
        return {name: _plain(value) for name, value in zip(self.columns, values, strict=True)}


def _plain(value: float) -> float | None:
    if isinstance(value, numbers.Integral):
        return int(value)
    return float(value) if math.isfinite(value) else None


def measure(
    label: str | None = None,
    *,
    unit: str = "",
    needs: Need = "counts",
    interval: bool = False,
    figure: Draw | str | None = None,
    brief: bool = True,
    compared: bool = True,
    logarithmic: bool = False,
) -> Callable[[Function], Function]:
    """Declare a function of an `Assessment` as a measure. Its docstring is the method.

    It returns a number; or with `interval`, (value, low, high); or None. It is called only for
    data that have what it `needs`. `figure(assessment, ax)` draws a panel for the report. A measure
    that is not `brief` is left out of the narrow tables of the terminal and the lab. A study
    tests those that are `compared`, and takes ratios of those that are `logarithmic`.
    """
    if label is not None and not isinstance(label, str):
        raise InputError("Declare a measure with brackets, as in @poise.measure().")
    if needs not in get_args(Need):
        raise unknown_name("need", needs, get_args(Need))

    def declare(compute: Function) -> Function:
        name, method = compute.__name__, " ".join((compute.__doc__ or "").split())
        new = Measure(
            name,
            compute,
            method,
            label or name,
            unit,
            needs,
            interval,
            figure,
            brief,
            compared,
            logarithmic,
        )
        # A notebook may declare its own again, which replaces it.
        others = (each for each in _declared.values() if each.name != name or not each.is_own)
        taken = _OTHER_COLUMNS.union(*(each.columns for each in others))
        if taken & {*new.columns} or not name.isidentifier():
            raise InputError(f"A measure cannot be called {name}. Give its function another name.")
        _declared[name] = new
        return compute

    return declare


def declared() -> list[Measure]:
    return list(_declared.values())


def own() -> list[Measure]:
    """Those that the user declared."""
    return [each for each in _declared.values() if each.is_own]


def with_own(measures: Sequence[Measure]) -> contextlib.AbstractContextManager[None]:
    """For a while, have these in place of the user's: a worker serves one sweep after another."""
    return in_place_of(_declared, [*(each for each in declared() if not each.is_own), *measures])


def values_of(found: "Assessment") -> dict[str, float | None]:
    return {name: value for each in declared() for name, value in each.of(found).items()}
