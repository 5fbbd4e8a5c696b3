"""The branching network that tunes itself to a known distance from criticality."""

from poise.homeostatic.network import Homeostatic
from poise.homeostatic.params import HomeostaticParams

__all__ = ["Homeostatic", "HomeostaticParams"]
