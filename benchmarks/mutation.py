"""Makes mutants of a function: copies with one small slip each."""

import ast
import copy
import inspect
from collections.abc import Callable, Iterator
from typing import Any

_OPERATORS: dict[type, list[type]] = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Add],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE, ast.Eq],
    ast.Eq: [ast.NotEq, ast.GtE, ast.LtE],
    ast.NotEq: [ast.Gt, ast.Lt],
}
_CALLS = {
    "max": ["min", "mean", "sum"],
    "sum": ["max", "mean"],
    "mean": ["sum", "max"],
    "maximum": ["minimum"],
    "argmax": ["argmin"],
    "abs": ["positive"],
}


def _expression(template: str, node: ast.AST) -> ast.expr:
    return ast.parse(template.format(ast.unparse(node)), mode="eval").body


def _slips(node: ast.AST) -> Iterator[ast.AST]:
    match node:
        case ast.BinOp(left=left, op=op, right=right):
            yield from (ast.BinOp(left, other(), right) for other in _OPERATORS.get(type(op), []))
            yield from (left, right)
        case ast.Compare(left=left, ops=[op], comparators=[right]):
            yield from (ast.Compare(left, [other()], [right]) for other in _OPERATORS.get(type(op), []))
            if isinstance(op, ast.Eq):
                yield _expression(f"np.isclose({{}}, {ast.unparse(right)})", left)
        case ast.UnaryOp(operand=operand):
            yield operand
        case ast.Constant(value=float(value)):
            yield from (ast.Constant(value + step) for step in (1, -1, 1e-9, -1e-9))
        case ast.Constant(value=int(value)) if not isinstance(value, bool):
            yield from (ast.Constant(value + step) for step in (1, -1))
        case ast.Attribute(value=owner, attr=name):
            yield from (ast.Attribute(owner, other, ast.Load()) for other in _CALLS.get(name, []))
        case ast.Name(id="scores", ctx=ast.Load()):
            for template in (
                "np.clip({}, -1e8, 1e8)",
                "{}.astype(np.float32).astype(float)",
                "np.maximum({}, 0)",
            ):
                yield _expression(template, node)
        case ast.Name(id="labels", ctx=ast.Load()):
            for template in ("{}.astype(np.int8)", "np.sort({})"):
                yield _expression(template, node)


def mutants(function: Callable[..., Any]) -> Iterator[tuple[str, str]]:
    """Each as (the slip, the source of the mutated function)."""
    tree = ast.parse(inspect.getsource(function))
    for place, node in enumerate(ast.walk(tree)):
        for slip in _slips(node):
            mutant = copy.deepcopy(tree)
            _Replace(list(ast.walk(mutant))[place], slip).visit(mutant)
            yield f"{ast.unparse(node)} → {ast.unparse(slip)}", ast.unparse(mutant)


class _Replace(ast.NodeTransformer):
    def __init__(self, old: ast.AST, new: ast.AST) -> None:
        self._old, self._new = old, new

    def visit(self, node: ast.AST) -> ast.AST:
        return self._new if node is self._old else self.generic_visit(node)
