"""Many recordings, analysed alike and compared by group, along an axis, by state or over time."""

from poise.studies.differences import Difference, compare
from poise.studies.running import Study, study

__all__ = ["Difference", "Study", "compare", "study"]
