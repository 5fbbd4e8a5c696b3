"""The measurements behind the regime, for some data and for the same with their units shifted."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from poise.analysis.bimodality import Bimodality, bimodality
from poise.analysis.bursts import Bursts, network_bursts
from poise.analysis.collective import Collective
from poise.analysis.distance import Distance, d2, usual_bin
from poise.analysis.smoothing import smoothing_of
from poise.analysis.steps import nearest_bin
from poise.core.errors import if_possible
from poise.core.showing import Tabled
from poise.data import Counts, Raster, Spikes

_LEAST_SHARE_OF_BURSTS = 1 / 3


@dataclass(frozen=True, eq=False, repr=False)
class State(Tabled):
    """What the data do not allow is None."""

    counts: Counts
    """The data in bins of about one step."""
    collective: Collective | None
    by_unit: Spikes | Raster | None = None
    """The data themselves, if two or more units were active."""
    surrogate: "State | None" = None
    """For a signal's events, which shifting would rob of the sources that sensors share."""

    @cached_property
    def bimodality(self) -> Bimodality | None:
        return if_possible(bimodality, self.counts)

    @cached_property
    def bursts(self) -> Bursts | None:
        """Only where the units fire together: one unit's bursts are not the network's."""
        if self.collective and self.collective.significant and not self.surrogate:
            is_joint = self.collective.share >= _LEAST_SHARE_OF_BURSTS
            return network_bursts(self.counts) if is_joint else None
        return None

    @cached_property
    def d2(self) -> Distance | None:
        """In bins of 40 ms, or as near to that as the step allows; or of ten steps."""
        smoothing = smoothing_of(self.counts.values)
        if smoothing and smoothing.dominates:  # which would pass for closeness to criticality
            return None
        return if_possible(d2, self.counts, nearest_bin(self.counts, usual_bin(self.counts)))

    @cached_property
    def shifted(self) -> "State | None":
        """Each unit keeps its rate and its bursts, and all coordination is lost."""
        twin = self.collective and self.collective.shifted
        return self.surrogate or (State(twin.counts, twin) if twin else None)

    def _values(self) -> dict[str, Any]:
        joint, sizes, bursts, distance = self.collective, self.bimodality, self.bursts, self.d2
        return {
            "bin_width": self.counts.spacing,
            "timescale": joint and joint.timescale,
            "timescale_interval": joint and joint.timescale_interval,
            "collective_share": joint and joint.share,
            "period": joint and joint.period,
            "bimodality": sizes and sizes.ratio,
            "bursts": bursts and bursts.count,
            "d2": distance and distance.distance,
        }
