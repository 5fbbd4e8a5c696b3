"""Associative memories: Hopfield's network under six rules, at any temperature, and for greys."""

from poise.hopfield.capacity import HEBB_CRITICAL_LOAD, Capacity, hebb_theory, measure_capacity
from poise.hopfield.collection import load_memory
from poise.hopfield.descent import ORDERS
from poise.hopfield.glyphs import DIGITS, LETTERS, glyphs
from poise.hopfield.memory import Hopfield
from poise.hopfield.modern import ModernHopfield, ModernRecall
from poise.hopfield.outcome import Outcome
from poise.hopfield.recall import Recall, Stability
from poise.hopfield.rules import RULES
from poise.hopfield.thermal import ThermalHopfield, ThermalParameters

__all__ = [
    "DIGITS",
    "HEBB_CRITICAL_LOAD",
    "LETTERS",
    "ORDERS",
    "RULES",
    "Capacity",
    "Hopfield",
    "ModernHopfield",
    "ModernRecall",
    "Outcome",
    "Recall",
    "Stability",
    "ThermalHopfield",
    "ThermalParameters",
    "glyphs",
    "hebb_theory",
    "load_memory",
    "measure_capacity",
]
