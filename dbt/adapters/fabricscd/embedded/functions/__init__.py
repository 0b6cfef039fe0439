"""T-SQL's built-in functions. Importing a module registers the functions in it."""

from . import dates, logic, numbers, text, time_zones
from .registry import check_count, find

__all__ = ["check_count", "dates", "find", "logic", "numbers", "text", "time_zones"]
