"""The sum, mean and λ forms as multiples of the sum form, by svm.scaling, and intervals rounded outward."""

import math
import sys
from collections.abc import Iterable
from fractions import Fraction

from .engine import Interval

SYMBOLS = {"sum": "C", "mean": "c", "lambda": "λ"}


def sum_form_c(form: str, constant: Fraction, samples: int) -> Fraction:
    """The C at which the sum form has the same optimum as this form at its constant."""
    return {"sum": constant, "mean": constant / samples, "lambda": 1 / (2 * constant * samples)}[form]


def form_constant(form: str, C: Fraction, samples: int) -> Fraction:
    """The inverse of `sum_form_c`."""
    return {"sum": C, "mean": C * samples, "lambda": 1 / (2 * C * samples)}[form]


def form_factor(form: str, C: Fraction, samples: int) -> Fraction:
    """This form's objective over the sum form's."""
    return 1 / (C * samples) if form == "lambda" else Fraction(1)


def enclosing(low: Fraction, high: Fraction | None) -> Interval:
    """The narrowest floats around two numbers that are not negative. None is no upper bound."""
    largest = Fraction(sys.float_info.max)
    below = float(min(low, largest))
    above = math.inf if high is None or high > largest else float(high)
    return Interval(
        below if below <= low else math.nextafter(below, -math.inf),
        above if high is None or above >= high else math.nextafter(above, math.inf),
    )


def total(intervals: Iterable[Interval], factor: Fraction = Fraction(1)) -> Interval:
    """Bounds on `factor` times the sum of objectives. No objective is negative."""
    lows, highs = zip(*intervals, strict=True)
    low = sum(Fraction(max(each, 0.0)) for each in lows)
    return enclosing(factor * low, None if math.inf in highs else factor * sum(map(Fraction, highs)))
