"""The regret of a prediction against a cost matrix. Trusted, along with `confirmation`."""

from collections.abc import Iterator
from fractions import Fraction

from ..polyhedral.affine import Vector, dot, minus
from .relabelling import moved
from .theorem import Costs


def zero_one(classes: int) -> Costs:
    return tuple(tuple(Fraction(y != k) for k in range(classes)) for y in range(classes))


def regret(p: Vector, label: int, costs: Costs) -> Fraction:
    expected = [dot(p, column) for column in zip(*costs, strict=True)]
    return Fraction(expected[label] - min(expected))


class Regrets:
    """The regret that a prediction stands for. If the loss is symmetric, that of its worst relabelling."""

    def __init__(self, costs: Costs, symmetric: bool) -> None:
        self.costs = costs
        even = all(c == costs[0][y != k] for y, row in enumerate(costs) for k, c in enumerate(row))
        self._rankings = list(self._by_extra_cost()) if symmetric and not even else []

    def _by_extra_cost(self) -> Iterator[tuple[list[int], Vector]]:
        """For each k and j: k, then the other labels y by how much more k costs than j; and those amounts."""
        columns = list(zip(*self.costs, strict=True))
        for k, column in enumerate(columns):
            for other in columns:
                extra = tuple(map(Fraction, minus(column, other)))
                places = [k, *sorted((y for y in range(len(extra)) if y != k), key=extra.__getitem__)]
                yield places, moved(extra, places)

    def worst(self, p: Vector, label: int) -> tuple[Fraction, list[int]]:
        """The regret, and the order of the labels that has it."""
        if not self._rankings:
            return regret(p, label, self.costs), list(range(len(p)))
        # A sum of products is largest with both factors in the same order.
        ranked = [label, *sorted((y for y in range(len(p)) if y != label), key=p.__getitem__)]
        weights = moved(p, ranked)
        places, extra = max(self._rankings, key=lambda ranking: dot(weights, ranking[1]))
        return Fraction(dot(weights, extra)), [ranked[places.index(y)] for y in range(len(p))]
