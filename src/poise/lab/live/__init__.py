"""A network that runs while someone watches and changes it. No toolkit: a page is a view of it."""

from poise.lab.live.simulation import Simulation
from poise.lab.live.worker import Worker

__all__ = ["Simulation", "Worker"]
