"""A long formula as a nested list, with its logic in words and one relation to a line."""

from collections.abc import Callable, Sequence
from itertools import groupby, islice

from ..kernel.terms import BOOL, Term
from ..theorems.notation import opened, subterms
from .breaks import width
from .content import Block, Inline, Item, Items, Math, Paragraph, joined
from .latex import binding, conjuncts, disjuncts, latex

_LINE = 60
MAX_PARTS, _SAMPLE = 8, 3
"""A formula that a program wrote may have hundreds of like parts. Only a sample of those is shown."""


def outline(formula: Term, lead: Sequence[Inline] = ()) -> list[Block]:
    """The formula after some words, on their line if it needs no list."""
    return _after(lead, _items(formula))


def hypotheses(formulas: Sequence[Term], lead: Sequence[Inline]) -> list[Block]:
    """Simple ones share a line, as they would on paper."""
    items: list[Item] = []
    for is_simple, run in groupby((part for each in formulas for part in conjuncts(each)), _is_simple):
        if is_simple:
            items.append(Item(joined([Math(latex(part)) for part in run], ",\u2002")))
        else:
            items += map(_item, run)
    return _after(lead, items)


def _after(lead: Sequence[Inline], items: Sequence[Item]) -> list[Block]:
    if len(items) > 1:
        return [Paragraph(lead), Items(items)] if lead else [Items(items)]
    return [Paragraph([*lead, " ", *items[0].text] if lead else items[0].text), *items[0].below]


def _is_short(formula: Term, limit: int = _LINE) -> bool:
    is_huge = bool(list(islice(subterms(formula), 10 * limit, 10 * limit + 1)))
    return not is_huge and width(latex(formula)) <= limit


def _is_simple(formula: Term) -> bool:
    is_compound = any(arg.sort is BOOL for arg in formula.args) and formula.op not in ("and", "not")
    return not is_compound and _is_short(formula)


def _items(formula: Term) -> list[Item]:
    """Items that all hold."""
    if _is_short(formula, _LINE * 2 // 3):
        return [Item([Math(latex(formula))])]
    return _listed(conjuncts(formula), _item)


def _listed(parts: Sequence[Term], item: Callable[[Term], Item]) -> list[Item]:
    if len(parts) <= MAX_PARTS:
        return list(map(item, parts))
    return [
        *map(item, parts[:_SAMPLE]),
        Item([f"… and {len(parts) - _SAMPLE} more, which are left out here"]),
    ]


def _item(formula: Term) -> Item:
    op, args = formula.op, formula.args
    if not _is_short(formula):
        if op in ("forall", "exists"):
            bound = opened(formula)
            quantifier = "for every " if op == "forall" else "for some "
            return _leading([quantifier, Math(binding(bound)), ":"], _items(bound.body))
        if op == "or":
            return Item(["at least one of these holds:"], [Items(_listed(disjuncts(formula), _single))])
        if op == "not" and not (args[0].op == "=" and args[0].args[0].sort is not BOOL):
            return Item(["this is false:"], [Items([_single(args[0])])])
        if op == "=>":
            return _pair(args[0], args[1], "if ", "then")
        if op == "=" and args[0].sort is BOOL:
            return _pair(args[0], args[1], "", "exactly if")
    return Item([Math(latex(formula))])


def _leading(text: Sequence[Inline], items: Sequence[Item]) -> Item:
    """Words that govern the items. A single item goes on in the same line."""
    if len(items) == 1:
        return Item([*text, " ", *items[0].text], items[0].below)
    return Item(text, [Items(items)])


def _single(formula: Term) -> Item:
    items = [_item(formula)] if _is_short(formula) else _items(formula)
    return items[0] if len(items) == 1 else Item(["all of these hold:"], [Items(items)])


def _pair(left: Term, right: Term, before: str, between: str) -> Item:
    if _is_short(left) or (_is_short(left, 2 * _LINE) and all(map(_is_simple, conjuncts(left)))):
        return _leading([before, Math(latex(left)), f", {between}"], _items(right))
    second = _after([between], _items(right))
    return Item([before.strip() or "this holds:"], [Items(_items(left)), *second])
