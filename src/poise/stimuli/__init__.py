"""Inputs to a network, each a function of the absolute step.

>>> poise.run(net, 100_000, stimulus=stimuli.Gaussian(sd=0.1, onset=50_000))

Random inputs draw from a stream of their own, so they leave the network's noise as it is.
"""

from poise.stimuli.arrays import Array, Patterns
from poise.stimuli.base import Stimulus
from poise.stimuli.functions import Function
from poise.stimuli.noise import Gaussian, Uniform
from poise.stimuli.specs import KINDS, from_spec
from poise.stimuli.sums import Sum
from poise.stimuli.symbols import RandomWords, Symbols, SymbolStimulus, text_file
from poise.stimuli.trials import Trials

__all__ = [
    "KINDS",
    "Array",
    "Function",
    "Gaussian",
    "Patterns",
    "RandomWords",
    "Stimulus",
    "Sum",
    "SymbolStimulus",
    "Symbols",
    "Trials",
    "Uniform",
    "from_spec",
    "text_file",
]
