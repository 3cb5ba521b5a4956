"""Judges a function by the JSON of `csproof vectors` alone, as a test in another language would."""

import numpy as np


def _passes(vector, function, kind):
    scores, labels = np.array(vector["scores"]), np.array(vector["labels"])
    answer = np.asarray(function(scores, labels), float)
    if scores.tolist() != vector["scores"]:
        return False
    if kind == "loss":
        losses = np.array(vector["float_losses"])
        return (
            abs(answer - (losses if answer.ndim else losses.mean())) <= vector["tolerance"]["float64"]
        ).all()
    allowed = vector["subgradients"]
    lower, upper = (np.array(allowed[end], float) for end in ("lower", "upper"))
    balanced = not allowed["rows_sum_to_zero"] or (abs(answer.sum(axis=1)) <= 1e-12).all()
    return balanced and ((lower - 1e-12 <= answer) & (answer <= upper + 1e-12)).all()


def _trains(problem, train):
    X, y, C = np.array(problem["X"]), np.array(problem["y"]), problem["C"]
    w, b = train(X, y, C)
    return w @ w / 2 + C * np.maximum(0, 1 - y * (X @ w + b)).sum() <= problem["optimum"][1] * 1.001


def failures(document, function, kind):
    """The ids of the vectors that the function fails. Trainers are for the binary hinge."""
    if kind == "trainer":
        return [problem["id"] for problem in document["training"] if not _trains(problem, function)]
    return [vector["id"] for vector in document["vectors"] if not _passes(vector, function, kind)]
