"""Users' data, from a file or a data frame to the cohort that the procedures take."""

from parity.reading.cohort import Cohort, class_cohort, cohort_from, competing_cohort, survival_cohort
from parity.reading.names import find_column
from parity.reading.tables import read_table

__all__ = ["Cohort", "class_cohort", "cohort_from", "competing_cohort", "find_column", "read_table", "survival_cohort"]
