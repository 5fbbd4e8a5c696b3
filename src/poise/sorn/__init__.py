"""The self-organising recurrent network."""

from poise.sorn.custom import active, get_weight, set_weight
from poise.sorn.network import Sorn
from poise.sorn.params import RULES, SornParams

__all__ = ["RULES", "Sorn", "SornParams", "active", "get_weight", "set_weight"]
