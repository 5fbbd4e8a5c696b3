"""A sweep's grid and seeds, as users give them."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from poise.core.errors import InputError
from poise.core.model import Model
from poise.core.parameters import whole_number
from poise.running import config
from poise.stimuli import Stimulus

MAX_JOBS = 100_000
_PLAIN = (type(None), bool, int, float, str, np.generic)
_LISTS = (list, tuple, range, np.ndarray)


def _all_plain(values: Iterable[Any]) -> bool:
    return all(isinstance(one, _PLAIN) for one in values)


def _has_repeats(values: Any) -> bool:
    return len(set(map(repr, values))) < len(values)


def _label(value: Any, place: int) -> Any:
    """What the table shows for a value."""
    if isinstance(value, _PLAIN):
        return value
    if isinstance(value, Path):
        return str(value)
    if isinstance(value, Model):
        return f"{value.kind} of seed {value.seed} at step {value.step:,}"
    if isinstance(value, Stimulus):
        return value.description
    if isinstance(value, list | tuple) and all(map(callable, value)):
        return " + ".join(str(_label(each, place)) for each in value) or "none"
    if isinstance(value, list | tuple) and len(value) < 10 and _all_plain(value):
        return str(list(value))
    return getattr(value, "kind", None) or getattr(value, "__name__", f"#{place}")


def _labelled(name: str, values: Any) -> list[tuple[Any, Any]]:
    if isinstance(values, np.ndarray):
        values = values.tolist() if values.ndim == 1 else list(values)
    is_listed = isinstance(values, (*_LISTS, Mapping)) and 0 < len(values) <= MAX_JOBS
    if is_listed and isinstance(values, Mapping):
        return list(values.items())
    if not is_listed or (_all_plain(values) and _has_repeats(values)):
        raise InputError(
            f"grid.{name} = {values!r:.60} is not allowed. Give: a list of different values, or "
            "a dict of them by label."
        )
    labels = [_label(value, place) for place, value in enumerate(values, 1)]
    if _has_repeats(labels):
        labels = [f"{label} #{place}" for place, label in enumerate(labels, 1)]
    return list(zip(labels, values, strict=True))


def axes_of(grid: Any) -> dict[str, list[tuple[Any, Any]]]:
    """Each axis as pairs of a label and a value, with TOML's nesting of `stimulus.sd` undone."""
    axes = config.as_table("grid", grid)
    inner = axes.get("stimulus")
    if isinstance(inner, Mapping) and all(isinstance(one, _LISTS) for one in inner.values()):
        axes |= {f"stimulus.{name}": values for name, values in axes.pop("stimulus").items()}
    return {name: _labelled(name, values) for name, values in axes.items()}


def seeds_of(seeds: Any) -> list[int]:
    if not isinstance(seeds, _LISTS):
        return list(range(whole_number("seeds", seeds, 1, MAX_JOBS)))
    if not 0 < len(seeds) <= MAX_JOBS or _has_repeats(seeds):
        raise InputError(
            f"seeds = {seeds!r:.60} is not allowed. Give: a count, or different seeds."
        )
    return [whole_number("seed", seed, most=2**63 - 1) for seed in seeds]
