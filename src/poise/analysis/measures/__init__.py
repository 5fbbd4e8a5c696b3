"""The measures of an assessment, each declared once. Summaries, tables and reports loop over them.

The order of the imports is that of the columns.
"""

# isort: off
from poise.analysis.measures.declaring import Measure, declared, measure, own, values_of, with_own
from poise.analysis.measures import of_state  # noqa: F401
from poise.analysis.measures import of_activity, of_avalanches, of_dynamics, of_flips, of_signals  # noqa: F401

__all__ = ["Measure", "declared", "measure", "own", "values_of", "with_own"]
