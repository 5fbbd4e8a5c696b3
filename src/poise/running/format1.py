"""Reading what format 1 of run folders stored in another way than later formats do."""

import inspect
import re
import zlib
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from poise.core.sources import names_used, nested_codes
from poise.draws import stream_key
from poise.stimuli import SymbolStimulus, from_spec


def upgrade_symbols(info: dict[str, Any], first: Mapping[str, Any]) -> None:
    """Write into each phase the pools that it had: those of the places in its own alphabet.

    `first` is the info of part 0. The network keeps for a symbol the pool in which it first met it.
    """
    widths = first["raster_widths"]
    pools: dict[str | int, list[int]] = {}
    n_units = sum(widths.values()) if first["params"].get("input_to_inh") else widths["spikes"]
    for phase in info["phases"]:
        stimulus = phase["stimulus"] and from_spec(phase["stimulus"])
        if not isinstance(stimulus, SymbolStimulus):
            continue
        count, size = len(stimulus.alphabet), stimulus.units_per_symbol
        seed = first["seed"] if stimulus.seed is None else stimulus.seed
        rng = np.random.default_rng(stream_key(seed, "pools"))
        if stimulus.overlap:
            units = [rng.choice(n_units, size, replace=False).tolist() for _ in range(count)]
        else:
            units = rng.choice(n_units, (count, size), replace=False).tolist()
        phase["stimulus"] |= {"units": units, "blank": ""}
        pools = dict(zip(stimulus.alphabet, units, strict=True)) | pools
    info.setdefault("pools", list(pools.items()))


def _content(value: Any, inside: tuple[Any, ...]) -> Any:
    value = getattr(value, "py_func", value)
    if isinstance(value, np.ndarray):
        return value.shape, zlib.crc32(value.tobytes())
    if isinstance(value, set | frozenset):
        return sorted(map(repr, value))
    if isinstance(value, list | tuple | dict):
        items = value.items() if isinstance(value, dict) else value
        return [_content(item, inside) for item in items]
    if inspect.isfunction(value) and value not in inside:
        if inside and value.__module__ != inside[0].__module__:
            return None
        codes = [
            (each.co_code, each.co_names, each.co_consts) for each in nested_codes(value.__code__)
        ]
        outer = {
            name: value.__globals__[name] for name in names_used(value) & value.__globals__.keys()
        }
        outer |= inspect.getclosurevars(value).nonlocals
        outer |= {name: each.default for name, each in inspect.signature(value).parameters.items()}
        return _content([codes, dict(sorted(outer.items()))], (*inside, value))
    return value if isinstance(value, bool | int | float | str | np.generic | bytes) else None


def has_checksums(description: str, functions: Sequence[Callable[..., Any]]) -> bool:
    """Whether these are the functions that format 1 described, by checksums of their bytecode."""
    checksums = [f"{zlib.crc32(repr(_content(each, ())).encode()):08x}" for each in functions]
    return re.findall(r"\) #([0-9a-f]{8})\b", description) == checksums
