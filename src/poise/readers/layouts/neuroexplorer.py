"""NeuroExplorer's text export, in which events and intervals stand beside the units."""

import re

from poise.data import Spikes
from poise.readers.containers.source import Source
from poise.readers.inference.spike_columns import spike_trains
from poise.readers.layouts.declaring import layout

_ITS_OWN = r"sweep_(start|stop)|allfile\w*|startstop\w*|strobed\w*|event\d{3}"
_NO_UNIT = re.compile(rf"(?i){_ITS_OWN}|start|stop|(evt|kbd|keyboard)\d*|.*_(wf|template)\w*")


def _has_its_columns(source: Source) -> bool:
    is_free = source.hints.column is None and b"\0" not in source.head
    return is_free and bool(re.search(rf"(?i)\b({_ITS_OWN})\b".encode(), source.head))


@layout("NeuroExplorer text", _has_its_columns)
def read(source: Source) -> Spikes:
    """A column of seconds for each unit. Events such as `Sweep_Start` are left out."""
    table, hints = source.table, source.hints
    others = [column.name for column in table.columns if _NO_UNIT.fullmatch(column.name)]
    units = [column for column in table.columns if column.name not in others]
    has_fractions = not all(column.whole for column in units)
    in_seconds = hints.replace(time_unit="s") if has_fractions and not hints.per_second else hints
    spikes = spike_trains(table, units, in_seconds)
    return spikes.noted(*spikes.notes, f"NeuroExplorer's {', '.join(others):.200} are no units.")
