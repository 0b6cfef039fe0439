"""Whole lives, through the package."""

from tests.functional.late import test_lives


class TestLives(test_lives.TestLives):
    count, steps = 3, 4
