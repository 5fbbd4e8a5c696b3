"""The flags that `poise analyze` and `poise study` share."""

import dataclasses
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from poise.cli.flags import Switch, flags_for
from poise.readers.hints import Hints

if TYPE_CHECKING:
    HintFlags = Any
else:
    HintFlags = flags_for(Hints, "If a file is ambiguous")

PART, _STATE, _AVALANCHES, _SIGNALS, _MATCHING = (
    Parameter(group=name)
    for name in ("Parts of the data", "Regime and verdict", "Avalanches", "Signals", "Matching")
)


@Parameter(name="*")
@dataclass(kw_only=True)
class Settings:
    start: Annotated[str | None, PART] = None
    """Where to begin, on the file's clock."""
    stop: Annotated[str | None, PART] = None
    """Where to end, on the file's clock."""
    epochs: Annotated[str | None, PART] = None
    """A table of start, stop and label, or "own" for the file's. Each label is analysed apart."""
    window: Annotated[str | None, PART] = None
    """Take every measure in windows of this length."""
    every: Annotated[str | None, PART] = None
    """From one window to the next. By default their length."""
    keep_silences: Annotated[Switch, PART] = False
    """Take even a silence far longer than any other as observed."""
    step: Annotated[str | None, _STATE] = None
    """The time that spikes take to cause spikes. By default 4ms, or one bin of unknown length."""
    drift: Annotated[str | None, _STATE] = None
    """Slower changes of rate are removed from the correlations. By default 60s."""
    max_lag: Annotated[str | None, _STATE] = None
    """The greatest lag of the multistep regression. By default three of its timescales."""
    bin_width: Annotated[str | None, _AVALANCHES] = None
    """The bin in which avalanches are found; counts are merged to reach it. By default the mean
    interval between spikes, or the counts' own bin; for several recordings, the median of those."""
    threshold: Annotated[str | None, _AVALANCHES] = None
    """An avalanche lasts while the activity per bin is above this: a number, half-mean or median.
    By default, from the data."""
    size_range: Annotated[tuple[float, float] | None, _AVALANCHES] = None
    """The least and the greatest size to fit. By default they are searched for."""
    duration_range: Annotated[tuple[float, float] | None, _AVALANCHES] = None
    """The same for durations, in bins."""
    event_threshold: Annotated[float | None, _SIGNALS] = None
    """An event is an excursion beyond so many standard deviations. By default 3."""
    band: Annotated[str | None, _SIGNALS] = None
    """The filter before events are found, in Hz, or "none". By default 1-40 from a rate of 100."""
    match_units: Annotated[str | None, _MATCHING] = None
    """Analyse so many random units of each recording, or the "least" that any has."""
    match_length: Annotated[str | None, _MATCHING] = None
    """Analyse the first so much of each recording, or the "least" that any has."""

    def keywords(self) -> dict[str, Any]:
        values = dataclasses.asdict(self)
        return {"find_gaps": not values.pop("keep_silences"), **values}
