"""What units do together, apart from what each does alone; and how long that lasts."""

from poise.analysis.collective.correlation import Collective, collective_correlation

__all__ = ["Collective", "collective_correlation"]
