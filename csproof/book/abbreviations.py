"""Letters for the long expressions that a statement repeats, as in "where τ = …" on paper."""

from collections import Counter
from collections.abc import Mapping
from itertools import islice

from ..kernel.terms import REAL, Term, variable
from ..theorems.notation import rewritten, subterms
from .breaks import width
from .latex import conjuncts, latex
from .outline import MAX_PARTS

_NAMES = ("tau", "rho", "sigma", "omega")
_LONG = 28


def abbreviations(formula: Term) -> dict[Term, Term]:
    """A letter for each of a few expressions. None of them holds another, or a bound variable."""
    if len(conjuncts(formula)) > MAX_PARTS:
        return {}  # It is shown only in part, so letters would not help.
    parts = list(subterms(formula))
    counts = Counter(part for part in parts if part.sort is REAL and not part.loose)
    long = [part for part, count in counts.items() if count > 1 and width(latex(part)) >= _LONG]
    innermost = [part for part in long if not any(each in long for each in islice(subterms(part), 1, None))]
    taken = {part.name for part in parts}
    letters = [variable(name, REAL, fresh=True) for name in _NAMES if name not in taken]
    return dict(zip(innermost, letters, strict=False))


def abbreviated(term: Term, letters: Mapping[Term, Term]) -> Term:
    return rewritten(term, letters.get) if letters else term
