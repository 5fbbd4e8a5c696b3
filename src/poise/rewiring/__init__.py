"""The network that rewires itself by its nodes' activity."""

from poise.rewiring.network import Rewiring
from poise.rewiring.params import RewiringParams

__all__ = ["Rewiring", "RewiringParams"]
