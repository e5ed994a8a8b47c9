"""Measurements, doses, ages and sexes in documents, and their units. Nothing here reads or writes a run."""

from termloom._values.finding import find_values
from termloom._values.people import AGE, SEX
from termloom._values.pieces import DOSE, VALUE
from termloom._values.subjects import is_drug, level_of, measured_as, parts_of
from termloom._values.units import converted, fitting_units, is_count, is_dose, spelling_of, unit_named, usual_units

__all__ = [
    "AGE",
    "DOSE",
    "SEX",
    "VALUE",
    "converted",
    "find_values",
    "fitting_units",
    "is_count",
    "is_dose",
    "is_drug",
    "level_of",
    "measured_as",
    "parts_of",
    "spelling_of",
    "unit_named",
    "usual_units",
]
