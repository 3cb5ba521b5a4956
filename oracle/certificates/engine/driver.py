"""Runs the search, has each of its offers checked, and turns the bounds into a verdict."""

from dataclasses import dataclass
from fractions import Fraction

from csproof.deadline import Deadline
from csproof.results import Verdict

from .problem import Integers, Interval, Model, Problem


@dataclass(frozen=True, kw_only=True, eq=False)
class Solution:
    model: Model
    """The best model known. Its objective is at most `optimum.high`."""
    optimum: Interval
    support_vectors: Integers
    """The samples with a non-zero dual variable in the best dual point. A description, not a proof."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Judgement:
    verdict: Verdict
    """Proved if objective.high ≤ (1 + rtol)·optimum.low; refuted if objective.low > (1 + rtol)·optimum.high."""
    reason: str | None
    """Why the verdict is refuted or unknown."""
    objective: Interval
    """Of the judged model."""
    optimum: Interval
    best: Model
    """The best model known, with an objective of at most `optimum.high`. It is the witness of a refutation."""
    margin_errors: Integers
    """The samples on which the judged model certainly has a positive loss."""
    support_vectors: Integers
    """The samples with a non-zero dual variable in the best dual point. A description, not a proof."""


def solve(problem: Problem, rtol: Fraction | float, deadline: Deadline) -> Solution:
    """Narrow the optimum to a relative width of `rtol`, or as far as time and float64 allow."""
    raise NotImplementedError


def judge(problem: Problem, model: Model, rtol: Fraction | float, deadline: Deadline) -> Judgement:
    """Decide whether the model's objective is within a factor 1 + rtol of the optimum."""
    raise NotImplementedError
