"""What a recording of some size allows, going by simulated networks of known distance.

allowance.json is the `by_size` of `poise experiment measures --full`; `make allowance` renews it.
"""

import json
from pathlib import Path

from poise.analysis.measures import declared
from poise.data import Data

TRUSTED = 0.9
"""The share of pairs of networks that a measure must put in the right order."""
_NEARLY = 0.8
"""A recording that has this share of a size that was tried counts as one of it."""


def allowance(data: Data) -> str | None:
    """In words, for the spikes of two or more units."""
    if not data.in_seconds or data.unit_names.size < 2 or not data.duration:
        return None
    spikes = data.times.size if hasattr(data, "times") else data.counts().values.sum()
    own = {"spikes_a_second": spikes / data.duration, "minutes": data.duration / 60}
    tried = json.loads(Path(__file__).with_suffix(".json").read_text())
    size = "{spikes_a_second:,.0f} spikes a second for {minutes:,.3g} minutes"
    reached = [each for each in tried if all(own[name] >= _NEARLY * each[name] for name in own)]
    if not reached:
        return (
            f"With {size.format(**own)}, this is less than the least that was tried on networks of "
            f"known distance, {size.format(**tried[0])}. Rely on the intervals alone."
        )
    like, wanted = reached[-1], {each.name for each in declared() if each.brief}
    trusted = ", ".join(name for name in like["trusted"] if name in wanted) or "no measure"
    error = max(like["timescale_error"], 0.01)
    return (
        f"This is {size.format(**own)}. In simulated networks seen with {size.format(**like)}, "
        f"{like['timescale_found']:.0%} showed a timescale, typically within "
        f"{error:.0%} of the truth. Between such recordings, {trusted} put "
        f"{TRUSTED:.0%} or more of the pairs in the order of their distance from criticality."
    )
