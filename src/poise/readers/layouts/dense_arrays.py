"""The high-density electrode arrays of MaxWell and 3Brain, which count samples."""

import re
from collections import defaultdict

import numpy as np

from poise.core.arrays import Numbers
from poise.core.errors import InputError
from poise.data import Spikes
from poise.readers.assembling import distinct, make_spikes, one_of
from poise.readers.containers.arrays import Variables, as_text, loaded
from poise.readers.containers.source import Source
from poise.readers.layouts.declaring import layout

_MAXONE_RATE = 20_000.0
"""Files with `proc0` do not state it."""


def _plate(by_well: dict[str, tuple[Numbers, Numbers]], note: str) -> Spikes:
    """From the seconds and the electrodes of each well. One well is no plate."""
    names, index, wells = [], [], list[str]()
    for well, (times, electrodes) in by_well.items():
        if times.size != electrodes.size:
            raise InputError(
                f"It has {times.size:,} spike times, and {electrodes.size:,} channels."
            )
        own_names, own_index = distinct(electrodes)
        names.append(f"{well}/" + own_names.astype(str) if len(by_well) > 1 else own_names)
        index.append(own_index + len(wells))
        wells += [well] * own_names.size
    times = np.concatenate([own[0] for own in by_well.values()])
    plate = np.array(wells) if len(by_well) > 1 else None
    return make_spikes(times, np.concatenate(names), np.concatenate(index), [note], plate)


def _maxwell_tables(source: Source) -> list[str]:
    arrays = {name: each for name, each in source.variables.items() if hasattr(each, "dtype")}
    return [
        name for name in arrays if {"frameno", "channel"} <= set(arrays[name].dtype.names or ())
    ]


def _well_of(variables: Variables, name: str) -> str:
    if (number := variables.get(name.rpartition("/")[0] + "/well_id")) is not None:
        return as_text(loaded(number))
    return str(int(found[1])) if (found := re.search(r"well(\d+)", name)) else ""


def _of_maxwell(source: Source, name: str) -> tuple[Numbers, Numbers]:
    variables, group = source.variables, name.rpartition("/")[0]
    table = loaded(variables[name])
    if (stated := variables.get(f"{group}/settings/sampling")) is not None:
        rate = source.hints.agreeing_with(float(loaded(stated)[0]))
    elif group == "proc0":
        rate = source.hints.per_second or _MAXONE_RATE
    else:
        rate = source.hints.needed_rate("MaxWell's frame numbers")
    mapping = variables.get(f"{group}/settings/mapping", variables.get("mapping"))
    if mapping is not None:
        table = table[np.isin(table["channel"], loaded(mapping)["channel"])]
    return table["frameno"] / rate, table["channel"]


@layout("MaxWell", _maxwell_tables)
def read_maxwell(source: Source) -> Spikes:
    """The spikes in a `.raw.h5` file, of the channels that are routed to an electrode, by well."""
    by_well, tables = defaultdict(list), _maxwell_tables(source)
    for name in [one_of(tables, source.hints)] if source.hints.variable else tables:
        by_well[_well_of(source.variables, name)].append(name)
    # The recordings of a scan each see other electrodes, so one must be chosen.
    spikes = {w: _of_maxwell(source, one_of(names, source.hints)) for w, names in by_well.items()}
    return _plate(spikes, "MaxWell's spikes, from frame numbers.")


def _3brain_tables(source: Source) -> dict[str, str]:
    """The names of the spike times, and of their channels."""
    ends = ("SpikeChIDs", "SpikeChIdxs")
    channels = [name for name in source.variables if name.endswith(ends)]
    paired = {name.rpartition("SpikeCh")[0] + "SpikeTimes": name for name in channels}
    return {times: name for times, name in paired.items() if times in source.variables}


@layout("3Brain", _3brain_tables, suffixes=[".bxr"])
def read_3brain(source: Source) -> Spikes:
    """The spikes of each electrode in BrainWave's `.bxr` file, by well."""
    variables, by_well = source.variables, {}
    for times, channels in _3brain_tables(source).items():
        root = getattr(getattr(variables[times], "file", None), "attrs", {})
        stated = variables.get("3BRecInfo/3BRecVars/SamplingRate", root.get("SamplingRate"))
        if stated is None:
            rate = source.hints.needed_rate("3Brain's frame numbers")
        else:
            rate = source.hints.agreeing_with(float(np.ravel(stated)[0]))
        well = times.partition("/")[0].removeprefix("Well_")
        by_well[well] = loaded(variables[times]) / rate, loaded(variables[channels])
    return _plate(by_well, "3Brain's spikes, from frame numbers.")
