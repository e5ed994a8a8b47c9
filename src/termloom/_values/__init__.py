"""Measurements, doses, ages and sexes in documents, and their units. Nothing here reads or writes a run."""

from termloom._values.finding import find_values
from termloom._values.people import AGE, SEX
from termloom._values.pieces import DOSE, VALUE
from termloom._values.units import converted, fitting_units, is_count, unit_named

__all__ = ["AGE", "DOSE", "SEX", "VALUE", "converted", "find_values", "fitting_units", "is_count", "unit_named"]
