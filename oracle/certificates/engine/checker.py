"""The trusted part: rigorous bounds on the objective of a model, and on the optimum."""

from .problem import Interval, Model, Problem


def objective(problem: Problem, model: Model) -> Interval:
    """Bounds on the objective of a model."""
    raise NotImplementedError
