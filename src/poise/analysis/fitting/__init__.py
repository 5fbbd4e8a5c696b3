"""Power laws by exact maximum likelihood (Clauset, Shalizi and Newman, SIAM Review 51:661)."""

from poise.analysis.fitting.alternatives import ALTERNATIVES, Comparison
from poise.analysis.fitting.fit import PowerLawFit, fit_power_law
from poise.analysis.fitting.sampling import sample_power_law

__all__ = ["ALTERNATIVES", "Comparison", "PowerLawFit", "fit_power_law", "sample_power_law"]
