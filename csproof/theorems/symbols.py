"""The variables that every theory shares, and sums and maxima of any length."""

from ..kernel.terms import INT, VECTOR, Operand, Term, make
from .notation import Family, define, larger, real, recursion, variables, vector

K, n, i, j, k, y = variables("K n i j k y", INT)
(f,) = variables("f", VECTOR)

Sum = recursion("sum", [n, f], real(0), lambda so_far: so_far + f[n], "The sum of the first n entries of f.")
Max = recursion(
    "maximum",
    [n, f],
    f[0],
    lambda so_far: larger(so_far, f[n]),
    "The largest of the first n ≥ 1 entries of f.",
)
argmax = recursion(
    "argmax",
    [n, f],
    Term("number", value=0),
    lambda so_far: make("if", f[n] > f[so_far], n, so_far),
    "The first index at which the first n ≥ 1 entries of f are largest.",
)
one_over = define("one_over", [n], real(1) / larger(1, real(n)), "1/n, for n ≥ 1.")


def total(count: Operand, term: Family) -> Term:
    return Sum(count, vector(term))


def dot(count: Operand, left: Term, right: Term) -> Term:
    return total(count, lambda j: left[j] * right[j])
