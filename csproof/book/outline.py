"""A long formula as a nested list, with its logic in words and one relation to a line."""

from collections.abc import Sequence

from ..kernel.terms import BOOL, Term
from ..theorems.notation import opened
from .breaks import width
from .content import Block, Inline, Item, Items, Math, Paragraph, joined
from .latex import binding, conjuncts, disjuncts, latex

_LINE = 60


def outline(formula: Term, lead: Sequence[Inline] = ()) -> list[Block]:
    """The formula after some words, on their line if it is short."""
    items = _items(formula)
    if len(items) == 1 and not items[0].below:
        return [Paragraph([*lead, *[" "] * bool(lead), *items[0].text])]
    return [*[Paragraph(lead)] * bool(lead), Items(items)]


def hypotheses(formulas: Sequence[Term], lead: Sequence[Inline]) -> list[Block]:
    """Short ones share a line, as they would on paper."""
    parts = [part for formula in formulas for part in conjuncts(formula)]
    if all(part.op not in ("forall", "exists", "=>", "or") and _is_short(part) for part in parts):
        return [Paragraph([*lead, " ", *joined([Math(latex(part)) for part in parts], ",\u2002")])]
    return [Paragraph(lead), Items([item for part in parts for item in _items(part)])]


def _is_short(formula: Term) -> bool:
    return width(latex(formula)) <= _LINE


def _items(formula: Term) -> list[Item]:
    """Items that all hold."""
    if _is_short(formula) and (formula.op != "and" or width(latex(formula)) <= _LINE // 2):
        return [Item([Math(latex(formula))])]
    return [_item(part) for part in conjuncts(formula)]


def _item(formula: Term) -> Item:
    op, args = formula.op, formula.args
    if not _is_short(formula):
        if op in ("forall", "exists"):
            bound = opened(formula)
            quantifier = "for every " if op == "forall" else "for some "
            return _above([quantifier, Math(binding(bound)), ":"], _items(bound.body))
        if op == "or":
            return _above(
                ["at least one of these holds:"], [_alternative(part) for part in disjuncts(formula)]
            )
        if op == "not" and args[0].op != "=":
            return _above(["it is false that:"], [_alternative(args[0])])
        if op == "=>":
            return _pair(args[0], args[1], "if", "then")
        if op == "=" and args[0].sort is BOOL:
            return _pair(args[0], args[1], "", "exactly if")
    return Item([Math(latex(formula))])


def _above(text: Sequence[Inline], items: Sequence[Item]) -> Item:
    return Item(text, [Items(items)])


def _alternative(formula: Term) -> Item:
    items = [_item(formula)] if _is_short(formula) else _items(formula)
    return items[0] if len(items) == 1 else _above(["all of these hold:"], items)


def _pair(left: Term, right: Term, before: str, between: str) -> Item:
    if _is_short(left) and left.op not in ("forall", "exists", "=>"):
        return _above([*[f"{before} "] * bool(before), Math(latex(left)), f", {between}"], _items(right))
    return Item([before or "this holds:"], [Items(_items(left)), Paragraph([between]), Items(_items(right))])
