"""Inputs to a network, each a function of the absolute step.

>>> poise.run(net, 100_000, stimulus=stimuli.Gaussian(sd=0.1, onset=50_000))

Random inputs draw from a stream of their own, so they leave the network's noise as it is.
"""

from poise.stimuli.arrays import Array, Patterns
from poise.stimuli.base import Stimulus
from poise.stimuli.noise import Gaussian, Uniform
from poise.stimuli.specs import KINDS, from_spec
from poise.stimuli.symbols import RandomWords, Symbols, SymbolStimulus, text_file

__all__ = [
    "KINDS",
    "Array",
    "Gaussian",
    "Patterns",
    "RandomWords",
    "Stimulus",
    "SymbolStimulus",
    "Symbols",
    "Uniform",
    "from_spec",
    "text_file",
]
