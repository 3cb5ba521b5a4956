"""Finds the whole set of minimizers at one distribution."""

from collections.abc import Iterable

from ..polyhedral.affine import Ray, Row, Vector, as_ray, dot, minus, negated
from ..polyhedral.simplex import implied, irredundant
from .least_risk import RiskProgram
from .theorem import Minimizers


def find_minimizers(program: RiskProgram, p: Vector) -> Minimizers:
    """By complementary slackness: scores minimize exactly when they make every binding case largest."""
    minimum, scores, binding = program.minimize(p)
    equations = _Equations()
    if program.sum_zero:
        equations.add((*[1] * len(p), 0))
    largest: dict[int, Row] = {}
    for m, case in (program.cases[i] for i in binding):
        equations.add(minus(largest.setdefault(m, case), case))
    limits = equations.reduced(minus(largest[m], case) for m, case in program.cases if m in largest)
    for limit in limits:
        if dot(limit, (*scores, 1)) == 0 and implied(negated(limit), limits, program.deadline):
            equations.add(limit)
    inequalities = irredundant(equations.reduced(limits), program.deadline)
    return Minimizers(minimum, equations.rows(), tuple(inequalities))


class _Equations:
    """Gaussian elimination, which solves each equation for its last score."""

    def __init__(self) -> None:
        self._solved: dict[int, Ray] = {}

    def add(self, row: Row) -> None:
        for new in self.reduced([row]):
            last = max(j for j, a in enumerate(new[:-1]) if a)
            self._solved = {j: _eliminated(old, last, new) for j, old in self._solved.items()} | {last: new}

    def reduced(self, rows: Iterable[Row]) -> list[Ray]:
        """The rows without the scores that are solved for, and without those that become constant."""
        rays = set(map(as_ray, rows))
        for j, equation in self._solved.items():
            rays = {_eliminated(ray, j, equation) for ray in rays}
        return sorted(ray for ray in rays if any(ray[:-1]))

    def rows(self) -> tuple[Ray, ...]:
        return tuple(max(row, as_ray(negated(row))) for _, row in sorted(self._solved.items()))


def _eliminated(row: Ray, j: int, equation: Ray) -> Ray:
    sign = 1 if equation[j] > 0 else -1
    return as_ray([sign * (a * equation[j] - row[j] * b) for a, b in zip(row, equation, strict=True)])
