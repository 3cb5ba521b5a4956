"""A formula at one K and label, as straight-line steps that run in any arithmetic."""

from collections.abc import Sequence
from math import lcm
from typing import Any, NamedTuple

from ..arithmetic import Arithmetic, Term
from ..polyhedral.affine import Exact

MAX_DIGITS = 50
_HUGE: int = 10**MAX_DIGITS


class TooManyDigits(Exception):
    pass


def within_limit(value: Exact) -> Exact:
    if abs(value.numerator) > _HUGE or value.denominator > _HUGE:
        raise TooManyDigits
    return value.numerator if value.denominator == 1 else value


class Register(NamedTuple):
    """A value that a step computes, with bounds on the coefficients that it can have."""

    place: int
    size: float = 1.0
    denominator: int = 1


class Program:
    """The first registers hold the scores. Each step adds one, or for `sorted` one for each term."""

    def __init__(self, classes: int) -> None:
        self.scores = [Register(j) for j in range(classes)]
        self.result = 0
        self._steps: dict[tuple[str, Any, Any], int] = {}
        self._length = classes

    def __len__(self) -> int:
        return self._length

    def constant(self, value: Exact) -> Register:
        return self._step("constant", value, None, abs(float(value)), value.denominator)

    def scaled(self, factor: Exact, term: Register) -> Register:
        size, denominator = abs(float(factor)) * term.size, factor.denominator * term.denominator
        return self._step("scale", factor, term.place, size, denominator)

    def pair(self, operation: str, left: Register, right: Register) -> Register:
        denominator = lcm(left.denominator, right.denominator)
        return self._step(operation, left.place, right.place, left.size + right.size, denominator)

    def gathered(self, operation: str, terms: Sequence[Register]) -> Register:
        sizes, denominator = [term.size for term in terms], 1
        for term in terms:
            denominator = within_limit(lcm(denominator, term.denominator)).numerator
        size = sum(sizes) if operation == "sum" else max(sizes)
        return self._step(operation, tuple(term.place for term in terms), None, size, denominator)

    def ordered(self, terms: Sequence[Register]) -> list[Register]:
        first = self.gathered("sorted", terms)
        return [first._replace(place=first.place + i) for i in range(len(terms))]

    def _step(self, operation: str, a: Any, b: Any, size: float, denominator: int) -> Register:
        if size > 1.5 * _HUGE or denominator > _HUGE:
            raise TooManyDigits
        place = self._steps.setdefault((operation, a, b), self._length)
        if place == self._length:
            self._length += len(a) if operation == "sorted" else 1
        return Register(place, size, denominator)

    def run(self, arithmetic: Arithmetic, scores: Sequence[Term]) -> Term:
        values = list(scores)
        push, number = values.append, arithmetic.number
        gather = {"max": arithmetic.maximum, "min": arithmetic.minimum, "sum": arithmetic.total}
        for operation, a, b in self._steps:
            if operation == "+":
                push(values[a] + values[b])
            elif operation == "-":
                push(values[a] - values[b])
            elif operation == "constant":
                push(number(a))
            elif operation == "scale":
                push(-values[b] if a == -1 else number(a) * values[b])
            elif operation == "sorted":
                values += arithmetic.ordered([values[i] for i in a])
            else:
                push(gather[operation]([values[i] for i in a]))
        return values[self.result]
